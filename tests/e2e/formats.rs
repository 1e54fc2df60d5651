//! The files in `tests/formats/`, which every later version must open whole.
//!
//! Their names and digests depend on their paths, so each command runs in a mount namespace in which
//! the lab's home is `/home/dev`.

use std::fs;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::dialects::before;
use crate::doctor::edit;
use crate::lab::{BINARY, CONFIG, LOCK, LOG, Lab, Outcome, in_session, repository};
use crate::modules::{handmade, manifest, with_manifest};
use crate::registration::FILES;

const INSTALLED: &str = "/home/dev/.local/bin/hookcage";
const DATA: &str = "~/.local/share/hookcage";
const WAIVERS: &str = "~/.local/share/hookcage/waivers.json";
const JOURNAL: &str = "~/.local/share/hookcage/user.journal";
const TRUST: &str = "~/.local/share/hookcage/trust.json";
const ROTATED: &str = "~/.local/share/hookcage/log/audit-000001.jsonl";

fn fixture(path: &str) -> std::io::Result<Vec<u8>> {
    fs::read(repository("tests/formats/1").join(path))
}

fn laid_out() -> Lab {
    let (lab, top) = (Lab::empty(), repository("tests/formats/1/home"));
    for entry in WalkDir::new(&top).into_iter().map(Result::unwrap) {
        let path = format!("~/{}", entry.path().strip_prefix(&top).unwrap().display());
        if entry.path_is_symlink() {
            lab.link(&path, fs::read_link(entry.path()).unwrap());
        } else if entry.file_type().is_file() {
            lab.write(&path, fs::read(entry.path()).unwrap());
        }
    }
    lab.write("~/.local/bin/hookcage", "");
    set_waivers(&lab, 0, 0);
    lab
}

/// Sets when the pause and the approvals run out, so that today's date does not matter.
fn set_waivers(lab: &Lab, pause: i64, approvals: i64) {
    edit(lab, WAIVERS, |waivers| {
        waivers["paused_until"] = pause.into();
        let all = waivers["approvals"].as_array_mut().unwrap().iter_mut();
        all.for_each(|approval| approval["until"] = approvals.into());
    });
}

fn start(lab: &Lab, folder: &str, words: &[&str], stdin: &str) -> Outcome {
    let script = r#"mount --bind "$0" ~/.local/bin/hookcage && mount --rbind ~/.. /home &&
        export HOME=/home/dev && cd ~/"$1" && shift && exec "$@""#;
    let mut command = lab.command("unshare");
    command.args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"));
    command.args(["--mount", "sh", "-c", script, BINARY, folder]).args(words);
    Outcome::of(&mut command, stdin.as_bytes())
}

fn run(lab: &Lab, args: &[&str]) -> Outcome {
    start(lab, "app", &[&[INSTALLED], args].concat(), "")
}

