//! What `cases.txt` cannot say: line endings, reasons, sizes and bad settings.

use hookcage_sdk::testing::{Builder, pre_tool};

use super::*;

const ALL: &str = r#"{"check": [{"files": ["*.md"], "front-matter": ["title", "date"],
    "title": {"max": 5}, "description": {"min": 9}, "one-heading": true, "alt-text": true,
    "banned": ["deep dive"], "max-tokens": 10}]}"#;

const PAGE: &str =
    "---\ntitle: Título\ndescription: >\n  a\n  b\n---\n# A\n\nB\n=\n![](x.png) deep\ndive\n";

fn reasons(settings: &str, call: Builder) -> Vec<String> {
    let findings = check(&call.build(), &serde_json::from_str(settings).unwrap());
    findings.into_iter().map(|finding| finding.reason).collect()
}

#[test]
fn a_reason_gives_the_file_and_the_line_or_the_number() {
    let found = reasons(ALL, pre_tool().create("a.md", PAGE));
    let starts = [
        "a.md lacks `date` in",
        "a.md has a title of 6 characters. Shorten it to at most 5.",
        "a.md has a description of 3 characters. Lengthen it to at least 9.",
        "a.md has 2 top headings: line 7, line 9.",
        "a.md has an image with no alt text: line 11 (x.png).",
        "a.md has a banned phrase: line 11 (\"deep dive\").",
        "a.md has about 19 tokens (UTF-8 bytes / 4, rounded up), and its budget is 10.",
    ];
    assert_eq!(found.len(), starts.len());
    for (reason, start) in found.iter().zip(starts) {
        assert!(reason.starts_with(start), "{reason}");
    }
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let write = |text: &str| reasons(ALL, pre_tool().create("a.md", text));
    assert_eq!(write(&saved(PAGE)), write(PAGE));
    assert_eq!(write(&saved(&format!("\n\n{PAGE}")))[..3], write(PAGE)[..3]);

    let edit = |text: &str| {
        reasons(ALL, pre_tool().file("a.md", text).edit("a.md", "# A\n\nB", "# A\n# C\nB"))
    };
    assert!(edit(PAGE)[0].contains("3 top headings: line 7, line 8, line 9."));
    assert_eq!(edit(&saved(PAGE)), edit(PAGE));
}

#[test]
fn the_line_is_that_of_the_new_fault() {
    let settings = r#"{"check": [{"files": "*.md", "banned": "delve"}]}"#;
    let call = pre_tool().file("a.md", "delve\nold\ndelve\n").edit("a.md", "old", "we delve");
    assert_eq!(
        reasons(settings, call),
        ["a.md has a banned phrase: line 2 (\"delve\"). Reword it."]
    );
}

#[test]
fn instructions_have_a_budget_by_default() {
    let write = |name, bytes| reasons("{}", pre_tool().create(name, &"a".repeat(bytes))).len();
    assert_eq!([write("CLAUDE.md", 40_001), write("web/AGENTS.md", 40_001)], [1, 1]);
    assert_eq!([write("CLAUDE.md", 40_000), write("README.md", 40_001)], [0, 0]);
}

#[test]
fn bad_settings_name_their_fix() {
    for (check, expected) in [
        ("", "`check` is empty"),
        (r#"{"alt-text": true}"#, "check 1: it has no files"),
        (r#"{"files": ["a"], "alt-text": false}"#, "it checks nothing"),
        (r#"{"files": ["a"], "title": {"min": 9, "max": 3}}"#, "above its `max` of 3"),
        (r#"{"files": ["a"], "title": {}}"#, "`title` sets no limit"),
        (r#"{"files": ["a"], "title": 60}"#, "{ min = 10, max = 60 }"),
        (r#"{"files": ["a"], "banned": [" "]}"#, "empty phrase"),
        (r#"{"files": ["a"], "front-matter": [""]}"#, "empty key"),
        (r#"{"files": ["a"], "max-tokens": 0}"#, "`max-tokens` is 0"),
        (r#"{"files": ["a"], "alt_text": true}"#, "`alt-text`"),
    ] {
        let parsed = serde_json::from_str::<Settings>(&format!(r#"{{"check": [{check}]}}"#));
        let error =
            parsed.map_err(|error| error.to_string()).and_then(|it| setup(&it)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
