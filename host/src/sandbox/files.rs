//! The `files` interface, which `read:GLOB` adds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use hookcage_contract as contract;
use hookcage_matching::{Glob, below};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use wasmtime::StoreContextMut;

use super::Guest;
use super::link::Interface;
use super::payload::{Places, charge, charge_reading};
use crate::facts::git::Repository;
use crate::files;
use crate::machine::{self, Disk};

/// The largest file that a policy can read, in bytes.
const MAX_FILE: usize = 4 << 20;

/// The most names that one listing looks at.
const MAX_NAMES: usize = 50_000;

/// The price of looking at one name.
const NAME_FUEL: usize = 1000;

/// The same in a search by globs, which keeps few of them.
const SEARCH_FUEL: usize = 50;

/// The most globs in one search, and the most bytes that it reads for digests.
const MAX_GLOBS: usize = 64;
const MAX_DIGESTED: usize = 64 << 20;

const REFUSED: &str = "no `read:` grant covers it";

/// The files that a policy may read.
#[derive(Default)]
pub struct Readable {
    pub globs: Vec<Glob>,
    /// A folder with its links resolved, outside which no glob counts.
    pub fence: Option<PathBuf>,
}

pub(super) fn link(interface: &mut Interface) -> wasmtime::Result<()> {
    interface.define("read", |mut store: StoreContextMut<Guest>, (path,): (String,)| {
        let guest = store.data();
        let read = guest.access.readable.read(guest.payload.places()?, &path);
        charge_reading(&mut store, read.as_ref().map_or(0, Vec::len))?;
        Ok((read.map_err(|error| format!("{error:#}")),))
    })?;
    interface.define("find", |mut store: StoreContextMut<Guest>, (globs,): (Vec<String>,)| {
        let (guest, mut price) = (store.data(), 0);
        let found = guest.access.readable.find(guest.payload.places()?, globs, &mut price);
        charge(&mut store, price)?;
        Ok((found.map_err(|error| format!("{error:#}")),))
    })?;
    interface.define("below", |mut store: StoreContextMut<Guest>, (folder,): (String,)| {
        let (guest, mut names) = (store.data(), 0);
        let found = guest.access.readable.below(guest.payload.places()?, &folder, &mut names);
        charge(&mut store, names * NAME_FUEL)?;
        Ok((found.map_err(|error| format!("{error:#}")),))
    })
}

impl Readable {
    fn read(&self, places: &Places, path: &str) -> Result<Vec<u8>> {
        ensure!(path.starts_with('/'), "the path is not absolute");
        let file = Disk::default().locate(path);
        ensure!(self.covers(places, path, &file), REFUSED);
        files::read(Path::new(&file.resolved), MAX_FILE)?.context("it does not exist")
    }

    fn below(&self, places: &Places, folder: &str, names: &mut usize) -> Result<Vec<String>> {
        ensure!(folder.starts_with('/'), "the path is not absolute");
        let disk = Disk::default();
        let folder = disk.locate(folder);
        let may_enter = is_in_project(places, &folder) || self.globs.iter().any(is_rooted);
        ensure!(may_enter && self.is_in_fence(&folder), REFUSED);
        let walk = WalkDir::new(&folder.written).into_iter();
        let mut found = Vec::new();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").flatten() {
            *names += 1;
            ensure!(*names <= MAX_NAMES, "there are more than {MAX_NAMES} names below it");
            let Some(path) = entry.path().to_str().filter(|_| !entry.file_type().is_dir()) else {
                continue;
            };
            let file = disk.locate(path);
            if file.kind == contract::FileKind::File && self.covers(places, path, &file) {
                found.push(file.written);
            }
        }
        found.sort();
        Ok(found)
    }

    fn find(
        &self,
        places: &Places,
        globs: Vec<String>,
        price: &mut usize,
    ) -> Result<Vec<(String, String)>> {
        ensure!(globs.len() <= MAX_GLOBS, "there are more than {MAX_GLOBS} globs");
        let globs = globs.into_iter().map(|glob| Glob::try_from(glob).map_err(Error::msg));
        let (globs, disk) = (globs.collect::<Result<Vec<_>>>()?, Disk::default());
        let Some(project) = &places.project else { return Ok(Vec::new()) };
        let anchors = machine::anchors(&places.home, Some(project));
        let repository = Repository::at(project.written.as_ref());
        let (paths, names) = repository.covered(&places.session.home, &globs, anchors);
        *price += names * SEARCH_FUEL;
        let (mut found, mut bytes_left) = (Vec::new(), MAX_DIGESTED);
        for path in paths? {
            let file = disk.locate(&path);
            if file.kind == contract::FileKind::File && self.covers(places, &path, &file) {
                *price += NAME_FUEL;
                found.push((path, digest(file.resolved.as_ref(), &mut bytes_left)));
            }
        }
        *price += (MAX_DIGESTED - bytes_left) / 8;
        found.sort();
        Ok(found)
    }

    /// A grant reaches outside the project only if it starts with `/` or `~/`. A link leads out of it
    /// only if it names one file outside the project, where the link can only be the user's own.
    fn covers(&self, places: &Places, given: &str, file: &contract::Path) -> bool {
        let anchors = machine::anchors(&places.home, places.project.as_ref());
        let is_named_in_project =
            anchors.project.iter().flatten().any(|root| below(&file.written, root).is_some());
        let allows = |grant: &Glob| match is_rooted(grant) {
            true if !grant.contains(['*', '?', '[', '{']) && !is_named_in_project => {
                anchors.matches(grant, &file.written) && !given.contains("..")
            }
            is_rooted => {
                grant.surely_covers(&(machine::names(file), anchors))
                    && (is_rooted || is_in_project(places, file))
            }
        };
        self.is_in_fence(file) && self.globs.iter().any(allows)
    }

    pub(super) fn is_in_fence(&self, file: &contract::Path) -> bool {
        self.fence.as_ref().is_none_or(|fence| Path::new(&file.resolved).starts_with(fence))
    }
}

/// A file that is large, or comes after many that are, is known by its size and time.
fn digest(path: &Path, bytes_left: &mut usize) -> String {
    let stamp = path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
    let fits = stamp.is_some_and(|(size, _)| size <= MAX_FILE.min(*bytes_left) as u64);
    let content = fits.then(|| files::read(path, MAX_FILE).ok()?).flatten();
    *bytes_left = bytes_left.saturating_sub(content.as_ref().map_or(0, Vec::len));
    hex::encode(&Sha256::digest(content.unwrap_or_else(|| format!("{stamp:?}").into()))[..8])
}

fn is_rooted(grant: &Glob) -> bool {
    grant.starts_with(['/', '~'])
}

fn is_in_project(places: &Places, file: &contract::Path) -> bool {
    places.root().is_some_and(|root| Path::new(&file.resolved).starts_with(root))
}
