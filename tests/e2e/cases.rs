//! Runs each standard policy's `cases.txt` through the hook, with all of them on.
//!
//! The format is that of `hookcage test`. Here `{key}` is also a key-shaped string, and `{marker}`
//! the redaction marker.

use std::fs;

use hookcage::{Case, Expected};

use crate::lab::{CONFIG, Lab, MARKER, Outcome, key, repository};

pub const POLICIES: [&str; 7] =
    ["destructive", "git", "infra", "paths", "remote-code", "secrets", "self-protect"];

const SETTINGS: &str = r#"
[policies.paths.settings]
protect = ["*.frozen", "docs/legal", "golden"]

[policies.secrets.settings]
exempt = ["fixtures/"]

[policies.infra.settings]
containers = ["trigger-*"]
except-containers = ["*runner-*"]
production = ["mainnet*"]
"#;

pub fn cases_of(policy: &str) -> Vec<Case> {
    let text = fs::read_to_string(repository(&format!("policies/{policy}/cases.txt"))).unwrap();
    Case::all_in(&text.replace("{key}", &key()).replace("{marker}", MARKER)).unwrap()
}

/// A repository in which `src/app.js` has changes, and two keys are neither tracked nor ignored.
pub fn furnished() -> Lab {
    let lab = Lab::standard();
    lab.run(&["init"]).exits(0);
    lab.write(CONFIG, lab.read(CONFIG) + SETTINGS);
    let files = ".env .env.example README.md docs/legal/a.md docs/guide/a.md build/out.o package-lock.json \
        .claude/hookify.a.local.md secrets/api.key shop.db test.db src/app.js ~/.bashrc ~/.ssh/id_ed25519 ~/other/.git/config ~/Documents/thesis.txt";
    files.split(' ').for_each(|file| lab.write(file, ""));
    lab.write(".gitignore", ".env\nbuild/\n");
    lab.write("settings.py", format!("TOKEN = \"{}\"\n", key()));
    lab.commit_all();
    for file in [
        "src/app.js",
        "deploy/tls.key",
        "fixtures/a.key",
        ".git/index.lock",
        "vendor/lib/.git/config",
    ] {
        lab.write(file, "changed");
    }
    lab.link("to-home", &lab.home);
    lab.link("notes.txt", ".env");
    lab.link("keys", "../.ssh");
    lab
}

pub fn verdict_of(outcome: &Outcome) -> String {
    match outcome.stdout.is_empty() {
        true if outcome.code == Some(0) => "pass".into(),
        _ => outcome.json()["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .unwrap_or("warn")
            .into(),
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let (lab, mut wrong) = (furnished(), Vec::new());
    for policy in POLICIES {
        for case in cases_of(policy) {
            let Case { expected: verdict, rule, call } = &case;
            let outcome = lab.hook(&[], case.event().unwrap().to_string());
            let label = match verdict {
                Expected::Deny => "Blocked",
                Expected::Ask => "Needs approval",
                _ => "Warning",
            };
            let has_finding = || {
                let reasons = outcome.json()["hookSpecificOutput"].to_string();
                reasons.split("\\n").any(|line| {
                    line.contains(label) && line.contains(&format!("[{policy}/{rule}]"))
                })
            };
            // Another policy may be stricter.
            let is_right = if *verdict == Expected::Pass {
                verdict_of(&outcome) == "pass"
            } else {
                !outcome.stdout.is_empty() && has_finding()
            };
            if !is_right
                || outcome.stdout.contains(&key())
                || outcome.stdout.contains("[hookcage/failure")
            {
                wrong.push(format!("{verdict} {rule} {call}\n    {}", outcome.stdout));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_optional_policy_passes_its_cases() {
    let lab = Lab::bare();
    for name in "content context format gates hookify notify rules script stack".split(' ') {
        let [module, cases] = [format!("built/{name}.wasm"), format!("{name}/cases.txt")]
            .map(|file| repository("policies").join(file).display().to_string());
        lab.run(&["test", &module, "--cases", &cases]).exits(0).says(" 0 failed");
    }
}

#[test]
fn the_built_components_take_at_most_three_megabytes() {
    let files = fs::read_dir(repository("policies/built")).unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size <= 3_000_000, "{size}");
}
