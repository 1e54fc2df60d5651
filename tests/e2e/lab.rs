//! A throwaway home with a project in it.

mod code;
mod outcome;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use code::seal;
pub use outcome::Outcome;
use rand::SeedableRng;
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::SmallRng;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use crate::modules::repository;

/// The build that has a switch for faults.
pub const DEBUG_BINARY: &str = env!("CARGO_BIN_EXE_hookcage");

/// `make test` names the release build.
pub const BINARY: &str = match option_env!("HOOKCAGE_BINARY") {
    Some(path) => path,
    None => DEBUG_BINARY,
};

pub const CONFIG: &str = "~/.config/hookcage/hookcage.toml";
pub const LOCK: &str = "~/.config/hookcage/hookcage.lock";
pub const SIGNERS: &str = "~/.config/hookcage/allowed_signers";
pub const SETTINGS: &str = "~/.claude/settings.json";
pub const STORE: &str = "~/.local/share/hookcage/store";
pub const PROJECT_CONFIG: &str = ".hookcage/hookcage.toml";
pub const PROJECT_LOCK: &str = ".hookcage/hookcage.lock";
pub const CACHE: &str = "~/.local/share/hookcage/cache";

const TWO_POLICIES: &str = r#"version = 1

[policies.destructive]
source = "std:destructive"
grant = ["facts"]

[policies.paths]
source = "std:paths"
"#;

pub const ABLE_GRANTS: [&str; 8] =
    ["conversation", "steer", "rewrite", "allow", "read:/**/*.md", "facts", "state", "run:job"];

pub const LOG: &str = "~/.local/share/hookcage/log/audit.jsonl";

pub const MARKER: &str = concat!("[REDACTED by hookcage: ", "github-token]");

/// A key-shaped string that opens nothing.
pub fn key() -> String {
    format!("ghp_{}", Alphanumeric.sample_string(&mut SmallRng::seed_from_u64(1), 36))
}

pub fn tool_event(tool: &str, input: Value) -> String {
    json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}).to_string()
}

/// A shell call in one session of the agent.
pub fn in_session(session: &str, command: &str) -> String {
    json!({"session_id": session, "tool_name": "Bash", "tool_input": {"command": command}})
        .to_string()
}

pub fn after_tool(tool: &str, response: Value) -> String {
    json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": {}, "tool_response": response}).to_string()
}

pub fn eventually(holds: impl Fn() -> bool) {
    let mut tries = (0..2400).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    assert!(tries.any(|_| holds()));
}

pub struct Lab {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    /// More variables for each command.
    pub env: Vec<(&'static str, OsString)>,
}

impl Lab {
    /// A lab that hookcage has not touched. With no config, all the guards are on.
    pub fn empty() -> Self {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("dev");
        let project = home.join("app");
        fs::create_dir_all(project.join(".git")).unwrap();
        Self { _root: root, home, project, env: Vec::new() }
    }

    /// The same, with the guards' code in its cache.
    pub fn standard() -> Self {
        let lab = Self::empty();
        lab.precompile("guards");
        lab
    }

    /// A lab with only `destructive` and `paths` on, and no cache.
    pub fn cold() -> Self {
        let lab = Self::empty();
        lab.write(CONFIG, TWO_POLICIES);
        lab
    }

    /// The same, with their code in its cache.
    pub fn new() -> Self {
        let lab = Self::cold();
        lab.precompile("guards");
        lab
    }

    /// A lab with no policy on, and no cache.
    pub fn bare() -> Self {
        let lab = Self::empty();
        lab.write(CONFIG, "version = 1\n");
        lab
    }

    /// A lab with only these standard policies on, their code in its cache, and `toml` in its config.
    pub fn with(policies: &str, toml: &str) -> Self {
        let lab = Self::empty();
        lab.configure(policies, toml);
        lab
    }

    pub fn configure(&self, policies: &str, toml: &str) {
        let table = |name| format!("[policies.{name}]\nsource = 'std:{name}'\n");
        let tables = String::from_iter(policies.split(' ').map(table));
        self.write(CONFIG, format!("version = 1\n{tables}{toml}\n"));
        for name in policies.split(' ') {
            // Each `add` compiles all that can run, and removes the code of the rest.
            policies.split(' ').for_each(|name| self.precompile(code::component_of(name)));
            self.run(&["add", &format!("std:{name}"), "--yes"]).exits(0);
        }
    }

    /// Sends an event of this name, with these fields, in the session `a`.
    pub fn send(&self, name: &str, mut fields: Value) -> Outcome {
        fields["hook_event_name"] = name.into();
        fields.as_object_mut().unwrap().entry("session_id").or_insert("a".into());
        self.hook(&[], fields.to_string())
    }

