//! Load, kills and a busy machine. These take minutes, so only `make soak` runs them.

mod kills;

use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::lab::{CACHE, CONFIG, Lab, MARKER, key, repository, tool_event};
use crate::modules::policy;
use crate::projects::commit_to;
use crate::sets::{cases, furnished};

/// Does `work` while each of `count` threads repeats `chore`.
fn beside<T>(count: usize, chore: impl Fn() + Sync, work: impl FnOnce() -> T) -> T {
    struct Ending<'a>(&'a AtomicBool);
    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let _ending = Ending(&is_done);
        for _ in 0..count {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    chore();
                }
            });
        }
        work()
    })
}

/// Makes the call of this number, checks the reply, and gives the verdict that the log must have.
fn call(lab: &Lab, number: usize) -> &'static str {
    let send = |name, tool, input, response| {
        let id = number.to_string();
        let fields = json!({"tool_name": tool, "tool_input": input, "tool_response": response, "tool_use_id": id});
        lab.send(name, fields).hides("[hookcage/").hides("systemMessage\":\"hookcage")
    };
    let bash = |command| send("PreToolUse", "Bash", json!({"command": command}), Value::Null);
    match number % 5 {
        0 => (bash("cargo test && rm -rf build").is_silent(), "pass").1,
        1 => (bash("rm -rf ~").denies("[destructive/home]"), "deny").1,
        2 => (bash("git stash clear").asks("[git/drop-stash]"), "ask").1,
        3 => {
            let input = json!({"file_path": "a.js", "content": key()});
            (send("PreToolUse", "Write", input, Value::Null).denies("[secrets/content]"), "deny").1
        }
        _ => {
            let after = send("PostToolUse", "Bash", json!({"command": "env"}), key().into());
            (after.exits(0).says(MARKER).hides(&key()), "warn").1
        }
    }
}

#[test]
#[ignore = "make soak"]
fn many_calls_at_once_while_policies_come_and_go() {
    const CALLS: usize = 10_000;
    const AT_ONCE: usize = 32;
    let lab = Lab::empty();
    lab.run(&["init"]).exits(0);
    lab.write(CONFIG, lab.read(CONFIG) + "\n[log]\nrotate-at-kb = 1000\nkeep = 100\n");
    commit_to(&lab, "stays", &policy("stays", "", ""), &[]);
    let file = lab.signed("passing", &policy("passing", "", ""));
    fs::remove_dir_all(lab.path(CACHE)).unwrap();

    let (next, changes) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let change = || {
        for scope in [&[][..], &["--project"]] {
            lab.add(&file, scope).exits(0);
            lab.run(&[&["add", "std:remote-code", "--name", "again", "-y"], scope].concat())
                .exits(0);
            lab.run(&[&["remove", "passing"], scope].concat()).exits(0);
            lab.run(&[&["remove", "again"], scope].concat()).exits(0);
            changes.fetch_add(4, Relaxed);
        }
    };
    let worker = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        Vec::from_iter(numbers.take_while(|n| *n < CALLS).map(|n| (n.to_string(), call(&lab, n))))
    };
    let expected = beside(1, change, || {
        thread::scope(|scope| {
            let workers = [(); AT_ONCE].map(|()| scope.spawn(worker));
            BTreeMap::from_iter(workers.into_iter().flat_map(|one| one.join().unwrap()))
        })
    });

    let files = lab.files("~/.local/share/hookcage/log", ".jsonl");
    let text = String::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap()));
    let lines =
        Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let logged = lines
        .iter()
        .map(|line| (line["call"].as_str().unwrap().to_owned(), line["verdict"].as_str().unwrap()));
    assert!(BTreeMap::from_iter(logged) == expected);
    assert_eq!([expected.len(), lines.len()], [CALLS; 2]);
    println!(
        "{} right verdicts, {AT_ONCE} at a time, during {changes:?} adds and removes; {} whole lines in {} files",
        expected.len(),
        lines.len(),
        files.len()
    );
}

#[test]
#[ignore = "make soak"]
fn a_busy_machine_gives_the_same_verdicts() {
    let lab = furnished();
    let sets = ["core", "fresh-1", "fresh-4", "fresh-7", "fresh-9"];
    let all = sets.map(|set| cases(&lab, &repository(&format!("tests/cases/{set}.jsonl"))));
    let event = |case: &Value| tool_event(case["tool"].as_str().unwrap(), case["input"].clone());
    let mut events = Vec::from_iter(all.iter().flatten().map(event));
    events.shuffle(&mut SmallRng::seed_from_u64(1));
    events.truncate(980);
    // These are judged until they meet a limit.
    let endless = |n: usize| json!({"command": format!("echo {}", "{a,b}".repeat(20 + n))});
    events.extend((0..10).map(|n| tool_event("Bash", endless(n))));
    events.extend((0..10).map(|n| tool_event("Spin", json!({"padding": "x".repeat(n)}))));
    let mut manifest = crate::modules::manifest("spins");
    manifest["wants"]["tools"] = json!(["Spin"]);
    let spins = crate::modules::handmade("", "(loop (br 0))");
    lab.add(&lab.signed("spins", &crate::modules::with_manifest(spins, &manifest)), &[]).exits(0);

    let replies = || {
        fs::remove_dir_all(lab.path(CACHE)).unwrap();
        Vec::from_iter(events.iter().map(|event| lab.hook(&[], event).without_ids()))
    };
    let idle = replies();
    let threads = 4 * thread::available_parallelism().unwrap().get();
    let busy = beside(threads, std::hint::spin_loop, replies);
    for ((event, idle), busy) in events.iter().zip(&idle).zip(&busy) {
        assert_eq!(idle, busy, "{event}");
    }
    let count = |text| idle.iter().filter(|reply| reply.contains(text)).count();
    assert_eq!((busy.len(), count("ran out of fuel")), (1000, 10));
    println!(
        "{} events had the same reply beside {threads} busy threads: {} denied, {} asked",
        busy.len(),
        count("\"deny\""),
        count("\"ask\"")
    );
}
