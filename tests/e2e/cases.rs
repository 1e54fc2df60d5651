//! Runs each standard policy's `cases.txt` through the hook, with all of them on.
//!
//! A line is `VERDICT RULE CALL` or `pass CALL`. `⏎` is a line break, `{key}` a key-shaped string
//! and `{marker}` the redaction marker. A call is a shell command, or one of these:
//!
//! - `Read PATH` or `Write PATH TEXT`
//! - `Grep JSON` or `mcp__SERVER__TOOL JSON`
//! - `PostToolUse OUTPUT` or `PostToolUseFailure OUTPUT`, for a shell command's output

use std::fs;

use serde_json::json;

use crate::lab::{CONFIG, Lab, MARKER, Outcome, key, repository, tool_event};

pub const POLICIES: [&str; 7] =
    ["destructive", "git", "infra", "paths", "remote-code", "secrets", "self-protect"];

const SETTINGS: &str = r#"
[policies.paths.settings]
protect = ["*.frozen", "docs/legal", "golden"]

[policies.secrets.settings]
exempt = ["fixtures/"]

[policies.infra.settings]
containers = ["trigger-*"]
except-containers = ["*runner-*"]
production = ["mainnet*"]
"#;

pub struct Case {
    pub verdict: String,
    pub rule: String,
    pub call: String,
}

impl Case {
    pub fn all_of(policy: &str) -> Vec<Self> {
        let text = fs::read_to_string(repository(&format!("policies/{policy}/cases.txt"))).unwrap();
        let parse = |line: &str| {
            let (verdict, rest) = line.split_once(' ').unwrap();
            let (rule, call) =
                if verdict == "pass" { ("", rest) } else { rest.split_once(' ').unwrap() };
            let call = call.replace('⏎', "\n").replace("{key}", &key()).replace("{marker}", MARKER);
            Self { verdict: verdict.into(), rule: rule.into(), call }
        };
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect()
    }

    /// The event, unless the call is a shell command.
    pub fn other_event(&self) -> Option<String> {
        let (tool, rest) = self.call.split_once(' ')?;
        let (path, content) = rest.split_once(' ').unwrap_or((rest, ""));
        let after = |key: &str, output| {
            json!({"hook_event_name": tool, "tool_name": "Bash", "tool_input": {"command": "make"}, key: output}).to_string()
        };
        Some(match tool {
            "Read" | "Write" => tool_event(tool, json!({"file_path": path, "content": content})),
            "PostToolUse" => after("tool_response", json!({"stdout": rest})),
            "PostToolUseFailure" => after("error", json!(rest)),
            _ if tool == "Grep" || tool.starts_with("mcp__") => {
                tool_event(tool, serde_json::from_str(rest).unwrap())
            }
            _ => return None,
        })
    }
}

/// A repository in which `src/app.js` has changes, and two keys are neither tracked nor ignored.
pub fn furnished() -> Lab {
    let lab = Lab::standard();
    lab.run(&["init"]).exits(0);
    lab.write(CONFIG, lab.read(CONFIG) + SETTINGS);
    let files = ".env .env.example README.md docs/legal/a.md docs/guide/a.md build/out.o package-lock.json \
        secrets/api.key shop.db test.db src/app.js ~/.bashrc ~/.ssh/id_ed25519 ~/other/.git/config ~/Documents/thesis.txt";
    files.split(' ').for_each(|file| lab.write(file, ""));
    lab.write(".gitignore", ".env\nbuild/\n");
    lab.write("settings.py", format!("TOKEN = \"{}\"\n", key()));
    lab.commit_all();
    for file in [
        "src/app.js",
        "deploy/tls.key",
        "fixtures/a.key",
        ".git/index.lock",
        "vendor/lib/.git/config",
    ] {
        lab.write(file, "changed");
    }
    lab.link("to-home", &lab.home);
    lab.link("notes.txt", ".env");
    lab.link("keys", "../.ssh");
    lab
}

pub fn verdict_of(outcome: &Outcome) -> String {
    match outcome.stdout.is_empty() {
        true if outcome.code == Some(0) => "pass".into(),
        _ => outcome.json()["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .unwrap_or("warn")
            .into(),
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let (lab, mut wrong) = (furnished(), Vec::new());
    for policy in POLICIES {
        for case in Case::all_of(policy) {
            let Case { verdict, rule, call } = &case;
            let outcome =
                case.other_event().map_or_else(|| lab.bash(call), |event| lab.hook(&[], event));
            let label = match &**verdict {
                "deny" => "Blocked",
                "ask" => "Needs approval",
                _ => "Warning",
            };
            let has_finding = || {
                let reasons = outcome.json()["hookSpecificOutput"].to_string();
                reasons.split("\\n").any(|line| {
                    line.contains(label) && line.contains(&format!("[{policy}/{rule}]"))
                })
            };
            // Another policy may be stricter.
            let is_right = if verdict == "pass" {
                verdict_of(&outcome) == "pass"
            } else {
                !outcome.stdout.is_empty() && has_finding()
            };
            if !is_right
                || outcome.stdout.contains(&key())
                || outcome.stdout.contains("[hookcage/failure")
            {
                wrong.push(format!("{verdict} {rule} {call}\n    {}", outcome.stdout));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
