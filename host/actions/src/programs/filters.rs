//! Programs that take a script or a pattern, and then files.
//!
//! Some scripts keep the names in a file of `NAME=value` lines and drop the values, which is how
//! people look at an env file safely.

use hookcage_contract::Input;

use super::{Arguments, Call, files};
use crate::kind_of_file;
use crate::shell::{Result, Shell, Stream, Word};

/// A longer input is not followed as a list of files.
const MAX_LISTING: usize = 64 << 10;

/// What of its input a script prints.
pub enum Keeps {
    Nothing,
    /// What is before the `=` of each line.
    Names,
    /// Parts that cannot be told.
    Some,
    /// Some whole lines, or all but a few.
    Lines {
        most: bool,
    },
    /// Every line, after this text.
    All(String),
}

#[derive(Clone, Copy)]
pub struct Filter {
    /// The options that give the script. Without one, it is the first operand.
    pub script: &'static str,
    /// The options with which it edits its files.
    pub in_place: &'static str,
    pub keeps: fn(&Arguments, &str) -> Keeps,
}

impl Filter {
    pub fn follow(self, shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
        let edits = args.has(self.in_place);
        // BSD's `sed -i ''` puts an empty backup suffix before the script, and `yq` may have a verb.
        let is_padding = |word: &&Word| {
            edits && word.is_empty() || args.operands.len() > 2 && word.text() == "eval"
        };
        let mut operands = args.operands.iter().skip_while(is_padding);
        let script = match args.has_exactly(self.script) {
            true => Word::join(args.values(self.script), ";"),
            false => operands.next().cloned().unwrap_or_default(),
        };
        let mut files = Vec::from_iter(operands.cloned());
        if edits {
            shell.edit(&files)?;
            return Ok(Stream::UNKNOWN);
        }
        if self.in_place.is_empty()
            && args.has_exactly("-l --files-with-matches -L --files-without-match")
        {
            let folders = files.iter().filter(|word| files::names_folder(shell, word));
            let lines = Vec::from_iter(folders.map(|folder| folder.something_below().line()));
            if !lines.is_empty() {
                return files::read(shell, &files, stdin)
                    .map(|_| Stream::of(Word::join(&lines, "")));
            }
        }
        files.extend(sought(shell, args, &files)?);
        let content = files::read(shell, &files, stdin)?;
        let lines = |change: &dyn Fn(&Word) -> Word| {
            let text = content.text.as_ref().filter(|text| text.len() <= MAX_LISTING)?;
            let lines = text.split(|c| c == '\n').into_iter().filter(|line| !line.is_empty());
            Some(Word::join(&Vec::from_iter(lines.map(|line| change(&line).line())), ""))
        };
        let (text, flow) = match (self.keeps)(args, &script.text()) {
            Keeps::Nothing => (None, content.flow.clone().masked()),
            Keeps::Names => (None, shell.without_values(content.flow.clone())),
            Keeps::Some => (None, content.flow.clone()),
            Keeps::Lines { most } => (lines(&|line| selected(line, most)), content.flow.clone()),
            Keeps::All(prefix) => (
                lines(&|line| Word::join([&Word::literal(&prefix), line], "")),
                content.flow.clone(),
            ),
        };
        let text = text.filter(|_| {
            content.flow.origin.is_none()
                && content.text.as_ref().is_some_and(|text| text.exact().is_none())
        });
        Ok(Stream::new(Input::Unknown, text, flow))
    }
}

/// The files in `folders` that a search is after, as far as its globs tell.
fn sought(shell: &mut Shell, args: &Arguments, folders: &[Word]) -> Result<Vec<Word>> {
    let globs = Vec::from_iter(args.values("--include -g --glob --iglob").map(Word::text));
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    let folders = if folders.is_empty() { &[Word::literal(".")] } else { folders };
    let mut files = shell.secret_files_picked(folders, &globs.join(" "))?;
    let named = |glob: &String| Word::join([&folders[0], &Word::literal(kind_of_file(glob))], "/");
    files.extend(globs.iter().filter(|glob| !glob.contains('!')).map(named));
    Ok(files)
}

