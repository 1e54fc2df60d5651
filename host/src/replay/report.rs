//! What a replay has found.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::agent::claude::PastCall;
use crate::verdict::Decision;

#[derive(Default, Serialize)]
pub struct Report {
    pub transcripts: usize,
    pub calls: usize,
    pub denied: usize,
    pub asked: usize,
    pub warned: usize,
    /// Lines and calls that cannot be read.
    pub damaged: usize,
    /// The transcripts that are not all UTF-8.
    pub misencoded: BTreeSet<String>,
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

/// Its texts are filled in at the end, since masking them takes time.
#[derive(Default, Serialize)]
pub struct Example {
    pub time: String,
    pub session: Option<String>,
    pub project: Option<String>,
    pub call: String,
    pub reason: String,
    #[serde(skip)]
    pub(super) start: Arc<str>,
    #[serde(skip)]
    pub(super) event: Vec<u8>,
}

/// The rules that object to one call, each at its strictest.
pub type Objections = BTreeMap<String, Decision>;

impl Report {
    pub(super) fn add(
        &mut self,
        start: &Arc<str>,
        past: &PastCall,
        objections: &Objections,
        most_examples: usize,
    ) {
        let count = |decision, [denied, asked, warned]: [&mut usize; 3]| match decision {
            Decision::Deny => *denied += 1,
            Decision::Ask => *asked += 1,
            Decision::Warn => *warned += 1,
            Decision::Pass => {}
        };
        self.calls += 1;
        let strictest = objections.values().copied().max().unwrap_or(Decision::Pass);
        count(strictest, [&mut self.denied, &mut self.asked, &mut self.warned]);
        let PastCall { time, session, event, .. } = past;
        for (id, severity) in objections {
            let Count { denied, asked, warned, examples } =
                self.rules.entry(id.clone()).or_default();
            count(*severity, [denied, asked, warned]);
            examples.retain(|old| old.event != *event || old.time >= *time);
            let place = examples.partition_point(|old| old.time >= *time);
            if place < most_examples && examples.iter().all(|old| old.event != *event) {
                let (time, session, start, event) =
                    (time.clone(), session.clone(), start.clone(), event.clone());
                examples
                    .insert(place, Example { time, session, start, event, ..Example::default() });
                examples.truncate(most_examples);
            }
        }
    }
}
