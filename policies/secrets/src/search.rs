//! Lines of secret files among the results of a search, which may hold passwords of any shape.

use std::ops::Range;

use hookcage_credentials::Secret;
use hookcage_credentials::files::{TELLTALES, is_env_file, name};
use hookcage_sdk::{Event, Secrecy, listed};

use crate::Settings;

const SEARCHERS: &str = "grep egrep fgrep zgrep ugrep rg ag ack";

/// How many of the dashes in a line are tried as the end of its path.
const MAX_DASHES: usize = 32;

const KIND: &str = "secret-file";

/// Searching a whole folder is everyday work, so it passes, and what it finds in such files is redacted.
pub fn finds(event: &Event, output: &str, settings: &Settings) -> Vec<Secret> {
    let searches = event.tool() == Some("Grep")
        || event.runs().any(|run| {
            listed(SEARCHERS, run.program()) || run.git().is_some_and(|git| git.verb == "grep")
        });
    if !searches {
        return Vec::new();
    }
    let search = Search { event, settings };
    let bare = search.env_lines();
    let (mut found, mut start, mut heading) = (Vec::new(), 0, None);
    let mut last = ("", false);
    for whole in output.split_inclusive('\n') {
        let line = whole.trim_end();
        let (path, text) = split(line);
        if path != last.0 {
            last = (path, search.is_secret(path));
        }
        let hit = match (text, numbered(line)) {
            (_, Some(text)) if heading.is_some() => heading.zip(Some(text)),
            (Some(text), _) if last.1 => Some((path, numbered(text).unwrap_or(text))),
            (_, text) => {
                // Some tools name each file on a line of its own.
                let title = line.strip_prefix("File: ").unwrap_or(line);
                if line != "--" {
                    heading = Some(title).filter(|title| search.is_secret(title));
                }
                Some((".env", text.unwrap_or(line)))
                    .filter(|(_, text)| bare.iter().any(|known| known == text))
            }
        };
        let range = hit.and_then(|(path, text)| value(path, text, start + line.len()));
        found.extend(range.map(|range| Secret { range, kind: KIND }));
        start += whole.len();
    }
    found
}

struct Search<'a> {
    event: &'a Event,
    settings: &'a Settings,
}

impl Search<'_> {
    fn is_secret(&self, path: &str) -> bool {
        let lower = path.to_ascii_lowercase();
        // Most paths have no such word, and are not worth a closer look.
        if path.contains(' ') && !path.starts_with(['/', '.'])
            || !(lower.starts_with('.')
                || lower.contains("/.")
                || TELLTALES.iter().any(|word| lower.contains(word)))
        {
            return false;
        }
        let path = match path.starts_with('/') {
            true => path.into(),
            false => format!("{}/{}", self.event.cwd(), path.trim_start_matches("./")),
        };
        self.event.secrecy(&path) == Some(Secrecy::Certain)
            && !self.settings.exempt.iter().any(|glob| self.event.covers(glob, &path))
    }

    /// The lines of the `.env` in each folder that is searched, for a search that prints no file names.
    fn env_lines(&self) -> Vec<String> {
        let hides_names =
            self.event.runs().filter(|run| listed(SEARCHERS, run.program())).any(|run| {
                let option =
                    if run.program() == "rg" { "-I --no-filename" } else { "-h --no-filename" };
                run.options("").has(option)
            });
        if !hides_names {
            return Vec::new();
        }
        let folders = self.event.reads().filter(|read| read.is_dir()).map(|read| read.written());
        let files = folders.chain([self.event.cwd()]).map(|folder| format!("{folder}/.env"));
        let texts = files.filter(|file| self.is_secret(file));
        let texts = texts.filter_map(|file| self.event.read_text(&file).ok());
        texts
            .flat_map(|text| Vec::from_iter(text.lines().map(|line| line.trim_end().into())))
            .collect()
    }
}

/// The file and the rest of `FILE:TEXT`, or of `FILE-NUMBER-TEXT`, which is a line of context.
fn split(line: &str) -> (&str, Option<&str>) {
    let end = line.find(':').unwrap_or(line.len());
    let mut dashes = line[..end].match_indices('-').map(|(at, _)| at).take(MAX_DASHES);
    let is_context =
        |at: &usize| numbered(&line[at + 1..]).is_some() || is_env_file(name(&line[..*at]));
    let at = dashes.find(is_context).unwrap_or(end);
    (&line[..at], line.get(at + 1..))
}

/// What follows a line's number, as in `12:TEXT`, `12-TEXT` or `L12: TEXT`.
fn numbered(line: &str) -> Option<&str> {
    let digits = line.strip_prefix('L').unwrap_or(line);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix([':', '-']).filter(|_| rest.len() < digits.len()).map(str::trim_start)
}

/// The part of a file's line that is secret, in an output where the line ends at `end`.
fn value(path: &str, line: &str, end: usize) -> Option<Range<usize>> {
    let secret = match line.split_once('=') {
        Some((_, value)) if is_env_file(name(path)) => value,
        None if line.starts_with('#') || line.bytes().all(|byte| byte.is_ascii_digit()) => "",
        _ => line,
    };
    (!secret.is_empty()).then(|| end - secret.len()..end)
}
