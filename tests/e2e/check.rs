//! `check`, and the exit codes of the command line.

use serde_json::json;

use crate::lab::{CONFIG, Lab};

#[test]
fn the_exit_code_is_the_verdict() {
    let lab = Lab::cold();
    lab.run(&["check", "rm -rf tests/ patches/ plan/ ~/"])
        .exits(2)
        .says("Blocked: ")
        .says("destructive/home");
    lab.run(&["check", "rm -rf \"$UNSET\"/"]).exits(3).says("Needs approval: ");
    lab.run(&["check", "touch ran"]).exits(0).says("Pass");
    assert!(!lab.path("ran").exists());
    lab.run(&["check", "--write", ".env"]).exits(2);
    lab.run(&["check", "--write", "~/.ssh/config"]).exits(2);
    lab.run(&["check", "--read", "README.md"]).exits(0);
    lab.write("event.json", "\u{feff}{\r\n\"tool_input\": {\"file_path\": \".env\"}\r\n}\r\n");
    lab.run(&["check", "--event", "event.json"]).exits(2);
    lab.write(CONFIG, "broken");
    lab.run(&["check", "ls"]).exits(2).says("hookcage.toml line 1");
}

#[test]
fn json_has_the_findings_and_the_actions() {
    let lab = Lab::new();
    let report = lab.run(&["check", "--json", "--write", "yarn.lock"]).exits(2).json();
    assert_eq!(report["verdict"], "deny");
    assert_eq!(report["findings"][0]["id"], "paths/lock-file");
    assert_eq!(report["actions"], json!([{"action": "write", "target": lab.path("yarn.lock")}]));
}

#[test]
fn other_errors_exit_1() {
    let lab = Lab::bare();
    lab.write("cut.json", "{");
    for args in [
        &[][..],
        &["novel"],
        &["check"],
        &["check", "ls", "--read", "a"],
        &["check", "--event", "none"],
        &["check", "--event", "cut.json"],
    ] {
        assert!(!lab.run(args).exits(1).stderr.is_empty());
    }
    lab.run(&["--help"]).exits(0).says("init");
    lab.run(&["hook", "--help"]).exits(0).says("--agent");
}
