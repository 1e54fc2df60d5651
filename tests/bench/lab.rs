//! A throwaway home with a project in it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::timing::{Job, Process};
use crate::{agents, inputs};

pub const CONFIG: &str = ".config/hookcage/hookcage.toml";
pub const LOG: &str = ".local/share/hookcage/log/audit.jsonl";

/// The hook that people write by hand, with one pattern.
const SCRIPT: &str = r#"text=$(cat)
line=$(echo "$text" | jq -r '.tool_input.command // empty') || exit 1
[ -z "$line" ] && exit 0
echo "$line" | grep -q 'rm -rf' && exit 2
exit 0"#;

pub struct Lab {
    _root: TempDir,
    binary: String,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Lab {
    /// With nothing in its home or its project.
    pub fn empty(binary: &str) -> Result<Self> {
        let root = tempfile::tempdir()?;
        let home = root.path().canonicalize()?;
        let project = home.join("app");
        fs::create_dir(&project)?;
        Ok(Self { _root: root, binary: binary.into(), home, project })
    }

    /// After `init`, with [`inputs::FILES`] committed in the project.
    pub fn new(binary: &str) -> Result<Self> {
        Self::empty(binary)?.filled()
    }

    /// Makes an empty lab as [`Lab::new`] does, but with what has been written in it.
    pub fn filled(self) -> Result<Self> {
        fs::create_dir_all(self.project.join("src"))?;
        for (path, text) in &*inputs::FILES {
            self.write(Path::new("app").join(path), text)?;
        }
        self.git("init -q -b main")?;
        self.commit()?;
        self.run(&["init", "--agent", "claude"])?;
        Ok(self)
    }

    /// The path is relative to home.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, contents)?)
    }

    pub fn git(&self, args: &str) -> Result<()> {
        let options = "-c user.name=dev -c user.email=dev@example.com -c gc.auto=0";
        let mut git = self.process("git", options.split(' ').chain(args.split(' ')));
        git.command.env("PATH", env!("PATH"));
        git.run().map(drop)
    }

    pub fn commit(&self) -> Result<()> {
        self.git("add -A")?;
        self.git("commit -qm all")
    }

    pub fn process(&self, program: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Process {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.project).env_clear();
        command.env("HOME", &self.home).env("PATH", "/usr/bin:/bin");
        Process::new(command)
    }

    pub fn hookcage(&self, args: &[&str]) -> Process {
        self.process(&self.binary, args)
    }

    pub fn run(&self, args: &[&str]) -> Result<()> {
        self.hookcage(args).run().map(drop)
    }

    /// The same command at each run.
    pub fn job<'a>(&'a self, args: &'a [&str]) -> Job<'a> {
        Box::new(|_| Ok(self.hookcage(args)))
    }

    /// Signs a module, and returns the command that adds it.
    pub fn adding(&self, name: &str, module: &[u8], args: &[&str]) -> Result<Process> {
        let file = format!("../{name}.wasm");
        fs::write(self.project.join(&file), module)?;
        self.run(&["sign", &file, "--yes"])?;
        let signer = "../.ssh/hookcage_ed25519.pub";
        Ok(self.hookcage(&[&["add", &file, "--yes", "--signer", signer], args].concat()))
    }

    /// Moves the paths in a text into this home.
    pub fn localised(&self, text: &str) -> String {
        text.replace(inputs::HOME, &self.home.to_string_lossy())
    }

    /// The hook that `init` registered for this event, with the event as its input.
    pub fn hook(&self, agent: &str, event: &Value) -> Result<Process> {
        let input = self.localised(&event.to_string());
        Ok(Process { input, ..agents::registered(self, agent, event, false)? })
    }

    /// Calls the hook, and returns its exit code and what it logged.
    pub fn judge(&self, agent: &str, event: &Value) -> Result<(i32, Value)> {
        let log = self.home.join(LOG);
        if log.exists() {
            fs::remove_file(&log)?;
        }
        let exit = self.hook(agent, event)?.output()?.status.code().context("it was killed")?;
        Ok((exit, serde_json::from_slice(&fs::read(log)?)?))
    }

    /// The hook on each of the events in turn, once all have been seen to get this verdict.
    pub fn calls(&self, agent: &'static str, events: &[Value], verdict: &str) -> Result<Job<'_>> {
        let mut calls = Vec::new();
        for event in events {
            let (exit, line) = self.judge(agent, event)?;
            ensure!(line["verdict"] == verdict, "expected {verdict}, but it logged {line}");
            calls.push((event.clone(), exit));
        }
        Ok(Box::new(move |run| {
            let (event, exit) = &calls[run % calls.len()];
            Ok(self.hook(agent, event)?.exiting(*exit))
        }))
    }

    /// The bash and jq hook on each of the events in turn.
    pub fn script<'a>(&'a self, events: &[Value]) -> Job<'a> {
        let events = events.to_vec();
        Box::new(move |run| {
            let event = &events[run % events.len()];
            let command = event["tool_input"]["command"].as_str().unwrap_or_default();
            let exit = if command.contains("rm -rf") { 2 } else { 0 };
            let mut bash = self.process("/bin/bash", ["-c", SCRIPT]);
            bash.command.env("PATH", env!("PATH"));
            Ok(Process { input: event.to_string(), exit, ..bash })
        })
    }

    /// So many commands of the case sets that get this verdict here, `pass` or `deny`.
    pub fn commands(&self, count: usize, verdict: &str) -> Result<Vec<&'static str>> {
        let mut found = Vec::new();
        let mut commands = inputs::commands(if verdict == "pass" { "pass" } else { "stop" });
        while found.len() < count {
            let command = commands.next().with_context(|| format!("too few cases {verdict}"))?;
            if self.judge("claude", &inputs::shell(command))?.1["verdict"] == verdict {
                found.push(command);
            }
        }
        Ok(found)
    }
}
