//! Which text to judge, and at which event.

use hookcage_sdk::{Action, Event, EventKind, File, Subject, Write, WriteMode, listed};

/// Programs that change no file behind the host's back, so a copy after them has a known source.
const PLAIN_PROGRAMS: &str = "cp mv ln install mkdir cd git sudo echo ls test [";

/// All that one call writes to one file.
pub struct Writes<'a> {
    pub event: &'a Event,
    /// In order, from the last that replaces the whole file.
    pub list: &'a [Write<'a>],
}

impl<'a> Writes<'a> {
    /// What the writes start from, which is empty if it is not known, and what they end with.
    /// `None` if there is nothing to judge at this event. The error says why a file cannot be read.
    pub fn texts(&self) -> Result<Option<(String, String)>, String> {
        let (first, is_before) = (&self.list[0], self.event.kind() == EventKind::PreTool);
        if self.are_foreseeable() != is_before {
            return Ok(None);
        }
        let on_disk = if is_before && replaces(first) { first.source() } else { Some(**first) };
        let on_disk = on_disk.filter(|file| file.exists() && !file.is_dir());
        let text = on_disk.map(|file| self.event.read_text(file.written())).transpose()?;
        let texts = match text {
            Some(text) if text.bytes().take(1024).any(|byte| byte == 0) => None,
            _ if is_before => first.text_after().map(|end| (text.unwrap_or_default(), end)),
            _ => text.map(|end| (String::new(), end)),
        };
        // `touch` only makes room for a document.
        Ok(texts.filter(|(start, end)| replaces(first) || !is_blank(start) || !is_blank(end)))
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

    /// Whether a text holds `$(…)` or the like, which the shell has yet to fill in.
    fn has_gaps(&self, text: &str) -> bool {
        let Some(command) = text.contains(['$', '`']).then(|| self.event.command()).flatten()
        else {
            return false;
        };
        let expands = |at: usize| {
            let word = command[at + 2..].trim_start_matches(['-', '<', ' ']);
            word.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
                || command[at..].starts_with("<<<") && word.starts_with('"')
        };
        // What follows the start of the text is the text itself, where `<<` means nothing.
        let first_line = text.lines().next().unwrap_or_default();
        let head = command.find(&format!("\n{first_line}\n"));
        let head = &command[..head.filter(|_| !first_line.is_empty()).unwrap_or(command.len())];
        let args = self.event.runs().flat_map(|run| run.args());
        head.match_indices("<<").any(|(at, _)| expands(at))
            || args.filter(|arg| !arg.known).any(|arg| {
                let gap = &arg.text[arg.text.find(['$', '`']).unwrap_or(0)..];
                gap.split('\\').next().is_some_and(|gap| !gap.is_empty() && text.contains(gap))
            })
    }

    /// Whether a copy's source can be read, and is already what it will be when it is copied.
    fn has_settled_source(&self, write: &Write) -> bool {
        let Some(source) = write.source() else { return false };
        let mut earlier = self.event.actions().take(write.index() as usize);
        !source.is_unseen()
            && source.is_in_project()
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
