//! The `when` and `unless` of a rule. `policies/rules/README.md` describes their keys.

use std::mem::discriminant;

use hookcage_sdk::{
    Action, ActionKind, Concern, EventKind, Glob, Input, List, WriteMode, is_named, wildcard,
};
use serde::Deserialize;

use crate::command::is_cluster;
use crate::{Command, Fields, NoPattern, Search, Test};

/// One table of conditions, all of which must hold. A key with a list holds for any of its items.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", bound = "P: Deserialize<'de>")]
pub struct When<P = NoPattern> {
    #[serde(default)]
    tool: List<String>,
    subagent: Option<bool>,
    #[serde(default)]
    command: List<Command>,
    #[serde(default)]
    reads: List<Glob>,
    #[serde(default)]
    writes: List<Glob>,
    #[serde(default)]
    deletes: List<Glob>,
    #[serde(default)]
    fetches: List<String>,
    field: Option<String>,
    option: Option<String>,
    #[serde(default)]
    contains: List<String>,
    #[serde(default)]
    not_contains: List<String>,
    #[serde(default)]
    equals: List<String>,
    #[serde(default)]
    not_in: List<String>,
    #[serde(default)]
    starts_with: List<String>,
    #[serde(default)]
    ends_with: List<String>,
    #[serde(default)]
    matches: List<P>,
}

/// The index of an action that meets a condition, or `None` for the event as a whole.
pub type Hit = Option<u32>;

