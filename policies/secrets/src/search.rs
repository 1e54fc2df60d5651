//! Lines of secret files among the results of a search, which may hold passwords of any shape.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hookcage_credentials::Secret;
use hookcage_credentials::files::{is_env_file, name, starts_like_secret_name};
use hookcage_sdk::{Event, Run, Secrecy, listed};

use crate::Settings;

const SEARCHERS: &str = "grep egrep fgrep zgrep ugrep rg ag ack";

/// How much of a line's start can be a path, in bytes.
const MAX_PATH: usize = 1024;

const KIND: &str = "secret-file";

/// Searching a whole folder is everyday work, so it passes, and what it finds in such files is redacted.
pub fn finds(event: &Event, output: &str, settings: &Settings) -> Vec<Secret> {
    let is_search = |run: &Run| {
        listed(SEARCHERS, run.program()) || run.git().is_some_and(|git| git.verb == "grep")
    };
    let searches = Vec::from_iter(event.runs().filter(is_search));
    if searches.is_empty() && event.tool() != Some("Grep") {
        return Vec::new();
    }
    let has = |options| searches.iter().any(|run| run.options("").has(options));
    let mut search = Search { event, settings, known: BTreeMap::new() };
    let bare = search.env_lines(&searches);
    let has_headings = has("--heading --pretty --group");
    let (mut found, mut start, mut heading) = (Vec::new(), 0, None);
    for whole in output.split_inclusive('\n') {
        let line = whole.trim_end();
        let plain = without_colours(line);
        let title = plain.strip_prefix("File: ").filter(|_| searches.is_empty());
        let file = match &heading {
            Some(_) if ["", "---"].contains(&&*plain) => heading.take().and(None),
            Some(file) => Some(String::clone(file)),
            None if bare.contains(line) => Some(".env".into()),
            None => search.file_of(&plain),
        };
        if file.is_none()
            && let Some(title) = title.or(has_headings.then_some(&plain))
        {
            heading = search.is_secret(title).then(|| title.to_owned());
        }
        let range = file.and_then(|file| value(&file, line));
        found
            .extend(range.map(|at| Secret { range: start + at.start..start + at.end, kind: KIND }));
        start += whole.len();
    }
    found
}

struct Search<'a> {
    event: &'a Event,
    settings: &'a Settings,
    known: BTreeMap<String, bool>,
}

impl Search<'_> {
    fn is_secret(&mut self, path: &str) -> bool {
        let Self { event, settings, known } = self;
        starts_like_secret_name(name(path).as_bytes())
            && *known.entry(path.into()).or_insert_with(|| {
                let path = match path.starts_with('/') {
                    true => path.into(),
                    false => format!("{}/{}", event.cwd(), path.trim_start_matches("./")),
                };
                event.secrecy(&path) == Some(Secrecy::Certain)
                    && !settings.exempt.iter().any(|glob| event.covers(glob, &path))
            })
    }

    /// The secret file that a line is from: `FILE:TEXT`, which a revision may come before, the same
    /// with a dash for a line of context, or ripgrep's JSON.
    fn file_of(&mut self, line: &str) -> Option<String> {
        let head = &line[..line.floor_char_boundary(MAX_PATH)];
        // Few lines have such a name, and only those are looked at closely.
        let mut parts = head.as_bytes().split(|byte| matches!(byte, b'/' | b':' | b'\0' | b'"'));
        if !parts.any(starts_like_secret_name) {
            return None;
        }
        if let Some((_, rest)) = head.split_once(r#""data":{"path":{"text":""#) {
            let path = rest.split('"').next()?;
            return (head.contains(r#""lines":"#) && self.is_secret(path)).then(|| path.into());
        }
        let mut fields = head.splitn(3, [':', '\0']);
        let [first, second, third] = [(); 3].map(|()| fields.next());
        // A count, or an error such as `.env: Permission denied`, shows nothing of the file.
        let is_text = |text: &str| !text.starts_with(' ') && text.parse::<u64>().is_err();
        let named = [
            first.filter(|_| {
                third.or(second).is_some_and(|text| is_text(text) || text.contains('='))
            }),
            second.filter(|_| third.is_some_and(is_text)),
        ];
        let context = first.into_iter().flat_map(|first| {
            let is_text = |text: &str| text.contains(['=', ' ']) && !text.starts_with(' ');
            let dashes = first.match_indices('-').map(|(at, _)| at).take(32);
            dashes.filter(move |at| is_text(&first[at + 1..])).map(move |at| &first[..at])
        });
        let mut paths = named.into_iter().flatten().chain(context);
        paths.find(|path| self.is_secret(path)).map(Into::into)
    }

    /// The lines of the `.env` in each folder that is searched, if no file names are printed.
    fn env_lines(&mut self, searches: &[Run]) -> BTreeSet<String> {
        let (event, mut folders) = (self.event, BTreeSet::new());
        for run in searches {
            let (args, is_rg) = (run.options(""), run.program() == "rg");
            let hides_names = args.has(if is_rg { "-I --no-filename" } else { "-h --no-filename" });
            if hides_names && (is_rg || args.has("-r -R --recursive")) {
                folders
                    .extend(event.reads().filter(|read| read.is_dir()).map(|read| read.written()));
                folders.extend(run.directory().filter(|_| args.operands.len() < 2));
            }
        }
        let files = folders.into_iter().map(|folder| format!("{folder}/.env"));
        let texts = files.filter(|file| self.is_secret(file));
        let texts = Vec::from_iter(texts.filter_map(|file| event.read_text(&file).ok()));
        texts.iter().flat_map(|text| text.lines()).map(|line| line.trim_end().into()).collect()
    }
}

fn without_colours(line: &str) -> std::borrow::Cow<'_, str> {
    let Some((start, rest)) = line.split_once('\u{1b}') else { return line.into() };
    let texts =
        rest.split('\u{1b}').filter_map(|code| Some(code.split_once(char::is_alphabetic)?.1));
    String::from_iter([start].into_iter().chain(texts)).into()
}

/// What to take out of a line of results that is from `file`. The names in an env file are no secret.
fn value(file: &str, line: &str) -> Option<Range<usize>> {
    let start = match is_env_file(&name(file).to_ascii_lowercase()) {
        true => line.find('=')? + 1,
        false => line.find(file).map_or(0, |at| at + file.len() + 1),
    };
    (start < line.len() && line != "--").then_some(start..line.len())
}
