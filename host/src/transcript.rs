//! The end of the agent's record of a session, which has one JSON value on each line.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hookcage_contract::{Message, Role};
use serde_json::Value;

use crate::files;

/// How much of the end is read, in bytes, until it holds enough messages.
const WINDOWS: [u64; 3] = [256 << 10, 2 << 20, 16 << 20];

/// How many rows count as the last few.
const LATEST: usize = 64;

#[derive(Clone, Debug)]
pub struct Transcript {
    pub path: PathBuf,
    /// The messages in one row, in the agent's dialect.
    pub decode: fn(&Value) -> Vec<Message>,
}

impl Transcript {
    /// The last `count` messages, and how many bytes were read to find them.
    pub fn tail(&self, count: usize) -> (Vec<Message>, usize) {
        let (mut newest_first, mut cost) = (Vec::new(), 0);
        for window in WINDOWS {
            let Some((bytes, is_whole)) = end(&self.path, window) else { break };
            cost += bytes.len();
            newest_first = rows(&bytes)
                .flat_map(|row| (self.decode)(&row).into_iter().rev())
                .take(count)
                .collect();
            if is_whole || newest_first.len() == count {
                break;
            }
        }
        newest_first.reverse();
        (newest_first, cost)
    }
}

/// What `pick` makes of the latest row that it takes, among the last few.
pub fn latest<T>(path: &Path, pick: impl Fn(Value) -> Option<T>) -> Option<T> {
    WINDOWS.iter().find_map(|window| rows(&end(path, *window)?.0).take(LATEST).find_map(&pick))
}

/// Newest first. A line that a window cuts is not JSON, so it is no row.
fn rows(bytes: &[u8]) -> impl Iterator<Item = Value> {
    bytes.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}

fn end(path: &Path, window: u64) -> Option<(Vec<u8>, bool)> {
    let mut file = files::open(path).ok()??;
    let start = file.metadata().ok()?.len().saturating_sub(window);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut bytes = Vec::new();
    file.take(window).read_to_end(&mut bytes).ok()?;
    Some((bytes, start == 0))
}

/// `content` is a text, or a list of blocks with one each.
pub fn said(role: Role, content: &Value) -> Message {
    let text = match content {
        Value::Array(blocks) => {
            Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str())).join("\n")
        }
        other => other.as_str().unwrap_or_default().into(),
    };
    Message { role, text, tool: None }
}

pub fn called(tool: &Value, input: &Value) -> Message {
    let text = input.as_str().map_or_else(|| input.to_string(), Into::into);
    Message { role: Role::ToolCall, text, tool: tool.as_str().map(Into::into) }
}
