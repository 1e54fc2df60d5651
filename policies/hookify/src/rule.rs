//! One rule, and whether an event meets it.

use hookcage_conditions::{Hit, Pattern, Search, Test};
use hookcage_sdk::EventKind;

use crate::subject::{MAIN_TEXT, Subject, Texts};

const OPERATORS: &str = "regex_match, contains, not_contains, equals, starts_with, ends_with";

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub line: usize,
    pub text: &'a str,
}

#[derive(Clone)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub line: usize,
    pub field: Option<Value<'a>>,
    pub operator: Option<Value<'a>>,
    pub pattern: Option<Value<'a>>,
}

pub struct Rule<'a> {
    pub name: &'a str,
    pub is_enabled: bool,
    pub event: Option<Value<'a>>,
    pub blocks: bool,
    pub tools: Option<&'a str>,
    pub pattern: Option<Value<'a>>,
    pub conditions: Vec<Condition<'a>>,
    pub body: &'a str,
    pub fault: Option<Fault>,
}

/// A condition that has all its parts.
struct Ready<'a> {
    field: &'a str,
    line: usize,
    check: Check,
}

enum Check {
    Regex(Box<Pattern>),
    /// A test, and the alternatives that it takes.
    Literal(fn(&[String]) -> Test, Vec<String>),
}

impl Rule<'_> {
    pub fn message(&self) -> &str {
        if self.body.is_empty() { self.name } else { self.body }
    }

    /// A fault shows only on the events that the rule is for.
    pub fn hits(&self, texts: &Texts) -> Result<Vec<Hit>, Fault> {
        let (event, kind) = (texts.fields.event, self.event.map_or("all", |event| event.text));
        let is_named = |name: &str| event.tool_names().any(|own| own == name);
        let is_for_tool = |tools: &str| tools.split('|').map(str::trim).any(is_named);
        if !self.is_enabled || !self.tools.is_none_or(is_for_tool) {
            return Ok(Vec::new());
        }
        let is_on_paths = !self.conditions.is_empty()
            && self
                .conditions
                .iter()
                .all(|one| one.field.is_some_and(|field| field.text == "file_path"));
        let files = || Subject::files(event, is_on_paths);
        let whole = |is_for_it: bool| Vec::from_iter(is_for_it.then_some(Subject::Event));
        let (subjects, main) = match kind {
            "bash" => (whole(texts.is_shell()), "command"),
            "file" => (files().collect(), "new_text"),
            "prompt" => (whole(event.kind() == EventKind::Prompt), MAIN_TEXT),
            "stop" => (whole(event.kind() == EventKind::Stop), MAIN_TEXT),
            "all" => (files().chain([Subject::Event]).collect(), MAIN_TEXT),
            _ => {
                let cause =
                    format!("the event `{kind}` is not one of bash, file, prompt, stop and all");
                return Err(Fault { line: self.event.map_or(1, |event| event.line), cause });
            }
        };
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        self.fault.clone().map_or(Ok(()), Err)?;
        let simple = self.pattern.filter(|_| self.conditions.is_empty()).map(|pattern| {
            let field = Some(Value { text: main, ..pattern });
            Condition { line: pattern.line, field, operator: None, pattern: Some(pattern) }
        });
        let conditions = self.conditions.iter().chain(&simple).map(Condition::ready);
        let (conditions, mut hits) = (conditions.collect::<Result<Vec<_>, _>>()?, Vec::new());
        for subject in subjects.iter().filter(|_| !conditions.is_empty()) {
            let mut answers = conditions.iter().map(|condition| condition.holds(texts, subject));
            // The whole event would only repeat one of its files.
            if (subject.hit().is_some() || hits.is_empty())
                && answers.find(|answer| !matches!(answer, Ok(true))).transpose()?.is_none()
            {
                hits.push(subject.hit());
            }
        }
        Ok(hits)
    }
}

impl<'a> Condition<'a> {
    fn ready(&self) -> Result<Ready<'a>, Fault> {
        let lacks = |key| Fault { line: self.line, cause: format!("the condition has no `{key}`") };
        let field =
            self.field.filter(|field| !field.text.is_empty()).ok_or_else(|| lacks("field"))?.text;
        let Value { line, text: pattern } = self.pattern.ok_or_else(|| lacks("pattern"))?;
        let operator = self.operator.unwrap_or(Value { line, text: "regex_match" });
        let literal: fn(&[String]) -> Test = match operator.text {
            "regex_match" => {
                let regex = Pattern::ignoring_case(pattern);
                regex.check().map_err(|cause| Fault { line, cause })?;
                return Ok(Ready { field, line, check: Check::Regex(regex.into()) });
            }
            "contains" => |all| Test::Contains(all),
            "not_contains" => |all| Test::NotContains(all),
            "equals" => |all| Test::Equals(all),
            "starts_with" => |all| Test::StartsWith(all),
            "ends_with" => |all| Test::EndsWith(all),
            other => {
                let cause = format!("the operator `{other}` is not one of {OPERATORS}");
                return Err(Fault { line: operator.line, cause });
            }
        };
        let alternatives = match field {
            "transcript" => {
                pattern.split('|').filter(|one| !one.is_empty()).map(Into::into).collect()
            }
            _ => vec![pattern.into()],
        };
        Ok(Ready { field, line, check: Check::Literal(literal, alternatives) })
    }
}

impl Ready<'_> {
    fn holds(&self, texts: &Texts, subject: &Subject) -> Result<bool, Fault> {
        let Some(text) = texts.get(self.field, subject) else { return Ok(false) };
        match &self.check {
            Check::Regex(regex) => regex.is_in(&text),
            Check::Literal(test, alternatives) => Ok(test(alternatives).holds(&text)),
        }
        .map_err(|cause| Fault { line: self.line, cause })
    }
}
