//! The `facts` interface.

use std::path::Path;

use hookcage_contract::interface;
use wasmtime::StoreContextMut;
use wasmtime::component::{ComponentNamedList, Lift, Linker, LinkerInstance, Lower};

use super::Guest;
use super::payload::charge;
use crate::agent::claude;
use crate::facts::git::Repository;
use crate::facts::{self, system};
use crate::home::Home;

/// The price of a fact, which may take a search of a repository.
const FACT_FUEL: usize = 100_000;

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let interface = &mut linker.instance(interface!("facts"))?;
    fact(interface, "now", |_, ()| system::now())?;
    fact(interface, "disk", |_, (path,): (String,)| system::disk(&path))?;
    fact(interface, "memory", |_, ()| system::memory())?;
    fact(interface, "load-average", |_, ()| system::load_average())?;
    fact(interface, "uptime", |_, ()| system::uptime())?;
    fact(interface, "git-branch", |_, (path,): (String,)| {
        Repository::around(vec![path]).first()?.branch()
    })?;
    fact(interface, "git-modified", |_, (paths,)| {
        Vec::from_iter(Repository::around(paths).iter().flat_map(Repository::modified))
    })?;
    fact(interface, "git-untracked", |home, (paths, words): (_, Vec<String>)| {
        Vec::from_iter(Repository::around(paths).iter().flat_map(|one| one.untracked(home, &words)))
    })?;
    fact(interface, "current-kube-context", |home, (config,)| facts::kube_context(home, config))?;
    fact(interface, "terraform-workspace", |_, (folder,): (String,)| {
        facts::terraform_workspace(&folder)
    })?;
    fact(interface, "own-files", |home, ()| facts::own_files(home))?;
    fact(interface, "is-registered-in", |home, (path,): (String,)| {
        claude::is_registered_in(home, Path::new(&path))
    })
}

fn fact<A: ComponentNamedList + Lift + 'static, R: 'static>(
    interface: &mut LinkerInstance<Guest>,
    name: &str,
    answer: fn(&Home, A) -> R,
) -> wasmtime::Result<()>
where
    (R,): ComponentNamedList + Lower,
{
    interface.func_wrap(name, move |mut store: StoreContextMut<Guest>, arguments: A| {
        charge(&mut store, FACT_FUEL)?;
        Ok((answer(&store.data().payload.places()?.session.home, arguments),))
    })
}
