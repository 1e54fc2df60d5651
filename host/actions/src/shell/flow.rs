//! Follows content from the files and downloads that it comes from to where it ends up.

use std::collections::BTreeMap;

use hookcage_contract::{Action, Origin, Path, Read, Unknown, Unresolved};
use hookcage_matching::file_name;

use super::{Kind, Shell, Stream, Word};

/// The most reads that are told apart in one flow.
const MAX_READS: usize = 4096;

/// Where some content comes from.
#[derive(Clone, Default)]
pub struct Flow {
    /// Indices of `read` actions, and whether what they read can still be made out.
    reads: BTreeMap<usize, bool>,
    /// The first and last of the reads past that many. All between them are taken to be in it.
    crowd: Option<(usize, usize)>,
    pub origin: Option<Origin>,
}

impl Flow {
    pub const NONE: Self = Self { reads: BTreeMap::new(), crowd: None, origin: None };
    pub const DOWNLOAD: Self =
        Self { reads: BTreeMap::new(), crowd: None, origin: Some(Origin::Download) };

    pub(super) fn of_read(index: usize) -> Self {
        Self { reads: [(index, true)].into(), ..Self::NONE }
    }

    pub fn join(&mut self, other: Flow) {
        for (index, is_legible) in other.reads {
            *self.reads.entry(index).or_default() |= is_legible;
        }
        other.crowd.into_iter().for_each(|crowd| self.crowd_in(crowd));
        while self.reads.len() > MAX_READS
            && let Some((index, _)) = self.reads.pop_first()
        {
            self.crowd_in((index, index));
        }
        self.origin = self.origin.or(other.origin);
    }

    fn crowd_in(&mut self, (first, last): (usize, usize)) {
        let (start, end) = self.crowd.unwrap_or((first, last));
        self.crowd = Some((start.min(first), end.max(last)));
    }

    /// After a program that may or may not print what it is given.
    pub fn obscured(mut self) -> Self {
        self.reads.values_mut().for_each(|is_legible| *is_legible = false);
        self
    }

    /// After a program that keeps only counts or the like.
    pub fn masked(self) -> Self {
        Self { origin: self.origin, ..Self::NONE }
    }

    pub fn decoded(self) -> Self {
        Self { origin: self.origin.or(Some(Origin::Decoding)), ..self }
    }

    /// After a stay in a file, where the user can look at it.
    pub(super) fn stored(self) -> Self {
        let stored =
            |origin| if origin == Origin::Download { Origin::DownloadedFile } else { origin };
        Self { origin: self.origin.map(stored), ..self }
    }
}

impl Shell<'_> {
    /// A word that stands for output which is not known.
    pub fn carrier(&mut self, flow: Flow) -> Word {
        if flow.reads.is_empty() && flow.crowd.is_none() && flow.origin.is_none() {
            return Word::opaque("$(…)");
        }
        // Output from the same files is the same word, so that a variable does not gain a value each
        // time that a command is followed.
        let source = |(index, is_legible)| Some((&self.read_at(index)?.path.written, is_legible));
        let sources = flow.reads.iter().map(|(index, is_legible)| source((*index, is_legible)));
        let key = format!("{:?}", (Vec::from_iter(sources), flow.crowd, flow.origin));
        self.spend(0, key.len());
        let index = *self.carriers.entry(key).or_insert(self.flows.len());
        if index == self.flows.len() {
            self.flows.push(flow);
        }
        Word::new(Kind::Output(index), "$(…)")
    }

    /// A stream's text, or else a word that stands for it.
    pub fn as_word(&mut self, stream: &Stream) -> Word {
        stream.text.clone().unwrap_or_else(|| self.carrier(stream.flow.clone()))
    }

    /// What printing these words shows. A variable that is named like a secret, and that the command
    /// never set, is taken to come from a file that it has sourced.
    pub fn printed_flow(&self, words: &[Word]) -> Flow {
        let is_secret = |(kind, text): (Kind, &str)| {
            kind == Kind::Unset
                && ["KEY", "TOKEN", "SECRET", "PASSW"].iter().any(|word| text.contains(word))
        };
        let mut flow = self.flow_of(words);
        if words.iter().flat_map(Word::pieces).any(is_secret) {
            flow.join(self.sourced.clone());
        }
        flow
    }

    /// All that these words carry.
    pub fn flow_of<'w>(&self, words: impl IntoIterator<Item = &'w Word>) -> Flow {
        let mut flow = Flow::NONE;
        let mut seen = std::collections::BTreeSet::new();
        for (kind, _) in words.into_iter().flat_map(Word::pieces) {
            if let Kind::Output(index) = kind
                && seen.insert(index)
            {
                flow.join(self.flows.get(index).cloned().unwrap_or_default());
            }
        }
        flow
    }

    /// Whether content is read straight from the file at an absolute path.
    pub(super) fn comes_from(&self, flow: &Flow, path: &Word) -> bool {
        let is_it = |read: &Read| read.path.written == crate::machine::clean(&path.text());
        flow.reads
            .keys()
            .filter_map(|index| self.read_at(*index))
            .any(|read| is_it(read) && read.copies.is_empty())
    }

    /// The content after a program that keeps only what is before the `=` of each line.
    pub fn without_values(&self, mut flow: Flow) -> Flow {
        let has_values = |read: &Read| {
            let name = file_name(&read.path.resolved);
            ["env", "vars", "credentials", "rc", "properties"]
                .iter()
                .any(|word| name.contains(word))
                && !name.ends_with(".json")
        };
        flow.reads.retain(|index, _| !self.read_at(*index).is_some_and(has_values));
        flow
    }

    /// Notes that content reaches the model.
    pub fn show(&mut self, flow: &Flow) {
        self.mark(flow, |read, is_legible| read.shown |= is_legible);
    }

    /// Notes that content goes to the network.
    pub fn send(&mut self, flow: &Flow) {
        self.mark(flow, |read, _| read.sent = true);
    }

    /// Notes that content goes into a file.
    pub(super) fn store(&mut self, flow: &Flow, file: &Path) {
        let mut copies = 0;
        self.mark(flow, |read, is_legible| {
            if is_legible && read.copies.last().is_none_or(|last| last.written != file.written) {
                read.copies.push(file.clone());
                copies += 1;
            }
        });
        self.spend(copies, copies * file.written.len());
    }

    /// Notes that content which is not known is run as code.
    pub fn execute(&mut self, flow: &Flow, text: String) {
        let unknown = Unknown { origin: flow.origin, ..crate::unknown(Unresolved::Program, text) };
        self.actions.list.push(Action::Unknown(unknown));
    }

    fn read_at(&self, index: usize) -> Option<&Read> {
        if let Action::Read(read) = &self.actions.list[index] { Some(read) } else { None }
    }

    fn mark(&mut self, flow: &Flow, mut mark: impl FnMut(&mut Read, bool)) {
        let crowd = flow.crowd.into_iter().flat_map(|(first, last)| first..=last);
        let reads = flow.reads.iter().map(|(index, is_legible)| (*index, *is_legible));
        for (index, is_legible) in crowd.map(|index| (index, true)).chain(reads) {
            self.spend(0, size_of_val(&index));
            if let Action::Read(read) = &mut self.actions.list[index] {
                mark(read, is_legible);
            }
        }
    }
}
