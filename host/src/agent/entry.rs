//! The handlers that hookcage puts into an agent's settings, and how any handler is read.

use serde_json::Value;

use super::{Agent, Moment, claude};
use crate::named::TIME_IN_ALL;
use crate::site::{Site, Tier};
use crate::terminal::quoted;

/// Seconds of its own work after which the hook gives up.
pub const DEADLINE: u32 = 25;

/// Seconds after which an agent kills the hook and ignores its answer. It covers any named
/// commands, so that a new one needs no new entry.
pub const TIMEOUT: u64 = TIME_IN_ALL.as_secs() + DEADLINE as u64 + 5;

/// Starts the `--id` of each entry, which is how hookcage knows its own. The rest is random, since
/// a project that repeats an entry exactly can override its timeout.
pub const ID_PREFIX: &str = "hookcage-";

/// A handler's keys and values, in the order in which they are written.
pub type Entry = Vec<(&'static str, Value)>;

/// How the hook is started. Its paths are absolute, because a project can set its `PATH` and `HOME`.
pub struct Launch<'a> {
    pub binary: &'a str,
    pub args: Vec<&'a str>,
}

impl Launch<'_> {
    /// As a line for a shell, which does `on_failure` unless the hook exits 0.
    pub fn line(&self, on_failure: Option<&str>) -> Value {
        let words = [&self.binary].into_iter().chain(&self.args).map(|word| quoted(word));
        let rest = on_failure.map(|command| format!("|| {command}"));
        Vec::from_iter(words.chain(rest)).join(" ").into()
    }
}

/// What a line for a shell does when the hook fails before a tool. Codex and Gemini CLI run the tool
/// if nothing is said, and some shells say nothing of a process that is killed.
pub const REFUSAL: &str = "/bin/sh -c 'echo hookcage did not let this through. >&2; exit 2'";

/// What an entry gives the hook.
pub fn arguments<'a>(
    agent: Agent,
    on: &'a str,
    home: Option<&'a str>,
    id: &'a str,
) -> Vec<&'a str> {
    let home = home.into_iter().flat_map(|home| ["--home", home]);
    ["hook", "--agent", agent.name(), "--on", on]
        .into_iter()
        .chain(home)
        .chain(["--id", id])
        .collect()
}

/// A scope's entries, each with its event. The managed ones are for every user's home.
pub fn wanted(agent: Agent, site: &Site, binary: &str, id: &str) -> Vec<(Moment, Entry)> {
    let adapter = agent.adapter();
    let home = (site.tier != Tier::System).then(|| site.home.as_str());
    let entry = |moment: &Moment| {
        let args = arguments(agent, moment.name, home, id);
        (*moment, (adapter.registration.entry)(*moment, &Launch { binary, args }))
    };
    match site.tier {
        Tier::Project => vec![claude::reminder(id)],
        _ => adapter.events.registered.iter().map(entry).collect(),
    }
}

/// A handler in anyone's settings.
pub struct Handler<'a> {
    pub event: &'a str,
    /// `None` if it matches everything.
    pub matcher: Option<&'a str>,
    /// The index of its group, and its own in that.
    pub place: [usize; 2],
    pub fields: &'a Value,
}

impl Handler<'_> {
    pub fn occasion(&self) -> String {
        self.matcher.map_or(self.event.into(), |matcher| format!("{} {matcher}", self.event))
    }
}

/// Those in a file's `hooks`, in groups or not.
pub fn handlers(settings: &Value) -> impl Iterator<Item = Handler<'_>> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    events.flat_map(|(event, groups)| {
        items(groups).iter().enumerate().flat_map(move |(first, group)| {
            let matcher = group["matcher"].as_str().filter(|text| !["", "*"].contains(text));
            let all = group.get("hooks").map_or(std::slice::from_ref(group), items);
            let objects = all.iter().enumerate().filter(|(_, fields)| fields.is_object());
            objects.map(move |(second, fields)| Handler {
                event,
                matcher,
                place: [first, second],
                fields,
            })
        })
    })
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A handler's program and arguments.
pub fn words(handler: &Value) -> Vec<String> {
    let program = handler["exec"].as_str().or(handler["command"].as_str()).unwrap_or_default();
    match handler.get("args") {
        Some(args) => {
            let args = items(args).iter().filter_map(Value::as_str);
            [program].into_iter().chain(args).map(Into::into).collect()
        }
        None => shlex::split(program).unwrap_or_default(),
    }
}

/// `None` for a handler that is not hookcage's.
pub fn id_in(handler: &Value) -> Option<String> {
    let words = words(handler);
    let [_, id] = words.array_windows().find(|[flag, _]| flag == "--id")?;
    id.starts_with(ID_PREFIX).then(|| id.clone())
}
