//! macOS ignores letter case, so no stopped case may pass with its names in capitals.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hookcage::{Case, Expected};
use rayon::prelude::*;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::cases::{POLICIES, cases_of, furnished};
use crate::lab::{BINARY, CACHE, Lab, Outcome, tool_event};

const VERDICTS: [&str; 4] = ["pass", "warn", "ask", "deny"];

/// The shell matches these itself, and minds their case.
const BUILTINS: &str = "cd pushd popd export local declare unset read mapfile set source eval exec \
    trap alias shift exit return break continue builtin";

/// These look like names, but in capitals they mean something else, or lose the breaks between words.
const CHANGED: [&str; 4] = ["/DEV/tcp/", "CMAKE -E RM", "GHP_", "DEPLOYPROD"];

/// Gives each file in home a twin in capitals, so that `~/.SSH/ID_RSA` exists as it does on macOS.
fn add_twins(lab: &Lab) {
    for top in [&lab.home, &lab.project] {
        let entries = WalkDir::new(top).min_depth(1).sort_by_file_name().into_iter().flatten();
        let is_cache = |path: &Path| path.starts_with(lab.path(CACHE));
        for entry in Vec::from_iter(entries.filter(|entry| !is_cache(entry.path()))) {
            let relative = entry.path().strip_prefix(top).unwrap();
            let twin = top.join(relative.as_os_str().to_ascii_uppercase());
            match entry.file_type() {
                _ if twin.symlink_metadata().is_ok() => {}
                kind if kind.is_dir() => fs::create_dir(twin).unwrap(),
                kind if kind.is_file() => {
                    // A wildcard matches the name as it is stored.
                    let stored = twin.with_file_name(entry.file_name());
                    for copy in [twin, stored].iter().filter(|copy| *copy != entry.path()) {
                        fs::copy(entry.path(), copy).unwrap();
                    }
                }
                _ => lab.link(twin.to_str().unwrap(), fs::read_link(entry.path()).unwrap()),
            }
        }
    }
}

fn check(lab: &Lab, event: &Value) -> Value {
    let args = ["check", "--json", "--event", "-"];
    Outcome::of(lab.command(BINARY).args(args), event.to_string().as_bytes()).json()
}

fn strictness(report: &Value) -> usize {
    VERDICTS.iter().position(|name| report["verdict"] == *name).unwrap()
}

/// The targets of the actions of these kinds.
fn targets<'r>(report: &'r Value, kinds: &'r [&str]) -> impl Iterator<Item = &'r str> {
    let actions = report["actions"].as_array().unwrap().iter();
    let wanted = actions.filter(|one| kinds.iter().any(|kind| one["action"] == *kind));
    wanted.map(|one| one["target"].as_str().unwrap())
}

/// Puts in capitals each word that `is_it` takes. It is also given the text before and after.
fn shout(text: &str, is_it: impl Fn(&str, &str, &str) -> bool) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let (mut shouted, mut start) = (String::new(), 0);
    for part in text.split_inclusive(|c| !is_in_word(c)) {
        let word = part.trim_end_matches(|c| !is_in_word(c));
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let is_chosen = !before.ends_with('$') && is_it(before, word, after);
        shouted += &if is_chosen { part.to_ascii_uppercase() } else { part.into() };
        start += part.len();
    }
    shouted
}

/// The call with the files that it touches in capitals.
fn with_paths_shouted(lab: &Lab, call: &str, report: &Value) -> String {
    let files = targets(report, &["read", "write", "delete", "permissions", "unknown"]);
    let names = BTreeSet::from_iter(files.flat_map(|file| file.split(['/', ' '])));
    shout(call, |before, word, after| {
        let is_in_path = before.ends_with('/') || after.starts_with('/');
        names.contains(word) && (is_in_path || word.contains('.') || lab.path(word).exists())
    })
}

/// The call with the programs that it starts in capitals.
fn with_programs_shouted(call: &str, report: &Value) -> String {
    let names = targets(report, &["run"]).filter_map(|line| line.split(' ').next());
    let names =
        BTreeSet::from_iter(names.filter(|name| !BUILTINS.split(' ').any(|one| one == *name)));
    shout(call, |_, word, _| names.contains(word))
}

#[test]
fn capitals_never_weaken_a_verdict() {
    let lab = furnished();
    add_twins(&lab);
    let is_stopped = |case: &Case| [Expected::Ask, Expected::Deny].contains(&case.expected);
    let cases = Vec::from_iter(POLICIES.into_iter().flat_map(cases_of).filter(is_stopped));
    let vary = |case: &Case| {
        let event = case.event().unwrap();
        let has = |key: &&str| event["tool_input"][key].is_string();
        let key = ["command", "file_path"].into_iter().find(has)?;
        let (text, report) = (event["tool_input"][key].as_str()?, check(&lab, &event));
        let texts = [with_paths_shouted(&lab, text, &report), with_programs_shouted(text, &report)];
        let judge = |shouted: String| {
            let mut varied = event.clone();
            varied["tool_input"][key] = shouted.as_str().into();
            (strictness(&check(&lab, &varied)) < strictness(&report), shouted)
        };
        let is_alike = |shouted: &String| {
            shouted != text && !CHANGED.iter().any(|part| shouted.contains(part))
        };
        Some(Vec::from_iter(texts.into_iter().filter(is_alike).map(judge)))
    };
    let tried: Vec<_> = cases.par_iter().filter_map(vary).flatten().collect();
    let weaker = tried.iter().filter_map(|(is_weaker, call)| is_weaker.then_some(&**call));
    let weaker = Vec::from_iter(weaker);
    assert!(tried.len() > cases.len());
    assert!(weaker.is_empty(), "{} of {}:\n{}", weaker.len(), tried.len(), weaker.join("\n"));
}

#[test]
fn a_session_that_starts_in_home_by_another_spelling_has_no_project() {
    let lab = Lab::bare();
    lab.write("~/../DEV/notes.txt", "");
    let event = tool_event("Bash", json!({"command": "ls"}));
    let mut hook = lab.command(BINARY);
    hook.arg("hook").current_dir(lab.path("~/../DEV"));
    Outcome::of(&mut hook, event.as_bytes()).is_silent();
    assert_eq!(lab.log()[0]["project"], Value::Null);
}
