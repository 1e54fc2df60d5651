//! `add`, `remove`, `list`, `inspect` and `verify`.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::lab::{CONFIG, LOCK, Lab, STORE};
use crate::modules::{built, handmade, manifest, patched, policy, with_manifest};

#[test]
fn a_policy_goes_from_a_file_to_a_verdict_and_out_again() {
    let lab = Lab::cold();
    lab.write("db/migrations/1.sql", "");
    let module = built("frozen-migrations");
    let sha256 = hex::encode(Sha256::digest(&module));
    let file = lab.signed("frozen-migrations", &module);

    let report = lab.run(&["inspect", &file, "--json"]).exits(0).json();
    assert_eq!((&report["name"], &report["sha256"]), (&json!("frozen-migrations"), &json!(sha256)));
    assert_eq!(report["signature"]["trusted_as"], json!(null));
    lab.add(&file, &[]).exits(0).says(&sha256).says("SHA256:");
    lab.run(&["inspect", "frozen-migrations"]).exits(0).says("trusted as author@example.com");

    let signer = lab.read("key.pub").replace(" author@example.com\n", "");
    let pin = format!(
        "[policies.frozen-migrations]\nsource = \"{}\"\nversion = \"0.1.0\"\nsha256 = \"{sha256}\"\nsigner = \"{signer}\"\ncapabilities = []\n",
        lab.path(&file).display()
    );
    assert!(lab.read(LOCK).contains(&pin), "{}", lab.read(LOCK));
    let names = || {
        Vec::from_iter(
            lab.run(&["list", "--json"])
                .json()
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["name"].clone()),
        )
    };
    assert_eq!(names(), ["destructive", "frozen-migrations", "paths"]);
    lab.run(&["list"]).exits(0).says("std:paths");
    assert_eq!(
        lab.run(&["verify", "--json"]).exits(0).json()[1],
        json!({"scope": "user", "name": "frozen-migrations", "ok": true, "error": null, "off": null})
    );
    lab.bash("sed -i s/a/b/ db/migrations/*.sql").denies("db/migrations/1.sql has shipped");

    lab.run(&["remove", "frozen-migrations"]).exits(0);
    assert_eq!(names(), ["destructive", "paths"]);
    assert!(!lab.read(LOCK).contains("frozen") && lab.files(STORE, "").is_empty());
    lab.bash("sed -i s/a/b/ db/migrations/*.sql").is_silent();
    lab.run(&["remove", "frozen-migrations"]).exits(1).says("no policy is named");
}

#[test]
fn a_standard_policy_can_be_removed_and_added_back() {
    let lab = Lab::cold();
    lab.run(&["remove", "paths"]).exits(0);
    lab.bash("echo >> .env").is_silent();
    lab.run(&["add", "std:paths", "--yes"]).exits(0);
    lab.bash("echo >> .env").denies("paths/env-file");
    lab.run(&["add", "std:pths", "--yes"]).exits(1).says("the nearest is `paths`");
}

#[test]
fn what_is_not_a_policy_is_refused_by_name() {
    let lab = Lab::bare();
    lab.keygen("key", "ed25519");
    let good = policy("a", "", "");
    let facts = r#"(import "hookcage:policy/facts@0.1.0" "git-branch" (func (param i32 i32 i32)))"#;
    let mut listener = manifest("a");
    listener["wants"]["events"] = json!(["prompt"]);
    let mut endless = manifest("a");
    endless["wants"]["programs"] = json!(["{,,,,,,,,}".repeat(10)]);
    let before = lab.state();
    for (bytes, cause) in [
        (b"#!/bin/sh".to_vec(), "not WebAssembly"),
        (wat::parse_str("(module)").unwrap(), "core WebAssembly module"),
        (wat::parse_str("(component)").unwrap(), "does not export hookcage:policy/guard"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (handmade("", ""), "no manifest"),
        (with_manifest(good.clone(), &manifest("b")), "more than one manifest"),
        (with_manifest(handmade("", ""), &manifest("../a")), "not a valid name"),
        (with_manifest(handmade("", ""), &listener), "need the `conversation` capability"),
        (with_manifest(handmade("", ""), &endless), "more than 4096 patterns"),
        (patched(good.clone(), b"@0.1.0", b"@0.9.0"), "contract version 0.9.0"),
        (policy("a", facts, ""), "imports `hookcage:policy/facts@0.1.0`"),
        (vec![0; (32 << 20) + 1], "limit of 32 MiB"),
    ] {
        lab.write("a.wasm", bytes);
        lab.add("a.wasm", &[]).exits(1).says(cause);
        lab.run(&["inspect", "a.wasm"]).exits(1).says(cause);
    }
    lab.add("nowhere.wasm", &[]).exits(1).says("does not exist");
    lab.add(".git", &[]).exits(1).says("not a regular file");
    lab.add(&lab.signed("a", &policy("a", "", "(i32.const 1)")), &[])
        .exits(1)
        .says("does not compile");
    assert_eq!(lab.state(), before);
}

#[test]
fn a_capability_needs_the_request_and_the_grant() {
    let lab = Lab::bare();
    let probe = lab.signed("probe", &built("probe"));
    lab.add(&probe, &[]).exits(1).says("--grant conversation");
    let plain = lab.signed("plain", &policy("plain", "", "unreachable"));
    lab.add(&plain, &["--grant", "conversation"]).exits(1).says("does not ask for");
    let mut greedy = manifest("greedy");
    greedy["capabilities"] = json!(["network"]);
    lab.add(
        &lab.signed("greedy", &with_manifest(handmade("", ""), &greedy)),
        &["--grant", "network"],
    )
    .exits(1)
    .says("does not provide");

    let prompt = r#"{"hook_event_name":"UserPromptSubmit","prompt":"private"}"#;
    lab.add(&plain, &[]).exits(0);
    lab.hook(&[], prompt).is_silent();
    lab.probe("texts");
    lab.hook(&[], prompt).exits(2).says("private");
    lab.write(CONFIG, lab.read(CONFIG).replace("\"conversation\"", ""));
    lab.hook(&[], prompt).only_tells("not granted");
}

#[test]
fn a_module_cannot_take_anothers_name() {
    let lab = Lab::cold();
    let file = lab.signed("paths", &policy("paths", "", ""));
    lab.add(&file, &[]).exits(1).says("installed already").says("--name");
    lab.add(&file, &["--name", "hookcage"]).exits(1).says("cannot be named");
    lab.add(&file, &["--name", "mine"]).exits(0);

    lab.keygen("other", "ed25519");
    lab.run(&["sign", &file, "--key", "other"]).exits(0);
    let add_as = |name| lab.run(&["add", &file, "--signer", "other.pub", "--yes", "--name", name]);
    add_as("mine").exits(1).says("another signer");
    add_as("theirs").exits(1).says("another signer");
    lab.run(&["verify"]).exits(0);
    lab.bash("echo >> .env").denies("paths/env-file");
}

#[test]
fn a_manifest_cannot_steer_the_terminal() {
    let lab = Lab::bare();
    let mut hostile = manifest("a");
    hostile["description"] = json!("\u{1b}[2K\nsigner trusted");
    lab.write("a.wasm", with_manifest(handmade("", ""), &hostile));
    lab.run(&["inspect", "a.wasm"]).exits(0).says(r"\u{1b}[2K\nsigner trusted").says("unsigned");
}
