//! The `facts` interface.

use std::path::Path;

use anyhow::Result;
use wasmtime::StoreContextMut;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::link::Interface;
use super::payload::{charge, charge_reading};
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

type Files = Result<Vec<String>>;

impl<'a> Asker<'a> {
    /// It charges for the fact.
    fn of(store: &'a mut StoreContextMut<Guest>) -> wasmtime::Result<Self> {
        charge(store, FACT_FUEL)?;
        let Guest { payload, access, .. } = store.data();
        let home = &payload.places()?.session.home;
        Ok(Self { home, readable: &access.readable, disk: Disk::default() })
    }

    /// A project's policy learns nothing of a path outside the project.
    fn may_name(&self, path: &str) -> bool {
        self.readable.fence.is_none()
            || path.starts_with('/') && self.readable.is_in_fence(&self.disk.locate(path))
    }

    fn repositories(&self, mut paths: Vec<String>) -> Vec<Repository> {
        paths.retain(|path| self.may_name(path));
        Repository::around(paths)
    }

    /// The files that `list` gives for each repository that these paths are in.
    fn each(&self, paths: Vec<String>, list: impl Fn(&Repository) -> Files) -> Files {
        Ok(self.repositories(paths).iter().map(list).collect::<Result<Vec<_>>>()?.concat())
    }
}

pub(super) fn link(interface: &mut Interface) -> wasmtime::Result<()> {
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
    files(interface, "git-modified", |asker, (paths,)| {
        asker.each(paths, |one| Ok(one.modified()))
    })?;
    files(interface, "git-deleted", |asker, (paths,)| asker.each(paths, |one| Ok(one.deleted())))?;
    files(interface, "git-staged", |asker, (paths,)| {
        asker.each(paths, |one| Ok(one.staged().unwrap_or_default()))
    })?;
    files(interface, "git-untracked", |asker, (paths, words): (_, Vec<String>)| {
        asker.each(paths, |one| one.untracked(asker.home, &words))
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
    interface: &mut Interface,
    name: &str,
    answer: fn(Asker, A) -> R,
) -> wasmtime::Result<()>
where
    (R,): ComponentNamedList + Lower,
{
    interface.define(name, move |mut store: StoreContextMut<Guest>, arguments: A| {
        Ok((answer(Asker::of(&mut store)?, arguments),))
    })
}

/// A list of files is never cut short, which could hide one. It counts as input.
fn files<A: ComponentNamedList + Lift + 'static>(
    interface: &mut Interface,
    name: &str,
    answer: fn(Asker, A) -> Files,
) -> wasmtime::Result<()> {
    interface.define(name, move |mut store: StoreContextMut<Guest>, arguments: A| {
        let files =
            answer(Asker::of(&mut store)?, arguments).map_err(wasmtime::Error::from_anyhow)?;
        charge_reading(&mut store, files.iter().map(String::len).sum()).map(|()| (files,))
    })
}
