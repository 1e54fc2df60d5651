//! Which text to judge, and at which event.

use hookcage_sdk::{Action, Event, EventKind, File, Subject, Write, WriteMode, listed};

use crate::budget::Budget;
use crate::bytes::{find, next};

/// Programs that change no file behind the host's back, so a copy after them has a known source.
const PLAIN_PROGRAMS: &str = "cp mv ln install mkdir cd git sudo echo ls test [";

/// From this many bytes on, a file is too dear to edit with `text_after`, which takes about 60 fuel
/// a byte.
const LARGE: usize = 128 << 10;

/// All that one call writes to one file.
pub struct Writes<'a> {
    pub event: &'a Event,
    /// In order, from the last that replaces the whole file.
    pub list: &'a [Write<'a>],
    pub budget: &'a Budget,
}

pub struct Texts {
    /// What the writes start from: the file's own text or a copy's source. Empty if it is not known.
    pub start: String,
    pub end: String,
}

impl<'a> Writes<'a> {
    /// `None` if there is nothing to judge at this event. The error says why a file cannot be read.
    pub fn texts(&self) -> Result<Option<Texts>, String> {
        let (first, is_before) = (&self.list[0], self.event.kind() == EventKind::PreTool);
        if self.are_foreseeable() != is_before {
            return Ok(None);
        }
        let on_disk = if is_before && replaces(first) { first.source() } else { Some(**first) };
        let text = match on_disk.filter(|file| file.exists() && !file.is_dir()) {
            Some(file) => read(&file, self.budget)?,
            None => is_before.then(String::new),
        };
        let texts = text.and_then(|text| match is_before {
            true => Some(Texts { end: self.applied_to(&text)?, start: text }),
            false => Some(Texts { start: String::new(), end: text }),
        });
        // `touch` only makes room for a document.
        Ok(texts
            .filter(|Texts { start, end }| replaces(first) || !is_blank(start) || !is_blank(end)))
    }

    /// Whether the call itself says what the file will hold. It looks at no file, so it gives the
    /// same answer before and after the tool has run.
    fn are_foreseeable(&self) -> bool {
        self.list.iter().all(|write| match (write.mode(), write.new_text()) {
            (WriteMode::Truncate, _) => true,
            (WriteMode::Edit, new) => new.is_some() && write.old_text().is_some(),
            (_, Some(new)) => !self.has_gaps(&new),
            (WriteMode::Replace, None) => self.has_settled_source(write),
            (WriteMode::Append, None) => false,
        })
    }

    /// The file that a move brings here.
    pub fn moved_from(&self) -> Option<File<'a>> {
        let is_moved = |source: &File| {
            self.event.deletes().any(|gone| gone.moved && gone.resolved() == source.resolved())
        };
        self.list[0].source().filter(is_moved)
    }

    /// The file's text once the writes are done.
    fn applied_to(&self, start: &str) -> Option<String> {
        if start.len() < LARGE {
            let cost = self.list.len().saturating_mul(100 * start.len());
            return self.budget.spend(cost).then(|| self.list[0].text_after())?;
        }
        self.list.iter().try_fold(start.to_owned(), |text, write| {
            self.budget.spend(2 * text.len()).then_some(())?;
            let new = tidy(write.new_text().unwrap_or_default(), self.budget);
            match write.mode() {
                WriteMode::Edit => {
                    let old = tidy(write.old_text().filter(|old| !old.is_empty())?, self.budget);
                    replace(&text, &old, &new, self.budget)
                }
                _ => Some(text + &new),
            }
        })
    }

    /// Whether a text holds `$(…)` or the like, which the shell has yet to fill in.
    fn has_gaps(&self, text: &str) -> bool {
        let Some(command) = self.event.command().filter(|_| text.contains(['$', '`'])) else {
            return false;
        };
        self.budget.spend(30 * command.len());
        let expands = |at: usize| {
            let word = command[at + 2..].trim_start_matches(['-', '<', ' ']);
            word.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
                || command[at..].starts_with("<<<") && word.starts_with('"')
        };
        // What follows the start of the text is the text itself, where `<<` means nothing.
        let first_line = &text[..next(text, 0, b'\n')];
        let head = find(&command, 0, &format!("\n{first_line}\n"), self.budget);
        let head = &command[..head.filter(|_| !first_line.is_empty()).unwrap_or(command.len())];
        let args = self.event.runs().flat_map(|run| run.args());
        head.match_indices("<<").any(|(at, _)| expands(at))
            || args.filter(|arg| !arg.known).any(|arg| {
                let gap = &arg.text[arg.text.find(['$', '`']).unwrap_or(0)..];
                let gap = &gap[..next(gap, 0, b'\\')];
                find(text, 0, gap, self.budget).is_some()
            })
    }

    /// Whether a copy's source can be read, and is already what it will be when it is copied.
    fn has_settled_source(&self, write: &Write) -> bool {
        let (Some(source), Some(project)) = (write.source(), self.event.project()) else {
            return false;
        };
        let mut earlier = self.event.actions().take(write.index() as usize);
        self.budget.spend(300 * write.index() as usize);
        !source.is_unseen()
            && project.rest_of(source.resolved()).is_some()
            && earlier.all(|action| match action {
                Action::Run(run) => listed(PLAIN_PROGRAMS, run.program()),
                Action::Write(other) => other.resolved() != source.resolved(),
                _ => true,
            })
    }
}

pub fn replaces(write: &Write) -> bool {
    matches!(write.mode(), WriteMode::Replace | WriteMode::Truncate)
}

pub fn is_blank(text: &str) -> bool {
    text.trim_ascii_start().is_empty()
}

/// `File::text` for a quarter of the fuel. `None` if the file is not text.
fn read(file: &File, budget: &Budget) -> Result<Option<String>, String> {
    let bytes = file.contents().map_err(|error| format!("it cannot be read ({error})"))?;
    if bytes[..bytes.len().min(1024)].contains(&0) {
        return Ok(None);
    }
    // Checking UTF-8 is cheap only for ASCII, and a sample shows how much is not.
    let others = bytes.as_chunks::<8>().0.iter().step_by(61).filter(|word| !word.is_ascii());
    if !budget.spend(3 * bytes.len() + 61 * 8 * 23 * others.count()) {
        return Ok(None);
    }
    let text = String::from_utf8(bytes).or_else(|error| {
        let bytes = error.as_bytes();
        budget.spend(60 * bytes.len()).then(|| String::from_utf8_lossy(bytes).into()).ok_or(())
    });
    Ok(text.ok().map(|text| tidy(text, budget)))
}

fn tidy(mut text: String, budget: &Budget) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    budget.spend(5 * text.len());
    let (mut clean, mut from) = (String::new(), 0);
    loop {
        let at = next(&text, from, b'\r');
        if from == 0 && at == text.len() {
            return text;
        }
        let is_break = text.as_bytes().get(at + 1) == Some(&b'\n');
        clean.push_str(&text[from..text.len().min(at + usize::from(!is_break))]);
        from = at + 1;
        if from >= text.len() || !budget.spend(250) {
            return clean;
        }
    }
}

/// `None` if `old` is not there.
fn replace(text: &str, old: &str, new: &str, budget: &Budget) -> Option<String> {
    let (mut result, mut from) = (String::with_capacity(text.len() + new.len()), 0);
    while let Some(at) = find(text, from, old, budget) {
        budget.spend(300 + new.len()).then_some(())?;
        result.extend([&text[from..at], new]);
        from = at + old.len();
    }
    (from > 0).then(|| result + &text[from..])
}
