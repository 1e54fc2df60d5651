//! Named commands. Those here are harmless, and really run.

use crate::lab::{ABLE_GRANTS, CONFIG, Lab, eventually};
use crate::modules::built;

/// A lab whose policy runs the command `job`, which these lines define, and gives it `text`.
fn with_job(lines: &str, text: &str) -> Lab {
    let lab = Lab::bare();
    lab.write(CONFIG, format!("version = 1\n[commands.job]\n{lines}\n"));
    lab.able("able", "run", text);
    lab
}

#[test]
fn a_value_is_one_argument_and_never_an_option() {
    let job = "run = ['printf', '(%s)', '{text}', '{other}'] # mine\nplaceholders = ['text']\nanywhere = true";
    let lab = with_job(job, "a b; touch x $(touch y) {text}");
    assert!(
        lab.read(CONFIG)
            .contains("run = [\"/usr/bin/printf\", '(%s)', '{text}', '{other}'] # mine")
    );
    lab.bash("ls").says("exit 0 <(a b; touch x $(touch y) {text})({other})>");
    lab.able("able", "run", "--help");
    lab.bash("ls").says("could be taken for an option");
    lab.able("able", "run", "");
    lab.bash("ls").says("it takes the placeholders");
}

#[test]
fn nothing_of_the_hooks_environment_reaches_a_command() {
    let mut lab = with_job("run = ['env']\nanywhere = true\nenv.MINE = 'yes'", "");
    lab.env = vec![
        ("ANTHROPIC_API_KEY", "leaked".into()),
        ("PATH", "/leaked".into()),
        ("LANG", "leaked".into()),
    ];
    let home = format!("HOME={}", lab.home.display());
    lab.bash("ls")
        .says(&home)
        .says("MINE=yes")
        .says("PATH=/usr/bin:/usr/local/bin:")
        .hides("leaked");

    lab.write(CONFIG, lab.read(CONFIG).replace("/usr/bin/env", "env"));
    lab.bash("ls")
        .denies("hookcage.toml line 3: the program of the command `job` needs its whole path");
}

#[test]
fn a_command_that_works_in_the_project_needs_trust() {
    let lab = with_job("run = ['touch', 'ran']", "");
    let ran = || std::fs::remove_file(lab.path("ran")).is_ok();
    lab.bash("ls").says("not run: it works in the project").says("waits for `hookcage trust`");
    lab.bash("ls").hides("waits for");
    lab.run(&["trust"]).exits(1).says("--yes");
    assert!(!ran());
    for (give, take) in [
        (&["trust", "-y"][..], &["untrust"][..]),
        (&["trust", "-y", "--under", ".."], &["untrust", "--under", ".."]),
    ] {
        lab.run(give).exits(0);
        lab.run(&["check", "ls"]).says("not run");
        assert!(!ran());
        lab.bash("ls").says("exit 0");
        assert!(ran());
        lab.run(take).exits(0);
        lab.bash("ls").says("not run");
        assert!(!ran());
    }
    assert!(!lab.path(".hookcage").exists());
}

#[test]
fn time_and_output_are_limited_and_the_whole_group_is_stopped() {
    let lab = with_job(
        "run = ['sh', '-c', 'sleep 600 & echo $! > child; wait']\nanywhere = true\ntimeout = 2",
        "",
    );
    lab.bash("ls").says("stopped after 2 s");
    let child = lab.read("~/child");
    eventually(|| {
        let state = lab.command("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap();
        matches!(state.stdout.trim_ascii(), [] | [b'Z', ..])
    });
    with_job("run = ['yes']\nanywhere = true", "").bash("ls").says("printed more than 1 MiB");
}

#[test]
fn the_event_comes_on_standard_input_and_a_changed_one_is_not_vouched_for() {
    let lab = with_job(
        "run = ['sh', '-c', 'grep -c marker; echo x >> runs; echo no >&2; exit 2']\nanywhere = true\nevent-on-stdin = true",
        "",
    );
    lab.bash(&format!("echo marker {}", "x".repeat(200_000))).says("exit 2 <1> <no>");
    lab.able("changer", "rewrite", "true");
    lab.bash("ls").says("exit 2 <0>").says("not run: no command is started");
    assert_eq!(lab.read("~/runs"), "x\nx\n");
}

const VAULT: &str = "secrets.TOKEN = 'vault'\nanywhere = true\n[commands.vault]\nrun = ['cat', 'vault']\nanywhere = true";

#[test]
fn a_secret_reaches_the_command_and_never_the_policy() {
    let lab = with_job(
        &format!("run = ['sh', '-c', 'echo $TOKEN > got; echo $TOKEN; echo a$TOKEN >&2']\n{VAULT}"),
        "",
    );
    lab.bash("ls").says("the command that gives TOKEN failed");
    lab.write("~/vault", "open-sesame\n");
    lab.bash("ls").says("exit 0 <[secret]> <a[secret]>").hides("sesame");
    assert_eq!(lab.read("~/got"), "open-sesame\n");
}

#[test]
fn a_detached_command_outlives_the_hook() {
    let script = "until [ -e go ]; do sleep 0.05; done; echo $TOKEN > draft; mv draft got";
    let lab = with_job(
        &format!("run = ['sh', '-c', '{script}']\ndetach = true\ntimeout = 120\n{VAULT}"),
        "",
    );
    lab.write("~/vault", "open-sesame");
    lab.bash("ls").says("exit 0 <> <>");
    lab.write("~/go", "");
    eventually(|| lab.path("~/got").exists());
    assert_eq!(lab.read("~/got"), "open-sesame\n");
}

#[test]
fn a_command_that_cannot_work_is_refused_when_its_policy_is_added() {
    let lab = Lab::bare();
    let file = lab.signed("able", &built("able"));
    let args = Vec::from_iter(
        ABLE_GRANTS.iter().flat_map(|grant| ["--grant", grant]).chain(["--set", "act=run"]),
    );
    for (lines, cause) in [
        ("", "add `[commands.job]`"),
        ("[commands.job]\nrun = []", "line 2: the command `job`: `run` needs a program"),
        ("[commands.job]\nrun = ['nowhere']", "there is no program `nowhere`"),
        ("[commands.job]\nrun = ['true']\ntimeout = 601", "from 1 to 600 seconds"),
        (
            "[commands.job]\nrun = ['awk', '{print $1}']\nplaceholders = ['print $1']",
            "not a valid name",
        ),
        ("[commands.job]\nrun = ['true']\ndetached = true", "the nearest is `detach`"),
        ("[commands.job]\nrun = ['true']\nsecrets.A = 'vault'", "no command is named `vault`"),
    ] {
        lab.write(CONFIG, format!("version = 1\n{lines}"));
        let before = lab.state();
        lab.add(&file, &args).exits(1).says(cause);
        assert_eq!(lab.state(), before);
    }
}