/// What is left of a line of `ls` or `find`, when some or `most` of such lines are selected.
fn selected(line: &Word, most: bool) -> Word {
    let (folder, name) = line.folder_and_name();
    let name = match name.text().as_str() {
        "*" | "!(…)" if most => Word::pattern("!(…)"),
        _ if folder.is_empty() => return Word::opaque("$(…)"),
        _ => Word::opaque("…"),
    };
    Word::join([&folder, &name], "")
}

pub fn grep(args: &Arguments, pattern: &str) -> Keeps {
    let is_name = ["[^=", "[^#=", "[A-Z", "[a-zA-Z", "[[:alnum", "[[:upper", "\\w"]
        .iter()
        .any(|class| pattern.contains(class));
    let stops_there = !pattern.contains(".*")
        && !pattern.contains(".+")
        && pattern.rsplit_once('=').is_none_or(|(before, after)| {
            after.is_empty()
                || before.ends_with("[^")
                || before.ends_with("[^#")
                || before.ends_with("(?=")
                || before.ends_with("(?")
        });
    let is_literal = pattern
        .trim_start_matches('^')
        .trim_end_matches('=')
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_');
    if args.has_exactly(
        "-q --quiet --silent -c --count -l --files-with-matches -L --files-without-match --files",
    ) {
        Keeps::Nothing
    } else if args.has("-o --only-matching") {
        if is_literal || pattern.starts_with('^') && is_name && stops_there {
            Keeps::Names
        } else {
            Keeps::Some
        }
    } else {
        Keeps::Lines { most: args.has("-v --invert-match") }
    }
}

pub fn sed(_: &Arguments, script: &str) -> Keeps {
    let mut cuts = ["=.*", "=.+", "=.\\+", "=).*", "=).+", "=\\).*"]
        .iter()
        .filter_map(|values| script.split_once(values));
    let drops_values = cuts.any(|(before, after)| {
        // It must apply to every name, and the replacement must not put the values back.
        let names_one =
            before.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_uppercase));
        before.contains('s')
            && !names_one
            && !after.starts_with([')', '\\'])
            && !after.contains('&')
    });
    match script.strip_prefix("s/^/").and_then(|rest| rest.strip_suffix('/')) {
        _ if drops_values => Keeps::Names,
        Some(prefix) => Keeps::All(prefix.into()),
        None => Keeps::Some,
    }
}

pub fn awk(args: &Arguments, script: &str) -> Keeps {
    let prints_more = ["$0", "$2", "$NF"].iter().any(|field| {
        script
            .split("print")
            .skip(1)
            .any(|rest| rest.replace(&format!("length({field})"), "").contains(field))
    });
    let splits_names = args.value("-F").is_some_and(|separator| separator.text() == "=");
    match Vec::from_iter(script.split('"').map(|part| (part, part.replace([' ', ','], ""))))[..] {
        _ if splits_names && script.contains("$1") && script.contains("print") && !prints_more => {
            Keeps::Names
        }
        [(_, ref start), (prefix, _), (_, ref end)]
            if start == "{print" && ["$0}", "$1}"].contains(&&**end) =>
        {
            Keeps::All(format!("{} ", prefix.trim_end()))
        }
        _ => Keeps::Some,
    }
}

pub fn cut(args: &Arguments, _: &str) -> Keeps {
    let is = |options, text| args.value(options).is_some_and(|value| value.text() == text);
    if is("-d --delimiter", "=") && is("-f --fields", "1") { Keeps::Names } else { Keeps::Some }
}

pub fn jq(_: &Arguments, script: &str) -> Keeps {
    let last = script.rsplit('|').next().unwrap_or_default().trim();
    let is_summary = ["keys", "length", "has(", "empty"].iter().any(|name| last.starts_with(name));
    if is_summary { Keeps::Nothing } else { Keeps::Some }
}
