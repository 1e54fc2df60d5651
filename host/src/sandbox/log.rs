//! The `log` interface: a policy's words for its author.

use wasmtime::StoreContextMut;

use super::link::Interface;
use super::payload::charge;
use super::{Fault, Guest};
use crate::terminal;

/// The most debug lines that are kept of one run.
const MAX_LINES: usize = 200;

/// The most characters that are kept of a line or a panic's message.
const MAX_LINE: usize = 1000;

pub(super) fn link(interface: &mut Interface) -> wasmtime::Result<()> {
    interface.define("debug", |mut store: StoreContextMut<Guest>, (line,): (String,)| {
        let lines = &mut store.data_mut().lines;
        lines.extend((lines.len() < MAX_LINES).then(|| terminal::shortened(&line, MAX_LINE)));
        charge(&mut store, line.len())
    })?;
    interface.define("panicked", |_, (message,): (String,)| -> wasmtime::Result<()> {
        // It may quote the call, and it ends up in a reason.
        let message = hookcage_credentials::redacted(&message).replace('\n', " ");
        Err(Fault::Panic(terminal::one_line(&terminal::shortened(&message, MAX_LINE))).into())
    })
}
