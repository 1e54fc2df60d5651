//! The `read:GLOB` and `rewrite` capabilities, in a policy that is not a standard one.

use serde_json::json;

use crate::lab::{CONFIG, Lab, after_tool};
use crate::modules::{built, patched};

const GRANTS: [&str; 5] =
    ["conversation", "read:docs/**", "read:~/notes/*.md", "read:~/.editorconfig", "rewrite"];

fn grants(all: &[&'static str]) -> Vec<&'static str> {
    all.iter().flat_map(|grant| ["--grant", grant]).collect()
}

fn with_reader() -> Lab {
    let lab = Lab::bare();
    lab.add(&lab.signed("reader", &built("reader")), &grants(&GRANTS)).exits(0);
    lab
}

#[test]
fn each_capability_needs_its_grant_and_each_import_its_request() {
    let lab = Lab::bare();
    let file = lab.signed("reader", &built("reader"));
    for missing in GRANTS {
        let others = Vec::from_iter(GRANTS.into_iter().filter(|grant| *grant != missing));
        lab.add(&file, &grants(&others))
            .exits(1)
            .says(&format!("`{missing}`, which is not granted"));
    }
    lab.write("sly.wasm", patched(built("reader"), br#","rewrite"]"#, br#"          ]"#));
    lab.run(&["inspect", "sly.wasm"]).exits(1).says("does not ask for the capability `rewrite`");
}

#[test]
fn a_policy_reads_only_what_its_grants_cover() {
    let lab = with_reader();
    for file in
        ["docs/a.md", "src/a.md", "~/notes/a.md", "~/notes/a.txt", "~/dotfiles/editorconfig"]
    {
        lab.write(file, file);
    }
    lab.link("docs/in.md", "a.md");
    lab.link("docs/out.md", "../src/a.md");
    lab.link("docs/home", &lab.home);
    lab.link("~/notes/out.md", "a.txt");
    lab.link("~/.editorconfig", "dotfiles/editorconfig");
    lab.write("docs/large.md", vec![0; (4 << 20) + 1]);
    lab.command("mkfifo").arg("docs/fifo").status().unwrap();
    // A grant that the manifest does not ask for adds nothing.
    lab.write(CONFIG, lab.read(CONFIG).replace("\"rewrite\"", "\"rewrite\", \"read:/**\""));

    let refused = "no `read:` grant covers it";
    for (path, answer) in [
        ("docs/a.md", "read docs/a.md"),
        ("docs/in.md", "read docs/a.md"),
        ("~/notes/a.md", "read ~/notes/a.md"),
        ("~/.editorconfig", "read ~/dotfiles/editorconfig"),
        ("docs/missing.md", "it does not exist"),
        ("docs/large.md", "limit of 4 MiB"),
        ("docs/fifo", "not a regular file"),
        ("src/a.md", refused),
        ("docs/../src/a.md", refused),
        ("docs/out.md", refused),
        ("docs/home/notes/a.txt", refused),
        ("~/notes/a.txt", refused),
        ("~/notes/out.md", refused),
    ] {
        lab.run(&["check", "--read", path]).exits(2).says(answer);
    }
}

#[test]
fn a_rewrite_changes_the_output_and_a_bad_one_withholds_it() {
    let lab = with_reader();
    let updated = |stdout| {
        let reply =
            lab.hook(&[], after_tool("Bash", json!({"stdout": stdout, "interrupted": false})));
        reply.exits(0).json()["hookSpecificOutput"]["updatedToolOutput"].take()
    };
    assert_eq!(updated("abcd"), json!({"stdout": "a-d", "interrupted": false}));
    // The range splits a character.
    assert!(updated("ééé")["stdout"].as_str().unwrap().starts_with("[Withheld"));
}
