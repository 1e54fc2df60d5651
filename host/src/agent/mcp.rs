//! What an MCP call, or a tool that is not known, does to files, as far as the tool's name and arguments tell.

use heck::ToSnakeCase;
use hookcage_actions::{Operation, Text};
use hookcage_contract::WriteMode;
use hookcage_matching::listed;
use serde_json::Value;

/// The names that servers give to an argument that is always a file.
const FILES: [&str; 3] = ["file_path", "filePath", "relative_path"];

/// Those that are one if the tool's name says so. A `path` may as well be a secret's or a route's.
const PATHS: [&str; 4] = ["path", "paths", "file", "source"];

/// Programs whose command lines servers take as they are.
const TOOLS: &str = "aws az gcloud kubectl helm terraform docker git gh";

pub fn operations(tool: &str, arguments: &Value) -> Vec<Operation> {
    let tool = &tool.to_snake_case();
    let says = |verbs| says(tool, verbs);
    let text = |key| arguments.get(key)?.as_str().map(String::from);
    if says("command shell bash terminal process")
        && let Some(command) = text("command").filter(|line| !is_statement(line))
    {
        return vec![Operation::Shell(command)];
    }
    let is_command_line =
        |line: &String| line.split(' ').next().is_some_and(|first| listed(TOOLS, first));
    if let Some(line) = text("cli_command").or_else(|| text("command")).filter(is_command_line) {
        return vec![Operation::Shell(line)];
    }
    if let Some(verb) = tool.strip_prefix("git_") {
        return vec![Operation::Shell(git_command(verb, arguments))];
    }
    on_files(tool, arguments)
}

/// Whether a name in snake case has one of these words.
fn says(tool: &str, words: &str) -> bool {
    tool.split('_').any(|word| listed(words, word))
}

fn on_files(tool: &str, arguments: &Value) -> Vec<Operation> {
    let says = |verbs| says(tool, verbs);
    let text = |key| arguments.get(key)?.as_str().map(String::from);
    if !says("file files directory folder") && FILES.iter().all(|key| arguments.get(key).is_none())
    {
        return Vec::new();
    }
    let write = |path, mode| Operation::Write {
        path,
        mode,
        new: text("content").map(Text::Plain),
        old: None,
    };
    let paths = texts(arguments, FILES.iter().chain(&PATHS));
    let on_path = |path: String| match () {
        _ if says("move rename") => Some(Operation::Delete { path, moved: true }),
        _ if says("delete remove") => Some(Operation::Delete { path, moved: false }),
        _ if says("edit append patch update replace insert") => Some(write(path, WriteMode::Edit)),
        _ if says("write create") && !says("directory folder") => {
            Some(write(path, WriteMode::Replace))
        }
        _ if says("read view contents") => Some(Operation::Read { path, shown: true }),
        _ if says("upload attach") => Some(Operation::Upload(path)),
        _ => None,
    };
    let destination = text("destination").map(|path| write(path, WriteMode::Replace));
    paths.filter_map(on_path).chain(destination).collect()
}

/// An agent's tool that takes a file, and whose name does not say what for, is taken to publish it.
pub fn of_other_tool(tool: &str, arguments: &Value) -> Vec<Operation> {
    if tool == "ExitWorktree"
        && arguments["action"] == "remove"
        && arguments["discard_changes"] == true
    {
        return vec![Operation::Shell("git worktree remove --force .".into())];
    }
    let named = on_files(&tool.to_snake_case(), arguments);
    if !named.is_empty() {
        return named;
    }
    let sent = texts(arguments, &["file_path", "file_paths", "local_path"]).map(Operation::Upload);
    let read = texts(arguments, &["uri"]).filter_map(|uri| {
        let path = percent_encoding::percent_decode_str(uri.strip_prefix("file://")?);
        Some(Operation::Read { path: path.decode_utf8_lossy().into(), shown: true })
    });
    let written = texts(arguments, &["out_dir"]).map(|path| Operation::Write {
        path,
        mode: WriteMode::Edit,
        new: None,
        old: None,
    });
    sent.chain(read).chain(written).collect()
}

/// The texts, alone or in lists, under these keys.
fn texts<'k>(
    arguments: &Value,
    keys: impl IntoIterator<Item = &'k &'k str>,
) -> impl Iterator<Item = String> {
    let given = keys.into_iter().filter_map(|key| arguments.get(key));
    let items =
        given.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(|item| item.as_str().map(String::from))
}

/// Whether a command is for a database, whose verbs are written in capitals.
fn is_statement(command: &str) -> bool {
    command
        .split_whitespace()
        .next()
        .is_some_and(|verb| verb.chars().all(|c| c.is_ascii_uppercase()))
}

/// The command that a tool such as `git_reset` stands for, with the options that matter.
fn git_command(verb: &str, arguments: &Value) -> String {
    let options = [
        ("force", Value::Bool(true), "--force"),
        ("noVerify", Value::Bool(true), "--no-verify"),
        ("no_verify", Value::Bool(true), "--no-verify"),
        ("dryRun", Value::Bool(true), "--dry-run"),
        ("mode", "hard".into(), "--hard"),
        ("mode", "drop".into(), "drop"),
        ("mode", "clear".into(), "clear"),
    ];
    let given = options.into_iter().filter(|(key, value, _)| arguments.get(key) == Some(value));
    let verb = verb.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    given.fold(format!("git {verb}"), |line, (.., option)| line + " " + option)
}
