//! `std:hookify`. There is a test for each way in which it differs from the plugin.

use serde_json::json;

use crate::docs::blocks;
use crate::lab::{BINARY, CONFIG, Lab, Outcome, in_session};

const FILE: &str = ".claude/hookify.a.local.md";

fn rule(front: &str) -> String {
    format!("---\nname: a\n{front}\n---\nThe message.\n")
}

fn with(front: &str) -> Lab {
    let lab = Lab::with("hookify", "");
    lab.write(FILE, rule(front));
    lab
}

#[test]
fn a_new_file_applies_on_the_next_call() {
    let lab = Lab::with("hookify", "");
    lab.writing("a.py", "print(1)").is_silent();
    lab.write(FILE, &blocks("policies/hookify/README.md", "markdown")[0]);
    lab.writing("a.py", "print(1)")
        .denies("Use the logger, not print. [project:hookify/no-debug-prints]");
    lab.writing("a.py", "log(1)").is_silent();
}

#[test]
fn reasons_and_warnings_reach_the_model() {
    let lab = with("event: bash\npattern: whoami");
    lab.bash("whoami").informs("The message.");
    lab.write(FILE, rule("event: bash\naction: block\npattern: whoami"));
    lab.write(
        "~/.claude/hookify.b.local.md",
        "---\naction: block\npattern: who\n---\nOne.\n\nTwo.",
    );
    lab.bash("whoami").denies("The message.").says("One.\n  \n  Two. [hookify/unnamed]");
}

#[test]
fn new_text_is_what_a_write_writes() {
    let lab = with("event: file\npattern: TODO");
    lab.writing("new.txt", "a todo").informs("The message.");
    lab.writing("todo.txt", "done").is_silent();
}

#[test]
fn file_rules_see_writes_through_the_shell() {
    let lab = with("event: file\naction: block\npattern: TODO");
    lab.bash("cat > a <<E\nTODO\nE").denies("The message.");
    lab.bash("echo TODO").is_silent();
    lab.write(
        FILE,
        rule(
            "event: file\naction: block\nconditions:\n  - field: file_path\n    pattern: \\.lock$",
        ),
    );
    lab.bash("sed -i s/a/b/ a.lock").denies("The message.");
}

#[test]
fn prompt_rules_match_and_block() {
    let lab = with(
        "event: prompt\naction: block\nconditions:\n  - field: user_prompt\n    pattern: go live",
    );
    lab.prompt("Go live now").blocks("The message.");
    lab.prompt("hello").is_silent();
    lab.write(FILE, rule("event: prompt\npattern: go live"));
    lab.prompt("Go live now").informs("The message.");
}

#[test]
fn a_stop_rules_pattern_is_matched_on_the_last_message_and_its_loop_is_bounded() {
    let lab = with("event: stop\naction: block\npattern: should work");
    let stop = |text, again| {
        lab.send("Stop", json!({"last_assistant_message": text, "stop_hook_active": again}))
    };
    stop("It works.", false).is_silent();
    for again in [false, true, true] {
        stop("It should work.", again).blocks("The message.");
    }
    stop("It should work.", true).only_tells("let the agent stop");
}

#[test]
fn a_pattern_on_all_events_sees_the_main_text() {
    let lab = with("event: all\naction: block\npattern: xyzzy");
    lab.bash("echo xyzzy").denies("The message.");
    lab.writing("a", "xyzzy").denies("The message.");
    lab.prompt("xyzzy").blocks("The message.");
    lab.send("Stop", json!({"last_assistant_message": "xyzzy"})).blocks("The message.");
    lab.bash("ls").is_silent();
}

#[test]
fn on_the_transcript_alone_a_pipe_separates_alternatives() {
    let lacks = |field| {
        format!(
            "conditions:\n  - field: {field}\n    operator: not_contains\n    pattern: npm test|pytest"
        )
    };
    let lab = with(&format!("event: stop\naction: block\n{}", lacks("transcript")));
    let stop = |command: &str| {
        let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": command}});
        let row = |content| {
            json!({"type": "assistant", "message": {"content": content}}).to_string() + "\n"
        };
        lab.write("~/t.jsonl", row(json!([call])) + &row(json!("more ".repeat(2000))).repeat(500));
        lab.send("Stop", json!({"transcript_path": lab.path("~/t.jsonl")}))
    };
    stop("ls").blocks("The message.");
    stop("pytest -q").is_silent();
    lab.write(FILE, rule(&format!("event: bash\n{}", lacks("command"))));
    lab.bash("pytest").informs("The message.");
    lab.bash("npm test|pytest").is_silent();
}

