//! Files as people's editors save them, in folders as people name them.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{BINARY, CONFIG, LOCK, Lab, Outcome, SETTINGS, SIGNERS, in_session, repository};
use crate::modules::{built, denying, manifest};
use crate::projects::commit_to;
use crate::registration::{FILES, entry};

type Way = fn(&str) -> String;

/// None of these changes what a file means.
const WAYS: [(&str, Way); 8] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("lone CR", |text| text.replace('\n', "\r")),
    ("lone CR, and LF at the end", |text| text.replace('\n', "\r") + "\n"),
    ("mixed line ends", |text| text.replacen('\n', "\r\n", 1).replacen("\n\n", "\n\r", 1)),
    ("byte-order mark", |text| format!("\u{feff}{text}")),
    ("blank lines", |text| format!("\n{}", text.replace('\n', "\n\n"))),
    ("trailing spaces", |text| text.replace('\n', " \t\n")),
    ("no final newline", |text| text.trim_end().into()),
];

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Checks that a command says `sign`, and all else alike however a file is saved, and that it
/// names the cause for UTF-16.
#[track_caller]
fn reads_alike(lab: &Lab, file: &str, text: &str, args: &[&str], sign: &str) {
    lab.write(file, text);
    let clean = lab.run(args).says(sign);
    for (way, save) in WAYS {
        lab.write(file, save(text));
        let saved = lab.run(args);
        assert_eq!((saved.code, &saved.stdout), (clean.code, &clean.stdout), "{file}, {way}");
    }
    lab.write(file, utf16(text));
    lab.run(args).says("not UTF-8").says(file.rsplit('/').next().unwrap());
    lab.write(file, text);
}

/// The lines that have something to say.
fn content(text: &str) -> Vec<&str> {
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty()).collect()
}

/// A lab whose config and signers start with comments, and whose policy `a` denies all.
fn with_a() -> Lab {
    let lab = Lab::bare();
    lab.write(CONFIG, "# Mine\nversion = 1\n\n# Café\n# [policies.old]\n");
    lab.write(SIGNERS, "# The team's keys\n");
    lab.add(&lab.signed("a", &denying(&manifest("a"), "says no")), &[]).exits(0);
    lab
}

#[test]
fn a_scope_and_its_keys_read_alike() {
    let lab = with_a();
    for file in [CONFIG, LOCK, SIGNERS] {
        reads_alike(&lab, file, &lab.read(file), &["check", "ls"], "says no");
    }
    let signature = lab.read("a.wasm.sig");
    reads_alike(&lab, "a.wasm.sig", &signature, &["inspect", "a.wasm"], "author@example.com");
    reads_alike(&lab, "key.pub", &lab.read("key.pub"), &["signers", "add", "key.pub"], "trusted");
    reads_alike(&lab, "key", &lab.read("key"), &["sign", "a.wasm", "--key", "key"], "signed by");
}

#[test]
fn an_edit_of_a_scope_loses_no_line() {
    let lab = with_a();
    lab.keygen("other", "ed25519");
    let (b, own) = (lab.signed("b", &denying(&manifest("b"), "nor this")), lab.read(SIGNERS));
    let config = "# Mine\nversion = 1\n\n# Café\n# [policies.old]\n\n[policies.c]\nsource = 'std:paths'\n\n\
        [log]\nkeep = 2 # is enough\n";
    let signers = format!("# Others\nother {}{own}", lab.read("other.pub"));
    for (way, save) in WAYS {
        lab.write(CONFIG, save(config));
        lab.write(SIGNERS, save(&signers));
        lab.add(&b, &[]).exits(0);
        lab.run(&["check", "ls"]).exits(2).says("nor this");
        lab.run(&["remove", "b"]).exits(0);
        assert_eq!(content(&lab.read(CONFIG)), content(config), "{way}");
        lab.run(&["remove", "c"]).exits(0);
        let mut left = content(config);
        left.retain(|line| !line.contains("policies.c") && !line.contains("source"));
        let now = lab.read(CONFIG);
        assert!(left.iter().all(|line| content(&now).contains(line)), "{way}: {now}");

        lab.run(&["signers", "remove", "other"]).exits(0);
        lab.run(&["signers", "add", "other.pub"]).exits(0);
        let now = lab.read(SIGNERS);
        assert_eq!(content(&now)[..3], content(&format!("# Others\n{own}")), "{way}");
        assert_eq!(content(&now).len(), 4, "{way}");
    }
    for file in [CONFIG, LOCK, SIGNERS] {
        let text = lab.read(file);
        lab.write(file, utf16(&text));
        let before = lab.state();
        lab.add(&b, &[]).exits(1).says("not UTF-8");
        assert_eq!(lab.state(), before);
        lab.write(file, text);
    }
}

