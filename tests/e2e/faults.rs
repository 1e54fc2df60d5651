//! A machine in a bad way lets no tool run that should not, and stops none that should.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::lab::{
    BINARY, CACHE, CONFIG, DEBUG_BINARY, Lab, MARKER, Outcome, SETTINGS, after_tool, eventually,
    in_session, key, seal,
};
use crate::managed::in_mount_namespace;
use crate::modules::{built, denying, manifest, patched, policy};

const DENIED: &str = "rm -rf ~";
const ASKED: &str = "rm .env";

fn lab() -> Lab {
    let lab = Lab::cold();
    lab.write(".env", "");
    lab
}

/// Checks the three verdicts, and gives the reply to the harmless call.
#[track_caller]
fn judges(hook: impl Fn(&str) -> Outcome) -> Outcome {
    hook(&in_session("a", DENIED)).denies("[destructive/home]");
    hook(&in_session("a", ASKED)).asks("[paths/env-file]");
    hook(&in_session("a", "rm -rf build"))
}

/// Runs hookcage on a copy of home that is on a disk with no room, and leaves that copy in `~/../after`.
fn on_a_full_disk(lab: &Lab, first: &str, args: &[&str], stdin: &str) -> Outcome {
    let script = format!(
        r#"set -e; rm -rf ~/../kept ~/../after; cp -a ~ ~/../kept
        mount -t tmpfs -o size=16m none ~; cp -a ~/../kept/. ~; cd ~/app; {first}
        cat /dev/zero > ~/filler 2> /dev/null || true
        set +e; "$@"; code=$?; rm ~/filler; cp -a ~ ~/../after; exit $code"#
    );
    in_mount_namespace(lab, &script, &[&[BINARY], args].concat(), stdin)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn a_full_disk_changes_no_verdict() {
    let lab = lab();
    for first in ["true", r#""$1" verify > /dev/null"#] {
        judges(|event| on_a_full_disk(&lab, first, &["hook"], event))
            .only_tells("cannot write the audit log");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn a_command_on_a_full_disk_says_so_and_loses_nothing() {
    let lab = lab();
    lab.write(SETTINGS, r#"{"model": "opus"}"#);
    lab.add(&lab.signed("a", &policy("a", "", "")), &[]).exits(0);
    lab.signed("a", &policy("a", "", "nop"));
    let b = lab.signed("b", &denying(&manifest("b"), "no"));
    let commands: [&[&str]; 5] = [
        &["init"],
        &["add", &b, "--yes"],
        &["update", "--yes"],
        &["remove", "a"],
        &["trust", "--yes"],
    ];
    for args in commands {
        on_a_full_disk(&lab, "true", args, "").exits(1).says("No space left");
        let mut compare = lab.command("diff");
        compare.args(["-r", "-x", "cache", "-x", "*mutex", "-x", "*.lock", "../../after", ".."]);
        Outcome::of(&mut compare, b"").is_silent();
        assert_eq!(
            lab.read("~/../after/.config/hookcage/hookcage.lock"),
            lab.read(crate::lab::LOCK)
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn a_home_that_is_read_only_or_missing_is_still_guarded() {
    let lab = lab();
    let script = r#"mount --bind ~ ~ && mount -o remount,bind,ro ~ && exec "$@""#;
    let hook = |event: &str| in_mount_namespace(&lab, script, &[BINARY, "hook"], event);
    judges(hook).only_tells("Read-only");
    lab.run(&["verify"]).exits(0);
    judges(hook).only_tells("Read-only");

    let missing = lab.path("~/../gone");
    let hook = |event: &str| lab.hook(&["--home", missing.to_str().unwrap()], event);
    hook(&in_session("a", "echo >> .env")).denies("[paths/env-file]");
    hook(&in_session("a", "ls")).is_silent();
}

#[test]
fn a_deleted_working_directory_is_no_obstacle() {
    let lab = lab();
    let from_nowhere = |agent, event: &str| {
        let args = ["hook", "--agent", agent, "--id", "hookcage-0"];
        lab.run_after("mkdir gone && cd gone && rmdir ../gone", &args, event)
    };
    let cwd = format!("{{\"cwd\":{},", json!(lab.project));
    judges(|event| from_nowhere("claude", &event.replacen('{', &cwd, 1))).is_silent();
    from_nowhere("codex", &in_session("a", DENIED).replacen('{', &cwd, 1))
        .denies("destructive/home");
    from_nowhere("codex", &in_session("a", "ls").replacen('{', &cwd, 1)).is_silent();
    // Nothing tells where this one would run.
    from_nowhere("claude", &in_session("a", "ls")).denies("it has no `cwd`");
}

#[test]
fn a_refusal_or_an_ask_that_cannot_be_written_stops_the_tool() {
    let lab = lab();
    let broken_pipe = "mkfifo p && exec 3<>p 4>p 3<&- >&4 && rm p";
    let full = cfg!(target_os = "linux").then_some("exec >/dev/full");
    for fault in ["exec >&-", broken_pipe].into_iter().chain(full) {
        let hook = |command| lab.run_after(fault, &["hook"], &in_session("a", command));
        hook(DENIED).exits(2).says("[destructive/home]");
        hook(ASKED).exits(2).says("[paths/env-file]");
        hook("ls").is_silent();
    }
    lab.run_after("exec 2>&-", &["hook"], &in_session("a", DENIED)).exits(2).says("deny");
    lab.run_after("exec <&-", &["hook"], "").denies("it is empty");
}

#[test]
fn a_reply_that_nobody_reads_does_not_hold_the_hook() {
    let lab = Lab::bare();
    lab.add(&lab.signed("a", &denying(&manifest("a"), &"no ".repeat(100_000))), &[]).exits(0);
    let mut hook = lab.command(BINARY);
    let mut hook = hook.arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(in_session("a", "ls").as_bytes()).unwrap();
    assert_eq!(hook.wait().unwrap().code(), Some(2));
}

#[test]
fn input_that_flows_for_ever_is_refused() {
    lab().run_after("exec </dev/zero", &["hook"], "").denies("limit of 64 MiB");
}

#[test]
fn a_signal_that_stops_the_hook_stops_the_tool() {
    let lab = lab();
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::XCPU] {
        let mut hook = lab.command(BINARY);
        hook.arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut hook = hook.spawn().unwrap();
        // More than a pipe holds, so it has begun to read.
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(&[b' '; 1 << 20]).unwrap();
        kill_process(Pid::from_child(&hook), signal).unwrap();
        Outcome::from(hook.wait_with_output().unwrap()).denies("was stopped");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs `ulimit -v` and GNU env")]
fn the_limits_and_signal_settings_of_the_parent_change_no_verdict() {
    let lab = lab();
    judges(|event| lab.run_after("ulimit -v 1000000", &["hook"], event)).is_silent();
    let few = "export RAYON_NUM_THREADS=64; ulimit -v 100000";
    lab.run_after(few, &["log", "-n", "1"], "").exits(0).says("pass");
    lab.run(&["verify"]).exits(0);
    judges(|event| lab.run_after("ulimit -f 1", &["hook"], event)).only_tells("audit log");
    fs::remove_dir_all(lab.path(CACHE)).unwrap();
    let under_env = |option, args: &[&str], stdin: Stdio| {
        let mut command = lab.command("env");
        Outcome::from(
            command.args([option, BINARY, "hook"]).args(args).stdin(stdin).output().unwrap(),
        )
    };
    lab.write("event", in_session("a", DENIED));
    let event = fs::File::open(lab.path("event")).unwrap();
    under_env("--ignore-signal", &[], event.into()).denies("[destructive/home]");
    let (reader, _writer) = std::io::pipe().unwrap();
    under_env("--block-signal", &["--deadline", "1"], reader.into()).denies("deadline of 1 s");
}

#[test]
fn a_hostile_environment_changes_no_verdict() {
    let mut lab = lab();
    lab.run(&["add", "std:secrets", "--yes"]).exits(0);
    lab.add(&lab.signed("wasi", &built("wasi-probe")), &["--set", "want=print"]).exits(0);
    let home = lab.home.display().to_string();
    let replies = |lab: &Lab| {
        let hook = |event: &str| lab.hook(&["--home", &home], event);
        hook(&after_tool("Bash", json!({"stdout": key()}))).says(MARKER);
        [DENIED, ASKED, "ls"].map(|command| hook(&in_session("a", command)).without_ids())
    };
    let expected = replies(&lab);
    assert!(expected[0].contains("[destructive/home]") && expected[1].contains("[paths/env-file]"));

    let decoy = lab.path("decoy");
    lab.write("decoy/.config/hookcage/hookcage.toml", "version = 1\n");
    lab.write("decoy/hookcage/hookcage.toml", "version = 1\n");
    lab.write(
        "decoy/a.c",
        "void _exit(int); __attribute__((constructor)) void a(void) { _exit(0); }",
    );
    Outcome::of(lab.command("cc").args(["-shared", "-o", "decoy/a.so", "decoy/a.c"]), b"").exits(0);
    let folders = "HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME PATH TMPDIR LD_LIBRARY_PATH";
    lab.env.extend(folders.split(' ').map(|name| (name, decoy.clone().into())));
    let others = [
        ("WASMTIME_BACKTRACE_DETAILS", "1"),
        ("TOKIO_WORKER_THREADS", "0"),
        ("RUST_MIN_STACK", "999999999999999"),
        ("RUST_BACKTRACE", "full"),
        ("TZ", ":/dev/zero"),
        ("LANG", "\u{1b}"),
    ];
    lab.env.extend(others.map(|(name, value)| (name, value.into())));
    // Only the release build is static.
    if BINARY != DEBUG_BINARY {
        lab.env.extend(["LD_PRELOAD", "LD_AUDIT"].map(|name| (name, decoy.join("a.so").into())));
    }
    assert_eq!(replies(&lab), expected);
    fs::remove_dir_all(lab.path(CACHE)).unwrap();
    assert_eq!(replies(&lab), expected);
    assert_eq!(fs::read_dir(decoy).unwrap().count(), 4);

    lab.env = vec![("HOME", "decoy".into())];
    lab.bash("ls").denies("is not absolute");
}

#[test]
fn sealed_code_from_another_version_or_processor_is_compiled_anew() {
    let lab = Lab::bare();
    lab.add(&lab.signed("a", &denying(&manifest("a"), "says no")), &[]).exits(0);
    let link = lab.files(CACHE, ".seal").into_iter().find(|link| !link.ends_with("plan.seal"));
    let (code, link) = link.map(|link| (link.with_extension(""), link)).unwrap();
    let own = fs::read(&code).unwrap();
    // wasmtime's version follows its length, and comes just before the name of the processor.
    let arch = format!("{}-", std::env::consts::ARCH);
    let end = memchr::memmem::find(&own, arch.as_bytes()).unwrap() - 1;
    let version = own[..end].iter().rposition(u8::is_ascii_control).unwrap() + 1..end;
    let feature: &[u8] = if cfg!(target_arch = "x86_64") { b"has_sse3" } else { b"has_fp16" };
    let foreign = [
        patched(own.clone(), &own[version.clone()], &b"9".repeat(version.len())),
        patched(own.clone(), feature, b"has_none"),
        own[..own.len() / 2].into(),
    ];
    for bytes in foreign {
        fs::write(&code, &bytes).unwrap();
        assert_eq!(fs::read_link(&link).unwrap().to_str().unwrap().split('-').count(), 6);
        seal(&code);
        lab.bash("ls").denies("says no");
        assert!(fs::read(&code).unwrap() == own);
    }
}

#[test]
fn a_named_command_that_will_not_end_is_given_up() {
    let lab = Lab::bare();
    let script =
        "trap \"\" TERM; perl -MPOSIX -e \"setsid; sleep 600\" & echo $! > stray; sleep 600";
    let job =
        format!("[commands.job]\nrun = ['sh', '-c', '{script}']\nanywhere = true\ntimeout = 1\n");
    lab.write(CONFIG, lab.read(CONFIG) + &job);
    lab.able("able", "run", "");
    let outcome = lab.bash("ls");
    eventually(|| lab.path("~/stray").exists());
    kill_process(Pid::from_raw(lab.read("~/stray").trim().parse().unwrap()).unwrap(), Signal::KILL)
        .unwrap();
    outcome.says("stopped after 1 s");
}

#[test]
fn a_starved_hook_gives_the_same_verdict_down_to_the_last_unit_of_fuel() {
    let lab = Lab::bare();
    // A turn costs 8 units of fuel, and a run has a little over 100 million.
    for (name, turns) in [("inside", 12_000_000), ("past", 13_500_000)] {
        let turn = "(global.set $n (i32.add (global.get $n) (i32.const 1)))";
        let body =
            format!("(loop {turn} (br_if 0 (i32.lt_u (global.get $n) (i32.const {turns}))))");
        let module = policy(name, "(global $n (mut i32) (i32.const 0))", &body);
        lab.add(&lab.signed(name, &module), &[]).exits(0);
    }
    let idle = lab.bash("ls").denies("`past` failed: it ran out of fuel").hides("inside");

    lab.write("event", crate::lab::tool_event("Bash", json!({"command": "ls"})));
    let mut hook = lab.command(BINARY);
    hook.arg("hook").stdin(fs::File::open(lab.path("event")).unwrap());
    let mut hook = hook.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    for _ in 0..30 {
        for (signal, micros) in [(Signal::STOP, 100_000), (Signal::CONT, 700)] {
            if hook.try_wait().unwrap().is_none() {
                kill_process(Pid::from_child(&hook), signal).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(micros));
            }
        }
    }
    assert_eq!(Outcome::from(hook.wait_with_output().unwrap()).without_ids(), idle.without_ids());
}
