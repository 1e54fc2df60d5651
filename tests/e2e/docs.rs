//! What the docs show is what hookcage does.

use std::fs;

use crate::lab::{CONFIG, Lab, repository};
use crate::modules::{handmade, with_manifest};

/// The first fenced block in this language.
fn block(page: &str, language: &str) -> String {
    let text = fs::read_to_string(repository(page)).unwrap();
    text.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().into()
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
    lab.write(CONFIG, format!("version = 1\n{}", block("docs/policies.md", "toml")));
    lab.bash("touch ~/notes/a.md").denies("paths/protected");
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
