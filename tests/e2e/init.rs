//! `init` and `uninstall`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::{Value, json};

use crate::lab::{BINARY, CONFIG, Lab, Outcome, SETTINGS, tool_event};

const THEIRS: &str = r#"{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "~/bin/hookcage-notes.sh"}]}
        ],
        "Stop": [],
        "Novel": []
    },
    "big": 1.50,
    "env": {"Z": "\u00e9", "A": "1"}
}
"#;

fn settings(lab: &Lab) -> Value {
    serde_json::from_str(&lab.read(SETTINGS)).unwrap()
}

fn entry(lab: &Lab, event: &str) -> Value {
    settings(lab)["hooks"][event].as_array().unwrap().last().unwrap()["hooks"][0].clone()
}

#[test]
fn the_registered_entry_guards_whatever_the_environment() {
    let lab = Lab::cold();
    lab.run(&["init"]).exits(0).says("destructive, paths").says("can switch off");
    let entry = entry(&lab, "PreToolUse");
    lab.write("decoy/.config/hookcage/hookcage.toml", "version = 1\n");
    let mut hook = lab.command(entry["command"].as_str().unwrap());
    hook.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    hook.env("HOME", lab.path("decoy"))
        .env("XDG_CONFIG_HOME", lab.path("decoy/.config"))
        .env("PATH", "");
    Outcome::of(&mut hook, tool_event("Bash", json!({"command": "rm -rf ~"})).as_bytes())
        .denies("destructive/home");
}

#[test]
fn only_safe_events_are_registered_and_only_tools_fail_closed() {
    let lab = Lab::bare();
    lab.run(&["init"]).exits(0);
    let events = Vec::from_iter(settings(&lab)["hooks"].as_object().unwrap().keys().cloned());
    assert_eq!(events.len(), 28);
    for risky in [
        "WorktreeCreate",
        "WorktreeRemove",
        "MessageDisplay",
        "PreModelSwitch",
        "FileChanged",
        "TeammateIdle",
        "ElicitationResult",
    ] {
        assert!(!events.contains(&risky.into()), "{risky}");
    }
    for event in events {
        let entry = entry(&lab, &event);
        assert_eq!(
            entry["args"].as_array().unwrap()[..5],
            ["hook", "--agent", "claude", "--on", &event]
        );
        assert_eq!(
            entry["onFailure"] == "block",
            event == "PreToolUse" || event == "PreSkillShellCommand",
            "{event}"
        );
    }

    let other = Lab::bare();
    other.run(&["init"]).exits(0);
    assert_ne!(entry(&lab, "Stop")["args"][8], entry(&other, "Stop")["args"][8]);
}

#[test]
fn a_second_init_changes_nothing_and_uninstall_gives_the_file_back() {
    for original in [
        THEIRS.into(),
        THEIRS.replace('\n', "\r\n"),
        THEIRS.replace("    ", "\t"),
        "{\n  \"a\": 1\n}".into(),
    ] {
        let lab = Lab::bare();
        lab.write(SETTINGS, &original);
        lab.run(&["init"]).exits(0).says("now guards");
        let state =
            || (lab.read(SETTINGS), fs::metadata(lab.path(SETTINGS)).unwrap().ino(), lab.state());
        let first = state();
        lab.run(&["init"]).exits(0).says("already guards");
        assert_eq!(state(), first);
        lab.run(&["uninstall"]).exits(0);
        assert_eq!(lab.read(SETTINGS), original);
        lab.run(&["uninstall"]).exits(0).says("not registered");
    }
}

