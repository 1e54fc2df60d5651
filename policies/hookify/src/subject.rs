//! What a rule is tried on, and the text of each field there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use hookcage_conditions::{Fields, Hit};
use hookcage_sdk::{Action, Event, EventKind, Message, Subject as _, Write};

/// The field that a rule with no conditions tests, unless it is for shell calls or files.
pub const MAIN_TEXT: &str = "main text";

/// `None` if the field is missing.
type Text = Option<Rc<String>>;

pub enum Subject<'a> {
    Event,
    /// A write, and one of the forms of its path.
    Write(Write<'a>, &'a str),
    /// A read's index, and one of the forms of its path.
    Read(u32, &'a str),
}

impl<'a> Subject<'a> {
    pub fn files(event: &'a Event, with_reads: bool) -> impl Iterator<Item = Self> {
        let writes = event
            .writes()
            .flat_map(|write| write.forms().map(move |path| Self::Write(write, path)));
        let reads = event.reads().filter(move |_| with_reads);
        writes.chain(
            reads.flat_map(|read| read.forms().map(move |path| Self::Read(read.index(), path))),
        )
    }

    pub fn hit(&self) -> Hit {
        match self {
            Self::Event => None,
            Self::Write(write, _) => Some(write.index()),
            Self::Read(index, _) => Some(*index),
        }
    }
}

/// It keeps each text, since several rules test the same.
pub struct Texts<'a> {
    pub fields: Fields<'a>,
    known: RefCell<BTreeMap<(String, Hit), Text>>,
}

impl<'a> Texts<'a> {
    pub fn of(fields: Fields<'a>) -> Self {
        Self { fields, known: RefCell::default() }
    }

    pub fn is_shell(&self) -> bool {
        self.get("command", &Subject::Event).is_some() && self.fields.event.mcp().is_none()
    }

    pub fn get(&self, field: &str, subject: &Subject) -> Text {
        let field = match field {
            "new_string" => "new_text",
            "old_string" => "old_text",
            other => other,
        };
        let write = match subject {
            Subject::Write(_, path) | Subject::Read(_, path) if field == "file_path" => {
                return Some(Rc::new(String::from(*path)));
            }
            Subject::Write(write, _)
                if [MAIN_TEXT, "content", "new_text", "old_text"].contains(&field) =>
            {
                Some(write)
            }
            _ => None,
        };
        let mut known = self.known.borrow_mut();
        let text = known.entry((field.into(), write.map(Write::index))).or_insert_with(|| {
            write.map_or_else(|| self.of_event(field), |write| of_write(field, write)).map(Rc::new)
        });
        text.clone()
    }

    fn of_event(&self, field: &str) -> Option<String> {
        let (event, fields) = (self.fields.event, &self.fields);
        let input = |key: &str| fields.text(&format!("tool_input.{key}"));
        match (field, event.kind()) {
            ("transcript", _) => {
                let text = |Message { text, tool, .. }| match tool {
                    Some(tool) => format!(r#""name":"{tool}","input":{text}"#),
                    None => text,
                };
                let texts = Vec::from_iter(event.transcript(u32::MAX).into_iter().map(text));
                // Not every agent has one.
                (!texts.is_empty()).then(|| texts.join("\n"))
            }
            (MAIN_TEXT | "content" | "user_prompt" | "prompt", EventKind::Prompt) => event.prompt(),
            (MAIN_TEXT | "content" | "reason", EventKind::Stop) => {
                (fields.text("reason").filter(|_| field == "reason"))
                    .or_else(|| Some(fields.last_message().unwrap_or_default()))
            }
            // Only an MCP tool has a key of this name and is no shell.
            ("command", _) => event.command().or_else(|| event.mcp().and_then(|_| input(field))),
            (MAIN_TEXT, _) => event.command().or_else(|| event.arguments()).or_else(|| {
                event.actions().find_map(|action| match action {
                    Action::Read(read) => Some(read.written().into()),
                    Action::Fetch(url) => Some(url.into()),
                    _ => None,
                })
            }),
            ("new_text", _) => input("new_string"),
            ("old_text", _) => input("old_string"),
            _ => input(field),
        }
    }
}

fn of_write(field: &str, write: &Write) -> Option<String> {
    if field == "old_text" { write.old_text() } else { write.new_text() }
}