impl<P: Search> When<P> {
    fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        let all = [
            (self.contains.is_empty(), Test::Contains(&self.contains)),
            (self.not_contains.is_empty(), Test::NotContains(&self.not_contains)),
            (self.equals.is_empty(), Test::Equals(&self.equals)),
            (self.not_in.is_empty(), Test::NotEquals(&self.not_in)),
            (self.starts_with.is_empty(), Test::StartsWith(&self.starts_with)),
            (self.ends_with.is_empty(), Test::EndsWith(&self.ends_with)),
        ];
        all.into_iter().filter(|(is_absent, _)| !is_absent).map(|(_, test)| test)
    }

    fn kinds(&self) -> Vec<ActionKind> {
        let all = [
            (self.command.is_empty(), ActionKind::Run),
            (self.reads.is_empty(), ActionKind::Read),
            (self.writes.is_empty(), ActionKind::Write),
            (self.deletes.is_empty(), ActionKind::Delete),
            (self.fetches.is_empty(), ActionKind::Fetch),
        ];
        all.into_iter().filter(|(is_absent, _)| !is_absent).map(|(_, kind)| kind).collect()
    }

    fn is_on_text(&self) -> bool {
        self.field.is_some()
            || self.option.is_some()
            || self.tests().next().is_some()
            || !self.matches.is_empty()
    }

    fn check(&self) -> Result<(), String> {
        if self.tool.is_empty()
            && self.subagent.is_none()
            && self.kinds().is_empty()
            && !self.is_on_text()
        {
            return Err("a table of conditions is empty".into());
        }
        if let Some(name) =
            self.tool.iter().find(|name| name.contains(".*") || name.contains(['^', '$', '(', '+']))
        {
            return Err(format!(
                "the tool `{name}` is not a name; write `*` for any text, as in `mcp__*`"
            ));
        }
        if self.contains.iter().chain(&*self.not_contains).any(String::is_empty) {
            return Err("every text contains the empty one".into());
        }
        self.matches.iter().try_for_each(P::check)
    }

    fn hits(&self, fields: &Fields, tools: &[&str]) -> Result<Vec<Hit>, String> {
        let event = fields.event;
        let names = |tool: &&str| self.tool.iter().any(|name| is_named(name, tool));
        let is_own = self.tool.is_empty() || event.tool().as_ref().is_some_and(names);
        // A patch is a `Write` only of the files that it adds.
        let counts = |action: &Action| {
            is_own || matches!(action, Action::Write(write) if write.mode() == WriteMode::Replace)
        };
        if !(is_own || tools.iter().any(names))
            || self.subagent.is_some_and(|wanted| wanted != event.subagent().is_some())
        {
            return Ok(Vec::new());
        }
        let subjects = match self.kinds().is_empty() {
            true => vec![(None, None)],
            false => (0..)
                .zip(event.actions())
                .filter(|(_, action)| counts(action) && self.picks(action))
                .map(|(index, action)| (Some(index), Some(action)))
                .collect(),
        };
        let mut hits = Vec::new();
        for (hit, action) in subjects {
            if !self.is_on_text() || self.passes(&self.texts(fields, action))? {
                hits.push(hit);
            }
        }
        Ok(hits)
    }

    fn picks(&self, action: &Action) -> bool {
        match action {
            Action::Run(run) => self.command.iter().any(|pattern| pattern.matches(run)),
            Action::Read(read) => self.reads.iter().any(|glob| glob.covers(read)),
            Action::Write(write) => self.writes.iter().any(|glob| glob.covers(write)),
            Action::Delete(delete) => {
                self.deletes.iter().any(|glob| glob.covers(delete) || glob.leads_through(delete))
            }
            Action::Fetch(url) => self.fetches.iter().any(|pattern| wildcard(pattern, url)),
            _ => false,
        }
    }

    /// The texts that are tested, of which one must pass.
    fn texts(&self, fields: &Fields, action: Option<Action>) -> Vec<String> {
        let event = fields.event;
        let texts = match (&self.field, action, &self.option) {
            (Some(path), ..) => match fields.all(path) {
                none if none.is_empty() => fields.all(&format!("tool_input.{path}")),
                found => found,
            },
            (_, Some(Action::Run(run)), Some(option)) => return values(option, &run.words()),
            (_, Some(Action::Run(run)), None) => match run.input() {
                Input::Text(input) => vec![format!("{run}\n{input}")],
                _ => vec![run.to_string()],
            },
            (_, Some(Action::Write(write)), _) => Vec::from_iter(write.new_text()),
            (_, Some(Action::Read(read)), _) => vec![read.written().into()],
            (_, Some(Action::Delete(delete)), _) => vec![delete.written().into()],
            (_, Some(Action::Fetch(url)), _) => vec![url.into()],
            _ => {
                // Quotes and variables can hide a word in the command's own text.
                let expanded = event.runs().map(|run| run.to_string());
                let all =
                    fields.all("tool_input").into_iter().chain(expanded).chain(event.prompt());
                // What one of them lacks another may have.
                if self.not_contains.is_empty() {
                    all.collect()
                } else {
                    vec![Vec::from_iter(all).join("\n")]
                }
            }
        };
        let Some(option) = &self.option else { return texts };
        let in_text = |text: &String| {
            // Free text has no comments, and need not close its quotes.
            let plain = || {
                text.split_whitespace().map(|word| word.trim_matches(['"', '\'']).into()).collect()
            };
            let words = shlex::split(text).filter(|_| !text.contains('#')).unwrap_or_else(plain);
            values(option, &Vec::from_iter(words.iter().map(String::as_str)))
        };
        texts.iter().flat_map(in_text).collect()
    }

    fn passes(&self, texts: &[String]) -> Result<bool, String> {
        let mut passing = texts.iter().filter(|text| self.tests().all(|test| test.holds(text)));
        if self.matches.is_empty() {
            return Ok(passing.next().is_some());
        }
        let mut answers = passing.flat_map(|text| self.matches.iter().map(|one| one.is_in(text)));
        answers.find(|answer| *answer != Ok(false)).unwrap_or(Ok(false))
    }
}

