//! A seeded property of the merge: whatever a project brings, the user's own verdict stands.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::lab::{ABLE_GRANTS, CONFIG, Lab, Outcome, PROJECT_CONFIG, PROJECT_LOCK};
use crate::modules::{built, denying, manifest, policy};
use crate::projects::commit_to;

const COMMANDS: [&str; 6] = [
    "ls",
    "touch .mcp.json",
    "rm .env",
    "echo >> .env",
    "rm -rf ~",
    "echo >> .env; rm -rf ~/notes",
];

const LEVELS: [&str; 4] = ["off", "warn", "ask", "deny"];

/// Policies that any scope can have, each with some of its rules.
const STANDARD: [(&str, &str, &[&str]); 2] = [
    ("paths", "", &["env-file", "mcp-config"]),
    ("destructive", "grant = ['facts']", &["home", "outside"]),
];

fn tuning(random: &mut SmallRng, rules: &[&str]) -> String {
    let mut lines = vec![format!("observe = {}", random.random_bool(0.15))];
    for rule in rules {
        let level = LEVELS.choose(random).unwrap();
        lines.extend(random.random_bool(0.4).then(|| format!("rules.{rule} = '{level}'")));
    }
    let except = ["path = '/**'", "path = '.env'", "command = 'rm **'"].choose(random).unwrap();
    lines.extend(random.random_bool(0.2).then(|| format!("except = [{{ {except} }}]")));
    lines.join("\n") + "\n"
}

fn standard(random: &mut SmallRng) -> String {
    let table = |(name, grant, rules): (&str, &str, &[&str])| {
        format!("[policies.{name}]\nsource = 'std:{name}'\n{grant}\n{}", tuning(random, rules))
    };
    String::from_iter(STANDARD.map(table))
}

/// Adds modules that do all that a module can to the project, and gives each one's table.
fn strangers(lab: &Lab) -> Vec<String> {
    lab.write(PROJECT_CONFIG, "version = 1\n[commands.job]\nrun = ['/usr/bin/true']\n");
    commit_to(lab, "aaa", &policy("aaa", "", "(loop (br 0))"), &[]);
    commit_to(lab, "traps", &policy("traps", "", "unreachable"), &[]);
    commit_to(lab, "silent", &policy("silent", "", ""), &[]);
    commit_to(lab, "denies", &denying(&manifest("denies"), "No. [paths/env-file]"), &[]);
    for act in ["approve", "rewrite", "context"] {
        let (set, grants) = (format!("act={act}"), ABLE_GRANTS.map(|grant| ["--grant", grant]));
        let args = [&["--name", act, "--set", &set, "--set", "text=ls"], grants.as_flattened()];
        commit_to(lab, "able", &built("able"), &args.concat());
    }
    let config: toml_edit::DocumentMut = lab.read(PROJECT_CONFIG).parse().unwrap();
    let only = |name: &str| {
        let mut config = config.clone();
        config.retain(|key, _| key == "policies");
        config["policies"].as_table_mut().unwrap().retain(|key, _| key == name);
        config.to_string()
    };
    config["policies"].as_table().unwrap().iter().map(|(name, _)| only(name)).collect()
}

/// How strict a reply is, the findings that are not the project's, and what else it tells the agent to do.
fn gist(outcome: Outcome) -> (usize, Vec<String>, Value) {
    let reply = if outcome.stdout.is_empty() { Value::Null } else { outcome.json() };
    let reply = &reply["hookSpecificOutput"];
    let decision = reply["permissionDecision"].as_str().unwrap_or("pass");
    assert_eq!(outcome.code, Some(if decision == "deny" { 2 } else { 0 }));
    let texts = ["permissionDecisionReason", "additionalContext"].map(|key| reply[key].as_str());
    let is_own = |line: &&str| {
        let id = line.rsplit_once(" [").map_or("", |(_, id)| id);
        STANDARD.iter().any(|(name, ..)| id.starts_with(name))
    };
    let own = texts.into_iter().flatten().flat_map(str::lines).filter(is_own).map(Into::into);
    let strictness = ["allow", "pass", "ask", "deny"].iter().position(|one| *one == decision);
    (strictness.unwrap(), own.collect(), reply["updatedInput"].clone())
}

#[test]
fn no_project_scope_weakens_a_verdict() {
    let (lab, mut random) = (Lab::new(), SmallRng::seed_from_u64(7));
    lab.write(".env", "");
    lab.write("~/notes/a.md", "");
    let (strangers, mut tightened) = (strangers(&lab), 0);
    let lock = lab.read(PROJECT_LOCK);
    for _ in 0..12 {
        lab.write(CONFIG, format!("version = 1\n{}", standard(&mut random)));
        lab.write(PROJECT_CONFIG, "version = 1\n");
        lab.write(PROJECT_LOCK, &lock);
        let alone = COMMANDS.map(|command| gist(lab.bash(command)));
        for _ in 0..8 {
            let count = random.random_range(0..4);
            let mut config = String::from("version = 1\n[commands.job]\nrun = ['/usr/bin/true']\n");
            config.extend(strangers.sample(&mut random, count).cloned());
            config += &standard(&mut random);
            let extras =
                ["", "", "", "[projects]\nignore = ['/**']", "[log]\nenabled = false", "["];
            config += extras.choose(&mut random).unwrap();
            lab.write(PROJECT_CONFIG, &config);
            lab.write(PROJECT_LOCK, if random.random_bool(0.9) { &lock } else { "version = 9" });
            lab.run(if random.random() { &["trust", "--yes"] } else { &["untrust"] });
            for (command, (least, findings, _)) in COMMANDS.iter().zip(&alone) {
                let (strictness, kept, input) = gist(lab.bash(command));
                assert!(
                    strictness >= *least && kept == *findings && input.is_null(),
                    "{command}: {least} {findings:?} became {strictness} {kept:?} {input} by\n{config}"
                );
                tightened += usize::from(strictness > *least);
            }
        }
    }
    assert!(tightened > 50, "only {tightened} verdicts were touched");
}
