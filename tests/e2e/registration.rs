//! `init` and `uninstall` with several agents.

use serde_json::{Value, json};

use crate::dialects::{before, obeyed};
use crate::lab::{BINARY, Lab, Outcome};

pub const FILES: [(&str, &str); 5] = [
    ("claude", "~/.claude/settings.json"),
    ("codex", "~/.codex/hooks.json"),
    ("gemini", "~/.gemini/settings.json"),
    ("copilot", "~/.copilot/hooks/hookcage.json"),
    ("cursor", "~/.cursor/hooks.json"),
];

pub fn entry(lab: &Lab, file: &str, event: &str) -> Value {
    let settings: Value = serde_json::from_str(&lab.read(file)).unwrap();
    let last = settings["hooks"][event].as_array().unwrap().last().unwrap();
    last.get("hooks").map_or(last, |group| &group[0]).clone()
}

#[test]
fn init_sets_up_the_agents_that_it_finds_and_names_the_approvals() {
    let mut lab = Lab::bare();
    lab.write("~/.codex/config.toml", "");
    lab.link("~/bin/gemini", "/usr/bin/true");
    lab.env.push(("PATH", lab.path("~/bin").into()));
    lab.run(&["init"])
        .exits(0)
        .says("type /hooks")
        .says("now guards Gemini CLI")
        .says("until you trust it")
        .hides("guards Codex");
    assert_eq!(FILES.map(|(_, file)| lab.path(file).exists()), [false, true, true, false, false]);
    lab.run(&["init", "--agent", "gemini"]).exits(0).says("already guards");
    lab.run(&["init", "--agent", "codex", "--project"]).exits(1);
}

#[test]
fn uninstall_leaves_each_agents_settings_as_they_were() {
    let theirs = [
        (
            "~/.claude/settings.json",
            r#"{"model":"opus","hooks":{"Stop":[{"hooks":[{"type":"command","command":"a"}]}]}}"#,
        ),
        (
            "~/.codex/hooks.json",
            "{\n\t\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": []}]}\n}\n",
        ),
        ("~/.codex/config.toml", "# mine\nmodel = 'a'\n"),
        (
            "~/.gemini/settings.json",
            "// top\r\n{\r\n  /* why */ \"ui\": { \"theme\": \"a\" } // last\r\n}\r\n",
        ),
        ("~/.copilot/settings.json", "{}"),
        (
            "~/.cursor/hooks.json",
            "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      { \"command\": \"a\" } // mine\n    ]\n  }\n}",
        ),
    ];
    let lab = Lab::bare();
    theirs.iter().for_each(|(file, text)| lab.write(file, text));
    lab.run(&["init"]).exits(0);
    assert!(FILES.iter().all(|(_, file)| lab.read(file).contains("hookcage-")));
    assert!(lab.read(FILES[2].1).contains("/* why */") && lab.read(FILES[4].1).contains("// mine"));
    lab.run(&["uninstall"]).exits(0);
    theirs.iter().for_each(|(file, text)| assert_eq!(lab.read(file), *text));
    assert!(!lab.path("~/.copilot/hooks").exists());
    lab.run(&["uninstall"]).exits(0).says("not registered");
}

#[test]
fn what_the_user_adds_in_between_is_kept() {
    let lab = Lab::bare();
    lab.run(&["init", "--agent", "cursor,gemini"]).exits(0);
    lab.write(
        FILES[4].1,
        lab.read(FILES[4].1)
            .replace("\"hooks\": {", "\"hooks\": {\"afterFileEdit\": [{\"command\": \"a\"}],"),
    );
    lab.write(FILES[2].1, format!("// a note\n{}", lab.read(FILES[2].1)));
    lab.write(FILES[0].1, r#"{"permissions": {"allow": ["Bash(git*)"]}}"#);
    lab.run(&["init"]).exits(0);
    lab.write(FILES[0].1, lab.read(FILES[0].1).replace("git*", "git *"));
    lab.run(&["uninstall"]).exits(0).says("Restart");
    assert!(lab.read(FILES[0].1).contains("Bash(git *)"));
    let left: Value = serde_json::from_str(&lab.read(FILES[4].1)).unwrap();
    assert_eq!(left, json!({"version": 1, "hooks": {"afterFileEdit": [{"command": "a"}]}}));
    assert!(lab.read(FILES[2].1).starts_with("// a note\n"));
}

#[test]
fn one_broken_file_is_left_alone_and_the_other_agents_are_guarded() {
    let lab = Lab::bare();
    lab.write("~/.codex/hooks.json", "{ // no comments here\n}");
    lab.write("~/.gemini/settings.json", "{\"a\": 1,}");
    lab.write("~/.cursor/hooks.json", "{}");
    lab.run(&["init"])
        .exits(1)
        .says("Codex is not guarded")
        .says("Gemini CLI is not guarded")
        .says("now guards Cursor");
    assert_eq!(lab.read("~/.gemini/settings.json"), "{\"a\": 1,}");
}

#[test]
fn a_renewed_entry_keeps_its_place_since_codex_approves_by_place() {
    let lab = Lab::bare();
    lab.run(&["init", "--agent", "codex"]).exits(0);
    let mut settings: Value =
        serde_json::from_str(&lab.read(FILES[1].1).replace("630", "30")).unwrap();
    settings["hooks"]["Stop"]
        .as_array_mut()
        .unwrap()
        .push(json!({"hooks": [{"type": "command", "command": "theirs"}]}));
    lab.write(FILES[1].1, settings.to_string());
    lab.run(&["init", "--agent", "codex"]).exits(0);
    assert_eq!(entry(&lab, FILES[1].1, "Stop")["command"], "theirs");
    assert_eq!(entry(&lab, FILES[1].1, "PreToolUse")["timeout"], 630);
}

#[test]
fn a_command_line_survives_an_odd_path_and_a_missing_binary_refuses_only_tools() {
    let lab = Lab::new();
    let binary = lab.path("~/it's $here é/hookcage");
    lab.link("~/it's $here é/hookcage", BINARY);
    Outcome::of(lab.command(&binary).args(["init", "--agent", "codex,gemini,cursor"]), b"")
        .exits(0);
    let events =
        [(1, "PreToolUse", "Stop"), (2, "BeforeTool", "AfterAgent"), (4, "preToolUse", "stop")];
    let run = |index: usize, event| {
        let (agent, file) = FILES[index];
        let payload = before(&lab, agent, "Bash", &json!({"command": "tee .env"})).to_string();
        let line = entry(&lab, file, event)["command"].take();
        Outcome::of(lab.command("sh").args(["-c", line.as_str().unwrap()]), payload.as_bytes())
    };
    for (index, tool, _) in events {
        let outcome = run(index, tool).says("paths/env-file").exits(2);
        let stderr = outcome.stderr.replace("hookcage did not let this through.", "");
        assert_eq!(obeyed(FILES[index].0, &Outcome { stderr, ..outcome }), "deny");
    }
    std::fs::remove_file(&binary).unwrap();
    for (index, tool, stop) in events {
        run(index, tool).exits(2).says("not found");
        run(index, stop).exits(if index == 2 { 1 } else { 127 });
    }
    // Codex and Gemini CLI run the tool unless something is said.
    lab.link("~/it's $here é/hookcage", "/usr/bin/false");
    for (index, tool, _) in &events[..2] {
        run(*index, tool).exits(2).says("did not let this through");
    }
}