#[test]
fn cases_rule_files_and_transcripts_read_alike() {
    let lab = Lab::with("hookify", "");
    let rule = "---\nname: a\naction: block\nconditions:\n  - field: command\n    pattern: ^sudo ls$\n---\nNot as root.\n";
    reads_alike(&lab, ".claude/hookify.a.local.md", rule, &["check", "sudo ls"], "Blocked");

    lab.write("a.wasm", denying(&manifest("a"), "says no"));
    let cases = "# All\n\ndeny no ls\ndeny no Write a.txt text\n";
    reads_alike(&lab, "cases.txt", cases, &["test", "a.wasm"], "2 passed");

    let rows = fs::read_to_string(repository("tests/transcripts/claude.jsonl")).unwrap();
    reads_alike(&lab, "a.jsonl", &rows, &["replay", "--from", "a.jsonl"], "Calls: 5.");
}

#[test]
fn scan_finds_the_same_in_a_projects_files() {
    for (file, text) in [
        (".claude/skills/a/SKILL.md", "---\nname: a\nhooks:\n  Stop:\n    - command: RUN\n---\n"),
        (".env", "# Mine\nA=1\nNODE_OPTIONS=RUN\n"),
        (".claude/settings.json", "{\n\"apiKeyHelper\": \"RUN\"\n}\n"),
        (".gemini/settings.json", "// Mine\n{\"tools\": {\"callCommand\": \"RUN\"}}\n"),
        (".codex/config.toml", "# Mine\nnotify = [\"RUN\"]\n"),
    ] {
        reads_alike(&Lab::bare(), file, text, &["scan"], "RUN");
    }
}

#[test]
fn each_agents_settings_are_guarded_and_given_back() {
    let lab = Lab::bare();
    let theirs = "{\n  \"hooks\": {\n  }\n}\n";
    let init = || lab.run(&["init", "--agent", "claude,codex,gemini,copilot,cursor"]);
    let all_are =
        |bytes: &[u8]| FILES.iter().all(|(_, file)| fs::read(lab.path(file)).unwrap() == bytes);
    for (way, save) in WAYS {
        FILES.iter().for_each(|(_, file)| lab.write(file, save(theirs)));
        init().exits(0);
        for (_, file) in FILES {
            let settings: Value = serde_json::from_str(&lab.read(file)).unwrap();
            assert!(settings["hooks"].to_string().contains("hookcage-"), "{file}, {way}");
        }
        lab.run(&["uninstall"]).exits(0);
        assert!(all_are(save(theirs).as_bytes()), "{way}");
    }
    FILES.iter().for_each(|(_, file)| lab.write(file, utf16(theirs)));
    for outcome in [init(), lab.run(&["uninstall"])] {
        assert_eq!(outcome.exits(1).stderr.matches("is not UTF-8 text").count(), FILES.len());
    }
    assert!(all_are(&utf16(theirs)));
}

#[test]
fn a_home_may_be_a_link_and_have_any_name() {
    for (home, target) in [("Zoë O'Neil [2]", None), ("link {a,b}", Some("диск 日本語*"))] {
        let mut lab = Lab::empty();
        let top = lab.home.with_file_name(home);
        if let Some(target) = target {
            fs::create_dir(top.with_file_name(target)).unwrap();
            lab.link(top.to_str().unwrap(), target);
        }
        (lab.project, lab.home) = (top.join("my app (é)"), top);
        lab.write("db/migrations/1 é.sql", "");
        lab.commit_all();
        lab.write(CONFIG, "version = 1\n");
        lab.run(&["init"]).exits(0);
        lab.run(&["add", "std:paths", "--yes", "--set", "protect=['~/notes é/']"]).exits(0);
        lab.add(&lab.signed("my policy é", &built("frozen-migrations")), &[]).exits(0);
        lab.write(".hookcage/hookcage.toml", "version = 1\n[commands.job]\nrun = ['./say é']\n");
        lab.link("say é", "/bin/pwd");
        commit_to(&lab, "able", &built("able"), &["--set", "act=run"]);
        lab.run(&["trust", "--yes"]).exits(0);

        let entry = entry(&lab, SETTINGS, "PreToolUse");
        let args =
            Vec::from_iter(entry["args"].as_array().unwrap().iter().filter_map(Value::as_str));
        let real = lab.project.canonicalize().unwrap();
        for folder in [&lab.project, &real] {
            let bash = |command: &str| {
                let mut event: Value = serde_json::from_str(&in_session("a", command)).unwrap();
                event["cwd"] = json!(folder);
                let mut hook = lab.command(BINARY);
                hook.args(&args).env("CLAUDE_PROJECT_DIR", folder);
                Outcome::of(&mut hook, event.to_string().as_bytes())
            };
            bash("ls").informs("exit 0").informs("my app (é)>");
            bash("tee ~/'notes é'/a").denies("~/notes é/a is protected");
            bash("tee ../.bashrc").denies("[paths/shell-startup]");
            bash("sed -i s/a/b/ db/migrations/*.sql").denies("db/migrations/1 é.sql has shipped");
        }
        lab.run(&["doctor"]).exits(0);
        lab.run(&["uninstall"]).exits(0);
        assert!(!lab.path(SETTINGS).exists());
    }
}
