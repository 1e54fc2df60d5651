//! Replacing the binary with a newer one, which needs no step from the user.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::json;

use crate::lab::{
    BINARY, CACHE, CONFIG, Lab, Outcome, SETTINGS, eventually, repository, tool_event,
};
use crate::registration::entry;

const INSTALLED: &str = "~/bin/hookcage";

/// What the `paths` policy says in each version.
const OLD: &str = "holds the user's secrets";
const NEW: &str = "keeps the user's secrets";

/// The binary, with another embedded policy.
static NEWER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = fs::read(BINARY).unwrap();
    for start in Vec::from_iter(memchr::memmem::find_iter(&bytes, OLD)) {
        bytes[start..][..NEW.len()].copy_from_slice(NEW.as_bytes());
    }
    bytes
});

/// The ways in which it is installed, and then replaced by `~/newer`.
const WAYS: [[&str; 2]; 3] = [
    ["cp \"$0\" bin/hookcage", "cp newer bin/.new && mv bin/.new bin/hookcage"],
    ["cp \"$0\" bin/hookcage", "rm bin/hookcage && cp newer bin/hookcage"],
    [
        "mkdir v1 && cp \"$0\" v1/hookcage && ln -s ../v1/hookcage bin/hookcage",
        "mkdir v2 && cp newer v2/hookcage && ln -sf ../v2/hookcage bin/hookcage && rm -r v1",
    ],
];

/// A program that this process had written could be busy, since other tests fork meanwhile.
fn at_home(lab: &Lab, script: &str) {
    Outcome::of(lab.command("sh").args(["-c", script, BINARY]).current_dir(&lab.home), b"")
        .exits(0);
}

fn installed(lab: Lab, install: &str) -> Lab {
    lab.write("~/newer", &*NEWER);
    fs::set_permissions(lab.path("~/newer"), fs::Permissions::from_mode(0o755)).unwrap();
    if cfg!(target_os = "macos") {
        at_home(&lab, "codesign --force --sign - newer");
    }
    at_home(
        &lab,
        &format!("mkdir bin && {install} && PATH=$HOME/bin hookcage init --agent claude"),
    );
    lab
}

fn registered(lab: &Lab) -> Command {
    let entry = entry(lab, SETTINGS, "PreToolUse");
    assert_eq!(entry["command"], json!(lab.path(INSTALLED)));
    let mut hook = lab.command(lab.path(INSTALLED));
    hook.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    hook
}

fn shell(command: &str) -> String {
    tool_event("Bash", json!({"command": command}))
}

fn call(lab: &Lab, command: &str) -> Outcome {
    Outcome::of(&mut registered(lab), shell(command).as_bytes())
}

/// A call whose hook has started before the binary is replaced, and has everything to compile.
fn call_during(lab: &Lab, replace: &str, command: &str) -> Outcome {
    fs::remove_dir_all(lab.path(CACHE)).unwrap();
    let mut hook = registered(lab);
    let hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = hook.spawn().unwrap();
    // This is more than a pipe holds, so the hook is running once it has been written.
    let mut input = hook.stdin.take().unwrap();
    input.write_all(&vec![b' '; 2 << 20]).unwrap();
    at_home(lab, replace);
    input.write_all(shell(command).as_bytes()).unwrap();
    drop(input);
    hook.wait_with_output().unwrap().into()
}

#[test]
fn the_next_call_has_the_newer_policies() {
    for [install, replace] in WAYS {
        let lab = installed(Lab::with("paths", ""), install);
        call(&lab, "tee .env").denies(OLD);
        at_home(&lab, replace);
        call(&lab, "ls").is_silent();
        call(&lab, "tee .env").denies(NEW);
        Outcome::of(lab.command(lab.path(INSTALLED)).arg("doctor"), b"").exits(0);
    }
}

#[test]
fn a_call_that_is_under_way_finishes_and_leaves_nothing_stale() {
    for [install, replace] in WAYS {
        let lab = installed(Lab::with("paths", ""), install);
        call_during(&lab, replace, "tee .env").denies(OLD);
        call(&lab, "tee .env").denies(NEW);
    }
}

#[test]
fn a_call_that_is_under_way_can_detach_a_command() {
    let ([install, replace], lab) = (WAYS[0], Lab::bare());
    let job = "run = ['touch', 'ran']\nanywhere = true\ndetach = true";
    lab.write(CONFIG, format!("version = 1\n[commands.job]\n{job}\n"));
    lab.able("able", "run", "");
    let lab = installed(lab, install);
    call_during(&lab, replace, "ls").says("exit 0 <> <>");
    eventually(|| lab.path("~/ran").exists());
}

#[test]
fn both_the_link_and_its_target_are_protected_throughout() {
    let [install, replace] = WAYS[2];
    let lab = installed(Lab::with("self-protect", ""), install);
    call(&lab, "rm -r ~/bin").denies("self-protect/own-files");
    call(&lab, "rm ~/bin/hookcage").denies("self-protect/own-files");
    call_during(&lab, replace, "rm ~/bin/hookcage").denies("self-protect/own-files");
    call(&lab, "rm ~/v2/hookcage").denies("self-protect/own-files");
}

/// A standard policy that asked for more would fail, and so refuse every call after an upgrade.
#[test]
fn what_a_release_granted_the_standard_policies_is_still_enough() {
    let lab = Lab::standard();
    lab.write(CONFIG, fs::read(repository("tests/formats/1/standard.toml")).unwrap());
    lab.run(&["verify"]).exits(0);
    lab.bash("git status").is_silent();
}
