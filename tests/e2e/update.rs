//! `update`, `sync` and `signers`, and consent on a terminal.

use std::fs;

use serde_json::json;

use crate::lab::{CONFIG, LOCK, Lab, SIGNERS, STORE};
use crate::modules::{asking, built, denying};

/// Signs a new `NAME.wasm`, which denies with its version as the reason.
fn release(lab: &Lab, name: &str, version: &str, capabilities: &[&str]) -> String {
    lab.signed(name, &denying(&asking(name, version, capabilities), &format!("{name} {version}")))
}

fn with_a() -> Lab {
    let lab = Lab::bare();
    lab.add(&release(&lab, "a", "1.0.0", &[]), &[]).exits(0);
    lab
}

#[test]
fn an_update_shows_what_changed_and_keeps_the_users_text() {
    let lab = with_a();
    let config = lab
        .read(CONFIG)
        .replace("source", "# mine\nobserve = false # for now\nsource")
        .replace('\n', "\r\n");
    lab.write(CONFIG, &config);
    lab.run(&["update"]).exits(0).says("Nothing to update");
    let mut next = asking("a", "1.1.0", &[]);
    next["rules"] = json!([{"id": "no", "description": "Anything"}]);
    lab.signed("a", &denying(&next, "newer"));
    let outcome = lab
        .run(&["update", "a"])
        .exits(0)
        .says("a 1.0.0 -> a 1.1.0")
        .says("-  sha256")
        .says("+  rule    no: Anything");
    outcome.hides("signer");
    assert_eq!(lab.read(CONFIG), config);
    lab.bash("ls").denies("newer");
    lab.run(&["update", "b"]).exits(1).says("no policy is named `b`");
}

#[test]
fn a_new_capability_or_signer_needs_new_consent() {
    let lab = with_a();
    let before = lab.state();
    release(&lab, "a", "2.0.0", &["facts"]);
    lab.run(&["update"]).exits(1).says("+  capabilities  facts").says("--grant facts");
    lab.run(&["update", "--yes"]).exits(1).says("--grant facts");
    lab.answering("n\n", &["update"]).exits(1).says("grant facts, and update a?");
    assert_eq!(lab.state(), before);
    lab.run(&["update", "--grant", "facts"]).exits(0);
    lab.bash("ls").denies("a 2.0.0");

    // Even a key that is trusted for other modules.
    lab.keygen("other", "ed25519");
    lab.run(&["signers", "add", "other.pub"]).exits(0);
    lab.run(&["sign", "a.wasm", "--key", "other"]).exits(0);
    let before = lab.state();
    lab.run(&["update", "--yes"]).exits(1).says("no longer signed by").says("--signer");
    lab.run(&["update", "--signer", "key.pub"]).exits(1).says("--signer");
    assert_eq!(lab.state(), before);
    lab.run(&["update", "--signer", "other.pub"]).exits(0);
    lab.bash("ls").denies("a 2.0.0");

    release(&lab, "a", "3.0.0", &["state"]);
    lab.answering("y\n", &["update"]).exits(0).says("trust SHA256:");
    assert!(lab.read(CONFIG).contains("grant = [\"state\"]"));
}

#[test]
fn an_older_version_or_another_policy_is_not_taken_unasked() {
    let lab = with_a();
    for (name, version) in [("a", "0.9.0"), ("b", "2.0.0")] {
        lab.signed("a", &denying(&asking(name, version, &[]), "swapped"));
        lab.run(&["update"]).exits(1).says("--yes");
        lab.bash("ls").denies("a 1.0.0");
    }
    lab.run(&["update", "--yes"]).exits(0);
    lab.bash("ls").denies("swapped");
}

#[test]
fn if_one_update_fails_none_is_made() {
    let lab = with_a();
    lab.add(&release(&lab, "b", "1.0.0", &[]), &[]).exits(0);
    let before = lab.state();
    release(&lab, "a", "2.0.0", &[]);
    lab.signed("b", &crate::modules::policy("b", "", "(i32.const 1)"));
    lab.run(&["update"])
        .exits(1)
        .says("cannot update b, so nothing was changed")
        .says("does not compile");
    assert_eq!(lab.state(), before);
    lab.bash("ls").denies("a 1.0.0");
}

