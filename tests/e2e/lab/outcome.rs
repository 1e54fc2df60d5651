//! What a test expects of a process.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// How a process ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // It may rightly exit before it has read everything.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Asserts that one of the streams has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr), (Some(0), "", ""));
    }

    /// Asserts a deny in all three forms, with nothing else on standard output.
    #[track_caller]
    pub fn denies(self, reason: &str) -> Self {
        let this = self.exits(2);
        let decision = &this.json()["hookSpecificOutput"];
        assert_eq!(decision["permissionDecision"], "deny");
        assert_eq!(decision["permissionDecisionReason"], this.stderr.trim_end());
        assert!(
            this.stderr.starts_with("Blocked: ") && this.stderr.contains(reason),
            "no {reason:?} in {this:#?}"
        );
        this
    }

    #[track_caller]
    pub fn asks(self, reason: &str) -> Self {
        let decision = &self.json()["hookSpecificOutput"];
        assert_eq!(decision["permissionDecision"], "ask", "{self:#?}");
        self.exits(0).says(reason)
    }

    /// Asserts that the model is told `text`, and that nothing is blocked.
    #[track_caller]
    pub fn informs(self, text: &str) -> Self {
        let reply = &self.json()["hookSpecificOutput"];
        let context = reply["additionalContext"].as_str().unwrap_or_default();
        assert!(
            context.contains(text) && reply["permissionDecision"].is_null(),
            "no {text:?} in {self:#?}"
        );
        self.exits(0)
    }

    /// Asserts that a prompt or a stop is refused.
    #[track_caller]
    pub fn blocks(self, reason: &str) -> Self {
        assert_eq!(self.json()["decision"], "block", "{self:#?}");
        self.exits(2).says(reason)
    }

    /// Asserts that the model gets none of the tool's output.
    #[track_caller]
    pub fn withholds(self) -> Self {
        let output = self.json()["hookSpecificOutput"]["updatedToolOutput"].to_string();
        assert!(output.contains("[Withheld: "), "{self:#?}");
        self.exits(0)
    }

    /// The exit code and the reply, less the id that a refusal has in the log.
    pub fn without_ids(&self) -> String {
        let is_id = |word: &&str| word.len() == 12 && word.chars().all(|c| c.is_ascii_hexdigit());
        let id = self.stdout.split([' ', '`']).rfind(is_id).unwrap_or("ID");
        format!("{:?} {}", self.code, self.stdout.replace(id, "ID"))
    }

    /// Asserts that neither stream has `text`.
    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in {self:#?}"
        );
        self
    }

    /// Asserts that the user is told `text`, and that nothing is blocked.
    #[track_caller]
    pub fn only_tells(self, text: &str) {
        let reply = self.exits(0).json();
        assert_eq!(Vec::from_iter(reply.as_object().unwrap().keys()), ["systemMessage"]);
        assert!(reply["systemMessage"].as_str().unwrap().contains(text), "no {text:?} in {reply}");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
