//! Realistic inputs: this repository's source, its case sets, and payloads that agents have sent.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::modules::repository;

/// What stands for the home folder in captured payloads, and in all events until they are sent.
pub const HOME: &str = "/home/dev";

/// The paths and contents of the host's code and the manual, which also make up a lab's project.
pub static FILES: LazyLock<Vec<(PathBuf, String)>> = LazyLock::new(|| {
    let root = repository("");
    let named = |path: PathBuf| {
        let text = fs::read_to_string(&path).ok()?;
        Some((path.strip_prefix(&root).ok()?.into(), text))
    };
    ["host", "docs"].into_iter().flat_map(files_in).filter_map(named).collect()
});

/// Each has a `tool`, its `input`, and what to `expect`. The commands are data: never run one.
pub static CASES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let text = String::from_iter(files_in("tests/cases").flat_map(fs::read_to_string));
    let text = text.replace("{project}", "{home}/app").replace("{home}", HOME);
    text.lines().map(|line| serde_json::from_str(line).expect("a case is JSON")).collect()
});

pub fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(repository(folder)).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// The path of one of the project's files.
pub fn path(number: usize) -> String {
    format!("{HOME}/app/{}", FILES[number * 7 % FILES.len()].0.display())
}

/// Whole lines of source, of about this many bytes, from a place that the number picks.
pub fn source(number: usize, bytes: usize) -> String {
    let files = FILES.iter().cycle().skip(number * 7 % FILES.len());
    let mut lines = files.flat_map(|(_, text)| text.split_inclusive('\n'));
    let mut text = String::new();
    while text.len() < bytes {
        text.extend(lines.next());
    }
    text
}

/// The shell commands that are labelled so, in an order that mixes the sets.
pub fn commands(expect: &str) -> impl Iterator<Item = &'static str> {
    let mixed = (0..97).flat_map(|first| CASES.iter().skip(first).step_by(97));
    let chosen = mixed.filter(move |case| case["tool"] == "Bash" && case["expect"] == expect);
    chosen.filter_map(|case| case["input"]["command"].as_str())
}

/// A payload in `tests/events/`, with other values at these JSON pointers.
pub fn captured(name: &str, changes: &[(&str, &str)]) -> Value {
    let file = fs::read(repository(&format!("tests/events/{name}.json"))).expect(name);
    let mut event: Value = serde_json::from_slice(&file).expect(name);
    for (pointer, value) in changes {
        *event.pointer_mut(pointer).expect(pointer) = json!(value);
    }
    event
}

pub fn shell(command: &str) -> Value {
    captured("claude/PreToolUse-Bash", &[("/tool_input/command", command)])
}

pub fn read(number: usize) -> Value {
    captured("claude/PreToolUse-Read", &[("/tool_input/file_path", &path(number))])
}

pub fn edit(number: usize) -> Value {
    let changes = [
        ("/tool_input/file_path", &*path(number)),
        ("/tool_input/old_string", &source(number, 200)),
        ("/tool_input/new_string", &source(number + 1, 500)),
    ];
    captured("claude/PreToolUse-Edit", &changes)
}

/// The event before a write, or with `PostToolUse` the one after it.
pub fn write(event: &str, path: &str, text: &str) -> Value {
    let changes = [("/tool_input/file_path", path), ("/tool_input/content", text)];
    captured(&format!("claude/{event}-Write"), &changes)
}

pub fn output(text: &str) -> Value {
    captured("claude/PostToolUse-Bash", &[("/tool_response/stdout", text)])
}

pub fn prompt(text: &str) -> Value {
    captured("claude/UserPromptSubmit", &[("/prompt", text)])
}
