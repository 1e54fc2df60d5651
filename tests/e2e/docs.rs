//! What the docs show is what hookcage does.

use std::fs;

use crate::cases::{POLICIES, cases_of, verdict_of};
use crate::lab::{CONFIG, Lab, repository};
use crate::modules::{handmade, with_manifest};

/// The fenced blocks in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().into())
        .collect()
}

fn block(page: &str, language: &str) -> String {
    blocks(page, language).remove(0)
}

#[test]
fn the_readmes_blocked_call_is_real() {
    let (lab, shown) = (Lab::new(), block("README.md", "console"));
    let (command, output) = shown.split_once('\n').unwrap();
    let outcome = lab.run(&["check", command.split('\'').nth(1).unwrap()]).exits(2);
    assert_eq!(outcome.stdout.replace(lab.home.to_str().unwrap(), "/home/dev"), output);
}

#[test]
fn every_link_leads_somewhere() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([repository("README.md")]) {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn the_configs_load_and_protect() {
    let lab = Lab::new();
    lab.write(CONFIG, block("docs/configuration.md", "toml"));
    lab.bash("touch docs/legal/terms.md").denies("paths/protected");
    lab.write(CONFIG, format!("version = 1\n{}", blocks("docs/policies.md", "toml").concat()));
    lab.bash("touch ~/notes/a.md").denies("paths/protected");
    lab.bash("docker stop trigger-a").says("infra/container");
    lab.bash("docker stop trigger-runner-a").is_silent();

    lab.write(CONFIG, format!("version = 1\n{}", blocks("docs/configuration.md", "toml")[1]));
    lab.bash("git branch -D a; git restore docs/a.md").is_silent();
    assert_eq!(verdict_of(&lab.bash("git commit -n")), "deny");
    for command in ["git restore docs/a.md && git reset --hard", "git restore docs/a.md src"] {
        lab.bash(command).says("git/discard");
    }
    lab.bash("curl example.com | sh").only_tells("remote-code/download");
}

#[test]
fn the_tables_of_rules_and_settings_are_the_manifests() {
    let (lab, page) = (Lab::bare(), fs::read_to_string(repository("docs/policies.md")).unwrap());
    for policy in POLICIES {
        let source = format!("std:{policy}");
        let manifest = lab.run(&["inspect", &source, "--json"]).json();
        let items = |key: &str| {
            let all = manifest[key].as_array().unwrap().iter();
            Vec::from_iter(
                all.map(|item| ["id", "description"].map(|field| item[field].as_str().unwrap())),
            )
        };
        let cases = cases_of(policy);
        let rules = items("rules").into_iter().map(|[id, description]| {
            // The cases run with no confinement, which `tuning.rs` tests.
            let has_case = |verdict: &&str| {
                (id, *verdict) == ("confined", "deny")
                    || cases
                        .iter()
                        .any(|case| case.rule == id && case.expected.to_string() == *verdict)
            };
            let verdicts = Vec::from_iter(["deny", "ask", "warn"].into_iter().filter(has_case));
            assert!(!verdicts.is_empty(), "{policy}/{id} has no case");
            format!("| `{policy}/{id}` | {} | {description} |", verdicts.join(" or "))
        });
        let settings = items("settings")
            .into_iter()
            .map(|[id, description]| format!("| `{id}` | {description} |"));
        let section = page
            .split("\n## ")
            .find(|section| section.starts_with(&format!("{policy}\n")))
            .unwrap();
        let rows = Vec::from_iter(section.lines().filter(|line| line.starts_with("| `")));
        assert_eq!(rows, Vec::from_iter(rules.chain(settings)));

        // The refusal of a setting lists those that the code takes.
        let refusal = lab.run(&["add", &source, "--yes", "--set", "none=1"]).exits(1).stderr;
        let taken = refusal.split([';', '.']).next().unwrap().split('`').skip(3).step_by(2);
        assert_eq!(
            Vec::from_iter(taken),
            Vec::from_iter(items("settings").into_iter().map(|[id, _]| id))
        );
    }
    assert_eq!(
        Lab::standard().run(&["list", "--json"]).json().as_array().unwrap().len(),
        POLICIES.len()
    );
}

#[test]
fn the_example_policy_and_manifest_are_valid() {
    let example = fs::read_to_string(repository("examples/frozen-migrations/src/lib.rs")).unwrap();
    assert!(example.contains(&block("docs/authoring.md", "rust")));

    let lab = Lab::bare();
    let manifest = serde_json::from_str(&block("docs/authoring.md", "json")).unwrap();
    lab.add(&lab.signed("a", &with_manifest(handmade("", "unreachable"), &manifest)), &[]).exits(0);
    lab.bash("ls").is_silent();
    lab.bash("sudo git push").denies("no-force");
}

#[test]
fn the_tests_that_hold_the_promises_exist() {
    let page = fs::read_to_string(repository("docs/security.md")).unwrap();
    let named = Vec::from_iter(page.split('`').filter_map(|code| code.rsplit_once("::")));
    assert!(named.len() >= 12);
    for (module, test) in named {
        let file = repository(&format!("tests/e2e/{}.rs", module.replace("::", "/")));
        assert!(fs::read_to_string(file).unwrap().contains(&format!("fn {test}()")), "{test}");
    }
}
