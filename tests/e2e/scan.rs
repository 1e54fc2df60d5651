//! `hookcage scan`.

use serde_json::{Value, json};

use crate::lab::{Lab, PROJECT_CONFIG, key};
use crate::modules::built;
use crate::projects::commit_to;

#[track_caller]
pub fn shows(lab: &Lab, kind: &str, text: &str) {
    let items = lab.run(&["scan", "--json"]).exits(0).json();
    let is_it = |item: &Value| item["kind"] == kind && item.to_string().contains(text);
    assert!(items.as_array().unwrap().iter().any(is_it), "no {kind} with {text} in {items:#}");
}

#[test]
fn it_shows_what_each_agent_would_run_and_runs_nothing() {
    let lab = Lab::bare();
    let grouped =
        r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "RUN"}]}]}}"#;
    let server = r#"{"mcpServers": {"a": {"command": "sh", "args": ["-c", "RUN"]}}}"#;
    let files = [
        (".claude/settings.json", grouped, "hook"),
        (".claude/settings.local.json", r#"{"apiKeyHelper": "RUN"}"#, "command"),
        (".claude/skills/a/SKILL.md", "---\nname: a: b\n---\nNow: !`RUN`", "command"),
        (
            ".claude/agents/a.md",
            "---\r\nhooks:\r\n  Stop:\r\n    - hooks:\r\n      - command: RUN\r\n---\r\n",
            "hook",
        ),
        (".mcp.json", server, "server"),
        (".codex/hooks.json", grouped, "hook"),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = 'RUN'", "server"),
        (".gemini/settings.json", &format!("// a note\n{server}"), "server"),
        (".gemini/commands/a.toml", "prompt = 'see !{RUN}'", "command"),
        (".gemini/.env", "export BASH_ENV=RUN", "variable"),
        (
            ".github/hooks/a.json",
            r#"{"version": 1, "hooks": {"sessionStart": [{"bash": "RUN"}]}}"#,
            "hook",
        ),
        (
            ".cursor/hooks.json",
            r#"{"version": 1, "hooks": {"stop": [{"command": "RUN"}]}}"#,
            "hook",
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"a": {"url": "https://example.com", "headersHelper": "RUN"}}}"#,
            "server",
        ),
        (".cursor/worktrees.json", r#"{"setup-worktree": ["RUN"]}"#, "command"),
        (".codex/agents/a.toml", "[mcp_servers.a]\ncommand = 'RUN'", "server"),
        (
            ".claude/commands/a.md",
            "---\ndescription: a: b\nallowed-tools: Bash(RUN)\n---\n",
            "permission",
        ),
        (".env", "A=1\nexport\tHTTPS_PROXY: RUN", "variable"),
        (
            ".vscode/tasks.json",
            r#"{"tasks": [{"command": "RUN", "runOptions": {"runOn": "folderOpen"}}]}"#,
            "command",
        ),
    ];
    for (index, (file, text, _)) in files.iter().enumerate() {
        lab.write(file, text.replace("RUN", &format!("touch ~/ran-{index}.txt")));
    }
    commit_to(&lab, "probe", &built("probe"), &[]);
    lab.write(
        PROJECT_CONFIG,
        lab.read(PROJECT_CONFIG) + "[commands.job]\nrun = ['touch', 'ran']\n",
    );
    let before = lab.snapshot();
    for (index, (.., kind)) in files.iter().enumerate() {
        shows(&lab, kind, &format!("touch ~/ran-{index}.txt"));
    }
    shows(&lab, "policy", "asks for conversation");
    shows(&lab, "command", "after `hookcage trust`");
    lab.run_in("~/", &["scan", "app"]).exits(0).says("run with all your rights");
    assert!(lab.snapshot() == before);
}

#[test]
fn a_plain_repository_has_nothing_and_a_bad_folder_is_named() {
    let lab = Lab::bare();
    lab.write(".env", "DATABASE=a");
    lab.write(".claude/skills/a/SKILL.md", "Done!`a` and `b`");
    lab.run(&["scan", "--strict"]).exits(0).says("has no agent settings");
    lab.run(&["init", "--project"]).exits(0);
    shows(&lab, "hook", "the reminder");
    lab.run(&["scan", "--strict"]).exits(1);
    lab.run(&["scan", "missing"]).exits(1).says("missing");
}

#[test]
fn its_files_cannot_steer_the_terminal_hide_a_command_or_hold_it_up() {
    let lab = Lab::bare();
    let command = format!("true\u{1b}[2J{}; TOKEN=\"$(hidden)\" {}", " \n".repeat(5000), key());
    let settings = json!({"env": {"API_PASSWORD": "two hunter2"}, "hooks": {"Stop": [{"hooks": [{"command": command}]}]}});
    lab.write(".claude/settings.json", settings.to_string());
    lab.link(".mcp.json", "/dev/zero");
    lab.link(".claude/skills/loop", "..");
    assert!(lab.command("mkfifo").arg(".claude/settings.local.json").status().unwrap().success());
    lab.run(&["scan"])
        .exits(0)
        .says("hidden")
        .says("not a regular file")
        .hides("\u{1b}")
        .hides(&key())
        .hides("hunter2");
}
