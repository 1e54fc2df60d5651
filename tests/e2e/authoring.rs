//! `new`, `test` and `sign`, on modules that are built already. `journey.rs` builds one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::docs::blocks;
use crate::lab::{Lab, Outcome, repository};
use crate::modules::{built, denying, manifest, policy};

fn test(lab: &Lab, module: &str, cases: &str) -> Outcome {
    lab.write("a.wasm", built(module));
    lab.write("cases.txt", cases);
    lab.run(&["test", "a.wasm"])
}

#[test]
fn new_refuses_a_bad_name_and_overwrites_nothing() {
    let lab = Lab::bare();
    lab.write("taken/notes", "mine");
    for (name, cause) in [
        ("My_Policy", "not a valid name"),
        ("1st", "start with a letter"),
        ("taken", "exists already"),
    ] {
        lab.run(&["new", name]).exits(1).says(cause);
    }
    assert_eq!((lab.files(".", "").len(), lab.files("taken", "").len()), (2, 1));
    lab.run(&["build"]).exits(1).says("hookcage new NAME");
}

#[test]
fn cases_pass_however_their_file_is_saved() {
    let (lab, cases) = (
        Lab::bare(),
        fs::read_to_string(repository("examples/frozen-migrations/cases.txt")).unwrap(),
    );
    let clean = test(&lab, "frozen-migrations", &cases)
        .exits(0)
        .says("4 passed, 0 failed")
        .says(" fuel  deny edit sed");
    let saved = format!("\u{feff}\n{cases}").replace('\n', " \r\n");
    test(&lab, "frozen-migrations", &saved).exits(0).says(&clean.stdout);
    test(&lab, "frozen-migrations", &cases.replace('\n', "\r")).exits(0).says(&clean.stdout);
    assert!(!lab.path("db").exists() && !lab.path("~/.local").exists());

    let rows = lab.run(&["test", "a.wasm", "--json"]).json();
    assert!(rows[0]["fuel"].as_u64().unwrap() > 1000 && rows[3]["fuel"].is_null());
    test(&lab, "frozen-migrations", &blocks("docs/authoring.md", "text")[0]).exits(0);
}

#[test]
fn a_case_that_fails_says_what_came_instead() {
    let lab = Lab::bare();
    for (case, said) in [
        (
            "pass touch db/migrations/1.sql",
            "line 2 got: deny edit: db/migrations/1.sql has shipped",
        ),
        ("ask edit touch db/migrations/1.sql", "got: deny edit"),
        ("deny touch db/migrations/1.sql", "`touch` is not a rule that the policy declares"),
        ("pass edit db/migrations/1.sql", "the tool starts with a capital"),
        ("pass 'touch db/migrations/1.sql'", "leave out the quotes"),
        ("pass Bash touch db/migrations/1.sql", "got: deny edit"),
        ("deny edit touch db/migrations/2.sql", "got: pass"),
        ("deny edit ls", "leave this call out"),
        ("block edit ls", "line 2: unknown word `block`"),
        ("deny Write a", "line 2: expected `VERDICT RULE CALL`"),
        ("pass Skill {", "its JSON is not valid"),
        ("file ../../out", "a file's path is in the project"),
        ("settings a = 1", "expected a TOML table"),
        ("settings { a = 1 }\npass ls", "refuses its settings: unknown field `a`"),
        ("", "has no case"),
    ] {
        test(&lab, "frozen-migrations", &format!("file db/migrations/1.sql\n{case}"))
            .exits(1)
            .says(said);
    }
}

#[test]
fn a_rule_must_be_declared_and_pass_takes_none() {
    let lab = Lab::bare();
    let mut declared = manifest("a");
    declared["rules"] = json!([{"id": "renamed", "description": ""}]);
    declared["wants"]["programs"] = json!(["make"]);
    lab.write("a.wasm", denying(&declared, ""));
    for (case, said) in [
        ("deny renamed make", "`no` is not a rule that the policy declares"),
        ("pass renamed make", "`pass` takes no rule"),
    ] {
        lab.write("cases.txt", case);
        lab.run(&["test"]).exits(1).says(said);
    }
    // With none declared any rule may be named, and a finding by another does not count.
    lab.write("a.wasm", denying(&manifest("a"), ""));
    lab.write("cases.txt", "deny other make");
    lab.run(&["test"]).exits(1).says("got: deny no");
}