    pub fn call(&self, name: &str, tool: &str, input: Value) -> Outcome {
        self.send(name, json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn prompt(&self, text: &str) -> Outcome {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    pub fn stop(&self) -> Outcome {
        self.send("Stop", json!({}))
    }

    /// The hook before a write.
    pub fn writing(&self, path: &str, text: &str) -> Outcome {
        self.call("PreToolUse", "Write", json!({"file_path": self.path(path), "content": text}))
    }

    /// A write, and the hook after it.
    pub fn wrote(&self, path: &str, text: &str) -> Outcome {
        self.write(path, text);
        self.call("PostToolUse", "Write", json!({"file_path": self.path(path), "content": text}))
    }

    /// The id of the audit log's last line.
    pub fn last_id(&self) -> String {
        self.log().pop().unwrap()["id"].as_str().unwrap().into()
    }

    /// Every file and link in home, with its contents.
    pub fn snapshot(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let entries = walkdir::WalkDir::new(&self.home).sort_by_file_name().into_iter();
        entries
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect()
    }

    /// The lines of the audit log.
    pub fn log(&self) -> Vec<Value> {
        self.read(LOG).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `~/` is home, and other relative paths are in the project.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    /// The files in a folder whose names end in `suffix`.
    pub fn files(&self, folder: &str, suffix: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.to_str().unwrap().ends_with(suffix)).collect()
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", "/usr/bin:/bin")
            .envs(self.env.clone())
            .current_dir(&self.project);
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command(BINARY).args(args), b"")
    }

    pub fn run_in(&self, folder: &str, args: &[&str]) -> Outcome {
        Outcome::of(self.command(BINARY).current_dir(self.path(folder)).args(args), b"")
    }

    /// Runs it in a shell that has first done `setup`.
    pub fn run_after(&self, setup: &str, args: &[&str], stdin: &str) -> Outcome {
        let script = format!("{setup} && exec \"$@\"");
        Outcome::of(
            self.command("sh").args(["-c", &script, "sh", BINARY]).args(args),
            stdin.as_bytes(),
        )
    }

    /// Runs it on a terminal, and types `answer`. All its output is in `stdout`.
    pub fn answering(&self, answer: &str, args: &[&str]) -> Outcome {
        let line = shlex::try_join([BINARY].into_iter().chain(args.iter().copied())).unwrap();
        Outcome::of(self.on_terminal(&line).env("TERM", "xterm"), answer.as_bytes())
    }

    /// Runs a line of shell on a terminal.
    pub fn on_terminal(&self, line: &str) -> Command {
        let mut script = self.command("script");
        if cfg!(target_os = "linux") {
            script.args(["-qec", line, "/dev/null"]);
        } else {
            script.args(["-q", "/dev/null", "sh", "-c", line]);
        }
        script
    }

    pub fn hook(&self, args: &[&str], event: impl AsRef<[u8]>) -> Outcome {
        Outcome::of(self.command(BINARY).arg("hook").args(args), event.as_ref())
    }

    pub fn bash(&self, command: &str) -> Outcome {
        self.hook(&[], tool_event("Bash", json!({"command": command})))
    }

    pub fn git(&self, args: &str) {
        let identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"];
        Outcome::of(
            self.command("git").env("PATH", env!("PATH")).args(identity).args(args.split(' ')),
            b"",
        )
        .exits(0);
    }

    /// Makes the project a real repository, with all that is in it committed.
    pub fn commit_all(&self) {
        ["init -q -b main", "add -A", "commit -q -m start"]
            .into_iter()
            .for_each(|args| self.git(args));
    }

    /// Makes the key `name` and `name.pub` in the project.
    pub fn keygen(&self, name: &str, kind: &str) {
        let args = ["-q", "-t", kind, "-N", "", "-C", "author@example.com", "-f", name];
        Outcome::of(self.command("ssh-keygen").args(args), b"").exits(0);
    }

    /// Writes `NAME.wasm`, signed by the key `key`.
    pub fn signed(&self, name: &str, module: &[u8]) -> String {
        let file = format!("{name}.wasm");
        if !self.path("key").exists() {
            self.keygen("key", "ed25519");
        }
        self.write(&file, module);
        self.run(&["sign", &file, "--key", "key"]).exits(0);
        file
    }

    pub fn add(&self, file: &str, args: &[&str]) -> Outcome {
        self.run(&[&["add", file, "--signer", "key.pub", "--yes"], args].concat())
    }

    /// Installs the probe, set to `act`.
    pub fn probe(&self, act: &str) {
        let file = self.signed("probe", &crate::modules::built("probe"));
        self.precompile("probe");
        self.add(&file, &["--grant", "conversation", "--set", &format!("act={act}")]).exits(0);
    }

    /// Installs the policy that uses every capability, under `name`, and defines its command if need be.
    pub fn able(&self, name: &str, act: &str, text: &str) {
        if !self.read(CONFIG).contains("[commands.job]") {
            self.write(CONFIG, self.read(CONFIG) + "\n[commands.job]\nrun = ['true']\n");
        }
        let (act, text) = (format!("act={act}"), format!("text={}", json!(text)));
        let grants = ABLE_GRANTS.iter().flat_map(|grant| ["--grant", grant]);
        let args = Vec::from_iter(grants.chain(["--name", name, "--set", &act, "--set", &text]));
        self.precompile("able");
        self.add(&self.signed("able", &crate::modules::built("able")), &args).exits(0);
    }

    /// The files that a failed command must leave as they were.
    pub fn state(&self) -> [Option<Vec<u8>>; 3] {
        [CONFIG, LOCK, SIGNERS].map(|file| fs::read(self.path(file)).ok())
    }
}
