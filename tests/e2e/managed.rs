//! The system scope. Each command runs in a mount namespace whose `/etc` and `/opt` are the lab's.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::{Value, json};

use crate::lab::{BINARY, CACHE, CONFIG, Lab, Outcome, PROJECT_CONFIG, in_session};
use crate::modules::{denying, manifest};
use crate::projects::commit_to;

pub const SYSTEM_CONFIG: &str = "~/../etc/hookcage/hookcage.toml";
const SETTINGS: &str = "~/../etc/claude-code/managed-settings.json";
const MANAGED: &str = "/opt/hookcage/bin/hookcage";

/// A lab whose system scope has only `paths`.
fn managed(settings: &str) -> Lab {
    let lab = Lab::bare();
    lab.write(SYSTEM_CONFIG, "version = 1\n[policies.paths]\nsource = 'std:paths'\n");
    lab.write(SETTINGS, settings);
    fs::create_dir(lab.path("~/../opt")).unwrap();
    as_root(&lab, &[BINARY, "init", "--managed"], "").exits(0);
    lab
}

pub fn as_root(lab: &Lab, words: &[&str], stdin: &str) -> Outcome {
    let script =
        r#"umask 077; mount --bind ~/../opt /opt && mount --bind ~/../etc /etc && exec "$@""#;
    in_mount_namespace(lab, script, words, stdin)
}

/// Runs a script, whose arguments are `words`. What it mounts is gone when it ends.
pub fn in_mount_namespace(lab: &Lab, script: &str, words: &[&str], stdin: &str) -> Outcome {
    let mut command = lab.command("unshare");
    command.args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"));
    Outcome::of(command.args(["--mount", "sh", "-c", script, "sh"]).args(words), stdin.as_bytes())
}

fn bash(lab: &Lab, command: &str) -> Outcome {
    as_root(lab, &[MANAGED, "hook"], &in_session("a", command))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn the_scopes_run_in_order_and_a_lower_one_only_adds() {
    let lab = managed("{}");
    let file = lab.signed("a", &denying(&manifest("a"), "says no"));
    as_root(&lab, &[BINARY, "add", &file, "--managed", "--signer", "key.pub", "-y"], "").exits(0);
    let relaxed = "version = 1\n[policies.paths]\nsource = 'std:paths'\nrules.env-file = 'off'\n";
    lab.write(CONFIG, relaxed);
    lab.write(PROJECT_CONFIG, relaxed);
    lab.able("able", "approve", "");
    commit_to(&lab, "b", &denying(&manifest("b"), "so does this"), &[]);
    bash(&lab, "echo >> .env")
        .denies("[system:paths/env-file]")
        .says("says no [system:a/no]")
        .says("[project:b/no]");

    let rows = as_root(&lab, &[BINARY, "list", "--json"], "").json();
    let scopes =
        Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row["scope"].as_str().unwrap()));
    assert_eq!(scopes, ["system", "system", "user", "user", "project", "project"]);
    as_root(&lab, &[BINARY, "remove", "a"], "").exits(1).says("in the user scope");
    as_root(&lab, &[BINARY, "signers", "remove", "key.pub", "--managed"], "").exits(0);
    bash(&lab, "ls").denies("hookcage remove a --managed");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn the_system_can_demand_signers_that_it_knows() {
    let lab = managed("{}");
    commit_to(&lab, "b", &denying(&manifest("b"), "runs"), &[]);
    lab.run(&["signers", "add", "../key.pub"]).exits(0);
    bash(&lab, "ls").denies("runs");
    lab.write(
        SYSTEM_CONFIG,
        lab.read(SYSTEM_CONFIG) + "[projects]\nrequire-known-signers = true\n",
    );
    bash(&lab, "ls").only_tells("the system scope requires known signers");
    as_root(&lab, &[BINARY, "signers", "add", "../key.pub", "--managed"], "").exits(0);
    bash(&lab, "ls").denies("runs");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn init_adds_to_the_administrators_settings_and_uninstall_restores_them() {
    for (theirs, only_managed) in [
        ("{\n  \"model\": \"opus\"\n}\n", true),
        ("{\n  \"allowManagedHooksOnly\": false\n}\n", false),
    ] {
        let lab = managed(theirs);
        let settings: Value = serde_json::from_str(&lab.read(SETTINGS)).unwrap();
        let entry = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
        assert_eq!(
            (&entry["command"], &settings["allowManagedHooksOnly"]),
            (&json!(MANAGED), &json!(only_managed))
        );
        assert!(!entry.to_string().contains("--home"));
        as_root(&lab, &[BINARY, "init", "--managed"], "").exits(0).says("already guards");
        as_root(&lab, &[BINARY, "uninstall", "--managed"], "").exits(0);
        assert_eq!(lab.read(SETTINGS), theirs);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn another_user_runs_roots_code_and_cannot_change_the_scope() {
    if !rustix::process::geteuid().is_root() {
        assert!(std::env::var_os("CI").is_none(), "CI must run this as root");
        return eprintln!("SKIPPED: only root can become another user");
    }
    let lab = managed("{}");
    fs::set_permissions(lab.path("~/.."), fs::Permissions::from_mode(0o755)).unwrap();
    Outcome::of(lab.command("chown").args(["-R", "65534"]).arg(&lab.home), b"").exits(0);
    let as_user = |args: &[&str]| {
        as_root(
            &lab,
            &[&["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", MANAGED], args]
                .concat(),
            "",
        )
    };
    let code = lab.files("~/../opt/hookcage/cache", "");
    assert!(code.iter().map(|path| fs::symlink_metadata(path).unwrap()).all(|found| {
        found.uid() == 0 && (found.is_symlink() || found.mode() & 0o777 == 0o644)
    }));
    as_user(&["check", "--write", ".env"]).exits(2).says("[system:paths/env-file]");
    assert_eq!(lab.files(CACHE, "").len(), 2, "only the user's own plan and its seal");
    for args in
        [&["remove", "paths", "--managed"][..], &["uninstall", "--managed"], &["init", "--managed"]]
    {
        as_user(args).exits(1).says("only root");
    }

    // An edit by hand applies at once, though only root can cache its plan.
    lab.write(SYSTEM_CONFIG, lab.read(SYSTEM_CONFIG) + "settings.protect = ['golden']\n");
    as_user(&["check", "--write", "golden"]).exits(2).says("[system:paths/protected]");
    as_user(&["verify", "--managed"]).exits(0);
}
