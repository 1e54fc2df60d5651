//! The contract's `payload` interface: the large parts of the event, on demand.

use std::time::Instant;

use hookcage_actions::{Successes, Text};
use hookcage_contract::{Path, TextId};
use wasmtime::{StoreContextMut, bail};

use super::Guest;
use super::link::Interface;
use crate::advice;
use crate::state::Session;
use crate::transcript::Transcript;

#[derive(Default)]
pub struct Payload {
    pub json: String,
    pub texts: Vec<Text>,
    pub successes: Successes,
    /// The tool's output.
    pub output: Option<TextId>,
    /// `None` while settings are checked.
    pub places: Option<Places>,
}

/// Where and when the event takes place.
pub struct Places {
    pub session: Session,
    pub home: Path,
    pub project: Option<Path>,
    /// The folder where the agent's session started.
    pub start: String,
    pub transcript: Option<Transcript>,
    /// When named commands are stopped.
    pub until: Instant,
}

impl Places {
    /// The project's root, with its links resolved.
    pub fn root(&self) -> Option<&std::path::Path> {
        self.project.as_ref().map(|project| project.resolved.as_ref())
    }
}

impl Payload {
    pub(super) fn places(&self) -> wasmtime::Result<&Places> {
        self.places
            .as_ref()
            .ok_or_else(|| wasmtime::format_err!("a settings check has no capabilities"))
    }

    pub fn text(&self, id: TextId) -> wasmtime::Result<String> {
        Ok(match self.texts.get(id as usize) {
            Some(Text::Plain(text)) => text.clone(),
            Some(Text::InEvent(range)) => {
                // One copy is the parser's own.
                advice::prepare_heap(2 * range.len());
                serde_json::from_str(&self.json[range.clone()])?
            }
            None => bail!("this event has no text {id}"),
        })
    }

    /// In bytes.
    pub(super) fn size(&self) -> usize {
        let own = |text: &Text| if let Text::Plain(text) = text { text.len() } else { 0 };
        self.json.len() + self.texts.iter().map(own).sum::<usize>()
    }
}

pub(super) fn link(interface: &mut Interface) -> wasmtime::Result<()> {
    interface.define("json", |store, ()| {
        let json = store.data().payload.json.clone();
        hand_over(store, json)
    })?;
    interface.define("succeeded", |mut store: StoreContextMut<Guest>, (before,)| {
        let successes = &store.data().payload.successes;
        let (runs, price) = (successes.before(before), successes.count());
        charge(&mut store, price).map(|()| (runs,))
    })?;
    interface.define("text", |store, (id,): (TextId,)| {
        let text = store.data().payload.text(id)?;
        hand_over(store, text)
    })
}

/// Each byte costs one unit of fuel.
fn hand_over(mut store: StoreContextMut<Guest>, text: String) -> wasmtime::Result<(String,)> {
    charge(&mut store, text.len()).map(|()| (text,))
}

pub(super) fn charge(store: &mut StoreContextMut<Guest>, fuel: usize) -> wasmtime::Result<()> {
    let fuel_left = store.get_fuel()?;
    store.data_mut().limits.charge(fuel as u64, fuel_left)
}

/// Charges for bytes of a file or the transcript, which also count as input.
pub(super) fn charge_reading(
    store: &mut StoreContextMut<Guest>,
    bytes: usize,
) -> wasmtime::Result<()> {
    let fuel_left = store.get_fuel()? + store.data_mut().limits.allow_for(bytes);
    store.set_fuel(fuel_left)?;
    charge(store, bytes)
}
