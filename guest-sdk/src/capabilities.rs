//! What a grant adds to an [`Event`], other than its [`facts`](Event::facts).

use std::ops::Range;

use serde_json::Value;

#[cfg(target_family = "wasm")]
use crate::__private::imports::{
    allow, commands, files, rewrite, rule_files, state, steer, transcript,
};
#[cfg(not(target_family = "wasm"))]
use crate::testing::Effect;
use crate::{Event, Glob, Message, Outcome};

/// Each of these needs the capability that it names. The user's settings for a `rule` apply to
/// what is done in its name.
impl Event {
    /// `conversation`: the last `count` messages of the session, oldest first. The agent may not
    /// have written its latest step yet.
    pub fn transcript(&self, count: u32) -> Vec<Message> {
        cfg_select! {
            target_family = "wasm" => transcript::tail(count),
            _ => self.host.tail(count),
        }
    }

    /// `steer`: tells the model something, and objects to nothing.
    pub fn add_context(&self, rule: &str, text: &str) {
        cfg_select! {
            target_family = "wasm" => steer::add_context(rule, text),
            _ => self.host.record(Effect::AddContext { rule: rule.into(), text: text.into() }),
        }
    }

    /// `steer`: at a stop, keeps the agent working, a few times in a row at most.
    pub fn keep_working(&self, rule: &str, reason: &str) {
        cfg_select! {
            target_family = "wasm" => steer::keep_working(rule, reason),
            _ => self.host.record(Effect::KeepWorking { rule: rule.into(), reason: reason.into() }),
        }
    }

    /// `allow`: lets the tool run without the user's prompt, unless a policy asks or denies.
    pub fn approve(&self, rule: &str, reason: &str) {
        cfg_select! {
            target_family = "wasm" => allow::approve(rule, reason),
            _ => self.host.record(Effect::Approve { rule: rule.into(), reason: reason.into() }),
        }
    }

    /// `rewrite`: before a tool runs, sets a field of its input, such as `command`. All policies
    /// then judge the new input too.
    pub fn replace_input(&self, rule: &str, field: &str, value: impl Into<Value>) {
        let value = value.into();
        cfg_select! {
            target_family = "wasm" => rewrite::replace_input(rule, field, &value.to_string()),
            _ => self.host.record(Effect::ReplaceInput {
                rule: rule.into(),
                field: field.into(),
                value,
            }),
        }
    }

    /// `rewrite`: after a tool has run, replaces a range of its [`output`](Self::output) before
    /// the model sees it, where the agent allows that.
    pub fn replace_output(&self, rule: &str, range: Range<usize>, text: &str) {
        cfg_select! {
            target_family = "wasm" => {
                rewrite::replace_output(rule, range.start as u32, range.end as u32, text)
            }
            _ => self.host.record(Effect::ReplaceOutput {
                rule: rule.into(),
                range,
                text: text.into(),
            }),
        }
    }

    /// `read:GLOB`: a file's bytes, or why they cannot be had. A relative path starts at the project.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        let path = self.absolute(path);
        cfg_select! {
            target_family = "wasm" => files::read(&path),
            _ => self.host.read(&path),
        }
    }

    /// `read:GLOB`: the files at any depth below a folder that can be read, as sorted absolute paths.
    pub fn files_below(&self, folder: &str) -> Result<Vec<String>, String> {
        let folder = self.absolute(folder);
        cfg_select! {
            target_family = "wasm" => files::below(&folder),
            _ => Ok(self.host.below(&folder)),
        }
    }

    /// `read:GLOB`: the project's files that one of these globs covers, as sorted absolute paths,
    /// each with a short digest of its content. A folder that git ignores is entered only if a glob
    /// names it.
    pub fn find_files(&self, globs: &[Glob]) -> Result<Vec<(String, String)>, String> {
        cfg_select! {
            target_family = "wasm" => {
                files::find(&Vec::from_iter(globs.iter().map(|glob| glob.to_string())))
            }
            _ => Ok(self.host.all(|path| globs.iter().any(|glob| self.covers(glob, path)))),
        }
    }

    /// `rule-files:FOLDER/GLOB`: each file's absolute path, and its text or why that cannot be had.
    pub fn rule_files(&self) -> Vec<(String, Result<String, String>)> {
        cfg_select! {
            target_family = "wasm" => rule_files::all(),
            _ => self.host.all(|_| true).into_iter().map(|(path, text)| (path, Ok(text))).collect(),
        }
    }

    /// `state`: what this policy has stored under `key`, in this project and session.
    pub fn state(&self, key: &str) -> Option<String> {
        cfg_select! {
            target_family = "wasm" => state::get(key),
            _ => self.host.state.borrow().get(key).cloned(),
        }
    }

    /// `state`: stores a value, or with `None` removes it. It fails if the store would be too large.
    pub fn set_state(&self, key: &str, value: Option<&str>) -> Result<(), String> {
        cfg_select! {
            target_family = "wasm" => state::set(key, value),
            _ => {
                self.host.set_state(key, value);
                Ok(())
            }
        }
    }

    /// `run:NAME`: runs the user's command, with a value for each of its placeholders. The error
    /// says why it did not start or did not finish.
    pub fn run_command(
        &self,
        name: &str,
        placeholders: &[(&str, &str)],
    ) -> Result<Outcome, String> {
        let placeholders: Vec<(String, String)> =
            placeholders.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        cfg_select! {
            target_family = "wasm" => commands::run(name, &placeholders),
            _ => self.host.run(name, placeholders),
        }
    }

    fn absolute(&self, path: &str) -> String {
        match (path.strip_prefix("~/"), path.trim_start_matches("./")) {
            _ if path.starts_with('/') => path.into(),
            (Some(rest), _) => format!("{}/{rest}", self.home().written()),
            (None, rest) => {
                let root = self.project().map_or(self.cwd(), |project| project.written());
                if rest == "." { root.into() } else { format!("{root}/{rest}") }
            }
        }
    }
}
