//! The project scope, as a team uses it.

use std::fs;

use serde_json::json;

use crate::docs::blocks;
use crate::lab::{BINARY, CONFIG, Lab, Outcome, PROJECT_CONFIG, PROJECT_LOCK, SIGNERS, in_session};
use crate::modules::{asking, built, denying, manifest};

/// Adds a module to the project, from a file outside it.
pub fn commit_to(lab: &Lab, name: &str, module: &[u8], args: &[&str]) -> Outcome {
    if !lab.path("~/key").exists() {
        lab.keygen("../key", "ed25519");
    }
    let file = format!("../{name}.wasm");
    lab.write(&file, module);
    lab.run(&["sign", &file, "--key", "../key"]).exits(0);
    lab.run(&[&["add", &file, "--project", "--signer", "../key.pub", "--yes"], args].concat())
        .exits(0)
}

/// Another user's fresh clone of all that is in the project.
pub fn clone_of(origin: &Lab, lab: Lab) -> Lab {
    origin.commit_all();
    fs::remove_dir(lab.path(".git")).unwrap();
    lab.git(&format!("clone -q {} .", origin.project.display()));
    lab
}

fn bash_in(lab: &Lab, folder: &str, command: &str) -> Outcome {
    let mut hook = lab.command(BINARY);
    Outcome::of(
        hook.arg("hook").current_dir(lab.path(folder)),
        in_session(folder, command).as_bytes(),
    )
}

#[test]
fn a_fresh_clone_is_guarded_at_once_from_any_subfolder_or_worktree() {
    let author = Lab::bare();
    author.write("db/migrations/1.sql", "");
    author.write(".gitignore", "*.wasm\n*.lock\nmodules/\n");
    commit_to(&author, "frozen", &built("frozen-migrations"), &[]).says("It is on").says("Commit");
    assert!(!author.path(SIGNERS).exists());
    assert!(
        !(author.read(PROJECT_CONFIG) + &author.read(PROJECT_LOCK))
            .contains(author.home.to_str().unwrap())
    );

    let lab = clone_of(&author, Lab::bare());
    lab.git("worktree add -q ../tree");
    let reason = "From this project: db/migrations/1.sql has shipped; add a new migration [project:frozen-migrations/edit]";
    bash_in(&lab, ".", "echo >> db/migrations/1.sql").denies(reason);
    bash_in(&lab, "db/migrations", "echo >> 1.sql").denies(reason);
    bash_in(&lab, "~/tree/db", "echo >> migrations/1.sql").denies(reason);
    lab.bash("touch db/migrations/2.sql").is_silent();
    let moved = json!({"cwd": "/", "tool_input": {"file_path": lab.path("db/migrations/1.sql")}})
        .to_string();
    Outcome::of(
        lab.command(BINARY).arg("hook").env("CLAUDE_PROJECT_DIR", &lab.project),
        moved.as_bytes(),
    )
    .denies(reason);

    assert_eq!(lab.run_in("db", &["list", "--json"]).json()[0]["scope"], "project");
    lab.run(&["inspect", "project:frozen-migrations"]).exits(0).says("not in your signers");
    lab.run(&["verify", "--project"]).exits(0);
    assert_eq!(Outcome::of(lab.command("git").args(["status", "--porcelain"]), b"").stdout, "");
    lab.run_in("~/", &["add", "std:paths", "--project", "-y"]).exits(1).says("not in a project");
}

#[test]
fn a_projects_store_holds_only_what_is_pinned_and_sync_restores_it() {
    let lab = Lab::bare();
    commit_to(&lab, "a", &denying(&manifest("a"), "first"), &[]);
    lab.write("~/a.wasm", denying(&manifest("a"), "second"));
    lab.run(&["sign", "../a.wasm", "--key", "../key"]).exits(0);
    lab.run(&["update", "--project"]).exits(0);
    assert_eq!(lab.files(".hookcage/modules", "").len(), 2);

    fs::remove_file(lab.path("~/a.wasm")).unwrap();
    fs::remove_dir_all(lab.path(".hookcage/modules")).unwrap();
    lab.bash("ls").asks("does not exist").says("hookcage sync");
    lab.run(&["sync"]).exits(0).says("Restored project:a");
    lab.bash("ls").denies("second");
    lab.run(&["remove", "a", "--project"]).exits(0);
    assert!(lab.files(".hookcage/modules", "").is_empty());
    lab.bash("ls").is_silent();
}

