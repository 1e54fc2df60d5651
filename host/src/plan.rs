//! The plan: the user's policies, verified, compiled and with their settings checked.
//!
//! Making it takes milliseconds, so it is cached with the stamps of the files that it came from.
//! A call then reads one file, compares stamps, and loads only the policies that it concerns.

mod build;
mod route;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
pub use build::Workshop;
use hookcage_contract::{Event, EventKind};
use hookcage_manifest::Wants;
use hookcage_matching::Glob;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Stamp};
use crate::home::Home;
use crate::sandbox::{Program, Sandbox};
use crate::supply::Links;
use crate::tuning::Tuning;

/// The plan's name in the cache. It needs no format version, since it depends on the binary's stamp.
const FILE: &str = "plan";

/// A policy that is to be run, or the reason why it cannot be.
pub struct Step {
    pub name: String,
    pub setup: Setup,
    pub program: Result<Program, String>,
}

/// What the user's config says of a policy.
#[derive(Clone, Deserialize, Serialize)]
pub struct Setup {
    /// A JSON object.
    pub settings: String,
    /// The files that it may read.
    pub readable: Vec<Glob>,
    /// Whether it may change a tool's output.
    pub rewrites: bool,
    pub tuning: Tuning,
}

/// Files, each as it was before it was read.
#[derive(Default, Deserialize, Serialize)]
struct Sources(Vec<(Option<Stamp>, PathBuf)>);

impl Sources {
    fn stamp(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.extend(paths.into_iter().map(|path| (Stamp::of(&path), path)));
    }

    fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(stamp, path)| Stamp::of(path) == *stamp)
    }
}

/// What is cached. A plan with a broken policy never is.
#[derive(Deserialize, Serialize)]
struct Stored {
    binary: Option<Stamp>,
    sources: Sources,
    entries: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    name: String,
    setup: Setup,
    wants: Wants,
    links: Links,
    /// The name of its compiled code in the cache.
    code: String,
}

pub struct Plan(State);

enum State {
    Cached(Cache, Vec<Entry>),
    /// `None` concerns every call.
    Built(Vec<(Option<Wants>, Step)>),
}

impl Plan {
    /// Takes the plan from the cache, or makes it if anything has changed.
    pub fn load(home: &Home, sandbox: &Sandbox) -> Result<Self> {
        let cached = || {
            let cache = Cache::open(home)?;
            let Stored { binary, sources, entries } =
                postcard::from_bytes(&cache.read(FILE)?).ok()?;
            let is_current =
                binary.is_some() && binary == binary_stamp() && sources.are_unchanged();
            is_current.then_some(Self(State::Cached(cache, entries)))
        };
        cached().map_or_else(|| Self::build(home, sandbox), Ok)
    }

    /// Makes the plan from its sources, and caches it if every policy is sound.
    fn build(home: &Home, sandbox: &Sandbox) -> Result<Self> {
        let steps = Workshop::enter(home, sandbox)?.build().map_err(|error| {
            anyhow!("{error:#}. The user can fix the file, and check it with `hookcage verify`")
        })?;
        Ok(Self(State::Built(steps)))
    }

    /// Whether any policy might want an event of this kind.
    pub fn concerns(&self, kind: EventKind) -> bool {
        match &self.0 {
            State::Cached(_, entries) => {
                entries.iter().any(|entry| route::listens(&entry.wants, kind))
            }
            State::Built(_) => true,
        }
    }

    /// The policies that want an event, in the order in which they run.
    pub fn steps(self, home: &Home, sandbox: &Sandbox, event: &Event) -> Result<Vec<Step>> {
        match self.0 {
            State::Built(steps) => {
                let wanted = steps.into_iter().filter(|(wants, _)| {
                    wants.as_ref().is_none_or(|wants| route::wants(wants, event))
                });
                Ok(wanted.map(|(_, step)| step).collect())
            }
            State::Cached(cache, entries) => {
                let load = |Entry { name, setup, links, code, .. }| {
                    let code = cache.get(&code)?;
                    Some(Step { name, setup, program: Ok(sandbox.map(&code, links).ok()?) })
                };
                match entries
                    .into_iter()
                    .filter(|entry| route::wants(&entry.wants, event))
                    .map(load)
                    .collect()
                {
                    Some(steps) => Ok(steps),
                    None => Self::build(home, sandbox)?.steps(home, sandbox, event),
                }
            }
        }
    }
}

/// The standard policies, the compiler and the plan's format all change with the binary.
fn binary_stamp() -> Option<Stamp> {
    Stamp::of(&std::env::current_exe().ok()?)
}
