//! `hookcage doctor`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::lab::{
    BINARY, CACHE, CONFIG, DEBUG_BINARY, LOCK, LOG, Lab, Outcome, SETTINGS, repository,
};
use crate::registration::{FILES, entry};

pub fn set_up(agents: &str) -> Lab {
    let lab = Lab::new();
    lab.run(&["init", "--agent", agents]).exits(0);
    lab
}

/// Asserts a failure that has a fix.
#[track_caller]
pub fn finds(lab: &Lab, what: &str) {
    let report = lab.run(&["doctor", "--json"]).exits(1).json();
    let is_it = |one: &Value| {
        one["status"] == "failed"
            && one["finding"].as_str().unwrap().contains(what)
            && one["fix"].is_string()
    };
    assert!(
        report["protected"] == false && report["findings"].as_array().unwrap().iter().any(is_it),
        "{report:#}"
    );
}

pub fn edit(lab: &Lab, file: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&lab.read(file)).unwrap();
    change(&mut settings);
    lab.write(file, settings.to_string());
}

#[test]
fn every_entry_answers_and_nothing_is_started_kept_or_logged() {
    let lab = set_up("claude,gemini,copilot,cursor");
    lab.write(
        CONFIG,
        lab.read(CONFIG) + "[commands.job]\nrun = ['touch', 'ran']\nanywhere = true\n",
    );
    lab.able("able", "run", "");
    lab.write(
        ".claude/settings.json",
        json!({"hooks": {"Stop": [{"hooks": [{"command": "touch ~/ran"}]}]}}).to_string(),
    );
    lab.run(&["doctor"]).exits(0).says("28 entries").says("Cursor").says("You are protected.");
    assert!(!lab.path("~/ran").exists() && lab.read(LOG).is_empty());
}

#[test]
fn a_probe_is_no_way_past_a_policy() {
    let event = json!({"hookcage_probe": "a", "tool_input": {"command": "ls"}});
    Lab::bare().hook(&[], event.to_string()).denies("hookcage/probe");
}

#[test]
fn it_finds_an_agent_that_is_not_set_up() {
    finds(&Lab::cold(), "not registered");
    let lab = set_up("claude");
    lab.write("~/.cursor/hooks.json", "{}");
    finds(&lab, "not registered");
    lab.run(&["doctor", "--agent", "claude"]).exits(0);
}

#[test]
fn it_finds_a_binary_that_is_moved_or_is_something_else() {
    for (agent, _) in FILES {
        let lab = Lab::new();
        lab.link("~/bin/hookcage", BINARY);
        Outcome::of(lab.command(lab.path("~/bin/hookcage")).args(["init", "--agent", agent]), b"")
            .exits(0);
        fs::remove_file(lab.path("~/bin/hookcage")).unwrap();
        finds(&lab, "has been moved or deleted");
        for impostor in ["/usr/bin/true", "/usr/bin/false"] {
            lab.link("~/bin/hookcage", impostor);
            finds(&lab, "did not answer");
            fs::remove_file(lab.path("~/bin/hookcage")).unwrap();
        }
    }
}

#[test]
fn it_warns_of_each_binary_that_is_not_static() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let install = readme.lines().find(|line| line.contains("cargo install --locked")).unwrap();
    let lab = Lab::new();
    Outcome::of(lab.command(DEBUG_BINARY).args(["init", "--agent", "claude"]), b"").exits(0);
    let report = lab.run(&["doctor"]).exits(0).stdout;
    // One is registered, and the other is running.
    for binary in [DEBUG_BINARY, BINARY] {
        // Only Linux's loader answers this.
        let libraries = Outcome::of(lab.command(binary).env("LD_TRACE_LOADED_OBJECTS", "1"), b"");
        let is_dynamic = libraries.stdout.contains("libc.so");
        let warnings = report.matches(&format!("{binary} is not static")).count();
        assert_eq!(warnings, usize::from(is_dynamic), "{report}");
        assert!(!is_dynamic || report.contains(install), "{report}");
    }
}

