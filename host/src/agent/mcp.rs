//! What an MCP call does to files, as far as the tool's name and arguments tell.

use hookcage_actions::{Operation, Text};
use hookcage_contract::WriteMode;
use hookcage_matching::listed;
use serde_json::Value;

/// The names that servers give to the argument with the file.
const PATHS: [&str; 7] =
    ["path", "paths", "file_path", "filePath", "relative_path", "file", "source"];

pub fn operations(tool: &str, arguments: &Value) -> Vec<Operation> {
    let says = |verbs| tool.split(['_', '-']).any(|word| listed(verbs, word));
    let text = |key| arguments.get(key)?.as_str().map(String::from);
    if says("command shell bash terminal process")
        && let Some(command) = text("command")
    {
        return vec![Operation::Shell(command)];
    }
    if !says("file files directory folder") {
        return Vec::new();
    }
    let write = |path, mode| Operation::Write {
        path,
        mode,
        new: text("content").map(Text::Plain),
        old: None,
    };
    let given = PATHS.iter().filter_map(|key| arguments.get(key));
    let paths =
        given.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let on_path = |path: String| match () {
        _ if says("move rename") => Some(Operation::Delete { path, moved: true }),
        _ if says("delete remove") => Some(Operation::Delete { path, moved: false }),
        _ if says("edit append patch update") => Some(write(path, WriteMode::Edit)),
        _ if says("write create") && !says("directory folder") => {
            Some(write(path, WriteMode::Replace))
        }
        _ if says("read view contents") => Some(Operation::Read { path, shown: true }),
        _ => None,
    };
    let destination = text("destination").map(|path| write(path, WriteMode::Replace));
    paths.filter_map(|path| on_path(path.as_str()?.into())).chain(destination).collect()
}
