//! The `setup` and `rule-files` interfaces, which are about what a policy has been told to do.

use hookcage_contract::Needs;
use wasmtime::StoreContextMut;

use super::Guest;
use super::link::Interface;
use super::payload::charge;

pub(super) fn link(interface: &mut Interface) -> wasmtime::Result<()> {
    let declare = |mut store: StoreContextMut<Guest>, (needs,): (Needs,)| {
        // Taking it over cannot be charged by size, so once must do.
        wasmtime::ensure!(store.data_mut().needs.replace(needs).is_none(), "it declares twice");
        Ok(())
    };
    interface.define("declare", declare)
}

pub(super) fn link_rule_files(interface: &mut Interface) -> wasmtime::Result<()> {
    let all = |mut store: StoreContextMut<Guest>, ()| {
        let files = store.data().access.rule_files.clone();
        let size =
            files.iter().map(|(path, text)| path.len() + text.as_ref().map_or(0, String::len));
        charge(&mut store, size.sum()).map(|()| (files,))
    };
    interface.define("all", all)
}