#[test]
fn it_finds_settings_that_the_agent_would_drop() {
    let lab = set_up("claude");
    let sound = lab.read(SETTINGS);
    for (start, what) in [
        ("{,", "is not valid"),
        (r#"{"cleanupPeriodDays": "x","#, "`cleanupPeriodDays` is not a number"),
    ] {
        lab.write(SETTINGS, sound.replacen('{', start, 1));
        finds(&lab, what);
    }
    let lab = set_up("copilot");
    lab.write(FILES[3].1, format!("\u{feff}{}", lab.read(FILES[3].1)));
    finds(&lab, "byte-order mark");
    lab.run(&["init"]).exits(0);
    lab.run(&["doctor"]).exits(0);

    let lab = set_up("codex");
    edit(&lab, FILES[1].1, |settings| settings["version"] = 1.into());
    finds(&lab, "does not know the key `version`");
    lab.write(FILES[1].1, r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a", "timeout": "5"}]}]}}"#);
    lab.run(&["init"]).exits(1).says("is not a whole number");
}

#[test]
fn it_finds_an_entry_that_is_changed_or_gone_and_init_mends_it() {
    let lab = set_up("claude");
    let changes: [fn(&mut Value); 4] = [
        |groups| groups[0]["hooks"][0]["timeout"] = 30.into(),
        |groups| groups[0]["hooks"][0]["async"] = true.into(),
        |groups| groups[0]["matcher"] = "Read".into(),
        |groups| *groups = json!([]),
    ];
    for change in changes {
        edit(&lab, SETTINGS, |settings| change(&mut settings["hooks"]["PreToolUse"]));
        finds(&lab, "the entry for PreToolUse");
        lab.run(&["init"]).exits(0);
        lab.run(&["doctor"]).exits(0);
    }
}

#[test]
fn it_finds_the_other_agents_switches_and_approvals() {
    finds(&set_up("codex"), "until you approve them");
    let gemini = set_up("gemini");
    let name = entry(&gemini, FILES[2].1, "BeforeTool")["name"].take();
    let distrust = json!({gemini.home.to_str().unwrap(): "TRUST_FOLDER", gemini.project.to_str().unwrap(): "DO_NOT_TRUST"});
    for (lab, file, text, what) in [
        (
            &set_up("codex"),
            ".codex/config.toml",
            "features.hooks = false".into(),
            "`features.hooks`",
        ),
        (
            &set_up("copilot"),
            ".github/copilot/settings.json",
            json!({"disableAllHooks": true}).to_string(),
            "`disableAllHooks`",
        ),
        (
            &gemini,
            ".gemini/settings.json",
            "// no\n{\"hooksConfig\": {\"enabled\": false}}".into(),
            "`hooksConfig.enabled`",
        ),
        (
            &gemini,
            ".gemini/settings.json",
            json!({"hooksConfig": {"disabled": [name]}}).to_string(),
            "`hooksConfig.disabled`",
        ),
        (
            &gemini,
            ".gemini/settings.json",
            r#"{"hooksConfig": {"enabled": "${A:-false}"}}"#.into(),
            "`hooksConfig.enabled`",
        ),
        (&gemini, ".gemini/settings.json", r#"{"hooks": null}"#.into(), "`hooks`"),
        (&gemini, ".env", "BASH_ENV=./a.sh".into(), "BASH_ENV"),
        (&gemini, "~/.gemini/trustedFolders.json", distrust.to_string(), "until you trust"),
    ] {
        lab.write(file, text);
        finds(lab, what);
        fs::remove_file(lab.path(file)).unwrap();
    }
    gemini.write("sub/.gemini/settings.json", r#"{"hooks": []}"#);
    gemini.run(&["doctor"]).exits(0);
    gemini.run_in("sub", &["doctor"]).exits(1);
    gemini.write("~/.gemini/trustedFolders.json", distrust.to_string());
    gemini.write(".gemini/settings.json", r#"{"security": {"folderTrust": {"enabled": false}}}"#);
    finds(&gemini, "until you trust");
}

#[test]
fn it_finds_faults_of_the_policies_the_lock_and_the_cache() {
    let lab = set_up("claude");
    let (config, lock) =
        (lab.read(CONFIG), fs::read(lab.path(LOCK)).unwrap_or(b"version = 1".into()));
    lab.write(LOCK, "<<<<<<< ours");
    assert_eq!(lab.run(&["doctor"]).exits(1).stdout.matches("merge markers").count(), 1);
    lab.write(LOCK, lock);
    for text in ["version = 1", "version = 1\npolicies.paths.observe = true"] {
        lab.write(CONFIG, text);
        finds(&lab, "none is on");
    }
    lab.write(CONFIG, "version = 1\n[policies.git]\nsource = 'std:gti'");
    finds(&lab, "hookcage.toml line 3");
    lab.write(CONFIG, config);

    fs::set_permissions(lab.path(CACHE), fs::Permissions::from_mode(0o777)).unwrap();
    lab.run(&["doctor"]).exits(0);
    fs::remove_dir_all(lab.path(CACHE)).unwrap();
    lab.write(CACHE, "");
    fs::set_permissions(lab.path(CACHE), fs::Permissions::from_mode(0o600)).unwrap();
    lab.run(&["doctor", "--agent", "cursor"]).says("compile each policy anew");
}