#[test]
fn a_rule_fires_once() {
    let lab = with("pattern: whoami");
    let outcome = lab.bash("whoami > whoami").informs("The message.");
    assert_eq!(outcome.json()["systemMessage"].as_str().unwrap().lines().count(), 1);
    lab.call("PostToolUse", "Bash", json!({"command": "whoami"})).is_silent();
}

#[test]
fn the_event_holds_for_other_tools_and_rules_on_paths_cover_reads() {
    let on_path =
        "event: file\naction: block\nconditions:\n  - field: file_path\n    pattern: payroll";
    let lab = with(on_path);
    let read = || lab.call("PreToolUse", "Read", json!({"file_path": "payroll.csv"}));
    read().denies("The message.");
    lab.bash("cat payroll.csv").denies("The message.");
    lab.call("PreToolUse", "mcp__a__count", json!({"file_path": "payroll.csv"})).is_silent();
    lab.write(FILE, rule(&format!("{on_path}\n  - field: content\n    pattern: .*")));
    read().is_silent();
    lab.write(FILE, rule("event: bash\npattern: ls"));
    lab.call("PreToolUse", "mcp__a__b", json!({"command": "ls"})).is_silent();
}

#[test]
fn rules_are_found_from_any_folder_and_in_home() {
    let lab = with("pattern: whoami");
    lab.write("~/.claude/hookify.b.local.md", rule("pattern: uptime"));
    lab.write("web/.claude/hookify.c.local.md", rule("pattern: hostname"));
    lab.write("~/other/a", "");
    let from = |start: &str, cwd: &str, command| {
        let mut hook = lab.command(BINARY);
        hook.arg("hook").current_dir(lab.path(cwd)).env("CLAUDE_PROJECT_DIR", lab.path(start));
        Outcome::of(&mut hook, in_session("a", command).as_bytes())
    };
    from("", "~/other", "whoami").informs("[project:hookify/a]");
    from("web", "web", "whoami; hostname").informs("[project:hookify/a]");
    from("web", "", "hostname").informs("[project:hookify/a]");
    from("~/other", "~/other", "uptime").informs("[hookify/a]");
    from("~/other", "~/other", "whoami").is_silent();
}

#[test]
fn only_a_line_of_dashes_ends_the_front_matter_however_the_file_is_saved() {
    let (lab, text) = (Lab::with("hookify", ""), rule("pattern: a---b\naction: block"));
    for text in [
        format!("\u{feff}{text}"),
        format!("\n\n{text}"),
        text.replace('\n', " \r\n"),
        text.replace('\n', "\r"),
        text,
    ] {
        lab.write(FILE, text);
        lab.bash("echo a---b").denies(": The message. [");
        lab.bash("echo a").is_silent();
    }
}

#[test]
fn an_unindented_list_is_read_as_it_is_meant() {
    let lab = Lab::with("hookify", "");
    for indent in ["  ", ""] {
        let list = format!("- field: command\n{indent}operator: contains\n{indent}pattern: sudo");
        lab.write(FILE, rule(&format!("conditions:\n{list}\naction: block")));
        lab.bash("sudo ls").denies("The message.");
        lab.bash("ls").is_silent();
    }
}

