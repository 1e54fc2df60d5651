//! Only pinned, signed bytes run, and the signatures are OpenSSH's.

use std::fs;
use std::path::Path;

use crate::lab::{LOCK, Lab, Outcome, SIGNERS, STORE};
use crate::modules::{built, patched, policy};

fn module() -> Vec<u8> {
    policy("mine", r#"(data (i32.const 512) "original")"#, "")
}

fn flipped() -> Vec<u8> {
    patched(module(), b"original", b"Original")
}

fn openssh_sign(lab: &Lab, module: &Path, key: &str, namespace: &str) {
    let args = ["-q", "-Y", "sign", "-f", key, "-n", namespace];
    let signature = Outcome::of(lab.command("ssh-keygen").args(args), &fs::read(module).unwrap())
        .exits(0)
        .stdout;
    fs::write(module.with_added_extension("sig"), signature).unwrap();
}

#[test]
fn signatures_pass_both_ways_with_ssh_keygen() {
    for kind in ["ed25519", "ecdsa", "rsa"] {
        let lab = Lab::bare();
        lab.keygen("key", kind);
        lab.write("mine.wasm", module());
        openssh_sign(&lab, &lab.path("mine.wasm"), "key", "hookcage");
        lab.add("mine.wasm", &[]).exits(0);

        fs::remove_file(lab.path("mine.wasm.sig")).unwrap();
        lab.run(&["sign", "mine.wasm", "--key", "key"]).exits(0);
        let mut verify = lab.command("ssh-keygen");
        verify.args([
            "-Y",
            "verify",
            "-I",
            "author@example.com",
            "-n",
            "hookcage",
            "-s",
            "mine.wasm.sig",
            "-f",
        ]);
        verify.arg(lab.path(SIGNERS));
        Outcome::of(&mut verify, &module()).exits(0).says("Good \"hookcage\" signature");
        assert_ne!(Outcome::of(&mut verify, &flipped()).code, Some(0));
    }
}

/// The ways to spoil a signed module, each with what `add` and then what the hook says of it.
type Spoil = fn(&Lab, &Path);
const SPOILS: [(Spoil, &str, &str); 5] = [
    (
        |_, module| fs::write(module, flipped()).unwrap(),
        "signature does not match",
        "SHA-256 digest",
    ),
    (
        |_, module| fs::remove_file(module.with_added_extension("sig")).unwrap(),
        "unsigned",
        "unsigned",
    ),
    (|lab, module| openssh_sign(lab, module, "other", "hookcage"), "another key", "another key"),
    (|lab, module| openssh_sign(lab, module, "key", "git"), "namespace \"git\"", "namespace"),
    (
        |_, module| fs::write(module.with_added_extension("sig"), "hello").unwrap(),
        "not an SSH signature",
        "not an SSH signature",
    ),
];

#[test]
fn a_spoilt_module_is_not_installed() {
    let lab = Lab::bare();
    lab.keygen("other", "ed25519");
    let before = lab.state();
    for (spoil, cause, _) in SPOILS {
        let file = lab.signed("mine", &module());
        spoil(&lab, &lab.path(&file));
        lab.add(&file, &[]).exits(1).says(cause).says("mine.wasm");
        assert_eq!(lab.state(), before);
    }
}

#[test]
fn a_module_spoilt_after_it_is_installed_stops_at_the_next_call() {
    let lab = Lab::bare();
    lab.keygen("other", "ed25519");
    let file = lab.signed("mine", &module());
    for (spoil, _, cause) in SPOILS {
        lab.add(&file, &[]).exits(0);
        lab.bash("ls").is_silent();
        spoil(&lab, &lab.files(STORE, ".wasm")[0]);
        lab.bash("ls").denies(cause).says("the policy `mine` failed").says("hookcage add");
        lab.run(&["verify"]).exits(1).says(cause);
    }
}

#[test]
fn a_spoilt_module_is_noticed_before_it_would_run_and_does_not_nag_at_other_events() {
    let lab = Lab::bare();
    lab.add(&lab.signed("writes-only", &built("frozen-migrations")), &[]).exits(0);
    lab.bash("ls").is_silent();
    fs::write(&lab.files(STORE, ".wasm")[0], module()).unwrap();
    lab.bash("touch a").denies("SHA-256 digest");
    lab.bash("ls").denies("SHA-256 digest");
    lab.hook(&[], r#"{"hook_event_name":"UserPromptSubmit"}"#).only_tells("SHA-256 digest");
    lab.hook(&[], r#"{"hook_event_name":"Notification"}"#).is_silent();
}

#[test]
fn the_lock_and_the_signers_are_both_needed() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    for (changed, from, to, cause) in [
        (SIGNERS, "author", "#author", "is not in"),
        (SIGNERS, "\"hookcage\"", "\"git\"", "is not in"),
        (LOCK, "policies.mine", "policies.yours", "the lock does not pin"),
        (LOCK, "1.0.0", "2.0.0", "not those in the lock"),
    ] {
        lab.add(&file, &[]).exits(0);
        lab.bash("ls").is_silent();
        lab.write(changed, lab.read(changed).replace(from, to));
        lab.bash("ls").denies(cause);
    }
}

#[test]
fn rebuilding_the_source_file_changes_nothing_until_it_is_added() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    lab.add(&file, &[]).exits(0);
    lab.signed("mine", &policy("mine", "", "unreachable"));
    lab.run(&["verify"]).exits(0);
    lab.bash("ls").is_silent();
    lab.run(&["add", &file, "--yes"]).exits(0);
    lab.bash("ls").denies("it crashed");
}

#[test]
fn yes_does_not_trust_a_stranger() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    let before = lab.state();
    lab.run(&["add", &file, "--yes"]).exits(1).says("not one that you trust").says("--signer");
    lab.run(&["add", &file, "--signer", "key.pub"]).exits(1).says("--yes");
    assert_eq!(lab.state(), before);
}

#[test]
fn sign_finds_the_usual_key_or_says_what_is_wrong() {
    let lab = Lab::bare();
    lab.write("mine.wasm", module());
    lab.run(&["sign", "mine.wasm"]).exits(1).says("`--yes` to make one");
    lab.write("~/.ssh/config", "");
    lab.keygen("../.ssh/id_ed25519", "ed25519");
    lab.run(&["sign", "mine.wasm"]).exits(0);
    lab.run(&["sign", "mine.wasm", "--key", "../.ssh/id_ed25519.pub"])
        .exits(1)
        .says("not an OpenSSH private key");
    Outcome::of(
        lab.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "words", "-f", "locked"]),
        b"",
    )
    .exits(0);
    lab.run(&["sign", "mine.wasm", "--key", "locked"]).exits(1).says("passphrase");
}

#[test]
fn keys_and_signatures_survive_being_saved_on_windows() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    let resave =
        |file| lab.write(file, format!("\u{feff}\n{}\n\n", lab.read(file)).replace('\n', " \r\n"));
    resave("key");
    lab.run(&["sign", &file, "--key", "key"]).exits(0);
    resave("key.pub");
    resave("mine.wasm.sig");
    lab.add(&file, &[]).exits(0);
    resave(SIGNERS);
    resave(LOCK);
    lab.bash("ls").is_silent();
}
