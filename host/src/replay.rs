//! Judges the tool calls in past transcripts, on every core. Nothing is started or kept.

mod report;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use memchr::memchr;
use memchr::memmem::Finder;
use rayon::prelude::*;
pub use report::{Count, Report};
use report::{Example, Objections};

use crate::agent::claude::{PastCall, past_calls};
use crate::agent::{self, Caller, Hint};
use crate::audit::Entry;
use crate::call::Call;
use crate::home::Home;
use crate::judge::{Mode, judge};
use crate::plan::Roster;
use crate::verdict::Objection;

/// The most bytes of a reason that are kept.
const MAX_REASON: usize = 1000;

/// The most lines, and about the most bytes, that are judged at once.
const BATCH_LINES: usize = 4096;
const BATCH_BYTES: usize = 32 << 20;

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
    /// Each call is judged once, however often it was made. `None` if it cannot be read.
    judged: HashMap<u64, Option<Objections>>,
    hasher: RandomState,
}

impl<'a> Replay<'a> {
    pub fn begin(self) -> Run<'a> {
        let (report, batch, batch_bytes, seen, judged, hasher) = Default::default();
        Run { replay: self, report, batch, batch_bytes, seen, judged, hasher }
    }

    fn judge(&self, start: &str, event: &[u8]) -> Result<Option<Objections>> {
        let Ok((caller, call)) = decode(start, event) else { return Ok(None) };
        let mut found = Objections::new();
        for Objection { id, severity, .. } in
            judge(self.home, caller, call, Mode::Replay(self.roster))?.verdict.objections
        {
            found.entry(id).and_modify(|known| *known = severity.max(*known)).or_insert(severity);
        }
        Ok(Some(found))
    }

    /// Fills in what the audit log would say of a call that `rule` objects to.
    fn describe(&self, rule: &str, example: &mut Example) -> Result<()> {
        let (caller, call) = decode(&example.start, &example.event)?;
        let mut entry = Entry::default();
        entry.note_call(&call);
        let judgement = judge(self.home, caller, call, Mode::Replay(self.roster))?;
        entry.note_judgement(&judgement.verdict, &judgement.actions, judgement.project.as_deref());
        let objection = judgement.verdict.objections.iter().find(|objection| objection.id == rule);
        example.reason = entry.mask.text(objection.map_or("", |found| &found.reason), MAX_REASON);
        (example.call, example.project) = (entry.subject(), entry.project);
        Ok(())
    }
}

fn decode(start: &str, event: &[u8]) -> Result<(Caller, Call)> {
    agent::decode(event.into(), Hint::default())
        .map(|(caller, call)| (caller, Call { start: start.into(), ..call }))
}

/// Those that end in LF, CRLF or a lone CR.
fn lines(file: impl BufRead) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    file.split(b'\n').flat_map(|line| match line {
        Ok(line) if memchr(b'\r', &line).is_some() => {
            let parts = line.strip_suffix(b"\r").unwrap_or(&line).split(|byte| *byte == b'\r');
            parts.map(|part| Ok(part.into())).collect()
        }
        whole => vec![whole],
    })
}

impl Run<'_> {
    /// `advance` is told how many more bytes have been read.
    pub fn read(&mut self, path: &Path, advance: &dyn Fn(usize)) -> Result<()> {
        let failed = || format!("cannot read {}", path.display());
        let file = BufReader::with_capacity(1 << 18, File::open(path).with_context(failed)?);
        let (has_call, mut start) = (Finder::new(b"\"tool_use\""), None::<Arc<str>>);
        self.report.transcripts += 1;
        for line in lines(file) {
            let line = line.with_context(failed)?;
            advance(line.len() + 1);
            if str::from_utf8(&line).is_err() {
                self.report.misencoded.insert(path.display().to_string());
            }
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
        self.flush()?;
        self.report.rules.par_iter_mut().try_for_each(|(rule, count)| {
            count.examples.iter_mut().try_for_each(|example| self.replay.describe(rule, example))
        })?;
        Ok(self.report)
    }

    fn flush(&mut self) -> Result<()> {
        let Self { replay, report, batch, batch_bytes, seen, judged, hasher } = self;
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
            let is_new = |PastCall { id, time, event, .. }: &PastCall| {
                id.is_none() || seen.insert(hasher.hash_one((id, time, event)))
            };
            calls.extend(
                row.into_iter()
                    .flatten()
                    .filter(is_recent)
                    .filter(is_new)
                    .map(|past| (start.clone(), past)),
            );
        }
        let keys =
            Vec::from_iter(calls.iter().map(|(start, past)| hasher.hash_one((start, &past.event))));
        let fresh = keys
            .iter()
            .zip(&calls)
            .filter(|(key, _)| !judged.contains_key(key) && judged.insert(**key, None).is_none());
        let judge = |(key, (start, past)): (&u64, &(Arc<str>, PastCall))| {
            Ok((*key, replay.judge(start, &past.event)?))
        };
        let verdicts: Vec<_> =
            Vec::from_iter(fresh).into_par_iter().map(judge).collect::<Result<_>>()?;
        judged.extend(verdicts);
        for (key, (start, past)) in keys.iter().zip(&calls) {
            match &judged[key] {
                Some(objections) => report.add(start, past, objections, replay.most_examples),
                None => report.damaged += 1,
            }
        }
        Ok(())
    }
}