/// A shell call in the session that the files remember.
fn bash(lab: &Lab, command: &str) -> Outcome {
    start(lab, "app", &[INSTALLED, "hook", "--agent", "claude"], &in_session("a", command))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn the_policies_pins_trust_and_state_still_hold() {
    let lab = laid_out();
    bash(&lab, "ls").informs("count Ok(9)").informs("exit 0 <checked>");
    let stop = json!({"hook_event_name": "Stop", "session_id": "a", "stop_hook_active": true});
    start(&lab, "app", &[INSTALLED, "hook"], &stop.to_string()).exits(0).says("let the agent stop");

    bash(&lab, "echo >> db/migrations/1.sql").denies("[frozen-migrations/edit]");
    bash(&lab, "touch docs/legal/a.md").denies("[paths/protected]");
    bash(&lab, "touch docs/legal/draft.md").exits(0).hides("paths/");
    bash(&lab, "echo > yarn.lock").asks("[paths/lock-file]");
    run(&lab, &["verify"]).exits(0).says("project:checker");
    let signer = run(&lab, &["signers", "list", "--json"]).json()[0].take();
    assert_eq!(signer["name"], "author@example.com");
    assert_eq!(signer["policies"], json!(["counter", "frozen-migrations", "holder"]));
    let inspected = run(&lab, &["inspect", "frozen-migrations"]).exits(0);
    inspected
        .says("0.1.0")
        .says("edit: Changing a migration that exists")
        .says("author@example.com");

    // What is written back has all that was read.
    let parsed = || serde_json::from_str::<Value>(&lab.read(TRUST)).unwrap();
    let (trust, lock) = (parsed(), lab.read(LOCK));
    run(&lab, &["trust", "--yes"]).exits(0);
    run(&lab, &["add", "std:paths", "--yes"]).exits(0);
    assert_eq!((parsed(), lab.read(LOCK)), (trust, lock));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn the_log_shows_every_line_and_a_pause_and_approvals_count_until_their_time() {
    let lab = laid_out();
    let lines = lab.read(ROTATED) + &lab.read(LOG);
    let shown = run(&lab, &["log", "--json"]).exits(0);
    assert_eq!((&*shown.stdout, &*shown.stderr), (&*lines, ""));
    let table = run(&lab, &["log"]).exits(0).stdout;
    assert_eq!(table.lines().count(), 26);
    for (line, row) in lines.lines().zip(table.lines()) {
        let line: Value = serde_json::from_str(line).unwrap();
        let rules = line["rules"].as_array().unwrap().iter();
        let mut texts = rules.chain([&line["id"], &line["command"]]).filter_map(Value::as_str);
        assert!(texts.all(|text| row.contains(text)), "{line} in {row}");
    }
    let why = run(&lab, &["why", "ac78b6dceec7"]).exits(0).says("add a new migration");
    why.says("[[policies.frozen-migrations.except]]").says("db/migrations/1.sql");

    let soon = jiff::Timestamp::now().as_second() + 240;
    set_waivers(&lab, 0, soon);
    // The first was spent.
    bash(&lab, "echo a >> .env").denies("[paths/env-file]");
    bash(&lab, "echo c >> .env").exits(0);
    assert_eq!(lab.log().pop().unwrap()["detail"], "approved as 749ed72c2c46");
    set_waivers(&lab, soon, 0);
    bash(&lab, "echo a >> .env").exits(0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn a_change_that_was_cut_short_is_finished_and_the_entries_answer_and_come_out() {
    let lab = laid_out();
    lab.write(JOURNAL, fixture("cut-short/user.journal").unwrap());
    let input = json!({"command": "tee ~/.bashrc /home/dev/app/db/migrations/1.sql"});
    let events = ["PreToolUse", "PreToolUse", "BeforeTool", "PreToolUse", "preToolUse"];
    for ((agent, file), event) in FILES.into_iter().zip(events) {
        let settings = lab.read(file);
        let settings: Value =
            serde_json::from_str(&settings[settings.find('{').unwrap()..]).unwrap();
        let first = &settings["hooks"][event][0];
        let entry = first.get("hooks").map_or(first, |group| &group[0]);
        let program = entry.get("exec").unwrap_or(&entry["command"]).as_str().unwrap();
        let words = match entry["args"].as_array() {
            Some(args) => {
                [program].into_iter().chain(args.iter().flat_map(Value::as_str)).collect()
            }
            None => vec!["sh", "-c", program],
        };
        let call = before(&lab, agent, "Bash", &input).to_string();
        let outcome = start(&lab, "app", &words, &call);
        assert!(outcome.stdout.contains(r#":"deny""#), "{outcome:#?}");
        outcome.says("[paths/shell-startup]").hides("frozen-migrations");
    }
    let scope = lab.read(CONFIG) + &lab.read(LOCK);
    assert!(!scope.contains("frozen") && !lab.path(JOURNAL).exists());

    // An entry that is brought up to date keeps its receipt.
    run(&lab, &["init"]).exits(0);
    run(&lab, &["uninstall"]).exits(0);
    for (_, file) in FILES {
        let original = fixture(&file.replace('~', "before-init"));
        assert_eq!(fs::read(lab.path(file)).ok(), original.ok(), "{file}");
    }
    assert!(!lab.path("~/.copilot").exists() && !lab.path("~/.cursor").exists());
    run(&lab, &["uninstall", "--project"]).exits(0);
    assert!(!lab.path(".claude/settings.json").exists());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn a_file_of_a_newer_version_is_named_and_left_as_it_is() {
    const NEWER: &str = r#"{"version": 2, "values": [], "novel": true}"#;
    let lab = laid_out();
    let only = |folder: &str, start: &str| {
        let found = lab
            .files(folder, ".json")
            .into_iter()
            .find(|path| path.file_name().unwrap().to_str().unwrap().starts_with(start));
        found.unwrap().display().to_string()
    };
    let (receipt, state) = (only(DATA, "claude-"), only(&format!("{DATA}/state"), "bec0"));
    let pause = format!("{INSTALLED} pause 1m");
    let (hook, remove) = (&[INSTALLED, "hook"][..], &[INSTALLED, "remove", "holder"][..]);
    let call = in_session("a", "ls");
    for (file, text, words, stdin) in [
        (CONFIG, "version = 2\nnovel = true\n", remove, ""),
        (LOCK, "version = 2\nnovel = true\n", remove, ""),
        (JOURNAL, NEWER, remove, ""),
        (TRUST, NEWER, &[INSTALLED, "untrust"], ""),
        (WAIVERS, NEWER, &["script", "-qec", &pause, "/dev/null"], "y\n"),
        (&receipt, NEWER, &[INSTALLED, "uninstall", "--agent", "claude"], ""),
        (&state, NEWER, hook, &call),
    ] {
        let (original, scope) = (fs::read(lab.path(file)), lab.state());
        lab.write(file, text);
        let name = file.rsplit('/').next().unwrap();
        let outcome = start(&lab, "app", words, stdin);
        outcome.says(&format!("{name} has format version 2")).says("upgrade hookcage");
        assert_eq!(lab.read(file), text);
        original
            .map_or_else(|_| fs::remove_file(lab.path(file)).unwrap(), |old| lab.write(file, old));
        assert_eq!(lab.state(), scope);
    }

    lab.write(LOG, "{\"version\":2,\"rules\":{}}\n");
    run(&lab, &["log"]).exits(0).says("1 lines of a newer format; upgrade hookcage");
    let mut newer = manifest("a");
    (newer["format"], newer["novel"]) = (2.into(), true.into());
    lab.write("a.wasm", with_manifest(handmade("", ""), &newer));
    run(&lab, &["inspect", "a.wasm"]).exits(1).says("format 2").says("upgrade hookcage");
}
