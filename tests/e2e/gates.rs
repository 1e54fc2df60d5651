//! `std:gates`, through the hook. Its `cases.txt` has the details.

use serde_json::json;

use crate::docs::settings_of;
use crate::lab::{Lab, Outcome, SETTINGS, eventually, in_session};

fn usual() -> Lab {
    let lab = Lab::with("gates", "");
    lab.write("package.json", r#"{"scripts": {"test": "jest"}}"#);
    lab
}

fn with_gate(keys: &str, more: &str) -> Lab {
    Lab::with("gates", &format!("settings.gate = {{ name = 'a', {keys} }}\n{more}"))
}

fn before(lab: &Lab, command: &str) -> Outcome {
    lab.hook(&[], in_session("a", command))
}

fn after(lab: &Lab, command: &str) {
    lab.call("PostToolUse", "Bash", json!({"command": command})).is_silent();
}

#[test]
fn no_code_comes_before_a_plan() {
    let lab = Lab::with("gates", &settings_of("gates"));
    lab.writing("src/a.js", "").denies("There is no docs/plans/*.md yet");
    lab.writing("docs/plans/a.md", "").is_silent();
    lab.write("docs/plans/a.md", "The plan");
    lab.writing("src/a.js", "").is_silent();
}

#[test]
fn nothing_ships_until_the_checklist_is_done() {
    let lab = with_gate("before = 'ship', checklist = 'specs/'", "");
    for command in ["git commit -m a", "git push", "npm publish"] {
        lab.write("specs/a.md", "\u{feff}- [ ] first\r\n- [x] second\r\n");
        before(&lab, command).denies("specs/a.md is not done. Open (1): first.");
        lab.write("specs/a.md", "- [x] first\n");
        before(&lab, command).is_silent();
    }
}

#[test]
fn nothing_ships_until_tests_have_passed_since_the_last_edit() {
    let lab = usual();
    lab.wrote("a.js", "1").is_silent();
    before(&lab, "git commit -am a").denies("[gates/tests-pass]");
    before(&lab, "npm test && git commit -am a").is_silent();
    lab.call("PostToolUseFailure", "Bash", json!({"command": "npm test"})).is_silent();
    before(&lab, "git push").denies("seen to pass");
    after(&lab, "npm test");
    before(&lab, "git push").is_silent();
    lab.wrote("a.js", "2").is_silent();
    before(&lab, "git push").denies("No tests have run");
}

#[test]
fn in_a_new_session_git_tells_whether_code_has_changed() {
    let lab = usual();
    ["a.js", "README.md"].into_iter().for_each(|file| lab.write(file, ""));
    lab.commit_all();
    lab.write("README.md", "words");
    before(&lab, "git commit -am a").is_silent();
    lab.write("a.js", "1");
    before(&lab, "git commit -am a").denies("[gates/tests-pass]");
    before(&lab, "git add README.md && git commit -m a && git push").is_silent();
    lab.git("add -A");
    before(&lab, "git commit -m a").denies("[gates/tests-pass]");
}

#[test]
fn only_a_turn_that_edited_code_and_ran_no_test_is_held() {
    let lab = usual();
    lab.prompt("fix it").is_silent();
    lab.wrote("a.js", "1").is_silent();
    lab.prompt("<task-notification>Done</task-notification>").is_silent();
    lab.stop().blocks("[gates/tests-run]");
    lab.prompt("what does it do?").is_silent();
    lab.stop().is_silent();
    lab.wrote("a.js", "2").is_silent();
    after(&lab, "npm test | tail");
    lab.stop().is_silent();
}

#[test]
fn only_a_subagent_ships() {
    let lab = with_gate("before = 'ship', subagent = '*'", "");
    before(&lab, "git commit -m a").denies("Only a subagent may");
    let call = json!({"agent_id": "1", "agent_type": "any", "tool_name": "Bash", "tool_input": {"command": "git commit -m a"}});
    lab.send("PreToolUse", call).is_silent();
}

#[test]
fn the_scan_finds_what_changed_in_this_turn_by_a_route_that_no_hook_saw() {
    let lab =
        Lab::with("gates", "settings = { gate = [], protect = ['.env', 'legal', 'dist/keep/'] }");
    lab.write(".gitignore", ".env\ndist/\nnode_modules/\n");
    let files =
        [".env", "docs/legal/a", "docs/legal/b", "dist/keep/a", "node_modules/a/.env", "a.js"];
    files.into_iter().for_each(|file| lab.write(file, "1"));
    lab.prompt("go").is_silent();
    lab.wrote("docs/legal/a", "seen").is_silent();
    lab.write(".env", "1");
    ["a.js", "node_modules/a/.env"].into_iter().for_each(|file| lab.write(file, "2"));
    lab.stop().is_silent();

    lab.write(".env", "by the user, between turns");
    lab.prompt("go on").is_silent();
    lab.stop().is_silent();

    lab.prompt("more").is_silent();
    lab.wrote("docs/legal/a", "seen").is_silent();
    ["docs/legal/a", "dist/keep/a", "web/.env"].into_iter().for_each(|file| lab.write(file, "2"));
    std::fs::remove_file(lab.path("docs/legal/b")).unwrap();
    let names =
        "dist/keep/a (changed), docs/legal/a (changed), web/.env (new), docs/legal/b (deleted).";
    lab.stop().blocks(names).says("systemMessage");
    lab.stop().is_silent();
}

#[test]
fn a_gates_command_must_succeed_and_neither_the_deadline_nor_the_timeout_cuts_it_short() {
    let command = "[commands.check]\nrun = ['sh', '-c', 'sleep 4; cat verdict']\ntimeout = 600";
    let lab = with_gate("before = 'push', run = 'check'", command);
    let push = || lab.hook(&["--deadline", "3"], in_session("a", "git push"));
    push().denies("needs `hookcage trust`");
    lab.run(&["trust", "-y"]).exits(0);
    push().denies("exited with 1. cat: verdict: No such file");
    lab.write("verdict", "");
    push().is_silent();
    lab.run(&["init"]).exits(0);
    let settings: serde_json::Value = serde_json::from_str(&lab.read(SETTINGS)).unwrap();
    for event in ["PreToolUse", "Stop"] {
        assert!(settings["hooks"][event][0]["hooks"][0]["timeout"].as_u64().unwrap() > 625);
    }
}

#[test]
fn a_gates_command_holds_no_other_call_up() {
    let script = "touch started; until [ -e go ]; do sleep 0.05; done";
    let command =
        format!("[commands.check]\nrun = ['sh', '-c', '{script}']\nanywhere = true\ntimeout = 120");
    let lab = with_gate("before = 'stop', run = 'check'", &command);
    lab.wrote("a.js", "").is_silent();
    std::thread::scope(|scope| {
        scope.spawn(|| lab.stop().is_silent());
        eventually(|| lab.path("~/started").exists());
        let other = lab.wrote("b.js", "");
        lab.write("~/go", "");
        other.is_silent();
    });
}
