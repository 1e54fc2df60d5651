//! Named commands: the programs that a policy with `run:NAME` can start.

mod definition;
mod process;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
pub use definition::{Definition, OWN_PATH};
use hookcage_contract::Outcome;
pub use process::{DETACHED_COMMAND, run_from_stdin};
use process::{Job, Launch};
use serde::{Deserialize, Serialize};

use crate::state::Session;
use crate::{audit, failsafe};

/// The most commands that one policy starts for one event.
const MAX_RUNS: usize = 32;

/// How long after an event's arrival its commands are stopped. The hook's deadline waits for them.
pub const TIME_IN_ALL: Duration = Duration::from_mins(10);

/// A command that is ready to run, and the command that gives each of its secrets.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Command {
    pub definition: Definition,
    secrets: Vec<(String, Definition)>,
}

impl Command {
    /// `find` gives a definition whose program is settled.
    pub fn resolve(name: &str, find: impl Fn(&str) -> Result<Definition>) -> Result<Self> {
        let definition = find(name)?;
        let secret = |(variable, source): (&String, &String)| Ok((variable.clone(), find(source)?));
        Ok(Self {
            secrets: definition.secrets.iter().map(secret).collect::<Result<_>>()?,
            definition,
        })
    }
}

/// A placeholder's name and its value.
pub type Values = Vec<(String, String)>;

/// The outcome of a command, kept to be given again.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    /// `None` stands for any.
    pub values: Option<Values>,
    pub outcome: Result<Outcome, String>,
}

/// Where and when a command is asked for.
pub struct Occasion<'a> {
    pub session: &'a Session,
    pub is_trusted: &'a dyn Fn(&Path) -> bool,
    pub event: &'a str,
    pub until: Instant,
    /// Where a detached command's failure is recorded.
    pub log: &'a audit::Settings,
}

/// One policy's commands, during one event.
#[derive(Default)]
pub struct Runner {
    pub commands: BTreeMap<String, Command>,
    /// Otherwise nothing is started, and only `records` answer.
    pub is_live: bool,
    pub records: Vec<Record>,
    /// Whether a command was refused because the project is not trusted.
    pub wanted_trust: bool,
}

impl Runner {
    pub fn run(
        &mut self,
        name: &str,
        values: Values,
        occasion: &Occasion,
    ) -> Result<Outcome, String> {
        if !self.is_live {
            let is_same = |record: &&Record| {
                record.name == name && record.values.as_ref().is_none_or(|old| *old == values)
            };
            return match self.records.iter().rfind(is_same) {
                Some(record) => record.outcome.clone(),
                None => Err("no command is started for a test, a check or a changed input".into()),
            };
        }
        let outcome = self.start(name, &values, occasion).map_err(|error| format!("{error:#}"));
        self.records.push(Record {
            name: name.into(),
            values: Some(values),
            outcome: outcome.clone(),
        });
        outcome
    }

    /// The records that still hold when the tool's input has been changed.
    pub fn lasting(self) -> Vec<Record> {
        let lasts = |record: &Record| {
            self.commands.get(&record.name).is_none_or(|Command { definition, .. }| {
                !definition.event_on_stdin || definition.detach
            })
        };
        self.records.iter().filter(|record| lasts(record)).cloned().collect()
    }

    fn start(&mut self, name: &str, values: &Values, occasion: &Occasion) -> Result<Outcome> {
        let Command { definition, secrets } =
            self.commands.get(name).with_context(|| format!("`run:{name}` is not granted"))?;
        ensure!(
            self.records.len() < MAX_RUNS,
            "a policy starts at most {MAX_RUNS} commands a call"
        );
        let Session { home, project, .. } = occasion.session;
        let mut launch = |definition: &Definition, values: &Values| {
            let folder: PathBuf = if definition.anywhere {
                home.as_str().into()
            } else {
                let root = project.as_ref().context("it works in a project, and there is none")?;
                let is_trusted = (occasion.is_trusted)(root.as_ref());
                self.wanted_trust |= !is_trusted;
                ensure!(is_trusted, "it works in the project, which needs `hookcage trust` first");
                root.into()
            };
            Launch::new(definition, values, folder, occasion.session)
        };
        let job = Job {
            main: launch(definition, values)?,
            secrets: secrets
                .iter()
                .map(|(variable, source)| Ok((variable.clone(), launch(source, &Vec::new())?)))
                .collect::<Result<_>>()?,
            input: if definition.event_on_stdin { occasion.event.into() } else { String::new() },
        };
        if definition.detach {
            return job.detach(name, occasion);
        }
        let left = occasion.until.saturating_duration_since(Instant::now());
        failsafe::excusing(left, || job.run(Some(occasion.until)))
    }
}
