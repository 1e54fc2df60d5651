//! The set-ups in `examples/`.

use serde_json::json;

use crate::lab::{BINARY, Lab, Outcome, SETTINGS, in_session, repository};
use crate::managed::{SYSTEM_CONFIG, as_root};

fn copy(lab: &Lab, example: &str, to: &str) {
    let from = repository(&format!("examples/{example}/."));
    Outcome::of(lab.command("cp").arg("-R").args([from, lab.path(to)]), b"").exits(0);
}

#[test]
fn the_solo_developer_has_every_standard_policy() {
    let lab = Lab::empty();
    copy(&lab, "solo", "~/");
    lab.run(&["init"]).exits(0);
    assert_eq!(lab.run(&["verify", "--json"]).exits(0).json().as_array().unwrap().len(), 16);
    lab.bash("ls").is_silent();
    lab.bash("npm i moment").denies("date-fns");
    lab.writing("a.js", "console.log(1)").informs("[hookify/console-log]");
    lab.prompt("release it").informs("staging");
    lab.wrote("a.sh", "ls \n").is_silent();
    assert_eq!(lab.read("a.sh"), "ls\n");
    lab.hook(&[], in_session("a", "npm test && git push")).is_silent();
    lab.write("FREEZE", "");
    lab.hook(&[], in_session("a", "git push")).denies("frozen").says("[gates/tests-pass]");
}

#[test]
fn the_teams_rules_run_at_once_and_the_rest_after_trust() {
    let mut lab = Lab::bare();
    copy(&lab, "team", "");
    lab.run(&["init", "--project"]).exits(0);
    lab.bash("npm i").denies("uses pnpm").says("`stack` is off");
    lab.bash("pnpm add moment").is_silent();
    lab.link("~/bin/prettier", repository("tests/e2e/record.sh"));
    lab.env.push(("PATH", lab.path("~/bin").into()));
    lab.run(&["trust", "-y"]).exits(0).says("prettier");
    lab.env.clear();
    lab.bash("pnpm add moment").denies("[project:stack/banned]");
    lab.wrote("a.test.ts", "").is_silent();
    assert!(lab.read("~/recorded").starts_with("prettier <--write>"));
    lab.hook(&[], in_session("a", "git push")).denies("[project:gates/ready]");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn the_fleets_users_cannot_switch_its_rules_or_the_log_off() {
    let lab = Lab::bare();
    lab.write(crate::lab::CONFIG, "version = 1\nlog.enabled = false\n");
    lab.write(SYSTEM_CONFIG, std::fs::read(repository("examples/fleet/hookcage.toml")).unwrap());
    std::fs::create_dir(lab.path("~/../opt")).unwrap();
    as_root(&lab, &[BINARY, "init", "--managed"], "").exits(0);
    let call = |tool: &str| {
        let event = json!({"tool_name": tool, "tool_input": {}}).to_string();
        as_root(&lab, &["/opt/hookcage/bin/hookcage", "hook"], &event)
    };
    call("mcp__other__list").denies("[system:rules/mcp-servers]");
    call("mcp__github__list").is_silent();
    assert_eq!(lab.log().len(), 2);
}

#[test]
fn init_lists_the_hooks_that_are_there_already() {
    let lab = Lab::bare();
    lab.run(&["init"]).exits(0).hides("other hooks");
    let hooks = |event: &str, command: &str| json!({event: [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]});
    let plugins = json!({"hookify@official": true, "lint@team": true, "unused@team": false});
    lab.write(
        SETTINGS,
        json!({"hooks": hooks("PreToolUse", "TOKEN=sesame guard.sh"), "enabledPlugins": plugins})
            .to_string(),
    );
    lab.write(
        ".claude/settings.local.json",
        json!({"hooks": hooks("Stop", "say\u{1b}[2J")}).to_string(),
    );
    let copy = json!([{"installPath": lab.path("~/lint")}]);
    lab.write(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": {"lint@team": copy, "unused@team": copy}}).to_string(),
    );
    lab.write(
        "~/lint/hooks/hooks.json",
        json!({"hooks": hooks("PostToolUse", "lint.sh")}).to_string(),
    );
    let mut outcome = lab.run(&["init"]).exits(0).hides("sesame").hides("unused").hides("--agent");
    for text in [
        "PreToolUse Bash",
        "guard.sh",
        r"say\u{1b}",
        "lint.sh",
        "the plugin lint@team",
        "plugin disable hookify@official",
    ] {
        outcome = outcome.says(text);
    }
    lab.run(&["add", "std:hookify", "-y"]).exits(0).says("fires twice");
}
