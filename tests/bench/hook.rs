//! Times whole hook processes beside `/bin/true`. Run it with `make bench`.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

const RUNS: usize = 200;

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

fn main() -> Result<()> {
    let binary = std::env::args().nth(1).context("give the path of the binary")?;
    let home = tempfile::tempdir()?;
    let (project, event) = (home.path().join("app"), home.path().join("event.json"));
    fs::create_dir_all(project.join(".git"))?;
    let run = |program: &str, args: &[&str], stdin: &Path| -> Result<(f64, Option<i32>)> {
        let mut command = Command::new(program);
        command.args(args).env_clear().env("HOME", home.path()).current_dir(&project);
        command.stdin(File::open(stdin)?).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status()?;
        Ok((start.elapsed().as_secs_f64() * 1000.0, status.code()))
    };

    let (init, code) = run(&binary, &["init"], Path::new("/dev/null"))?;
    ensure!(code == Some(0), "init failed");
    println!("init in an empty home: {init:.0} ms\n");
    println!("{:28}{:>10}{:>10}{:>8}", "median ms", "hookcage", "true", "ratio");
    let mut random = SmallRng::seed_from_u64(0);
    for (name, payload, expected) in workloads() {
        fs::write(&event, payload.to_string())?;
        let on = payload["hook_event_name"].as_str().unwrap_or_default();
        let args = ["hook", "--agent", "claude", "--on", on];
        let programs = [(&*binary, expected), ("/bin/true", 0)];
        let mut times = [Vec::new(), Vec::new()];
        let mut order = [0, 1].repeat(RUNS);
        order.shuffle(&mut random);
        for index in order {
            let (program, expected) = programs[index];
            let (time, code) = run(program, &args, &event)?;
            ensure!(code == Some(expected), "{name}: {program} exited with {code:?}");
            times[index].push(time);
        }
        let [hook, floor] =
            times.map(|mut times| *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1);
        println!("{name:28}{hook:10.2}{floor:10.2}{:8.1}", hook / floor);
    }
    Ok(())
}
