//! The `facts` interface.

use std::path::Path;

use hookcage_contract::interface;
use wasmtime::StoreContextMut;
use wasmtime::component::{ComponentNamedList, Lift, Linker, LinkerInstance, Lower};

use super::payload::charge;
use super::{Guest, Readable};
use crate::agent::is_registered_in;
use crate::facts::git::Repository;
use crate::facts::{self, system};
use crate::home::Home;
use crate::machine::Disk;

/// The price of a fact, which may take a search of a repository.
const FACT_FUEL: usize = 100_000;

/// Whom a fact is for.
struct Asker<'a> {
    home: &'a Home,
    readable: &'a Readable,
    disk: Disk,
}

impl Asker<'_> {
    /// A project's policy learns nothing of a path outside the project.
    fn may_name(&self, path: &str) -> bool {
        self.readable.fence.is_none()
            || path.starts_with('/') && self.readable.is_in_fence(&self.disk.locate(path))
    }

    fn repositories(&self, mut paths: Vec<String>) -> Vec<Repository> {
        paths.retain(|path| self.may_name(path));
        Repository::around(paths)
    }
}

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let interface = &mut linker.instance(interface!("facts"))?;
    fact(interface, "now", |_, ()| system::now())?;
    fact(interface, "disk", |asker, (path,): (String,)| {
        asker.may_name(&path).then(|| system::disk(&path))?
    })?;
    fact(interface, "memory", |_, ()| system::memory())?;
    fact(interface, "load-average", |_, ()| system::load_average())?;
    fact(interface, "uptime", |_, ()| system::uptime())?;
    fact(interface, "git-branch", |asker, (path,)| {
        asker.repositories(vec![path]).first()?.branch()
    })?;
    fact(interface, "git-modified", |asker, (paths,)| {
        Vec::from_iter(asker.repositories(paths).iter().flat_map(Repository::modified))
    })?;
    fact(interface, "git-deleted", |asker, (paths,)| {
        Vec::from_iter(asker.repositories(paths).iter().flat_map(Repository::deleted))
    })?;
    fact(interface, "git-staged", |asker, (paths,)| {
        Vec::from_iter(asker.repositories(paths).iter().filter_map(Repository::staged).flatten())
    })?;
    fact(interface, "git-untracked", |asker, (paths, words): (_, Vec<String>)| {
        Vec::from_iter(
            asker.repositories(paths).iter().flat_map(|one| one.untracked(asker.home, &words)),
        )
    })?;
    fact(interface, "current-kube-context", |asker, (config,): (Option<String>,)| {
        let may_read =
            config.iter().flat_map(|list| list.split(':')).all(|path| asker.may_name(path));
        may_read.then(|| facts::kube_context(asker.home, config))?
    })?;
    fact(interface, "terraform-workspace", |asker, (folder,): (String,)| {
        asker
            .may_name(&format!("{folder}/.terraform"))
            .then(|| facts::terraform_workspace(&folder))?
    })?;
    fact(interface, "log-size", |asker, ()| crate::audit::size(asker.home))?;
    fact(interface, "own-files", |asker, ()| facts::own_files(asker.home))?;
    fact(interface, "is-registered-in", |asker, (path,): (String,)| {
        is_registered_in(asker.home, Path::new(&path))
    })
}

fn fact<A: ComponentNamedList + Lift + 'static, R: 'static>(
    interface: &mut LinkerInstance<Guest>,
    name: &str,
    answer: fn(Asker, A) -> R,
) -> wasmtime::Result<()>
where
    (R,): ComponentNamedList + Lower,
{
    interface.func_wrap(name, move |mut store: StoreContextMut<Guest>, arguments: A| {
        charge(&mut store, FACT_FUEL)?;
        let Guest { payload, access, .. } = store.data();
        let asker = Asker {
            home: &payload.places()?.session.home,
            readable: &access.readable,
            disk: Disk::default(),
        };
        Ok((answer(asker, arguments),))
    })
}
