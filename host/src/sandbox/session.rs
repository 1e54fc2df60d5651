//! The `transcript`, `state` and `commands` interfaces.

use std::path::Path;

use wasmtime::StoreContextMut;

use super::Guest;
use super::link::Interface;
use super::payload::{charge, charge_reading};
use crate::named::{Occasion, Values};
use crate::supply::Trust;

/// The price of a change to a store, for each key that it has.
const KEY_FUEL: usize = 10;

pub(super) fn link_transcript(interface: &mut Interface) -> wasmtime::Result<()> {
    let tail = |mut store: StoreContextMut<Guest>, (count,): (u32,)| {
        let transcript = store.data().payload.places()?.transcript.as_ref();
        let (messages, bytes) =
            transcript.map(|found| found.tail(count as usize)).unwrap_or_default();
        charge_reading(&mut store, bytes).map(|()| (messages,))
    };
    interface.define("tail", tail)
}

pub(super) fn link_state(interface: &mut Interface) -> wasmtime::Result<()> {
    let get = |mut store: StoreContextMut<Guest>, (key,): (String,)| {
        let Guest { access, payload, .. } = store.data_mut();
        let value = access.state.get(&payload.places()?.session, &key);
        charge(&mut store, value.as_ref().map_or(0, String::len)).map(|()| (value,))
    };
    let set = |mut store: StoreContextMut<Guest>, (key, value): (String, Option<String>)| {
        let size = key.len() + value.as_ref().map_or(0, String::len);
        let Guest { access, payload, .. } = store.data_mut();
        let done = access.state.set(&payload.places()?.session, key, value);
        let price = size + KEY_FUEL * access.state.count();
        charge(&mut store, price).map(|()| (done.map_err(|error| format!("{error:#}")),))
    };
    interface.define("get", get)?;
    interface.define("set", set)
}

pub(super) fn link_commands(interface: &mut Interface) -> wasmtime::Result<()> {
    let run = |mut store: StoreContextMut<Guest>, (name, values): (String, Values)| {
        let Guest { access, payload, .. } = store.data_mut();
        let places = payload.places()?;
        let home = &places.session.home;
        let occasion = Occasion {
            session: &places.session,
            is_trusted: &|root: &Path| Trust::read(home).is_ok_and(|trust| trust.covers(root)),
            event: &payload.json,
            until: places.until,
            log: &access.log,
        };
        access.state.stand_aside();
        let outcome = access.commands.run(&name, values, &occasion);
        let size =
            outcome.as_ref().map_or(0, |outcome| outcome.stdout.len() + outcome.stderr.len());
        charge(&mut store, size).map(|()| (outcome,))
    };
    interface.define("run", run)
}
