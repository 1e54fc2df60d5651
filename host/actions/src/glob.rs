//! Expands shell patterns against the file system.

use hookcage_contract::FileKind;

use crate::Entry;
use crate::shell::{Result, Shell};

/// Characters that mean something to the matcher, and are escaped in literal text.
const SPECIAL: [char; 8] = ['*', '?', '[', ']', '{', '}', '!', '\\'];

/// Adds `text` to a pattern. Its wildcards count only if it was `unquoted`.
pub fn push(pattern: &mut String, text: &str, unquoted: bool) {
    for c in text.chars() {
        let wild =
            unquoted && (matches!(c, '*' | '?' | '[' | ']') || c == '!' && pattern.ends_with('['));
        if SPECIAL.contains(&c) && !wild {
            pattern.push('\\');
        }
        pattern.push(c);
    }
}

/// The paths that an absolute pattern matches, in order.
pub fn expand(shell: &mut Shell, pattern: &str) -> Result<Vec<String>> {
    let machine = shell.around.machine;
    let mut paths = vec![String::new()];
    for part in pattern.split('/').skip(1) {
        if let Some(name) = literal(part) {
            paths.iter_mut().for_each(|path| path.extend(["/", &name]));
            continue;
        }
        let mut matches = Vec::new();
        for folder in &paths {
            let names = shell.names_in(folder)?.into_iter().map(|found| found.name);
            let visible = names.filter(|name| part.starts_with('.') || !name.starts_with('.'));
            let matching = visible.filter(|name| fast_glob::glob_match(part, name));
            matches.extend(matching.map(|name| format!("{folder}/{name}")));
        }
        paths = matches;
    }
    paths.retain(|path| !matches!(machine.entry(path), Entry::Plain(FileKind::Missing)));
    paths.sort();
    Ok(paths)
}

/// The path that a search's glob such as `**/.env*` names, whether or not a file is there.
pub fn kind_of_file(glob: &str) -> &str {
    glob.trim_start_matches("**/").trim_end_matches('*')
}

/// The name that a part of a pattern spells, if it has no wildcard.
fn literal(part: &str) -> Option<String> {
    let mut name = String::new();
    let mut chars = part.chars();
    while let Some(c) = chars.next() {
        match c {
            '*' | '?' | '[' => return None,
            '\\' => name.extend(chars.next()),
            _ => name.push(c),
        }
    }
    Some(name)
}
