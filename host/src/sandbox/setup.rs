//! The `setup` and `rule-files` interfaces, which are about what a policy has been told to do.

use hookcage_contract::{Needs, interface};
use wasmtime::StoreContextMut;
use wasmtime::component::Linker;

use super::Guest;
use super::payload::charge;

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let declare = |mut store: StoreContextMut<Guest>, (needs,): (Needs,)| {
        // Taking it over cannot be charged by size, so once must do.
        wasmtime::ensure!(store.data_mut().needs.replace(needs).is_none(), "it declares twice");
        Ok(())
    };
    linker.instance(interface!("setup"))?.func_wrap("declare", declare)
}

pub(super) fn link_rule_files(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let all = |mut store: StoreContextMut<Guest>, ()| {
        let files = store.data().access.rule_files.clone();
        let size =
            files.iter().map(|(path, text)| path.len() + text.as_ref().map_or(0, String::len));
        charge(&mut store, size.sum()).map(|()| (files,))
    };
    linker.instance(interface!("rule-files"))?.func_wrap("all", all)
}
