//! What the docs show is what hookcage does.

mod commands;
mod configs;

use std::fs;

use crate::cases::{POLICIES, cases_of};
use crate::lab::{Lab, repository};
use crate::modules::{handmade, with_manifest};

/// Every page of the manual, by its path in the repository.
fn pages() -> Vec<String> {
    let names = |folder| {
        let entries = fs::read_dir(repository(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    let topics = names("docs").map(|name| format!("docs/{name}"));
    let is_policy = |name: &String| name != "built" && name != "guards";
    let policies = names("policies").filter(is_policy).map(|name| readme_of(&name));
    topics.chain(policies).chain(["README.md", "examples/README.md"].map(Into::into)).collect()
}

fn readme_of(policy: &str) -> String {
    format!("policies/{policy}/README.md")
}

fn text_of(page: &str) -> String {
    fs::read_to_string(repository(page)).unwrap_or_else(|error| panic!("{page}: {error}"))
}

/// The language and the content of each fenced block.
fn fenced(page: &str) -> Vec<(String, String)> {
    let text = text_of(page);
    let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, block)| (language.into(), block.into())).collect()
}

/// The page without its fenced blocks.
fn prose(page: &str) -> String {
    text_of(page).split("```").step_by(2).collect()
}

/// The fenced blocks in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    fenced(page).into_iter().filter(|(of, _)| of == language).map(|(_, block)| block).collect()
}

/// The first block in this language that has `text`.
pub fn block_with(page: &str, language: &str, text: &str) -> String {
    let found = blocks(page, language).into_iter().find(|block| block.contains(text));
    found.unwrap_or_else(|| panic!("{page} has no {language} block with {text:?}"))
}

/// The example config in a standard policy's README.
pub fn settings_of(policy: &str) -> String {
    block_with(&readme_of(policy), "toml", &format!("[policies.{policy}"))
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// Each link within the repository, as the path of its target and the anchor, which may be empty.
fn links(page: &str) -> Vec<(String, String)> {
    let folder = page.trim_end_matches(|c| c != '/');
    let resolved = |link: &str| match link.split_once('#').unwrap_or((link, "")) {
        ("", anchor) => (page.into(), anchor.into()),
        (file, anchor) => (format!("{folder}{file}"), anchor.into()),
    };
    let text = prose(page);
    let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    links.filter(|link| !link.contains("://")).map(resolved).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages().into_iter().chain(["CHANGELOG.md".into()]) {
        for (file, anchor) in links(&page) {
            assert!(repository(&file).exists(), "{page}: {file}");
            assert!(
                anchor.is_empty() || anchors(&file).contains(&anchor),
                "{page}: {file}#{anchor}"
            );
        }
    }
}

#[test]
fn the_readme_or_the_table_of_policies_leads_to_every_page() {
    let real = |file: &str| repository(file).canonicalize().unwrap();
    let links = ["README.md", "docs/policies.md"].into_iter().flat_map(links);
    let linked = Vec::from_iter(links.map(|(file, _)| real(&file)));
    for page in pages() {
        assert!(page == "README.md" || linked.contains(&real(&page)), "{page}");
    }
}

#[test]
fn the_tables_of_rules_and_settings_are_the_manifests() {
    let lab = Lab::bare();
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
        let page = text_of(&readme_of(policy));
        let rows = Vec::from_iter(page.lines().filter(|line| line.starts_with("| `")));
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
        Lab::empty().run(&["list", "--json"]).json().as_array().unwrap().len(),
        POLICIES.len()
    );
}

#[test]
fn the_example_policy_and_manifest_are_valid() {
    let example = text_of("examples/frozen-migrations/src/lib.rs");
    assert!(example.contains(&blocks("docs/authoring.md", "rust")[0]));

    let lab = Lab::bare();
    let manifest = serde_json::from_str(&blocks("docs/authoring.md", "json")[0]).unwrap();
    lab.add(&lab.signed("a", &with_manifest(handmade("", "unreachable"), &manifest)), &[]).exits(0);
    lab.bash("ls").is_silent();
    lab.bash("sudo git push").denies("no-force");
}

#[test]
fn the_tests_that_hold_the_promises_exist() {
    let page = text_of("docs/security.md");
    let named = Vec::from_iter(page.split('`').filter_map(|code| code.rsplit_once("::")));
    assert!(named.len() >= 12);
    for (module, test) in named {
        let file = repository(&format!("tests/e2e/{}.rs", module.replace("::", "/")));
        assert!(fs::read_to_string(file).unwrap().contains(&format!("fn {test}()")), "{test}");
    }
}
