//! `hookcage.toml`.

use std::fs;

use crate::lab::{CONFIG, Lab};
use crate::modules::policy;

const COMMENTED: &str = r#"# My guard
version = 1

# Keep the tests honest.
[policies.paths]
source = "std:paths" # built in

[policies.paths.settings]
protect = ["tests/"] # all of them

# The end
"#;

#[test]
fn settings_apply_at_the_next_call_however_the_file_is_saved() {
    let lab = Lab::bare();
    lab.bash("touch tests/a.rs").is_silent();
    let dotted =
        "version = 1\npolicies.paths = { source = 'std:paths', settings.protect = ['tests/'] }";
    for text in
        [COMMENTED.into(), format!("\u{feff}\n\n{COMMENTED}").replace('\n', "\r\n"), dotted.into()]
    {
        lab.write(CONFIG, text);
        lab.bash("touch tests/a.rs").denies("paths/protected");
        lab.bash("touch src/a.rs").is_silent();
    }
}

#[test]
fn add_and_remove_keep_the_users_text() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &policy("mine", "", ""));
    for text in [COMMENTED.into(), COMMENTED.replace('\n', "\r\n")] {
        lab.write(CONFIG, &text);
        lab.add(&file, &[]).exits(0);
        lab.run(&["add", "std:paths", "--yes"]).exits(0);
        lab.run(&["remove", "mine"]).exits(0);
        assert_eq!(lab.read(CONFIG), text);
    }
}

#[test]
fn a_policy_that_is_commented_out_survives_other_changes() {
    let lab = Lab::bare();
    lab.add(&lab.signed("mine", &policy("mine", "", "unreachable")), &[]).exits(0);
    let active = lab.read(CONFIG);
    let paused = active.replace("[policies", "# [policies").replace("source", "# source");
    lab.write(CONFIG, &paused);
    for name in ["paths", "destructive"] {
        lab.write(
            CONFIG,
            lab.read(CONFIG)
                + &format!("\n# About {name}\n[policies.{name}]\nsource = 'std:{name}'\n"),
        );
    }
    lab.run(&["remove", "paths"]).exits(0);
    lab.run(&["remove", "destructive"]).exits(0);
    assert_eq!(lab.read(CONFIG), paused);
    lab.write(CONFIG, active);
    lab.bash("ls").denies("it crashed");
}

#[test]
fn bad_settings_are_refused_when_added_and_when_edited_in() {
    let lab = Lab::bare();
    let before = lab.state();
    for (setting, cause) in [
        ("protekt=['a']", "the nearest is `protect`"),
        ("protect=7", "expected a sequence"),
        ("protect=['[a']", "not a valid glob"),
    ] {
        lab.run(&["add", "std:paths", "--yes", "--set", setting]).exits(1).says(cause);
    }
    lab.run(&["add", "std:destructive", "--yes", "--set", "a=1"])
        .exits(1)
        .says("unknown field `a`");
    assert_eq!(lab.state(), before);

    lab.write(CONFIG, COMMENTED.replace("protect =", "protekt ="));
    lab.bash("ls").denies("unknown field `protekt`").says("[policies.paths.settings]");
}

#[test]
fn a_lost_config_does_not_quietly_drop_a_policy() {
    let lab = Lab::bare();
    lab.add(&lab.signed("mine", &policy("mine", "", "")), &[]).exits(0);
    fs::remove_file(lab.path(CONFIG)).unwrap();
    lab.bash("ls").denies("hookcage.toml is missing");
}

#[test]
fn a_linked_config_is_written_through_the_link() {
    let lab = Lab::standard();
    lab.write("~/dotfiles/hookcage.toml", COMMENTED);
    lab.link(CONFIG, "../../dotfiles/hookcage.toml");
    lab.run(&["add", "std:destructive", "--yes"]).exits(0);
    assert!(lab.read("~/dotfiles/hookcage.toml").contains("std:destructive"));
}
