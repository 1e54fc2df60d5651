//! The `rewrite`, `steer` and `allow` interfaces. They only record what a policy wants done.

use std::ops::Range;

use hookcage_actions::Text;
use serde_json::Value;
use wasmtime::{StoreContextMut, bail, format_err};

use super::limits::MAX_TRANSFER;
use super::link::Interface;
use super::payload::charge;
use super::{Fault, Guest};

/// Something that a policy wants done, in the name of one of its rules.
pub struct Effect {
    pub rule: String,
    pub what: What,
}

pub enum What {
    Output(Range<usize>, String),
    /// A field and its new value.
    Input(String, Value),
    Context(String),
    KeepWorking(String),
    Approve(String),
}

pub(super) fn link_rewrite(interface: &mut Interface) -> wasmtime::Result<()> {
    let output = |mut store: StoreContextMut<Guest>,
                  (rule, start, end, text): (String, u32, u32, String)| {
        // What the host keeps must not outgrow what the guest could.
        charge(&mut store, 2 * (rule.len() + text.len()))?;
        let guest = store.data_mut();
        let range = start as usize..end as usize;
        match guest.payload.output.and_then(|id| guest.payload.texts.get(id as usize)) {
            Some(Text::Plain(output)) if output.get(range.clone()).is_some() => {}
            _ => bail!("{start}..{end} is not a range of this event's output"),
        }
        guest.effects.push(Effect { rule, what: What::Output(range, text) });
        Ok(())
    };
    let input = |mut store: StoreContextMut<Guest>,
                 (rule, field, json): (String, String, String)| {
        let value = serde_json::from_str(&json)
            .map_err(|error| format_err!("its new input is not JSON ({error})"))?;
        store.data_mut().record(rule, field.len() + json.len(), What::Input(field, value))
    };
    interface.define("replace-output", output)?;
    interface.define("replace-input", input)
}

pub(super) fn link_steer(interface: &mut Interface) -> wasmtime::Result<()> {
    saying(interface, "add-context", What::Context)?;
    saying(interface, "keep-working", What::KeepWorking)
}

pub(super) fn link_allow(interface: &mut Interface) -> wasmtime::Result<()> {
    saying(interface, "approve", What::Approve)
}

fn saying(interface: &mut Interface, name: &str, what: fn(String) -> What) -> wasmtime::Result<()> {
    interface.define(
        name,
        move |mut store: StoreContextMut<Guest>, (rule, text): (String, String)| {
            store.data_mut().record(rule, text.len(), what(text))
        },
    )
}

impl Guest {
    /// These go into the reply, so together they are held to the size of a result.
    fn record(&mut self, rule: String, size: usize, what: What) -> wasmtime::Result<()> {
        self.said += rule.len() + size;
        if self.said > MAX_TRANSFER {
            return Err(Fault::TooLarge(MAX_TRANSFER).into());
        }
        self.effects.push(Effect { rule, what });
        Ok(())
    }
}