#[test]
fn settings_in_any_shape_come_back_as_they_were() {
    for original in
        ["{}", "", r#"{"hooks":{}}"#, "\u{feff}{\"a\":[1,2]}", "{\r\n\t\"a\": \"b  c\"\r\n}\r\n"]
    {
        let lab = Lab::bare();
        lab.write(SETTINGS, original);
        lab.run(&["init"]).exits(0);
        assert_eq!(entry(&lab, "PreToolUse")["command"], BINARY);
        lab.run(&["uninstall"]).exits(0);
        assert_eq!(lab.read(SETTINGS), original);
    }
}

#[test]
fn uninstall_removes_a_file_that_init_made_and_needs_no_config() {
    let lab = Lab::bare();
    lab.run(&["init"]).exits(0);
    lab.write(CONFIG, "broken");
    lab.run(&["uninstall"]).exits(0);
    assert!(!lab.path(SETTINGS).exists());
}

#[test]
fn uninstall_keeps_what_the_user_added_since() {
    let lab = Lab::bare();
    lab.run(&["init"]).exits(0);
    let (mut edited, theirs) = (settings(&lab), json!({"type": "command", "command": "say done"}));
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    lab.write(SETTINGS, edited.to_string());
    lab.run(&["uninstall"]).exits(0);
    assert_eq!(settings(&lab), json!({"hooks": {"Stop": [{"hooks": [theirs]}]}}));
}

#[test]
fn init_repairs_a_weakened_entry() {
    let lab = Lab::bare();
    lab.run(&["init"]).exits(0);
    let sound = settings(&lab);
    let mut edited = sound.clone();
    edited["hooks"]["PreToolUse"][0]["matcher"] = json!("Read");
    edited["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("/old/hookcage");
    edited["hooks"].as_object_mut().unwrap().remove("SessionStart");
    lab.write(SETTINGS, edited.to_string());
    lab.run(&["init"]).exits(0);
    assert_eq!(settings(&lab), sound);
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_and_left_alone() {
    let lab = Lab::bare();
    for (text, cause) in [
        ("{\n\"a\": 1,\n}", "trailing comma at line 3"),
        ("// mine\n{}", "line 1"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "`hooks` twice"),
    ] {
        lab.write(SETTINGS, text);
        for command in ["init", "uninstall"] {
            lab.run(&[command]).exits(1).says(cause).says("settings.json");
            assert_eq!(lab.read(SETTINGS), text);
        }
    }
}

#[test]
fn init_refuses_a_file_whose_hooks_claude_code_would_drop() {
    let lab = Lab::bare();
    let text = THEIRS.replace(r#""type": "command""#, r#""type": "command", "timeout": "5""#);
    lab.write(SETTINGS, &text);
    lab.run(&["init"])
        .exits(1)
        .says("`hooks.PreToolUse[0].hooks[0]`: `timeout` is not a positive number");
    assert_eq!(lab.read(SETTINGS), text);
}

#[test]
fn new_settings_respect_the_umask() {
    let lab = Lab::bare();
    Outcome::of(lab.command("sh").args(["-c", "umask 077 && \"$0\" init", BINARY]), b"").exits(0);
    assert_eq!(fs::metadata(lab.path(SETTINGS)).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn init_does_not_register_a_hook_that_would_refuse_everything() {
    let lab = Lab::cold();
    lab.write(CONFIG, "version = 1\n[policies.a]\nsource = 'std:a'\n");
    lab.run(&["init"]).exits(1).says("unknown standard policy `a`");
    assert!(!lab.path(SETTINGS).exists());
}

#[test]
fn init_does_not_claim_to_guard_when_hooks_are_off() {
    let lab = Lab::bare();
    lab.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    lab.run(&["init"]).exits(1).says("disableAllHooks");
}

#[test]
fn linked_settings_stay_linked_and_private() {
    let lab = Lab::bare();
    lab.write("~/dotfiles/claude.json", THEIRS);
    fs::set_permissions(lab.path("~/dotfiles/claude.json"), Permissions::from_mode(0o600)).unwrap();
    lab.link(SETTINGS, "../dotfiles/claude.json");
    lab.run(&["init"]).exits(0);
    assert!(
        lab.path(SETTINGS).is_symlink() && lab.read("~/dotfiles/claude.json").contains("--agent")
    );
    assert_eq!(fs::metadata(lab.path(SETTINGS)).unwrap().mode() & 0o777, 0o600);
    assert_eq!(lab.files("~/dotfiles", "").len(), 1);
}

#[test]
fn the_binary_is_named_by_its_link_and_not_the_links_target() {
    let lab = Lab::bare();
    for (link, start) in [("~/bin/hookcage", "hookcage"), ("~/my tools/hc", "../my tools/hc")] {
        lab.link(link, BINARY);
        let mut shell = lab.command("/bin/sh");
        shell.env("PATH", lab.path("~/bin")).args(["-c", &format!("'{start}' init")]);
        Outcome::of(&mut shell, b"").exits(0);
        assert_eq!(entry(&lab, "PreToolUse")["command"], json!(lab.path(link)));
        assert_eq!(settings(&lab)["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn claudes_own_config_folder_is_honoured() {
    let lab = Lab::bare();
    lab.write(SETTINGS, "{}");
    lab.run(&["init"]).exits(0);
    Outcome::of(lab.command(BINARY).arg("init").env("CLAUDE_CONFIG_DIR", lab.path("~/work")), b"")
        .exits(0);
    assert!(lab.read("~/work/settings.json").contains("--agent"));
    lab.run(&["uninstall"]).exits(0);
    assert_eq!(settings(&lab), json!({}));
}
