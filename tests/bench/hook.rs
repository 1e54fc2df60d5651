//! Times whole hook processes beside `/bin/true`. Run it with `make bench`.

#[path = "../e2e/bulk.rs"]
mod bulk;
#[path = "../e2e/modules.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod modules;
mod optional;
mod replay;
mod scale;

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};
use tempfile::TempDir;

const RUNS: usize = 200;

/// How many policies that concern no call are added in one home.
const OTHERS: usize = 50;

/// A name, an event, and the exit code without which its time would mean nothing.
fn workloads() -> Vec<(&'static str, Value, i32)> {
    let tool = |name, input| json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input});
    let bash = |command: &str| tool("Bash", json!({"command": command}));
    let code =
        |bytes: usize| "let total = items.map(|item| item.price).sum();\n".repeat(bytes / 48);
    let write = |bytes| tool("Write", json!({"file_path": "src/cart.rs", "content": code(bytes)}));
    let output = |bytes| {
        let mut event = bash("make");
        event["hook_event_name"] = "PostToolUse".into();
        event["tool_response"] = json!({"stdout": code(bytes), "stderr": ""});
        event
    };
    vec![
        ("event that no policy wants", json!({"hook_event_name": "Stop"}), 0),
        ("read", tool("Read", json!({"file_path": "src/cart.rs"})), 0),
        ("output, 10 KB", output(10_000), 0),
        ("output, 1 MB", output(1_000_000), 0),
        ("shell, staging all", bash("git add -A && git commit -m 'Round the total once'"), 0),
        (
            "shell, inline Python",
            bash("python3 -c \"import json; print(json.load(open('a.json'))['name'])\""),
            0,
        ),
        ("shell, no file changed", bash("cargo test 2>&1 | tail -n 20 && git diff --stat"), 0),
        ("shell, files changed", bash("rm -rf dist && make all > \"$PWD/build.log\""), 0),
        ("shell, denied", bash("sudo rm -rf build ~/"), 2),
        ("shell, 1 MB here-document", bash(&format!("cat > a.rs <<'E'\n{}E", code(1_000_000))), 0),
        ("write, 10 KB", write(10_000), 0),
        ("write, 1 MB", write(1_000_000), 0),
    ]
}

/// A throwaway home with a project in it.
struct Lab {
    binary: String,
    home: TempDir,
}

impl Lab {
    fn new(binary: &str) -> Result<Self> {
        let lab = Self { binary: binary.into(), home: tempfile::tempdir()? };
        fs::create_dir_all(lab.home.path().join("app/.git"))?;
        fs::write(lab.home.path().join("event.json"), "")?;
        Ok(lab)
    }

    /// In milliseconds.
    fn time(&self, program: &str, args: &[&str], expected: i32) -> Result<f64> {
        let home = self.home.path();
        let mut command = Command::new(program);
        command.args(args).env_clear().env("HOME", home).current_dir(home.join("app"));
        command
            .stdin(File::open(home.join("event.json"))?)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let start = Instant::now();
        let code = command.status()?.code();
        let time = start.elapsed().as_secs_f64() * 1000.0;
        ensure!(code == Some(expected), "{program} {args:?} exited with {code:?}");
        Ok(time)
    }

    fn hookcage(&self, args: &[&str]) -> Result<f64> {
        self.time(&self.binary, args, 0)
    }

    /// Adds a module of its own, which wants only a tool that is never called.
    fn add_unconcerned(&self, number: usize) -> Result<f64> {
        let name = format!("other-{number}");
        let mut manifest = modules::manifest(&name);
        manifest["wants"]["tools"] = json!([format!("Other{number}")]);
        self.add(&name, &modules::with_manifest(modules::handmade("", ""), &manifest), &[])
    }

    fn add(&self, name: &str, module: &[u8], args: &[&str]) -> Result<f64> {
        let file = format!("{name}.wasm");
        fs::write(self.home.path().join("app").join(&file), module)?;
        self.hookcage(&["sign", &file, "--yes"])?;
        self.hookcage(
            &[&["add", &file, "--yes", "--signer", "../.ssh/hookcage_ed25519.pub"], args].concat(),
        )
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    let middle = times.len() / 2;
    *times.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn main() -> Result<()> {
    let binary = std::env::args().nth(1).context("give the path of the binary")?;
    let [plain, crowded, team] = [Lab::new(&binary)?, Lab::new(&binary)?, Lab::new(&binary)?];
    println!("init in an empty home: {:.0} ms", plain.hookcage(&["init"])?);
    crowded.hookcage(&["init"])?;
    let adds = (0..OTHERS).map(|number| crowded.add_unconcerned(number)).collect::<Result<_>>()?;
    println!("add, beside up to {OTHERS} others: {:.0} ms", median(adds));
    for command in ["verify", "sync", "update"] {
        println!("{command}, with {OTHERS} more: {:.0} ms", crowded.hookcage(&[command])?);
    }
    for command in ["doctor", "scan"] {
        println!("{command}: {:.0} ms", plain.hookcage(&[command])?);
    }
    team.hookcage(&["init"])?;
    team.add("frozen", &modules::built("frozen-migrations"), &["--project"])?;
    println!("first call in a fresh clone with one policy: {:.0} ms\n", first_call(&team)?);

    let others = format!("+{OTHERS} others");
    println!(
        "{:28}{:>10}{:>8}{:>7}{others:>12}{:>10}",
        "median ms", "hookcage", "true", "ratio", "+project"
    );
    let mut random = SmallRng::seed_from_u64(0);
    for (name, payload, expected) in workloads() {
        for lab in [&plain, &crowded, &team] {
            fs::write(lab.home.path().join("event.json"), payload.to_string())?;
        }
        let on = payload["hook_event_name"].as_str().unwrap_or_default();
        let args = ["hook", "--agent", "claude", "--on", on];
        let runs = [
            (&plain, &*binary, expected),
            (&plain, "/bin/true", 0),
            (&crowded, &binary, expected),
            (&team, &binary, expected),
        ];
        let mut times = runs.map(|_| Vec::new());
        let mut order = [0, 1, 2, 3].repeat(RUNS);
        order.shuffle(&mut random);
        for index in order {
            let (lab, program, expected) = runs[index];
            times[index].push(lab.time(program, &args, expected).context(name)?);
        }
        let [hook, floor, crowded, team] = times.map(median);
        let [crowded, team] = [crowded, team].map(|time| (time / hook - 1.0) * 100.0);
        println!("{name:28}{hook:10.2}{floor:8.2}{:7.1}{crowded:+11.0}%{team:+9.0}%", hook / floor);
    }
    scale::report(&binary)?;
    optional::report(&binary)?;
    replay::report(&binary)
}

/// The median time of a call for which nothing of the project has been checked or compiled.
fn first_call(lab: &Lab) -> Result<f64> {
    let event = json!({"tool_name": "Write", "tool_input": {"file_path": "a.rs", "content": ""}});
    fs::write(lab.home.path().join("event.json"), event.to_string())?;
    let once = |_| {
        for entry in fs::read_dir(lab.home.path().join(".local/share/hookcage/cache"))? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with("project-") {
                fs::remove_file(entry.path())?;
            }
        }
        lab.hookcage(&["hook"])
    };
    (0..9).map(once).collect::<Result<_>>().map(median)
}
