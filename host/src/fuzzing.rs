//! What `fuzz/` runs on the private modules. Each function panics if a promise is broken.

use hookcage_actions::{Operation, Text};
use hookcage_contract::EventKind;
use hookcage_manifest::Manifest;
use serde_json::{Map, Value};

use crate::agent::{self, Agent, Hint};
use crate::audit::{Entry, without_stump};
use crate::call::{Call, Rewrite};
use crate::output::{Output, Replacement};
use crate::supply::{self, Module};
use crate::verdict::Verdict;

/// What `--on` may say: nothing, events of several agents, and a mistake.
const ON: [Option<&str>; 5] =
    [None, Some("PreToolUse"), Some("postToolUse"), Some("AfterTool"), Some("typo")];

/// Decodes an event, and gives its working directory and operations. `entry` picks the hook's
/// arguments, and 0 is none.
pub fn event(entry: u8, bytes: &[u8]) -> Option<(String, Vec<Operation>)> {
    let (entry, choices) = (usize::from(entry), Agent::all().count() + 1);
    let hint = Hint {
        agent: (entry % choices).checked_sub(1).and_then(|index| Agent::all().nth(index)),
        on: ON[entry / choices % ON.len()],
        is_registered: entry >= 128,
    };
    let (caller, call) = agent::decode(bytes.into(), hint).ok()?;
    assert!(call.cwd.starts_with('/') && call.start.starts_with('/'));
    check_texts(&call);
    check_entry(&call);
    call.output.iter().cloned().for_each(check_output);

    let failure =
        Verdict { output: call.withheld(), ..Verdict::host_failure(caller.moment.kind, "fault") };
    let reply = caller.encode(&failure);
    // No failure lets a tool run, and none locks the user out.
    match caller.moment.kind {
        EventKind::PreTool => assert_eq!(reply.exit_code, 2, "{reply:?}"),
        EventKind::Prompt | EventKind::Stop => assert_eq!(reply.exit_code, 0, "{reply:?}"),
        _ => {}
    }

    if let Ok((input, _)) = caller.rewrite(&call.json, Map::from_iter([("added".into(), 1.into())]))
    {
        assert_eq!(input["added"], 1);
    }
    // The event stands in for a row of its own transcript.
    if let (Some(transcript), Ok(row)) = (&call.transcript, serde_json::from_str(&call.json)) {
        (transcript.decode)(&row);
    }
    Some((call.cwd, call.operations))
}

/// A text that was left in the event can be decoded when a policy asks for it.
fn check_texts(call: &Call) {
    let written = call.operations.iter().flat_map(|operation| match operation {
        Operation::Write { new, old, .. } => [new, old],
        _ => [&None; 2],
    });
    for text in written.chain([&call.prompt, &call.arguments]).flatten() {
        if let Text::InEvent(range) = text {
            serde_json::from_str::<String>(&call.json[range.clone()]).unwrap();
        }
    }
}

/// Whatever the event holds, it is one entry of the log.
fn check_entry(call: &Call) {
    let mut entry = Entry::new(None, "");
    entry.note_call(call);
    let line = entry.line();
    assert_eq!((line.lines().count(), without_stump(&line)), (1, &*line));
    assert_eq!(serde_json::from_str::<Entry>(&line).unwrap().line(), line);
}

/// Only the texts change, and only where they are replaced.
fn check_output(mut output: Output) {
    let (text, whole) = (output.text(), output.clone().replaced(Vec::new()));
    assert_eq!(Output::new(whole.clone()).unwrap().text(), text);
    assert_eq!(shape(output.clone().withheld()), shape(whole.clone()));

    let cut = |third: usize| text.floor_char_boundary(text.len() * third / 3);
    let changes = [cut(1)..cut(2), 0..cut(3)].map(|range| Replacement { range, text: "".into() });
    let emptied = output.replaced(changes.into());
    assert_eq!(shape(emptied.clone()), shape(whole));
    assert!(Output::new(emptied).is_none());
}

fn shape(value: Value) -> Value {
    match value {
        Value::String(_) => "".into(),
        Value::Array(items) => items.into_iter().map(shape).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, one)| (key, shape(one))).collect(),
        other => other,
    }
}

/// Reads a module as `add` does, and gives its manifest if it could be installed.
pub fn module(bytes: Vec<u8>) -> Option<Manifest> {
    let Module { manifest, .. } = Module::from_bytes(bytes).ok()?;
    let asked = &manifest.capabilities;
    supply::check_provided(asked).ok()?;
    // What the user is asked to grant is what the sandbox is given.
    let given = supply::globs_in(asked).len() + supply::rule_files_in(asked).len();
    let is_on_files = |one: &&String| one.starts_with("read:") || one.starts_with("rule-files:");
    assert_eq!(given, asked.iter().filter(is_on_files).count());
    Some(manifest)
}