#[test]
fn a_change_that_was_cut_short_is_finished_by_the_next_call() {
    let lab = with_a();
    let old = lab.read(CONFIG);
    lab.add(&release(&lab, "a", "2.0.0", &["facts"]), &["--grant", "facts"]).exits(0);
    let change = json!({"path": lab.path(CONFIG), "old": old, "new": lab.read(CONFIG)});
    lab.write(
        "~/.local/share/hookcage/user.journal",
        json!({"version": 1, "changes": [change]}).to_string(),
    );
    lab.write(CONFIG, old);
    lab.bash("ls").denies("a 2.0.0");
}

#[test]
fn sync_goes_back_to_an_older_lock_from_the_store() {
    let lab = with_a();
    let lock = lab.read(LOCK);
    release(&lab, "a", "2.0.0", &[]);
    lab.run(&["update"]).exits(0);
    fs::remove_file(lab.path("a.wasm")).unwrap();
    lab.write(LOCK, &lock);
    lab.run(&["sync"]).exits(0);
    lab.bash("ls").denies("a 1.0.0");

    fs::remove_dir_all(lab.path(STORE)).unwrap();
    lab.run(&["sync"]).exits(1).says("cannot restore a").says("a.wasm does not exist");
    assert_eq!(lab.read(LOCK), lock);
}

#[test]
fn a_lock_with_merge_markers_stops_every_change() {
    let lab = with_a();
    lab.write(
        LOCK,
        lab.read(LOCK).replace("sha256", "<<<<<<< HEAD\nsha256") + "=======\n>>>>>>> other\n",
    );
    let before = lab.state();
    for args in
        [&["add", "a.wasm", "-y"][..], &["update"], &["sync"], &["verify"], &["remove", "a"]]
    {
        lab.run(args).exits(1).says("it has merge markers");
    }
    assert_eq!(lab.state(), before);
}

#[test]
fn removing_a_signer_stops_its_modules_and_sync_does_not_undo_it() {
    let lab = with_a();
    let kept = "# the team's keys\r\n\r\n";
    lab.write(SIGNERS, format!("{kept}{}", lab.read(SIGNERS)));
    let listed = lab.run(&["signers", "list", "--json"]).exits(0).json()[0].take();
    assert_eq!(
        (&listed["name"], &listed["policies"]),
        (&json!("author@example.com"), &json!(["a"]))
    );
    let key = listed["key"].as_str().unwrap();
    lab.run(&["signers", "add", key]).exits(0).says("trusted as author@example.com");

    for given in ["author@example.com", listed["fingerprint"].as_str().unwrap(), "key.pub"] {
        lab.bash("ls").denies("a 1.0.0");
        lab.run(&["signers", "remove", given]).exits(0).says("hookcage remove a");
        assert_eq!(lab.read(SIGNERS), kept);
        lab.run(&["sync"]).exits(1).says(&format!("hookcage signers add '{key}'"));
        lab.bash("ls").denies("is not in").hides("a 1.0.0");
        lab.run(&["signers", "add", key]).exits(1).says("--name");
        lab.run(&["signers", "add", key, "--name", "author@example.com"]).exits(0);
    }
    lab.run(&["signers", "remove", "nobody"]).exits(1).says("signers list");
    lab.run(&["signers", "add", "key"]).exits(1).says("not an SSH public key");
}

#[test]
fn add_shows_everything_before_it_asks() {
    let lab = Lab::bare();
    let file = lab.signed("probe", &built("probe"));
    let before = lab.state();
    let shown = lab.answering("\n", &["add", &file]).exits(1).stdout;
    let (summary, question) = shown.split_once("Do you want to trust SHA256:").unwrap();
    for text in
        ["not in your signers", "sha256", "seen: Reports what the probe saw", "conversation"]
    {
        assert!(summary.contains(text), "{shown}");
    }
    assert!(question.contains("grant conversation, and add probe?"));
    assert_eq!(lab.state(), before);
    lab.answering("y\n", &["add", &file]).exits(0);
    lab.bash("ls").denies("the probe objects");
}

#[test]
fn one_module_runs_under_two_names_with_their_own_settings() {
    let lab = Lab::bare();
    lab.probe("warn");
    lab.add("probe.wasm", &["--grant", "conversation", "--name", "twin", "--set", "act=ask"])
        .exits(0);
    lab.bash("ls").asks("wonders [twin/seen]").says("frowns [probe/seen]");
    lab.run(&["remove", "probe"]).exits(0);
    lab.bash("ls").asks("wonders [twin/seen]").hides("frowns");
}
