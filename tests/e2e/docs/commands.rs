//! Every `hookcage` command in the manual works.
//!
//! The commands of a page run in order, in a throwaway home of their own. A line of an `sh` block
//! must exit 0, or as its `# exits N` comment says. One of a `console` block must print what the
//! block shows. Lines that install, build or start an agent are left out.

use std::fs;

use serde_json::json;

use super::{fenced, pages, prose};
use crate::lab::{BINARY, Lab, Outcome};
use crate::managed::{SYSTEM_CONFIG, as_root};
use crate::modules::built;
use crate::servers::Registry;

/// The other programs that are run, since later lines rely on them.
const HELPERS: [&str; 3] = ["git", "mkdir", "touch"];

/// These need a WebAssembly toolchain, so only their arguments are checked. `journey.rs` runs them.
const BUILDERS: [&str; 3] = ["hookcage build", "hookcage test", "hookcage sign"];

/// The registry that the manual names. One on loopback stands in for it.
const REGISTRY: &str = "registry.example.com";

/// Someone who follows a page, and has what its examples refer to.
struct Reader {
    lab: Lab,
    registry: Registry,
}

impl Reader {
    fn new() -> Self {
        let (mut lab, registry) = (Lab::cold(), Registry::open());
        lab.link("~/bin/hookcage", BINARY);
        lab.link("~/bin/notify-send", "/usr/bin/true");
        lab.env.push(("PATH", format!("{}:/usr/bin:/bin", lab.path("~/bin").display()).into()));
        lab.git("init -q");

        let module = lab.signed("frozen-migrations", &built("frozen-migrations"));
        lab.write("author.pub", lab.read("key.pub"));
        lab.run(&["publish", &module, &format!("{}/team/frozen-migrations", registry.host)])
            .exits(0);

        let call =
            json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}});
        let row = json!({"type": "assistant", "cwd": lab.project, "message": {"content": [call]}});
        lab.write("~/.claude/projects/app/a.jsonl", format!("{row}\n"));

        lab.write(SYSTEM_CONFIG, "version = 1\n[policies.paths]\nsource = 'std:paths'\n");
        fs::create_dir(lab.path("~/../opt")).unwrap();
        Self { lab, registry }
    }

    fn shell(&self, line: &str) -> Outcome {
        Outcome::of(self.lab.command("sh").args(["-c", line]), b"")
    }

    /// Runs a line, and says yes to each question. `sudo` gets its own `/etc` and `/opt`.
    fn types(&self, line: &str) -> Outcome {
        let line = line.replace(REGISTRY, &self.registry.host);
        if let Some(line) = line.strip_prefix("sudo ") {
            return as_root(&self.lab, &["sh", "-c", line], "");
        }
        // A command that asks is refused without a terminal. Only those get one, since `script`
        // waits two seconds for answers that nothing reads.
        match self.shell(&line) {
            Outcome { code: Some(1), .. } => {
                let mut script = self.lab.command("script");
                Outcome::of(script.args(["-qec", &line, "/dev/null"]), b"y\ny\n")
            }
            outcome => outcome,
        }
    }

    fn follows(&self, line: &str) {
        if BUILDERS.contains(&command_of(line)) {
            // The parser's errors start so, and hookcage's own do not.
            let outcome = self.shell(line);
            assert!(!outcome.stderr.starts_with("error:"), "{outcome:#?}");
        } else {
            let code = line.split_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
            self.types(line).exits(code);
        }
    }

    fn sees(&self, line: &str, output: &str) {
        let outcome = self.shell(line);
        let printed = outcome.stdout + &outcome.stderr;
        assert_eq!(printed.replace(self.lab.home.to_str().unwrap(), "/home/dev"), output);
    }
}

/// The first two words of a line.
fn command_of(line: &str) -> &str {
    line.match_indices(' ').nth(1).map_or(line, |(end, _)| &line[..end])
}

fn runs_hookcage(line: &str) -> bool {
    let mut commands = line.split(['|', '&', ';', '(']).map(str::trim_start);
    commands.any(|command| command.trim_start_matches("sudo ").starts_with("hookcage "))
}

/// Each line of a page to run, with its output if that is shown.
fn steps(page: &str) -> Vec<(String, Option<String>)> {
    let mut steps = Vec::new();
    for (language, block) in fenced(page) {
        let block = block.replace("\\\n", "");
        if language == "console" {
            for step in block.strip_prefix("$ ").unwrap().split("\n$ ") {
                let step = format!("{}\n", step.trim_end());
                let (line, output) = step.split_once('\n').unwrap();
                steps.push((line.into(), Some(output.into())));
            }
        } else if ["sh", "bash", "shell"].contains(&language.as_str()) {
            steps.extend(block.lines().map(|line| (line.to_owned(), None)));
        }
    }
    let is_helper = |line: &str| HELPERS.iter().any(|name| line.split(' ').next() == Some(name));
    steps.retain(|(line, _)| runs_hookcage(line) || is_helper(line));
    steps
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a mount namespace")]
fn every_command_in_a_block_runs() {
    let mut count = 0;
    for page in pages() {
        let steps = steps(&page);
        if !steps.iter().any(|(line, _)| runs_hookcage(line)) {
            continue;
        }
        let reader = Reader::new();
        for (line, output) in steps {
            println!("{page}: {line}");
            match output {
                Some(output) => reader.sees(&line, &output),
                None => reader.follows(&line),
            }
            count += 1;
        }
    }
    assert!(count >= 30, "only {count} commands were found");
}

#[test]
#[should_panic = "unexpected argument '--fast'"]
fn a_wrong_option_fails_that_test_even_without_a_toolchain() {
    Reader::new().follows("hookcage build --fast");
}

#[test]
fn every_command_in_the_prose_parses() {
    let (lab, mut count) = (Lab::bare(), 0);
    for page in pages() {
        for code in prose(&page).split('`').skip(1).step_by(2) {
            let Some(args) = code.trim_start_matches("sudo ").strip_prefix("hookcage ") else {
                continue;
            };
            // The parser checks every word before `--help`, and then nothing is run.
            let args = shlex::split(args).unwrap();
            println!("{page}: {code}");
            Outcome::of(lab.command(BINARY).args(args).arg("--help"), b"").exits(0);
            count += 1;
        }
    }
    assert!(count >= 30, "only {count} commands were found");
}
