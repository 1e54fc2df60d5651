//! The files that Gemini CLI may take a path for, once the hook has seen it.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use hookcage_actions::Operation;
use hookcage_contract::WriteMode;
use percent_encoding::percent_decode_str;

/// The most folders that are searched. The client stops at 50, but skips those that git ignores.
const MAX_FOLDERS: usize = 2000;

/// The operation on each file that it could come to.
pub fn readings(operation: Operation, cwd: &str) -> Vec<Operation> {
    let (Operation::Read { path, .. } | Operation::Write { path, .. }) = &operation else {
        return vec![operation];
    };
    let mut paths = vec![path.clone(), mended(path)];
    if matches!(operation, Operation::Write { mode: WriteMode::Edit, .. }) {
        paths.extend(namesakes(cwd.as_ref(), &paths[1].replace('\\', "/")));
    }
    paths.dedup();
    let on = |other: String| {
        let mut twin = operation.clone();
        if let Operation::Read { path, .. } | Operation::Write { path, .. } = &mut twin {
            *path = other;
        }
        twin
    };
    paths.into_iter().map(on).collect()
}

/// `@.env` and `%2Eenv` both become `.env`.
fn mended(path: &str) -> String {
    let plain = path.replace('\0', "");
    let plain = match plain.strip_prefix('@') {
        Some(rest) => rest.trim_start_matches(['/', '\\']),
        None => plain.strip_prefix("file://").unwrap_or(&plain),
    };
    percent_decode_str(plain).decode_utf8_lossy().into()
}

/// An edit of a relative path that is not there goes to a file further down whose path ends so.
fn namesakes(root: &Path, path: &str) -> Vec<String> {
    let is_missing = |_: &_| !path.starts_with('/') && !root.join(path).exists();
    let Some(name) = Path::new(path).file_name().filter(is_missing) else { return Vec::new() };
    let (mut waiting, mut found) = (VecDeque::from([PathBuf::from(root)]), Vec::new());
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = waiting.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push_back(entry.path());
            } else if entry.file_name() == name {
                found.extend(
                    entry.path().to_str().filter(|full| full.ends_with(path)).map(String::from),
                );
            }
        }
    }
    found.sort();
    found
}
