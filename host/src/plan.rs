//! The plan: one scope's policies, verified, compiled and with their settings checked.
//!
//! Making it takes milliseconds, so it is cached with the stamps of the files that it came from.
//! A call then reads one file, compares stamps, and loads only the policies that it concerns.

mod build;
mod roster;
mod route;
mod workshop;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use hookcage_contract::{Event, EventKind};
use hookcage_matching::Glob;
pub use roster::Roster;
pub use route::Route;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
pub use workshop::Workshop;

use crate::cache::{Cache, Stamp};
use crate::home::Home;
use crate::named::Command;
use crate::rule_files::Pattern;
use crate::sandbox::{Program, Sandbox};
use crate::site::Site;
use crate::supply::{Linkage, Trust};
use crate::tuning::Tuning;
use crate::{advice, audit, binary};

/// Starts the names of what the cache holds for projects.
const FOR_PROJECT: &str = "project-";

/// About the bytes that the host allocates to load a small module, and to run a policy.
const HEAP_PER_MODULE: usize = 96 << 10;
const HEAP_PER_POLICY: usize = 12 << 10;

/// A policy that is to be run, or the reason why it cannot be.
#[derive(Clone)]
pub struct Step {
    pub name: String,
    pub setup: Setup,
    pub program: Result<Program, String>,
}

/// All that decides what a policy does with an event.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct Setup {
    /// Its digest, which also tells the guards of a bundle apart.
    pub sha256: String,
    /// A JSON object.
    pub settings: String,
    /// The files that it may read.
    pub readable: Vec<Glob>,
    pub rule_files: Vec<Pattern>,
    pub commands: BTreeMap<String, Command>,
    /// Whether it may change a tool's output.
    pub rewrites: bool,
    pub has_capabilities: bool,
    pub tuning: Tuning,
}

/// A project's policy that waits for the user.
#[derive(Clone, Deserialize, Serialize)]
pub struct Off {
    pub name: String,
    pub why: String,
}

/// What a call needs of a config besides its policies.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct General {
    pub log: Option<audit::Settings>,
    /// The projects that are left out.
    pub ignore: Vec<Glob>,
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
    /// The standard policies, the compiler and the plan's format all change with it.
    binary: Option<Stamp>,
    sources: Sources,
    entries: Vec<Entry>,
    off: Vec<Off>,
    general: General,
}

impl Stored {
    fn read(site: &Site) -> Option<(Cache, Self)> {
        let cache = Cache::open(site)?;
        let stored = postcard::from_bytes(&cache.read(&file_of(site))?).ok()?;
        Some((cache, stored))
    }
}

/// The `[log]` that the configs had when they were last sound. It may be out of date, so it deletes nothing.
pub fn last_log_settings(home: &Home) -> audit::Settings {
    let last = Site::all(home, None).iter().find_map(|site| Stored::read(site)?.1.general.log);
    last.unwrap_or_default().keeping_all()
}

#[derive(Deserialize, Serialize)]
struct Entry {
    name: String,
    setup: Setup,
    route: Route,
    linkage: Linkage,
    /// The name of its compiled code in the cache.
    code: String,
    /// Its module and signature. They are compared only for a call that it concerns, so that other
    /// policies cost a call next to nothing.
    stored: Sources,
}

impl Entry {
    /// Maps each module once. `None` if one is no longer as it was.
    fn load(entries: Vec<Self>, cache: &Cache, sandbox: &Sandbox) -> Option<Vec<Step>> {
        let names = BTreeSet::from_iter(entries.iter().map(|entry| entry.code.clone()));
        advice::prepare_heap(names.len() * HEAP_PER_MODULE + entries.len() * HEAP_PER_POLICY);
        let map = |name: String| sandbox.map(&cache.get(&name)?).ok().map(|code| (name, code));
        let codes = names.into_iter().map(map).collect::<Option<BTreeMap<_, _>>>()?;
        let step = |Self { name, setup, linkage, code, stored, .. }| {
            let program = Ok(codes[&code].program(linkage));
            stored.are_unchanged().then_some(Step { name, setup, program })
        };
        entries.into_iter().map(step).collect()
    }
}

/// A plan that has just been made.
#[derive(Default)]
pub struct Built {
    /// `None` concerns every call.
    pub steps: Vec<(Option<Route>, Step)>,
    pub off: Vec<Off>,
    pub general: General,
    /// Whether it is of a project that the user or the system ignores.
    pub is_ignored: bool,
}

pub struct Plan(State);

enum State {
    Cached(Cache, Stored),
    Built(Arc<Built>),
}

impl Plan {
    /// Takes the plan from the cache, or makes it if anything has changed.
    pub fn load(site: &Site, sandbox: &Sandbox) -> Result<Self> {
        if let Some(plan) = Self::cached(site) {
            return Ok(plan);
        }
        let workshop = Workshop::enter(site, sandbox)?;
        // Another call may have made it while this one waited for its turn.
        Self::cached(site).map_or_else(|| Self::build(workshop), Ok)
    }

    fn cached(site: &Site) -> Option<Self> {
        let (cache, stored) = Stored::read(site)?;
        let is_current = stored.binary.is_some()
            && stored.binary == binary::stamp()
            && stored.sources.are_unchanged();
        is_current.then_some(Self(State::Cached(cache, stored)))
    }

    fn build(workshop: Workshop) -> Result<Self> {
        Ok(Self(State::Built(workshop.for_a_call().build()?.into())))
    }

    /// Brings the code that most calls need into memory, in pages that are quick to map.
    pub fn warm_up(&self) {
        if let State::Cached(cache, stored) = &self.0
            && let Some(guard) = stored.entries.iter().find(|entry| entry.linkage.member.is_some())
            && let Some(code) = cache.get(&guard.code)
        {
            advice::read_ahead(code.path());
        }
    }

    pub fn off(&self) -> &[Off] {
        match &self.0 {
            State::Cached(_, stored) => &stored.off,
            State::Built(built) => &built.off,
        }
    }

    pub fn general(&self) -> &General {
        match &self.0 {
            State::Cached(_, stored) => &stored.general,
            State::Built(built) => &built.general,
        }
    }

    /// Whether any policy might want an event of this kind.
    pub fn concerns(&self, kind: EventKind) -> bool {
        match &self.0 {
            State::Cached(_, stored) => {
                stored.entries.iter().any(|entry| entry.route.listens(kind))
            }
            State::Built(_) => true,
        }
    }

    /// The policies that want an event, in the order in which they run.
    pub fn steps(self, site: &Site, sandbox: &Sandbox, event: &Event) -> Result<Vec<Step>> {
        match self.0 {
            State::Built(built) => {
                let wanted = (built.steps.iter())
                    .filter(|(route, _)| route.as_ref().is_none_or(|route| route.wants(event)));
                Ok(wanted.map(|(_, step)| step.clone()).collect())
            }
            State::Cached(cache, Stored { mut entries, .. }) => {
                entries.retain(|entry| entry.route.wants(event));
                match Entry::load(entries, &cache, sandbox) {
                    Some(steps) => Ok(steps),
                    None => {
                        Self::build(Workshop::enter(site, sandbox)?)?.steps(site, sandbox, event)
                    }
                }
            }
        }
    }
}

/// The plan's name in the cache. It needs no format version, since it depends on the binary's stamp.
fn file_of(site: &Site) -> String {
    site.root().map_or("plan".into(), |root| {
        let digest = Sha256::digest(format!("{:?}", (root, Trust::repository(root))));
        format!("{FOR_PROJECT}plan-{}", hex::encode(&digest[..16]))
    })
}