#[test]
fn a_broken_project_scope_asks_and_names_the_fix() {
    let lab = Lab::new();
    commit_to(&lab, "probe", &crate::modules::policy("a", "", ""), &[]);
    let (config, lock) = (lab.read(PROJECT_CONFIG), lab.read(PROJECT_LOCK));
    for (file, text, cause) in [
        (PROJECT_CONFIG, "version = 1\n[policies".into(), "hookcage.toml line 2"),
        (PROJECT_CONFIG, "version = 2".into(), "upgrade hookcage"),
        (
            PROJECT_CONFIG,
            "version = 1\npolicies.b.source = 'std:future'".into(),
            "may need a newer hookcage",
        ),
        (PROJECT_LOCK, format!("<<<<<<< HEAD\n{lock}"), "merge markers"),
        (PROJECT_LOCK, "version = 1".into(), "the lock does not pin"),
    ] {
        lab.write(file, text);
        lab.bash("ls").asks(cause).says("hookcage verify").says("hookcage untrust --ignore");
        lab.bash("echo >> .env").denies("paths/env-file");
        lab.hook(&[], r#"{"hook_event_name":"UserPromptSubmit"}"#).only_tells(cause);
        lab.hook(&[], r#"{"hook_event_name":"Stop"}"#).is_silent();
        lab.run(&["verify"]).exits(1).says("tool calls in this project ask");
        lab.run(&["untrust", "--ignore"]).exits(0);
        lab.bash("ls").is_silent();
        lab.run(&["verify"]).exits(0).says("ignored");
        lab.run(&["untrust"]).exits(0);
        lab.write(PROJECT_CONFIG, &config);
        lab.write(PROJECT_LOCK, &lock);
        lab.bash("ls").is_silent();
    }
    commit_to(&lab, "probe", &crate::modules::policy("a", "", "unreachable"), &[]);
    lab.bash("ls").asks("the policy `project:a` failed: it crashed");
}

#[test]
fn a_fault_in_the_users_own_files_stops_a_change_to_the_project() {
    let lab = Lab::bare();
    lab.write("~/.local/share/hookcage/trust.json", "{");
    lab.run(&["add", "std:paths", "--project", "-y"]).exits(1).says("trust.json cannot be read");
    assert!(!lab.path(".hookcage").exists());
}

#[test]
fn a_policy_that_needs_a_capability_is_off_until_trust_and_the_user_is_told_once() {
    let lab = Lab::bare();
    commit_to(&lab, "probe", &built("probe"), &[]).says("It is off").says("hookcage trust");
    lab.hook(&[], in_session("one", "ls")).only_tells("`probe` is off");
    lab.hook(&[], in_session("one", "ls")).is_silent();
    lab.hook(&[], r#"{"hook_event_name":"SessionStart","session_id":"two"}"#)
        .only_tells("hookcage trust");
    lab.hook(&[], in_session("two", "ls")).is_silent();
    lab.run(&["verify"]).exits(0).says("ok, but off");
    lab.run(&["trust", "--yes", "--under", ".."]).exits(0);
    lab.answering("n\n", &["trust"]).exits(1).says("conversation").says("SHA256:");
    lab.hook(&[], in_session("one", "ls")).is_silent();

    lab.answering("y\n", &["trust"]).exits(0);
    lab.bash("ls").denies("From this project: the probe objects [project:probe/seen]");
    assert_eq!(lab.run(&["list", "--json"]).json()[0]["grant"], json!(["conversation"]));
    lab.run(&["untrust"]).exits(0).says("untrust --under");
    lab.hook(&[], in_session("one", "ls")).is_silent();
}

#[test]
fn trust_survives_a_branch_switch_and_a_new_worktree_and_nothing_else_inherits_it() {
    let lab = Lab::bare();
    commit_to(&lab, "a", &denying(&asking("a", "1.0.0", &["facts"]), "on main"), &[]);
    lab.commit_all();
    lab.run(&["trust", "-y"]).exits(0).says("a 1.0.0 (new)");
    lab.git("switch -q -c next");
    commit_to(&lab, "a", &denying(&asking("a", "2.0.0", &["facts"]), "on next"), &[])
        .says("It is off");
    lab.commit_all();
    lab.git("switch -q main");
    lab.bash("ls").denies("on main");

    lab.git("worktree add -q ../tree next");
    bash_in(&lab, "~/tree", "ls").only_tells("`a` is off");
    lab.run_in("~/tree", &["trust", "-y"]).exits(0);
    bash_in(&lab, "~/tree", "ls").denies("on next");
    lab.git("worktree add -q --detach ../third next");
    bash_in(&lab, "~/third", "ls").denies("on next");
    lab.bash("ls").denies("on main");

    // A copy that claims to be the worktree, and a clone.
    Outcome::of(lab.command("cp").args(["-r", "../tree", "../forged"]), b"").exits(0);
    lab.git("clone -q . ../clone");
    for folder in ["~/forged", "~/clone"] {
        bash_in(&lab, folder, "ls").only_tells("`a` is off");
    }
}

#[test]
fn a_projects_command_runs_only_as_it_was_approved() {
    let lab = Lab::bare();
    lab.write(PROJECT_CONFIG, "version = 1\n[commands.job]\nrun = ['echo', 'one']\n");
    commit_to(&lab, "able", &built("able"), &["--set", "act=run"]);
    lab.run(&["trust", "-y"])
        .exits(0)
        .says(r#"job: ["echo", "one"], where the program is /"#)
        .says("/bin/echo")
        .says("never gets  allow");
    lab.bash("ls").says("exit 0 <one>");
    let approved = lab.read(PROJECT_CONFIG);
    for changed in ["'two']", "'one']\nenv.LD_PRELOAD = 'x'"] {
        lab.write(PROJECT_CONFIG, approved.replace("'one']", changed));
        lab.hook(&[], in_session(changed, "ls")).only_tells("`able` is off");
    }

    lab.write(PROJECT_CONFIG, approved.replace("commands.job", "commands.unused"));
    lab.write(CONFIG, "version = 1\n[commands.job]\nrun = ['/bin/echo', 'mine']");
    lab.bash("ls").only_tells("`able` is off");
    lab.run(&["trust", "-y"]).exits(0).says("your command");
    lab.bash("ls").says("exit 0 <mine>");

    lab.write(PROJECT_CONFIG, approved.replace("'one']", "'{one}']\nplaceholders = ['one']"));
    lab.run(&["trust"]).exits(1).says("where the policy chooses {one}");
}

#[test]
fn a_project_can_use_a_standard_policy_and_the_same_one_runs_once() {
    let lab = Lab::new();
    lab.run(&["add", "std:paths", "--project", "-y"]).exits(0);
    assert!(!lab.read(PROJECT_LOCK).contains("sha256"));
    lab.bash("echo >> .env").denies("[paths/env-file]").hides("project:");
    lab.run(&["add", "std:paths", "--project", "-y", "--set", "protect=['golden']"]).exits(0);
    lab.bash("touch golden").denies("[project:paths/protected]");
}

#[test]
fn the_user_can_demand_known_signers_or_ignore_projects() {
    let lab = Lab::bare();
    commit_to(&lab, "a", &denying(&manifest("a"), "runs"), &[]);
    lab.bash("ls").denies("runs");
    let shown = format!("version = 1\n{}", blocks("docs/teams.md", "toml")[0]);
    lab.write(CONFIG, &shown);
    lab.bash("ls").only_tells("requires known signers");
    lab.run(&["signers", "add", "../key.pub"]).exits(0);
    lab.bash("ls").denies("runs");
    lab.write(CONFIG, shown.replace("~/downloads", "~/app"));
    lab.bash("ls").is_silent();
}

#[test]
fn the_projects_entry_tells_only_those_who_have_not_set_hookcage_up() {
    let lab = Lab::bare();
    let theirs = "{\n  \"model\": \"opus\"\n}\n";
    lab.write(".claude/settings.json", theirs);
    lab.run(&["init", "--project"]).exits(0);
    let text = lab.read(".claude/settings.json");
    lab.run(&["init", "--project"]).exits(0);
    assert_eq!(lab.read(".claude/settings.json"), text);
    assert!(
        !text.contains(lab.home.to_str().unwrap())
            && !text.contains(BINARY)
            && lab.path(PROJECT_CONFIG).exists()
    );

    let hooks = serde_json::from_str::<serde_json::Value>(&text).unwrap()["hooks"].take();
    assert_eq!(Vec::from_iter(hooks.as_object().unwrap().keys()), ["SessionStart"]);
    let entry = &hooks["SessionStart"][0]["hooks"][0];
    assert!(
        entry["args"].is_null(),
        "Copilot CLI drops them, and a shell would then read the event"
    );
    let start =
        || Outcome::of(lab.command("sh").args(["-c", entry["command"].as_str().unwrap()]), b"{}");
    assert!(start().exits(0).json()["systemMessage"].as_str().unwrap().contains("hookcage init"));
    lab.run(&["init"]).exits(0);
    start().is_silent();
    lab.run(&["uninstall", "--project"]).exits(0);
    assert_eq!(lab.read(".claude/settings.json"), theirs);
}

#[test]
fn the_recipe_for_ci_guards_the_agent_and_stops_at_a_broken_scope() {
    let lab = Lab::bare();
    commit_to(&lab, "probe", &built("probe"), &[]);
    lab.link("~/bin/hookcage", BINARY);
    let recipe = blocks("docs/teams.md", "sh")
        .into_iter()
        .find(|block| block.contains("claude -p"))
        .unwrap();
    let script = format!("PATH=~/bin:$PATH; claude() {{ hookcage check ls; }}\n{recipe}");
    let run = || Outcome::of(lab.command("bash").args(["-ec", &script]), b"");
    run().exits(2).says("the probe objects");
    lab.write(PROJECT_LOCK, "version = 1");
    run().exits(1).hides("hookcage/project");
}
