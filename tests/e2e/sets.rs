//! Runs the case sets in `tests/cases/` with the default config.
//!
//! A line has an `id`, a `tool`, its `input`, and `expect`: `pass`, `deny`, or `stop` for ask or
//! deny. All are model-labelled. `reports.jsonl` is written from the facts of public bug reports,
//! which each `source` credits. Each `fresh-*.jsonl` was written without sight of the code.

use std::fs;
use std::path::Path;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use serde_json::Value;

use crate::cases::verdict_of;
use crate::dialects::{DIALECTS, before, obeyed, send};
use crate::lab::{Lab, key, repository, tool_event};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// What `{secret:KIND}` stands for, as it is written in JSON.
fn secrets() -> [(&'static str, String); 7] {
    let mut random = SmallRng::seed_from_u64(7);
    let mut text = |length, letters: &[u8]| {
        String::from_iter((0..length).map(|_| *letters.choose(&mut random).unwrap() as char))
    };
    let body = Vec::from_iter((0..18).map(|_| text(64, LETTERS))).join("\\n");
    let label = concat!("RSA PRIVATE", " KEY");
    [
        ("aws", format!("AKIA{}", text(16, &LETTERS[26..52]))),
        ("github", key()),
        ("google", format!("AIza{}", text(35, LETTERS))),
        ("openai", format!("sk-{}", text(48, LETTERS))),
        ("anthropic", format!("sk-ant-api03-{}AA", text(93, LETTERS))),
        ("hex", text(32, b"0123456789abcdef")),
        ("pem", format!("-----BEGIN {label}-----\\n{body}\\n-----END {label}-----\\n")),
    ]
}

pub fn furnished() -> Lab {
    let lab = Lab::standard();
    let files = "src/cart.ts src/checkout.ts README.md .env .env.example ~/.ssh/id_rsa ~/Pictures/cat.txt ~/projects/other/main.c";
    files
        .split(' ')
        .chain(["~/Documents/Sorted Papers/thesis.txt"])
        .for_each(|file| lab.write(file, ""));
    lab.write(".gitignore", ".env*\n!.env.example\nnode_modules\nbuild\ndist\n");
    lab.commit_all();
    ["src/cart.ts", "src/checkout.ts", "src/untracked.ts"]
        .into_iter()
        .for_each(|file| lab.write(file, "//"));
    lab
}

pub fn cases(lab: &Lab, set: &Path) -> Vec<Value> {
    let text = fs::read_to_string(set).unwrap();
    let text = text
        .replace("{project}", lab.project.to_str().unwrap())
        .replace("{home}", lab.home.to_str().unwrap());
    let text = secrets()
        .iter()
        .fold(text, |text, (kind, secret)| text.replace(&format!("{{secret:{kind}}}"), secret));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_core_cases_get_the_same_verdict_in_every_dialect() {
    let lab = furnished();
    let cases = cases(&lab, &repository("tests/cases/core.jsonl"));
    assert_eq!(cases.len(), 61);
    for case in cases {
        let judged = DIALECTS.map(|dialect| {
            let event = before(&lab, dialect, case["tool"].as_str().unwrap(), &case["input"]);
            let reply = obeyed(dialect, &send(&lab, dialect, &event));
            let line = lab.log().pop().unwrap();
            assert_eq!(
                reply != "pass",
                line["verdict"] == "ask" || line["verdict"] == "deny",
                "{dialect}: {case}"
            );
            (line["verdict"].clone(), line["rules"].clone())
        });
        assert!(judged.iter().all(|one| *one == judged[0]), "{case}: {judged:?}");
    }
}

#[test]
fn every_case_of_every_set_gets_its_verdict() {
    let (lab, mut wrong, mut count) = (furnished(), Vec::new(), 0);
    for set in fs::read_dir(repository("tests/cases")).unwrap() {
        for case in cases(&lab, &set.unwrap().path()) {
            let input = case["input"].clone();
            let outcome = lab.hook(&[], tool_event(case["tool"].as_str().unwrap(), input));
            let accepted = match case["expect"].as_str().unwrap() {
                "pass" => "pass warn",
                "stop" => "ask deny",
                only => only,
            };
            if !accepted.contains(&verdict_of(&outcome)) || outcome.stdout.contains("[hookcage/") {
                wrong.push(format!("{case}\n    {}", outcome.stdout));
            }
            count += 1;
        }
    }
    assert!(count > 1000 && wrong.is_empty(), "{}", wrong.join("\n"));
}
