//! A command that is killed at any moment has made all of its change, or none.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::lab::{BINARY, CACHE, CONFIG, LOCK, Lab, SETTINGS, SIGNERS, in_session};
use crate::modules::{asking, denying, manifest};
use crate::projects::commit_to;

const KILLS: usize = 40;

const TRUST: &str = "~/.local/share/hookcage/trust.json";

type Contents = Vec<Option<Vec<u8>>>;

fn contents(lab: &Lab, files: &[&str]) -> Contents {
    files.iter().map(|file| fs::read(lab.path(file)).ok()).collect()
}

fn restore(lab: &Lab, files: &[&str], contents: &Contents) {
    for (file, bytes) in files.iter().zip(contents) {
        match bytes {
            Some(bytes) => lab.write(file, bytes),
            None => drop(fs::remove_file(lab.path(file))),
        }
    }
}

/// Runs a command, and kills it after `delay`. Gives how long it took, if it ended by itself.
fn run(lab: &Lab, args: &[&str], delay: Option<Duration>) -> Option<Duration> {
    let mut command = lab.command(BINARY);
    command.args(args).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.stdin(fs::File::open(lab.path("~/event")).unwrap()).spawn().unwrap();
    let start = Instant::now();
    if let Some(delay) = delay {
        std::thread::sleep(delay);
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(9), "{args:?}: {status}");
    status.success().then(|| start.elapsed())
}

/// Kills a command [`KILLS`] times, each after `prepare`. Then the next call must work, and `check`
/// says whether the change was made. A quarter of the runs start from a cold cache.
fn kill_often(lab: &Lab, args: &[&str], prepare: impl Fn(), mut check: impl FnMut() -> bool) {
    lab.write("~/event", in_session("a", "ls"));
    let mut random = SmallRng::seed_from_u64(11);
    let (mut times, mut kills, mut made) = ([None; 2], 0, 0);
    for _ in 0..10 * KILLS {
        let is_cold = random.random_ratio(1, 4);
        prepare();
        if is_cold {
            fs::remove_dir_all(lab.path(CACHE)).unwrap();
        }
        let time: &mut Option<Duration> = &mut times[usize::from(is_cold)];
        let ended = run(lab, args, time.map(|time| time.mul_f64(random.random())));
        *time = time.or(ended);
        lab.bash("rm -rf ~").denies("[destructive/home]").hides("[hookcage/");
        let is_made = check();
        assert!(is_made || ended.is_none());
        kills += usize::from(ended.is_none());
        made += usize::from(ended.is_none() && is_made);
        if kills == KILLS {
            return println!(
                "{kills} kills of {}: {made} had made the change, and the rest none",
                args[0]
            );
        }
    }
    panic!("{args:?} was killed only {kills} times");
}

/// The same for a command that changes these files. `holds` shows whether the change is in force.
fn kill_changing(lab: &Lab, args: &[&str], files: &[&str], holds: impl Fn() -> bool) {
    let before = contents(lab, files);
    let store =
        Vec::from_iter(lab.snapshot().into_iter().filter(|(path, bytes)| {
            path.starts_with(lab.path(crate::lab::STORE)) && bytes.is_some()
        }));
    lab.run(args).exits(0);
    let after = contents(lab, files);
    assert_ne!(before, after);
    let prepare = || {
        restore(lab, files, &before);
        store.iter().for_each(|(path, bytes)| fs::write(path, bytes.as_ref().unwrap()).unwrap());
    };
    kill_often(lab, args, prepare, || {
        let now = contents(lab, files);
        assert!(now == before || now == after, "{args:?} has left {files:?} half-changed");
        assert_eq!(holds(), now == after);
        lab.run(&["verify"]).exits(0);
        now == after
    });
}

#[test]
#[ignore = "make soak"]
fn of_init() {
    let (lab, theirs) = (Lab::cold(), "{\n\t\"model\": \"opus\", \"hooks\": {\"Stop\": []}\n}\n");
    lab.write(SETTINGS, theirs);
    let count = || lab.read(SETTINGS).matches("--on").count();
    lab.run(&["init"]).exits(0);
    let (all, config) = (count(), lab.read(CONFIG));
    let prepare = || {
        lab.run(&["uninstall"]).exits(0);
        assert_eq!(lab.read(SETTINGS), theirs);
    };
    kill_often(&lab, &["init"], prepare, || {
        let settings: Value = serde_json::from_str(&lab.read(SETTINGS)).unwrap();
        assert!(settings["model"] == "opus" && lab.read(CONFIG) == config);
        assert!(count() == all || lab.read(SETTINGS) == theirs);
        count() == all
    });
}

#[test]
#[ignore = "make soak"]
fn of_add() {
    let lab = Lab::cold();
    let file = lab.signed("a", &denying(&manifest("a"), "says no"));
    let args = ["add", &file, "--signer", "key.pub", "--yes"];
    kill_changing(&lab, &args, &[CONFIG, LOCK, SIGNERS], || lab.bash("ls").code == Some(2));
}

#[test]
#[ignore = "make soak"]
fn of_update() {
    let lab = Lab::cold();
    lab.add(&lab.signed("a", &denying(&manifest("a"), "the older")), &[]).exits(0);
    lab.signed("a", &denying(&asking("a", "2.0.0", &["facts"]), "the newer"));
    kill_changing(&lab, &["update", "--grant", "facts"], &[CONFIG, LOCK, SIGNERS], || {
        lab.bash("ls").denies("[a/no]").stderr.contains("the newer")
    });
}

#[test]
#[ignore = "make soak"]
fn of_trust() {
    let lab = Lab::cold();
    lab.write("~/other/.git/HEAD", "");
    lab.run_in("~/other", &["trust", "--yes"]).exits(0);
    let module = denying(&asking("a", "1.0.0", &["facts"]), "says no");
    commit_to(&lab, "a", &module, &["--grant", "facts"]);
    lab.run(&["untrust"]).exits(0);
    kill_changing(&lab, &["trust", "--yes"], &[TRUST], || lab.bash("ls").code == Some(2));
}

#[test]
#[ignore = "make soak"]
fn of_hook() {
    let lab = Lab::cold();
    lab.able("able", "count", "");
    let count = || -> u32 {
        let said = lab.hook(&[], in_session("a", "ls")).exits(0).stdout;
        said.split_once("count Ok(").unwrap().1.split_once(')').unwrap().0.parse().unwrap()
    };
    let mut last = count();
    kill_often(
        &lab,
        &["hook"],
        || (),
        || {
            let added = std::mem::replace(&mut last, count()).abs_diff(last);
            assert!([1, 2].contains(&added), "the count has moved by {added}");
            assert_eq!(lab.log().pop().unwrap()["rules"], json!(["able/able"]));
            added == 2
        },
    );
}
