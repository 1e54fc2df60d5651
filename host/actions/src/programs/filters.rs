//! Programs that take a script or a pattern, and then files.
//!
//! Some scripts keep the names in a file of `NAME=value` lines and drop the values, which is how
//! people look at an env file safely.

use hookcage_contract::WriteMode;

use super::{Arguments, Call, files};
use crate::shell::{Change, Result, Shell, Stream, Word};

#[derive(Clone, Copy)]
pub struct Filter {
    /// The options that give the script. Without one, it is the first operand.
    pub script: &'static str,
    /// The options with which it edits its files.
    pub in_place: &'static str,
    /// Whether, with this script, it prints no values.
    pub masks: fn(&Arguments, &str) -> bool,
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
        let files = Vec::from_iter(operands.cloned());
        if edits {
            files.iter().try_for_each(|word| shell.write(word, Change::new(WriteMode::Edit)))?;
            return Ok(Stream::UNKNOWN);
        }
        let flow = files::read(shell, &files, stdin)?.flow;
        Ok(Stream::carrying(if (self.masks)(args, &script.text()) { flow.masked() } else { flow }))
    }
}

pub fn grep(args: &Arguments, pattern: &str) -> bool {
    let stops_at_name = !pattern.contains(".*")
        && !pattern.contains(".+")
        && pattern.split_once('=').is_none_or(|(before, after)| {
            after.is_empty()
                || before.ends_with("[^")
                || before.ends_with("[^#")
                || before.ends_with("(?")
        });
    args.has_exactly(
        "-q --quiet --silent -c --count -l --files-with-matches -L --files-without-match --files",
    ) || args.has("-o --only-matching") && pattern.starts_with('^') && stops_at_name
}

pub fn sed(_: &Arguments, script: &str) -> bool {
    ["=.*", "=.+", "=.\\+"].iter().filter_map(|values| script.split_once(values)).any(
        |(before, after)| {
            // The match takes the values along, unless the replacement puts them back.
            before.contains('s') && !after.starts_with([')', '\\']) && !after.contains('&')
        },
    )
}

pub fn awk(args: &Arguments, script: &str) -> bool {
    let prints_more = ["$0", "$2", "$NF"].iter().any(|field| {
        script
            .split("print")
            .skip(1)
            .any(|rest| rest.replace(&format!("length({field})"), "").contains(field))
    });
    args.value("-F").is_some_and(|separator| separator.text() == "=")
        && script.contains("$1")
        && script.contains("print")
        && !prints_more
}

pub fn cut(args: &Arguments, _: &str) -> bool {
    let is = |options, text| args.value(options).is_some_and(|value| value.text() == text);
    is("-d --delimiter", "=") && is("-f --fields", "1")
}

pub fn jq(_: &Arguments, script: &str) -> bool {
    let last = script.rsplit('|').next().unwrap_or_default().trim();
    ["keys", "length", "has(", "empty"].iter().any(|name| last.starts_with(name))
}