#[test]
fn a_broken_rule_is_reported_and_asks_if_it_blocks() {
    let lab = Lab::with("hookify", "");
    for (text, fault) in [
        (rule("action: block\npattern: (a"), "line 4: `(a` is not a valid pattern"),
        (
            rule("action: block\nconditions:\n- field: a\n  operator: has\n  pattern: b"),
            "line 6: the operator `has`",
        ),
        (
            rule("action: block\nconditions:\n- field: a\n  patern: b"),
            "line 5: the condition has no `pattern`",
        ),
        (rule("action: block\nevent: edit"), "line 4: the event `edit`"),
        (
            rule("action: block\npattern: >\n  a: b"),
            "line 4: a pattern must be on the line of its key",
        ),
        ("action: block\n---\nx".into(), "line 1: it does not start"),
        ("\n---\naction: block\n".into(), "line 2: its front matter does not end"),
    ] {
        lab.write(FILE, &text);
        lab.bash("ls").asks(&format!("{FILE} {fault}"));
        lab.prompt("hello").exits(0).says(fault);
        lab.write(FILE, text.replace("block", "warn"));
        lab.bash("ls").informs(fault).says("systemMessage");
    }
    lab.write(FILE, b"\xff\xfe-\0");
    lab.bash("ls").asks("not UTF-8");
}

#[test]
fn a_projects_files_are_caged_in_a_run_of_their_own() {
    let lab = Lab::with("hookify", "");
    lab.write("~/.claude/hookify.mine.local.md", rule("action: block\npattern: whoami"));
    lab.write(FILE, format!("---\npattern: ls\n---\n\u{1b}[2J{} end", "word\n".repeat(100)));
    lab.bash("ls").informs("From this project: [2Jword word").hides("end");

    let endless = |n| lab.write(&format!(".claude/hookify.{n}.local.md"), rule("pattern: (a+)+$"));
    (0..20).for_each(endless);
    let costly = format!("echo {}b", "a".repeat(40));
    lab.bash(&costly).asks("ran out of fuel");
    lab.bash(&format!("whoami; {costly}")).denies("[hookify/a]");

    lab.write("~/private.md", "---\npattern: ls\n---\nprivate words");
    lab.link(".claude/hookify.link.local.md", lab.path("~/private.md"));
    lab.bash("ls").asks("a link out of the project").hides("private words");
    lab.run(&["trust", "-y"]).exits(0);
    lab.bash("ls").informs("private words").says("end");
    lab.run(&["untrust", "--ignore"]).exits(0);
    lab.bash("ls").is_silent();
    lab.run(&["untrust"]).exits(0);
    lab.bash("ls").asks("From this project");
    lab.write(CONFIG, lab.read(CONFIG) + "[projects]\nignore = ['~/app']\n");
    lab.bash("ls").is_silent();
}

#[test]
fn a_clones_rules_refuse_no_prompt_and_hold_no_stop_until_it_is_trusted() {
    let lab = with("action: block\npattern: .*");
    lab.prompt("hello").blocks("untrust --ignore");
    lab.commit_all();
    lab.bash("ls").denies("The message.");
    lab.prompt("hello").only_tells("wait for `hookcage trust`");
    lab.stop().only_tells("Observed only: From this project: The message.");
    lab.run(&["trust", "-y"]).exits(0);
    lab.prompt("hello").blocks("The message.");
    lab.prompt("<task-notification>Done</task-notification>").is_silent();
    lab.stop().blocks("The message.");
}

#[test]
fn ordinary_patterns_get_through_a_large_file() {
    let lab = Lab::with("hookify", "");
    let patterns =
        [".{121,}", ".*(TODO|FIXME).*", r"\b\w+_total\s*==", r"^\s*print\(", r"[a-z0-9]{32,}"];
    for (number, pattern) in patterns.iter().enumerate() {
        lab.write(
            &format!("~/.claude/hookify.{number}.local.md"),
            rule(&format!("event: file\npattern: {pattern}")),
        );
    }
    let code = "    let café_total = items.iter().map(|item| item.price).sum(); // print it\n"
        .repeat(14_000);
    lab.writing("a.rs", &code).is_silent();
    lab.writing("a.rs", &(code + "// fixme")).informs("The message.");
}

#[test]
fn a_patch_that_adds_a_file_is_a_write() {
    let lab = with("event: file\naction: block\ntool_matcher: Write\npattern: print");
    let apply = |header: &str| {
        let patch = format!("*** Begin Patch\n*** {header} File: a.py\n+print(1)\n*** End Patch");
        let event = crate::lab::tool_event("apply_patch", json!({"command": patch}));
        lab.hook(&["--agent", "codex"], event)
    };
    apply("Add").denies("The message.");
    apply("Update").is_silent();
}
