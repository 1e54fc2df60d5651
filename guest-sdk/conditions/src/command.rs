//! Patterns of commands.

use hookcage_sdk::{Run, file_name, wildcard};
use serde::Deserialize;

/// A program, its first operands and any of its options, as in `git push --force`.
///
/// Each word can have wildcards, and `**` is any number of operands. Options match wherever they
/// are, and the command may go on after the pattern has ended.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Command(String);

impl TryFrom<String> for Command {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains(['|', ';', '('])
            || text.contains("&&")
            || text.ends_with(":*") && !text.contains("run ")
        {
            Err(
                "a `command` is one program and its words, as in `npm {install,i}`; what follows them need not be given",
            )
        } else if text.trim().is_empty() {
            Err("a `command` needs a program")
        } else {
            Ok(Self(text))
        }
    }
}

impl Command {
    /// The patterns in a list that is parted by semicolons.
    pub fn all_in(list: &str) -> impl Iterator<Item = Self> {
        list.split(';').map(|text| Self(text.into()))
    }

    /// The pattern of the program's name, without its folder.
    pub fn program(&self) -> &str {
        file_name(self.0.split_whitespace().next().unwrap_or_default())
    }

    /// Whether a program is started as it says.
    pub fn matches(&self, run: &Run) -> bool {
        if !wildcard(&self.program().to_ascii_lowercase(), run.program()) {
            return false;
        }
        let (options, operands): (Vec<_>, Vec<_>) =
            self.0.split_whitespace().skip(1).partition(|word| word.starts_with('-'));
        let words = run.words();
        // Which of git's own options take a value is known.
        let from_verb = run.git().map(|git| [&[git.verb], &git.words[..]].concat());
        options.iter().all(|option| has_option(option, &words))
            && leads(&operands, from_verb.as_ref().unwrap_or(&words))
    }
}

/// Whether a word could be short options that are run together.
pub(crate) fn is_cluster(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|rest| !rest.is_empty() && rest.chars().all(char::is_alphabetic))
}

fn has_option(pattern: &str, words: &[&str]) -> bool {
    let has_letter = |letter| words.iter().any(|word| is_cluster(word) && word.contains(letter));
    words.iter().any(|word| {
        wildcard(pattern, word) || wildcard(pattern, word.split('=').next().unwrap_or(word))
    }) || is_cluster(pattern) && pattern.chars().skip(1).all(has_letter)
}

/// Whether the first operands match. A word after an option may be that option's value.
fn leads(patterns: &[&str], words: &[&str]) -> bool {
    // For each number of patterns, whether so many can have been matched by now.
    let mut reached = vec![false; patterns.len() + 1];
    reached[0] = true;
    let mut may_be_value = false;
    for word in words.iter().map(Some).chain([None]) {
        (0..patterns.len()).for_each(|at| reached[at + 1] |= reached[at] && patterns[at] == "**");
        let Some(word) = word.filter(|_| !reached[patterns.len()]) else { break };
        let is_option = word.starts_with(['-', '+']);
        for at in (0..patterns.len()).rev().filter(|_| !is_option) {
            reached[at + 1] |= reached[at] && wildcard(patterns[at], word);
            reached[at] &= may_be_value || patterns[at] == "**";
        }
        may_be_value = word.starts_with('-') && *word != "--" && !word.contains('=');
    }
    reached[patterns.len()]
}

#[test]
fn operands_lead_and_options_are_anywhere() {
    for (pattern, command, expected) in [
        ("git push", "git -C x push origin", true),
        ("git push", "git stash push", false),
        ("git push", "git --no-pager log push", false),
        ("git push --force*", "git push origin --force-with-lease", true),
        ("git push --force", "git push origin", false),
        ("rm -f", "rm -rf x", true),
        ("rm -rf", "rm -f x -r", true),
        ("rm -rf", "rm -f x", false),
        ("rm -f", "rm --safe x", false),
        ("npm publish", "npm --prefix web publish", true),
        ("npm run test*", "npm run --silent test:unit", true),
        ("npm test", "npm install test", false),
        ("cargo test", "cargo +nightly test", true),
        ("make ** test", "make build test", true),
        ("make ** test", "make test", true),
        ("make ** test", "make build", false),
        ("./bin/ship", "ship now", true),
        ("git push", "git", false),
        ("git push", "Git push", true),
        ("Rscript", "Rscript a.R", true),
    ] {
        let words = Vec::from_iter(command.split(' '));
        let event = hookcage_sdk::testing::pre_tool().run(words[0], &words[1..]).build();
        let matches = Command(pattern.into()).matches(&event.runs().next().unwrap());
        assert_eq!(matches, expected, "{pattern} on {command}");
    }
}