/// The value of each use of an option, which is empty if it has none.
fn values(option: &str, words: &[&str]) -> Vec<String> {
    let value = |(at, word): (usize, &&str)| {
        // A short option can end a cluster, as in `-am`.
        let ends_cluster = option
            .strip_prefix('-')
            .is_some_and(|letter| letter.len() == 1 && word.ends_with(letter))
            && is_cluster(word);
        match if ends_cluster { "" } else { word.strip_prefix(option)? } {
            "" => Some(words.get(at + 1).copied().unwrap_or_default().into()),
            rest => rest.strip_prefix('=').map(Into::into),
        }
    };
    words.iter().enumerate().filter_map(value).collect()
}

/// The tables under a rule's `when` and `unless`. In each, all must hold.
pub struct Condition<'a, P = NoPattern> {
    /// With none, every event meets it.
    pub when: &'a [When<P>],
    /// With none, nothing is exempt.
    pub unless: &'a [When<P>],
}

impl<P: Search> Condition<'_, P> {
    /// Says what is wrong with it. Call it in the policy's `setup`.
    pub fn check(&self) -> Result<(), String> {
        self.when.iter().chain(self.unless).try_for_each(When::check)
    }

    /// The calls that could meet it.
    pub fn concern(&self, events: &[EventKind]) -> Concern {
        let tools = self.when.iter().map(|when| &*when.tool).find(|tools| !tools.is_empty());
        let tools = tools.unwrap_or_default().iter().map(String::as_str);
        let concern = Concern::on(events).tools(tools);
        let Some(when) = self.when.iter().find(|when| !when.kinds().is_empty()) else {
            return concern;
        };
        (concern.actions(&when.kinds())).programs(when.command.iter().map(Command::program)).files(
            [&when.reads, &when.writes, &when.deletes].into_iter().flat_map(|globs| globs.iter()),
        )
    }

    /// The values that a `not-in` allows.
    pub fn allowed(&self) -> impl Iterator<Item = &str> {
        self.when.iter().flat_map(|when| when.not_in.iter()).map(String::as_str)
    }

    /// What meets it. The error is that of a [`Search`].
    ///
    /// An exempt action exempts no other of its kind, so it cannot carry one along.
    pub fn hits(&self, fields: &Fields) -> Result<Vec<Hit>, String> {
        self.without_exempt(self.met(fields)?, fields)
    }

    /// The same, but for these actions, which the policy has picked.
    pub fn among(&self, actions: Vec<u32>, fields: &Fields) -> Result<Vec<Hit>, String> {
        if actions.is_empty() || self.met(fields)?.is_empty() {
            return Ok(Vec::new());
        }
        self.without_exempt(actions.into_iter().map(Some).collect(), fields)
    }

    fn met(&self, fields: &Fields) -> Result<Vec<Hit>, String> {
        all(self.when, fields, &Vec::from_iter(fields.event.tool_names()))
    }

    fn without_exempt(&self, mut hits: Vec<Hit>, fields: &Fields) -> Result<Vec<Hit>, String> {
        if hits.is_empty() || self.unless.is_empty() {
            return Ok(hits);
        }
        // A patch that adds one file may edit another, so it is not exempt as a `Write`.
        let exempt = all(self.unless, fields, fields.event.tool().as_slice())?;
        let kinds = Vec::from_iter(fields.event.actions().map(|action| discriminant(&action)));
        let kind = |hit: &Hit| hit.map(|index| kinds[index as usize]);
        hits.retain(|hit| {
            !exempt.contains(hit)
                && (exempt.is_empty() || exempt.iter().any(|other| kind(other) == kind(hit)))
        });
        Ok(hits)
    }
}

/// If all the tables hold, the actions of the first that is about any.
fn all<P: Search>(tables: &[When<P>], fields: &Fields, tools: &[&str]) -> Result<Vec<Hit>, String> {
    let mut hits = vec![None];
    for table in tables {
        let own = table.hits(fields, tools)?;
        if own.is_empty() || hits == [None] {
            hits = own;
        }
        if hits.is_empty() {
            break;
        }
    }
    Ok(hits)
}
