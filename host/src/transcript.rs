//! The end of the agent's record of a session, which has one JSON value on each line.

use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use hookcage_contract::Message;

use crate::files;

/// How much of the end is read, in bytes, until it holds enough messages.
const WINDOWS: [u64; 3] = [256 << 10, 2 << 20, 16 << 20];

#[derive(Clone, Debug)]
pub struct Transcript {
    pub path: PathBuf,
    /// The messages on one line, in the agent's dialect.
    pub decode: fn(&[u8]) -> Vec<Message>,
}

impl Transcript {
    /// The last `count` messages, and how many bytes were read to find them.
    pub fn tail(&self, count: usize) -> (Vec<Message>, usize) {
        let (mut newest_first, mut cost) = (Vec::new(), 0);
        for window in WINDOWS {
            let Some((bytes, is_whole)) = self.end(window) else { break };
            cost += bytes.len();
            // A line that the window cuts is not JSON, so it holds no message.
            let lines = bytes.rsplit(|byte| *byte == b'\n');
            newest_first =
                lines.flat_map(|line| (self.decode)(line).into_iter().rev()).take(count).collect();
            if is_whole || newest_first.len() == count {
                break;
            }
        }
        newest_first.reverse();
        (newest_first, cost)
    }

    fn end(&self, window: u64) -> Option<(Vec<u8>, bool)> {
        let mut file = files::open(&self.path).ok()??;
        let start = file.metadata().ok()?.len().saturating_sub(window);
        file.seek(SeekFrom::Start(start)).ok()?;
        let mut bytes = Vec::new();
        file.take(window).read_to_end(&mut bytes).ok()?;
        Some((bytes, start == 0))
    }
}
