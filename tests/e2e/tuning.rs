//! Levels of rules, exceptions and observe-only mode.

use crate::cases::verdict_of;
use crate::lab::{CONFIG, Lab};

/// A lab whose last policy, `paths`, has these lines too. They start on line 9.
fn tuned(lines: &str) -> Lab {
    let lab = Lab::new();
    lab.write(CONFIG, format!("{}{lines}\n", lab.read(CONFIG)));
    lab
}

#[test]
fn a_rule_has_the_level_that_the_user_gives_it() {
    let lab = tuned(
        r#"rules = { env-file = "off", lock-file = "warn", ssh = "ask", mcp-config = "deny" }"#,
    );
    for (file, verdict) in [
        (".env", "pass"),
        ("Cargo.lock", "warn"),
        ("~/.ssh/config", "ask"),
        (".mcp.json", "deny"),
        (".git/config", "deny"),
    ] {
        assert_eq!(verdict_of(&lab.bash(&format!("echo >> {file}"))), verdict, "{file}");
    }
}

#[test]
fn an_exception_covers_its_own_action_and_no_other() {
    let lab = tuned(
        r#"except = [
            { path = "fixtures/" },
            { command = "sed -i s/PORT=* *", rules = ["env-file"] },
            { command = "ssh staging **" },
            { project = "~/toys/*" },
            { project = "app", path = "Cargo.lock" },
        ]"#,
    );
    lab.link("fixtures/out/.env", "../../.env");
    for (command, verdict) in [
        ("echo >> fixtures/.env", "pass"),
        ("echo >> fixtures/.env; echo >> .env", "deny"),
        ("echo >> fixtures/../.env", "deny"),
        ("echo >> fixtures/out/.env", "deny"),
        ("sudo sed -i s/PORT=1/PORT=2/ .env", "pass"),
        ("sed -i s/PORT=1/PORT=2/ .env && echo >> .env", "deny"),
        ("sed -i s/PORT=1/PORT=2/ $(echo >> .env) a", "deny"),
        ("sed -i s/PORT=1/PORT=2/ yarn.lock", "deny"),
        ("sed -i s/PORT=1/PORT=2/ -e d .env", "deny"),
        ("ssh staging 'echo >> .env'", "pass"),
        ("ssh live 'echo >> .env'", "deny"),
        ("echo >> Cargo.lock", "pass"),
        ("cd ~/toys/a && echo >> .env", "deny"),
    ] {
        assert_eq!(verdict_of(&lab.bash(command)), verdict, "{command}");
    }
    lab.write("~/toys/a/.git/config", "");
    let mut check = lab.command(crate::lab::BINARY);
    check.current_dir(lab.path("~/toys/a")).args(["check", "echo >> .env"]);
    assert!(check.output().unwrap().status.success());
}

#[test]
fn a_finding_that_names_no_action_is_excepted_only_if_all_match() {
    let lab = Lab::bare();
    lab.probe("deny");
    let exceptions = "\n[[policies.probe.except]]\ncommand = \"make *\"\n[[policies.probe.except]]\npath = \"out/\"\n";
    lab.write(CONFIG, lab.read(CONFIG) + exceptions);
    for (command, verdict) in [
        ("make a && make b", "pass"),
        ("make a; ls", "deny"),
        ("touch out/a", "pass"),
        ("touch out/a b", "deny"),
        ("ls", "deny"),
    ] {
        assert_eq!(verdict_of(&lab.bash(command)), verdict, "{command}");
    }
}

#[test]
fn a_policy_that_only_observes_tells_the_user_and_stops_nothing() {
    let lab = tuned("observe = true");
    lab.bash("echo >> .env").only_tells("Observed only: Blocked: .env holds");
    lab.bash("echo >> .env; rm -rf ~").denies("destructive/home");
    lab.run(&["check", "echo >> .env"]).exits(0).says("paths/env-file");
}

#[test]
fn a_typo_is_an_error_with_its_line_and_the_nearest_name() {
    for (lines, line, nearest) in [
        ("obsreve = true", 9, "observe"),
        ("\n[policies.paths.rules]\nssh = \"off\"\nenv-files = \"off\"", 12, "env-file"),
        ("rules.ssh = \"of\"", 9, "off"),
        ("\n[[policies.paths.except]]\npath = \"a\"\nrules = [\"lockfile\"]", 12, "lock-file"),
        ("except = [{ comand = \"a\" }]", 9, "command"),
        ("\n[policies.paths.settings]\nprotect = []\nconfined = true", 12, "confine"),
        ("\n[polices.git]", 10, "policies"),
    ] {
        let lab = tuned(lines);
        let (place, hint) =
            (format!("hookcage.toml line {line}"), format!("the nearest is `{nearest}`"));
        lab.bash("ls").denies(&hint).says(&place);
        lab.run(&["verify"]).exits(1).says(&hint).says(&place);
    }
    tuned("\n[[policies.paths.except]]\nrules = [\"ssh\"]")
        .bash("ls")
        .denies("line 10: an exception needs");
}

#[test]
fn confinement_keeps_changes_and_reads_in_the_project() {
    let lab = tuned("settings = { confine = true }");
    lab.link("out", "../elsewhere");
    for command in ["echo >> ~/a", "touch out/a", "rm -r ../build", "cp a ~/"] {
        lab.bash(command).denies("paths/confined");
    }
    lab.bash("env > c; cat ~/a > b; touch /tmp/a; rm -r build").is_silent();
    tuned("settings = { confine-reads = true }").bash("wc ~/a").denies("paths/confined");
}