#[test]
fn a_panic_debug_lines_and_the_limits_are_shown() {
    let lab = Lab::bare();
    test(&lab, "able", "settings { act = 'count-and-trap', text = \"\\u001b\" }\npass ls")
        .exits(1)
        .says("debug: the text is")
        .says("panicked at tests/modules/able/src/lib.rs")
        .says("at Ok(1)");
    test(&lab, "probe", "settings { act = 'loop' }\npass ls").exits(1).says("ran out of fuel");
}

#[test]
fn cases_cover_every_capability_and_reach_nothing_real() {
    let lab = Lab::bare();
    lab.write("~/private.md", "for-my-eyes-only");
    let cases = format!(
        "settings {{ act = 'approve' }}\nallow able ls\n\
         settings {{ act = 'context' }}\ncontext able Prompt hello\ncontext able SessionStart\n\
         settings {{ act = 'hold' }}\nhold able Stop\n\
         settings {{ act = 'rewrite' }}\nrewrite able ls\n\
         settings {{ act = 'count' }}\nwarn able ls\nwarn able Skill {{}}\n\
         settings {{ act = 'run' }}\ncommand job 3 busy\nwarn able ls\n\
         settings {{ act = 'transcript', text = '1' }}\n\
         file ~/transcript.jsonl {{\"type\": \"user\", \"message\": {{\"content\": \"earlier\"}}}}\nwarn able Stop\n\
         settings {{ act = 'read', text = '{}' }}\nwarn able ls",
        lab.path("~/private.md").display()
    );
    test(&lab, "able", &cases).exits(0).says("10 passed");
    let report = lab
        .run(&["test", "a.wasm", "--json"])
        .says("count Ok(2)")
        .says("exit 3 <busy>")
        .says("earlier");
    report.says("no `read:` grant covers it").hides("my-eyes");
}

#[test]
fn sign_offers_to_make_a_key_and_then_keeps_to_it() {
    let lab = Lab::bare();
    lab.write("a.wasm", policy("a", "", ""));
    lab.answering("n\n", &["sign"]).exits(1).says("Make one for signing");
    assert!(!lab.path("~/.ssh").exists());
    lab.answering("y\n", &["sign"]).exits(0);
    let key = "~/.ssh/hookcage_ed25519";
    assert_eq!(fs::metadata(lab.path(key)).unwrap().permissions().mode() & 0o777, 0o600);
    let public =
        Outcome::of(lab.command("ssh-keygen").arg("-yf").arg(lab.path(key)), b"").exits(0).stdout;
    assert_eq!(public, lab.read(&format!("{key}.pub")));

    lab.keygen("../.ssh/id_ed25519", "ed25519");
    lab.run(&["sign", "--yes"]).exits(0).hides("Made");
    lab.run(&["add", "a.wasm", "--signer", public.trim(), "-y"]).exits(0);
}

#[test]
fn sign_uses_ssh_agent() {
    let mut lab = Lab::bare();
    let socket = lab.path("~/agent");
    let mut agent =
        lab.command("ssh-agent").arg("-Da").arg(&socket).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(agent.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    lab.env.push(("SSH_AUTH_SOCK", socket.into()));
    let outcomes = std::panic::catch_unwind(|| {
        lab.write("a.wasm", policy("a", "", ""));
        for (key, kind) in [("key", "rsa"), ("locked", "ed25519")] {
            lab.keygen(key, kind);
            Outcome::of(lab.command("ssh-add").arg(key), b"").exits(0);
        }
        fs::remove_file(lab.path("key")).unwrap();
        Outcome::of(
            lab.command("ssh-keygen").args(["-p", "-P", "", "-N", "words", "-f", "locked"]),
            b"",
        )
        .exits(0);
        for (args, signer) in [
            (&[][..], "key.pub"),
            (&["--key", "locked"], "locked.pub"),
            (&["--key", "key.pub"], "key.pub"),
        ] {
            lab.run(&[&["sign"], args].concat()).exits(0);
            lab.run(&["add", "a.wasm", "--signer", signer, "-y"]).exits(0);
            lab.run(&["remove", "a"]).exits(0);
        }
    });
    agent.kill().and_then(|()| agent.wait()).unwrap();
    outcomes.unwrap();
}
