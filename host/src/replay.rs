//! Judges the tool calls in past transcripts, on every core. Nothing is started or kept.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use memchr::memmem::Finder;
use rayon::prelude::*;
use serde::Serialize;

use crate::agent::claude::{PastCall, past_calls};
use crate::agent::{self, Hint};
use crate::audit::Entry;
use crate::call::Call;
use crate::home::Home;
use crate::judge::{Mode, judge};
use crate::plan::Roster;
use crate::verdict::{Decision, Objection};

/// The most lines, and about the most bytes, that are judged at once.
const BATCH_LINES: usize = 4096;
const BATCH_BYTES: usize = 32 << 20;

#[derive(Default, Serialize)]
pub struct Report {
    pub transcripts: usize,
    pub calls: usize,
    pub denied: usize,
    pub asked: usize,
    pub warned: usize,
    /// Lines and calls that cannot be read.
    pub damaged: usize,
    pub rules: BTreeMap<String, Count>,
}

/// The calls that one rule objects to.
#[derive(Default, Serialize)]
pub struct Count {
    pub denied: usize,
    pub asked: usize,
    pub warned: usize,
    /// The latest few that differ.
    pub examples: Vec<Example>,
}

#[derive(Clone, Serialize)]
pub struct Example {
    pub time: String,
    pub session: Option<String>,
    pub project: Option<String>,
    pub call: String,
    pub reason: String,
}

/// The objections to one call, with the strictest of each rule.
type Objections = BTreeMap<String, (Decision, Example)>;

pub struct Replay<'a> {
    pub home: &'a Home,
    pub roster: &'a Roster,
    pub since: Option<Timestamp>,
    /// Only the sessions that started in this folder.
    pub within: Option<&'a Path>,
    pub most_examples: usize,
}

/// A replay under way.
pub struct Run<'a> {
    replay: Replay<'a>,
    report: Report,
    /// Lines, each with where its session started.
    batch: Vec<(Arc<str>, Vec<u8>)>,
    batch_bytes: usize,
    /// A resumed session repeats the calls of the one before.
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl<'a> Replay<'a> {
    pub fn begin(self) -> Run<'a> {
        let (report, batch, batch_bytes, seen, hasher) = Default::default();
        Run { replay: self, report, batch, batch_bytes, seen, hasher }
    }

    fn judge(&self, start: &str, past: PastCall) -> Result<Option<Objections>> {
        let Ok((_, call)) = agent::decode(past.event, Hint::default()) else { return Ok(None) };
        let call = Call { start: start.into(), ..call };
        // Masking takes time, so only a call that is to be shown is decoded again for it.
        let json = call.json.clone();
        let judgement = judge(self.home, call, Mode::Replay(self.roster))?;
        let mut found = Objections::new();
        if judgement.verdict.objections.is_empty() {
            return Ok(Some(found));
        }
        let mut entry = Entry::default();
        entry.note_call(&agent::decode(json.into(), Hint::default())?.1);
        entry.note_judgement(&judgement);
        for Objection { id, severity, reason, .. } in &judgement.verdict.objections {
            if found.get(id).is_none_or(|(known, _)| known < severity) {
                let example = Example {
                    time: past.time.clone(),
                    session: entry.session.clone(),
                    project: entry.project.clone(),
                    call: entry.subject(),
                    reason: entry.mask.text(reason, 1000),
                };
                found.insert(id.clone(), (*severity, example));
            }
        }
        Ok(Some(found))
    }
}

impl Run<'_> {
    /// `advance` is told how many more bytes have been read.
    pub fn read(&mut self, path: &Path, advance: &dyn Fn(usize)) -> Result<()> {
        let failed = || format!("cannot read {}", path.display());
        let file = BufReader::with_capacity(1 << 18, File::open(path).with_context(failed)?);
        let (has_call, mut start) = (Finder::new(b"\"tool_use\""), None::<Arc<str>>);
        self.report.transcripts += 1;
        for line in file.split(b'\n') {
            let line = line.with_context(failed)?;
            advance(line.len() + 1);
            start = start.or_else(|| agent::claude::folder_of(&line).map(Into::into));
            let start = start.clone().unwrap_or_else(|| self.replay.home.as_str().into());
            let is_wanted =
                self.replay.within.is_none_or(|folder| Path::new(&*start).starts_with(folder));
            if is_wanted && has_call.find(&line).is_some() {
                self.batch_bytes += line.len();
                self.batch.push((start, line));
            }
            if self.batch.len() >= BATCH_LINES || self.batch_bytes >= BATCH_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Report> {
        self.flush().map(|()| self.report)
    }

    fn flush(&mut self) -> Result<()> {
        let Self { replay, report, batch, batch_bytes, seen, hasher } = self;
        *batch_bytes = 0;
        let rows = mem::take(batch).into_par_iter().map(|(start, line)| (start, past_calls(&line)));
        let mut calls = Vec::new();
        for (start, row) in rows.collect::<Vec<_>>() {
            report.damaged += usize::from(row.is_err());
            let is_recent = |past: &PastCall| {
                replay.since.is_none_or(|since| {
                    past.time.parse::<Timestamp>().is_ok_and(|time| time >= since)
                })
            };
            let is_new = |past: &PastCall| {
                past.identity.as_ref().is_none_or(|all| seen.insert(hasher.hash_one(all)))
            };
            calls.extend(
                row.into_iter()
                    .flatten()
                    .filter(is_recent)
                    .filter(is_new)
                    .map(|past| (start.clone(), past)),
            );
        }
        let judged = calls.into_par_iter().map(|(start, past)| replay.judge(&start, past));
        for objections in judged.collect::<Result<Vec<_>>>()? {
            match objections {
                Some(objections) => report.add(objections, replay.most_examples),
                None => report.damaged += 1,
            }
        }
        Ok(())
    }
}

impl Report {
    fn add(&mut self, objections: Objections, most_examples: usize) {
        let count = |decision, [denied, asked, warned]: [&mut usize; 3]| match decision {
            Decision::Deny => *denied += 1,
            Decision::Ask => *asked += 1,
            Decision::Warn => *warned += 1,
            Decision::Pass => {}
        };
        self.calls += 1;
        let strictest = objections.values().map(|(severity, _)| *severity).max();
        count(
            strictest.unwrap_or(Decision::Pass),
            [&mut self.denied, &mut self.asked, &mut self.warned],
        );
        for (id, (severity, example)) in objections {
            let Count { denied, asked, warned, examples } = self.rules.entry(id).or_default();
            count(severity, [denied, asked, warned]);
            if !examples.iter().any(|old| old.call == example.call && old.time >= example.time) {
                examples.retain(|old| old.call != example.call);
                examples.insert(examples.partition_point(|old| old.time >= example.time), example);
                examples.truncate(most_examples);
            }
        }
    }
}
