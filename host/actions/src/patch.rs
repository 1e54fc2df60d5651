//! Reads the patches of `apply_patch`, which start with `*** Begin Patch`.
//!
//! It is as lenient as the tool: about white space, line ends, and a here-document's frame.

use hookcage_contract::WriteMode;

/// One thing that a patch does.
#[derive(Debug, PartialEq)]
pub(crate) enum Step<'a> {
    /// A whole new file, or one chunk of an update. Both texts of a chunk have its context.
    Write {
        path: &'a str,
        mode: WriteMode,
        new: String,
        old: Option<String>,
    },
    Delete(&'a str),
    Move {
        from: &'a str,
        to: &'a str,
    },
}

#[derive(Default)]
pub(crate) struct Patch<'a> {
    /// They go on past a fault, so that a broken part hides nothing.
    pub steps: Vec<Step<'a>>,
    /// The first thing that is wrong with it.
    pub fault: Option<String>,
}

#[derive(Clone, Copy)]
enum Section<'a> {
    Outside,
    Add,
    /// With whether a chunk is open.
    Update(&'a str, bool),
}

pub(crate) fn parse(text: &str) -> Patch<'_> {
    let (mut patch, mut section) = (Patch::default(), Section::Outside);
    let lines = Vec::from_iter(text.trim().lines());
    let lines = match &lines[..] {
        [first, inner @ .., last] if first.starts_with("<<") && last.ends_with("EOF") => inner,
        all => all,
    };
    let body = match lines {
        [first, body @ .., last]
            if first.trim() == "*** Begin Patch" && last.trim() == "*** End Patch" =>
        {
            body
        }
        all => {
            patch.fault = Some("the patch lacks `*** Begin Patch` or `*** End Patch`".into());
            all
        }
    };
    for (index, line) in body.iter().enumerate() {
        match patch.take(line, section) {
            Some(next) => section = next,
            None => drop(patch.fault.get_or_insert_with(|| {
                format!("line {} of the patch is no header, and no part of a change", index + 2)
            })),
        }
    }
    if patch.steps.is_empty() {
        patch.fault.get_or_insert_with(|| "the patch changes no file".into());
    }
    patch.steps.iter_mut().for_each(Step::settle);
    patch
}

impl<'a> Patch<'a> {
    /// Gives the section that the next line is in, or `None` if this one does not belong.
    fn take(&mut self, line: &'a str, section: Section<'a>) -> Option<Section<'a>> {
        // In an update, an indented header is a line of context.
        let bare = if let Section::Update(..) = section { line.trim_end() } else { line.trim() };
        let header = bare.strip_prefix("*** ").and_then(|header| header.split_once(':'));
        Some(match (header.map(|(verb, path)| (verb, path.trim())), section) {
            (Some((_, "")), _) => return None,
            (Some(("Environment ID", _)), Section::Outside) => section,
            (Some(("Add File", path)), _) => {
                self.begin(path, WriteMode::Replace);
                Section::Add
            }
            (Some(("Delete File", path)), _) => {
                self.steps.push(Step::Delete(path));
                Section::Outside
            }
            (Some(("Update File", path)), _) => {
                self.begin(path, WriteMode::Edit);
                Section::Update(path, false)
            }
            (Some(("Move to", to)), Section::Update(from, false)) => {
                self.steps.pop();
                self.steps.push(Step::Move { from, to });
                self.begin(to, WriteMode::Edit);
                Section::Update(to, false)
            }
            (_, Section::Update(..)) if bare == "*** End of File" => section,
            (_, Section::Update(path, is_open)) if bare.starts_with("@@") => {
                if is_open {
                    self.begin(path, WriteMode::Edit);
                }
                Section::Update(path, false)
            }
            (_, Section::Update(path, _)) => {
                self.extend(if line.is_empty() { " " } else { line })?;
                Section::Update(path, true)
            }
            (_, Section::Add) if line.starts_with('+') => self.extend(line).map(|()| section)?,
            _ if bare.is_empty() => section,
            _ => return None,
        })
    }

    fn begin(&mut self, path: &'a str, mode: WriteMode) {
        let old = (mode == WriteMode::Edit).then(String::new);
        self.steps.push(Step::Write { path, mode, new: String::new(), old });
    }

    /// Adds a marked line to the latest write.
    fn extend(&mut self, line: &str) -> Option<()> {
        let Step::Write { new, old, .. } = self.steps.last_mut()? else { return None };
        let (mark, text) = line.split_at_checked(1).filter(|(mark, _)| " +-".contains(mark))?;
        let sides = [(mark != "-").then_some(new), old.as_mut().filter(|_| mark != "+")];
        sides.into_iter().flatten().for_each(|side| side.extend([text, "\n"]));
        Some(())
    }
}

impl Step<'_> {
    /// A chunk with nothing to find goes at the file's end.
    fn settle(&mut self) {
        if let Self::Write { mode, old, .. } = self
            && old.take_if(|old| old.is_empty()).is_some()
        {
            *mode = WriteMode::Append;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(text: &str) -> String {
        let Patch { steps, fault } = parse(text);
        let step = |step: &Step| match step {
            Step::Write { path, mode, new, old } => {
                let mode = format!("{mode:?}").replace("WriteMode::", "");
                format!("{mode} {path} {:?}>{new:?}", old.as_deref().unwrap_or_default())
            }
            Step::Delete(path) => format!("Delete {path}"),
            Step::Move { from, to } => format!("Move {from} {to}"),
        };
        Vec::from_iter(steps.iter().map(step).chain(fault.map(|_| "FAULT".into()))).join("; ")
    }

    fn framed(body: &str) -> String {
        spelt(&format!("*** Begin Patch\n{body}\n*** End Patch\n"))
    }

    #[test]
    fn each_section_and_chunk_is_a_step() {
        assert_eq!(
            framed(
                "*** Environment ID: e\n*** Add File: a b\n+x\n*** Update File: c\n*** Move to: d\n\
                 @@ fn f\n k\n-1\n+2\n\n@@\n+3\n*** Delete File: e"
            ),
            r#"Replace a b "">"x\n"; Move c d; Edit d "k\n1\n\n">"k\n2\n\n"; Append d "">"3\n"; Delete e"#
        );
    }

    #[test]
    fn an_indented_header_is_one_except_in_an_update() {
        assert_eq!(
            framed("  *** Add File: a  \n+x\n *** Add File: b\n+y"),
            r#"Replace a "">"x\n"; Replace b "">"y\n""#
        );
        assert_eq!(
            framed("*** Update File: a\n *** Add File: b\n+y"),
            r#"Edit a "*** Add File: b\n">"*** Add File: b\ny\n""#
        );
    }

    #[test]
    fn a_frame_and_crlf_change_nothing() {
        let text = "<<'EOF'\n*** Begin Patch\r\n*** Add File: a\r\n+x\r\n*** End Patch\nEOF\n";
        assert_eq!(spelt(text), framed("*** Add File: a\n+x"));
    }

    #[test]
    fn a_fault_is_reported_and_hides_no_file() {
        assert_eq!(framed("é\n*** Delete File: a"), "Delete a; FAULT");
        assert_eq!(framed("*** Update File: a\n-1\né"), r#"Edit a "1\n">""; FAULT"#);
        assert_eq!(spelt("*** Begin Patch\n*** Delete File: a"), "Delete a; FAULT");
        assert_eq!([framed(""), spelt("")], ["FAULT"; 2]);
    }
}
