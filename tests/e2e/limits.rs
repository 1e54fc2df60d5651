//! Past a limit comes a quick refusal that names it. Below it, no padding hides anything.

use serde_json::{Value, json};

use crate::bulk::{COMMANDS, PATCHES, TEXTS, TRANSCRIPT_ROW, patch, repeated};
use crate::lab::{BINARY, CONFIG, DEBUG_BINARY, Lab, MARKER, Outcome, after_tool, key, tool_event};

/// Runs hookcage with this many seconds of processor time, and MiB of memory. The system stops it there.
fn capped(lab: &Lab, (seconds, memory): (u32, u32), args: &[&str], stdin: &str) -> Outcome {
    let seconds = if BINARY == DEBUG_BINARY { 5 * seconds } else { seconds };
    let caps = format!("ulimit -t {seconds} && ulimit -d {}", memory << 10);
    lab.run_after(&caps, args, stdin)
}

const QUICK: (u32, u32) = (3, 400);
const AMPLE: (u32, u32) = (10, 1000);

fn warm(lab: Lab) -> Lab {
    lab.run(&["verify"]).exits(0);
    lab
}

fn bash(command: &str) -> String {
    tool_event("Bash", json!({"command": command}))
}

fn nested(depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn an_event_past_a_limit_is_refused() {
    let lab = warm(Lab::new());
    let huge = json!({"file_path": "a", "content": "x".repeat(64 << 20)});
    capped(&lab, QUICK, &["hook"], &tool_event("Write", huge))
        .denies("limit of 64 MiB. Do it in smaller parts");

    let many = format!("[{}0]", "{\"a\":1},".repeat(3_000_000));
    for (padding, limit) in [(nested(128, "0"), "limit of 127"), (many, "limit of 1000000")] {
        let pad = |event: String| event.replace("\"PADDING\"", &padding);
        for (tool, input) in [
            ("mcp__a__run_command", json!({"a": "PADDING", "command": "rm -rf ~"})),
            ("MultiEdit", json!({"file_path": "a", "edits": ["PADDING", {"new_string": key()}]})),
            ("Grep", json!({"path": ["PADDING", ".env"]})),
        ] {
            capped(&lab, QUICK, &["hook"], &pad(tool_event(tool, input)))
                .denies(limit)
                .says("smaller parts");
        }
        let event = pad(after_tool("mcp__a__b", json!(["PADDING", key()])));
        let outcome = capped(&lab, QUICK, &["hook", "--on", "PostToolUse"], &event);
        outcome.withholds().says(limit).hides(&key());
    }
}

#[test]
fn json_just_inside_the_limits_is_read() {
    let lab = warm(Lab::new());
    let commas = Value::from("\",\\".repeat(1_200_000)).to_string();
    for padding in [nested(126, "0"), format!("[{}0]", "0,".repeat(999_000)), commas] {
        let event =
            tool_event("mcp__a__run_command", json!({"a": "PADDING", "command": "rm -rf ~"}));
        capped(&lab, QUICK, &["hook"], &event.replace("\"PADDING\"", &padding))
            .denies("[destructive/home]");
    }
}

#[test]
fn a_command_past_a_limit_asks() {
    let lab = warm(Lab::new());
    (0..2000).for_each(|n| lab.write(&format!("many/{n}"), ""));
    let doubling = "A=0123456789; ".to_owned() + &"A=$A$A; ".repeat(40);
    for (command, limit) in [
        ("echo ".to_owned() + &"$(".repeat(1_000_000), "nested more than 16 deep"),
        ("if true; then ".repeat(17) + "ls" + &"; fi".repeat(17), "nested more than 16 deep"),
        ("eval ".repeat(200) + "ls", "nested more than 96 deep"),
        (format!("python3 -c 'x = {}'", nested(65, "1")), "nested more than 64 deep"),
        ("echo ".to_owned() + &"{a,b}".repeat(40), "200000 words"),
        (doubling, "256 MiB"),
        (repeated(|n| format!("V{n}=1; (true)\n"), 400_000), "256 MiB"),
        (repeated(|n| format!("if test -f a; then V{n}=1; fi\n"), 400_000), "256 MiB"),
        (repeated(|n| format!("cd d{n}\n"), 100_000), "more than 64 different states"),
        (format!("cd {}; rm -rf ..", "a/".repeat(70)), "over 64 folders"),
        (
            repeated(|n| format!("if a; then D=$D/{n}; fi; "), 200) + "rm -rf $D",
            "64 possible values",
        ),
        (format!("python3 -c \"import os; os.system('{}')\"", "x".repeat(17_000)), "16 KiB"),
        (format!("[[ {}a ]]", "a || ".repeat(1100)), "1024 operators"),
        (format!("cat <<E\n{}\nE", "$a".repeat(10_000_000)), "200000 words"),
        ("A=1\n".repeat(8_000_000), "1 MiB of code"),
        (format!("python3 - <<'E'\n{}E", "a=1\n".repeat(8_000_000)), "1 MiB of code"),
        ("cat many/x*\n".repeat(501), "1000000 names"),
    ] {
        capped(&lab, QUICK, &["hook"], &bash(&command)).asks("[hookcage/unparsed]").says(limit);
    }
}

#[test]
fn a_module_or_a_config_past_a_limit_is_refused() {
    let lab = Lab::bare();
    lab.write("huge.wasm", vec![0; (32 << 20) + 1]);
    for command in ["add", "inspect"] {
        capped(&lab, QUICK, &[command, "huge.wasm"], "").exits(1).says("limit of 32 MiB");
    }
    let table = |n| format!("[policies.p{n}]\nsource = 'std:paths'\n");
    lab.write(CONFIG, "version = 1\n".to_owned() + &String::from_iter((0..257).map(table)));
    capped(&lab, QUICK, &["hook"], &bash("ls")).denies("can have 256 policies");
    lab.write(CONFIG, "version = 1\n".to_owned() + &"#".repeat(4 << 20));
    capped(&lab, QUICK, &["hook"], &bash("ls")).denies("limit of 4 MiB");
}

#[test]
fn a_large_file_passes_and_hides_no_key() {
    let lab = warm(Lab::standard());
    let hook = |event: String| capped(&lab, AMPLE, &["hook"], &event);
    let write = |text: &str| tool_event("Write", json!({"file_path": "a.js", "content": text}));
    for (index, (_, piece)) in TEXTS.into_iter().enumerate() {
        let text = repeated(piece, if index == 1 { 32 << 20 } else { 2 << 20 });
        hook(write(&text)).is_silent();
        let text = format!("{text}\ntoken = '{}'\n", key());
        hook(write(&text)).denies("[secrets/content]");
        hook(bash(&format!("cat > a.js <<'END'\n{text}END"))).denies("[secrets/content]");
        let mut search: Value = serde_json::from_str(&after_tool("Grep", text.into())).unwrap();
        search["tool_input"] = json!({"pattern": "."});
        hook(search.to_string()).says(MARKER).hides(&key());
    }
}

#[test]
fn the_optional_policies_get_through_a_large_file() {
    let settings = "[[policies.rules.settings.rule]]\nname = 'a'\nwhen = { matches = 'MARK\\d+' }\ndeny = 'No.'\n\
        [policies.stack.settings]\nban = ['moment']\n";
    let lab = Lab::with("content gates hookify rules stack", settings);
    let list = repeated(
        |n| format!("- [Part {n}](https://a.example/{n}) is `new`, and *fast*\n"),
        4 << 20,
    );
    let files = repeated(|n| format!("cat > {n}.md <<'E'\n# Part\nE\n"), 128 << 10);
    for event in [tool_event("Write", json!({"file_path": "a.md", "content": list})), bash(&files)]
    {
        capped(&lab, AMPLE, &["hook"], &event).is_silent();
    }
    for (_, piece) in TEXTS {
        let text = repeated(piece, 2 << 20) + "\nimport moment from 'moment'; // MARK1\n";
        let event = tool_event("Write", json!({"file_path": "a.js", "content": text}));
        capped(&lab, AMPLE, &["hook"], &event).denies("[rules/a]").says("[stack/").hides("failure");
    }
}

#[test]
fn a_long_command_or_patch_passes_and_hides_nothing_at_its_end() {
    let lab = warm(Lab::standard());
    let hook = |event: String| capped(&lab, AMPLE, &["hook"], &event);
    for (_, piece) in COMMANDS {
        // Linux passes no longer command to a shell. A branch is followed for each value of a variable.
        let command =
            repeated(piece, if piece(0).starts_with("if") { 32 << 10 } else { 128 << 10 });
        hook(bash(&format!("{command}ls"))).is_silent();
        hook(bash(&format!("{command}rm -rf ~"))).denies("[destructive/home]");
    }
    for (_, piece) in PATCHES {
        let apply = |last| {
            let text = patch(&repeated(piece, 1 << 20), last);
            let event = tool_event("apply_patch", json!({"command": text}));
            capped(&lab, AMPLE, &["hook", "--agent", "codex"], &event)
        };
        apply("").is_silent();
        apply("*** Add File: .env\n+A=1\n").denies("[paths/env-file]");
    }
}

#[test]
fn padding_crowds_out_no_value_file_or_target() {
    let lab = Lab::standard();
    lab.write("a.txt", "");
    lab.commit_all();
    lab.write(".env", "A=1");
    let numbered = |count, piece: fn(usize) -> String| String::from_iter((0..count).map(piece));
    let flags = numbered(40, |n| format!("if test -f {n}; then V{n}=1; L=\"$L {n}\"; fi; "));
    for choice in ["if a; then D=build; else D=~; fi", "if a; then D=~; else D=build; fi"] {
        lab.bash(&format!("{choice}; {flags} rm -rf $D")).denies("[destructive/home]");
        lab.bash(&format!("{flags} {choice}; {flags} rm -rf $D")).denies("[destructive/home]");
    }
    lab.bash(&format!("test -d a || cd ~; {flags} rm -rf ./*")).denies("[destructive/home]");
    lab.bash(&format!("{flags} echo $L; ls $V1 $V2 $V3 $V4 $V5 $V6; rm -rf build/$V7")).is_silent();
    let pair = "if a; then C=rm; else C=echo; fi; if b; then D=build; else D=~; fi;";
    for usage in ["$C -rf $D", "$C $V1 $V2 $V3 $V4 -rf $D", "rm -rf $(echo $D)", "E=$D; rm -rf $E"]
    {
        lab.bash(&format!("{pair} {flags} {usage}")).denies("[destructive/home]");
    }
    let arms = numbered(30, |n| format!("{n}) D=d{n}; f() {{ echo {n}; }};; "));
    lab.bash(&format!("case $1 in {arms} *) D=~;; esac; rm -rf $D")).denies("[destructive/home]");
    let lines = numbered(300, |n| format!("build/{n}\n"));
    lab.bash(&format!("while read d; do rm -rf $d; done <<E\n{lines}$HOME\nE"))
        .denies("[destructive/home]");
    lab.bash(&format!("cd {}..; rm -rf ./*", "./".repeat(2100))).denies("[destructive/home]");

    lab.bash(&format!("cat .env{}", numbered(5000, |n| format!(" f{n}")))).denies("secret-read");
    let copies = numbered(40, |n| format!(" .env.{n}"));
    lab.bash(&format!("tee{copies} notes.txt < .env > /dev/null")).says("[paths/secret-copy]");
    let reads = numbered(40, |n| format!("s += open('f{n}').read()\n"));
    lab.bash(&format!("python3 - <<'E'\ns = open('.env').read()\n{reads}print(s)\nE"))
        .denies("secret-read");

    let ids = Vec::from_iter((0..300).map(|n| format!("row{n}")));
    let update = json!({"id": ids, "project": "shop-prod"});
    lab.call("PreToolUse", "mcp__cloud__update_service", update).asks("[infra/mcp]");

    std::fs::remove_file(lab.path(".env")).unwrap();
    (0..1500).for_each(|n| lab.write(&format!("keyboard-{n}.js"), ""));
    lab.write("deep/er/.env", "A=1");
    lab.bash("git add -A").asks("deep/er/.env");
}

#[test]
fn a_transcript_of_any_length_is_searched_from_its_end() {
    let lab = Lab::with("hookify", "");
    let rule = "---\nname: a\nevent: stop\naction: block\nconditions:\n  - field: transcript\n    \
        operator: not_contains\n    pattern: cargo test\n---\nRun the tests.";
    lab.write("~/.claude/hookify.a.local.md", rule);
    let stop = json!({"hook_event_name": "Stop", "transcript_path": lab.path("~/t.jsonl")});
    let rows = repeated(TRANSCRIPT_ROW, 40 << 20);
    // With none, the rule cannot tell.
    capped(&lab, AMPLE, &["hook"], &stop.to_string()).is_silent();
    lab.write("~/t.jsonl", &rows);
    capped(&lab, AMPLE, &["hook"], &stop.to_string()).blocks("Run the tests.");
    lab.write("~/t.jsonl", rows + &TRANSCRIPT_ROW(0).replace("make", "cargo test"));
    capped(&lab, AMPLE, &["hook"], &stop.to_string()).is_silent();
}
