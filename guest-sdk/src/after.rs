//! A file's text before and after a call.

use crate::{Action, Event, File, Subject, Write, WriteMode};

/// These need a `read:GLOB` capability that matches the file. Their text has no byte-order mark,
/// and its lines end in `\n`.
impl File<'_> {
    /// The text that is in the file now, which is empty if there is no file.
    pub fn text(&self) -> Option<String> {
        if self.is_unseen() {
            return None;
        }
        if self.exists() { self.event.read_text(self.written()).ok() } else { Some(String::new()) }
    }

    /// Before a tool runs, the text that the file will have once all the call's writes to it are
    /// done. `None` if that cannot be known, as with `sed -i` or a program's output.
    pub fn text_after(&self) -> Option<String> {
        let writes = self.event.writes_to(self.resolved());
        // The outer `None` is a file that is still as it is on disk.
        let last = writes.fold(None, |earlier: Option<Option<String>>, write| {
            Some(applied(&write, || earlier.unwrap_or_else(|| self.text())))
        });
        last.unwrap_or_else(|| self.text())
    }
}

impl Event {
    /// The writes to one resolved path, in order. A call may write thousands of files.
    fn writes_to<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Write<'a>> {
        let all = self.by_path.get_or_init(|| {
            let keyed = |write: Write| (write.resolved().to_owned(), write.index());
            let mut all = Vec::from_iter(self.writes().map(keyed));
            all.sort_unstable();
            all
        });
        let own = all[all.partition_point(|(other, _)| **other < *path)..].iter();
        own.take_while(move |(other, _)| other == path).filter_map(|&(_, index)| match Action::new(
            index,
            &self.view.actions[index as usize],
            self,
        ) {
            Action::Write(write) => Some(write),
            _ => None,
        })
    }

    /// [`read_file`](Self::read_file) as text, with no byte-order mark and with lines that end in `\n`.
    pub fn read_text(&self, path: &str) -> Result<String, String> {
        Ok(tidy(&String::from_utf8_lossy(&self.read_file(path)?)))
    }
}

fn applied(write: &Write, before: impl FnOnce() -> Option<String>) -> Option<String> {
    let new = || write.new_text().map(|text| tidy(&text));
    match write.mode() {
        WriteMode::Truncate => Some(String::new()),
        WriteMode::Replace => new().or_else(|| copied(write)),
        WriteMode::Append => new().and_then(|new| Some(before()? + &new)),
        WriteMode::Edit => {
            let (old, new, text) = (tidy(&write.old_text()?), new()?, before()?);
            // An agent refuses an edit that matches twice, unless every match is to change.
            match old.is_empty() {
                true => text.is_empty().then_some(new),
                false => text.contains(&old).then(|| text.replace(&old, &new)),
            }
        }
    }
}

/// The text of a copy's source, unless the call writes that too.
fn copied(write: &Write) -> Option<String> {
    let source = write.source().filter(File::exists)?;
    let is_settled = source.event.writes_to(source.resolved()).next().is_none();
    is_settled.then(|| source.text())?
}

fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Builder, pre_tool};

    fn after(call: Builder) -> Option<String> {
        call.file("a", "\u{feff}one\r\ntwo\r\n").build().writes().next().unwrap().text_after()
    }

    #[test]
    fn each_write_builds_on_the_last() {
        assert_eq!(after(pre_tool().edit("a", "one\nt", "T")).unwrap(), "Two\n");
        assert_eq!(after(pre_tool().create("a", "x x").edit("a", "x", "y")).unwrap(), "y y");
        assert_eq!(after(pre_tool().edit("a", "three", "")), None);
    }
}
