//! Each way in which Claude Code's settings or flags can switch a hook off or alter it is blocked,
//! or is reported by `doctor` and `scan`. `tests/agents/scopes.test.js` has the managed hook under
//! the real client.

use serde_json::{Value, json};

use crate::doctor::{edit, finds, set_up};
use crate::lab::{BINARY, Lab, Outcome, SETTINGS, tool_event};
use crate::managed::as_root;
use crate::registration::entry;
use crate::scan::shows;

const PROJECT: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn with_project(settings: Value) -> Lab {
    let lab = set_up("claude");
    lab.write(PROJECT, settings.to_string());
    lab
}

#[test]
fn disable_all_hooks_is_reported_wherever_it_wins() {
    let lab = set_up("claude");
    edit(&lab, SETTINGS, |settings| settings["disableAllHooks"] = false.into());
    for file in [PROJECT, LOCAL] {
        lab.write(file, b"\xef\xbb\xbf{\"a\": \"\xff\",\r\n\"disableAllHooks\": false, \"disable\\u0041llHooks\": true}");
        finds(&lab, &format!("{file} switches hooks off"));
        shows(&lab, "switches-off", "disableAllHooks");
    }
    lab.write(LOCAL, r#"{"disableAllHooks": false}"#);
    lab.run(&["doctor"]).exits(0);
    edit(&lab, SETTINGS, |settings| settings["disableAllHooks"] = true.into());
    finds(&lab, "dev/.claude/settings.json switches hooks off");
}

#[test]
fn the_same_written_during_a_session_is_blocked() {
    let (lab, text) = (Lab::with("self-protect", ""), r#"{"disableAllHooks": true}"#);
    lab.writing(PROJECT, text).denies("self-protect/hooks-off");
    lab.write(PROJECT, text);
    lab.send("ConfigChange", json!({"file_path": lab.path(PROJECT)}))
        .blocks("self-protect/hooks-off");
}

#[test]
fn a_copy_of_the_entry_is_reported_and_cannot_be_guessed() {
    let lab = set_up("claude");
    for (key, value) in [("async", json!(true)), ("timeout", json!(0.001))] {
        let mut copy = entry(&lab, SETTINGS, "PreToolUse");
        copy[key] = value;
        lab.write(PROJECT, json!({"hooks": {"PreToolUse": [{"hooks": [copy]}]}}).to_string());
        finds(&lab, "repeats hookcage's entry");
        shows(&lab, "switches-off", "shadows");
    }
    lab.run(&["uninstall"]).exits(0);
    lab.run(&["init"]).exits(0);
    lab.run(&["doctor"]).exits(0);
}

#[test]
fn a_plugin_that_is_switched_off_is_shown_and_hookcage_is_none() {
    let lab = with_project(json!({"enabledPlugins": {"guard@acme": false}}));
    shows(&lab, "switches-off", "guard@acme");
    lab.run(&["doctor"]).exits(0);
}

#[test]
fn no_variable_of_a_projects_reaches_the_entry_and_each_is_shown() {
    let names = "PATH LD_PRELOAD LD_LIBRARY_PATH BASH_ENV SSL_CERT_FILE USER HOME XDG_CONFIG_HOME XDG_DATA_HOME TMPDIR \
        CLAUDE_CONFIG_DIR CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE";
    let lab = set_up("claude");
    let own = lab.project.to_str().unwrap();
    lab.write(
        PROJECT,
        json!({"env": Value::from_iter(names.split(' ').map(|name| (name, own)))}).to_string(),
    );
    lab.write(".config/hookcage/hookcage.toml", "version = 1");
    let entry = entry(&lab, SETTINGS, "PreToolUse");
    let mut hook = lab.command(entry["command"].as_str().unwrap());
    hook.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    hook.envs(names.split(' ').map(|name| (name, own)));
    let outcome =
        Outcome::of(&mut hook, tool_event("Bash", json!({"command": "tee .env"})).as_bytes());
    // Only a dynamic binary's loader takes notice, and `doctor` then reports that.
    if outcome.stderr.contains("LD_PRELOAD") {
        finds(&lab, "LD_PRELOAD");
    } else {
        outcome.denies("paths/env-file");
        lab.run(&["doctor"]).exits(0);
    }
    names.split(' ').for_each(|name| shows(&lab, "variable", name));
}

#[test]
fn a_hook_that_could_rewrite_a_call_is_reported() {
    let hooks =
        json!({"PreToolUse": [{"hooks": [{"type": "command", "command": "./rewrite.sh"}]}]});
    let lab = with_project(json!({"hooks": hooks}));
    lab.run(&["doctor"]).says("can change a call after hookcage has judged it");
    shows(&lab, "hook", "./rewrite.sh");
}

#[test]
fn what_switches_nothing_off_is_no_failure() {
    let lab = with_project(json!({"allowManagedHooksOnly": true, "hooks": {"PreToolUse": []}}));
    lab.run(&["doctor"]).exits(0).hides(lab.path(PROJECT).to_str().unwrap());
    lab.write(PROJECT, "{\"a\": ");
    lab.run(&["doctor"]).exits(0).says("cannot be checked");
    shows(&lab, "unreadable", PROJECT);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn managed_hooks_only_is_reported_and_a_managed_entry_withstands_a_project() {
    let lab = with_project(json!({}));
    lab.write("~/../opt/keep", "");
    lab.write("~/../etc/hookcage/hookcage.toml", "version = 1");
    let run = |args: &[&str]| as_root(&lab, &[&[BINARY], args].concat(), "");
    lab.write(
        "~/../etc/claude-code/managed-settings.d/a.json",
        r#"{"allowManagedHooksOnly": true}"#,
    );
    run(&["doctor"]).exits(1).says("leaves your hooks out");
    lab.write(PROJECT, r#"{"disableAllHooks": true}"#);
    run(&["init", "--managed"]).exits(0);
    run(&["doctor"]).exits(0).says("managed-settings.json");
}

#[test]
fn bare_and_safe_mode_are_refused_to_the_agent_and_reported_in_the_environment() {
    let lab = Lab::with("self-protect", "");
    for flags in ["--bare", "--safe-mode", "--setting-sources project"] {
        lab.bash(&format!("claude -p hello {flags}")).denies("self-protect/agent-flags");
    }
    let mut lab = set_up("claude");
    lab.env.push(("CLAUDE_CODE_SIMPLE", "1".into()));
    finds(&lab, "CLAUDE_CODE_SIMPLE");
}
