//! `cases.txt`: calls, each with what a policy must answer. `docs/authoring.md` gives the format.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

/// What a case can expect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is a word of the format")]
pub enum Expected {
    Pass,
    Warn,
    Ask,
    Deny,
    Allow,
    Context,
    Hold,
    Rewrite,
}

const WORDS: [(&str, Expected); 8] = [
    ("pass", Expected::Pass),
    ("warn", Expected::Warn),
    ("ask", Expected::Ask),
    ("deny", Expected::Deny),
    ("allow", Expected::Allow),
    ("context", Expected::Context),
    ("hold", Expected::Hold),
    ("rewrite", Expected::Rewrite),
];

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        WORDS
            .iter()
            .filter(|(_, expected)| expected == self)
            .try_for_each(|(word, _)| f.write_str(word))
    }
}

/// A call, and what must come of it.
pub struct Case {
    /// A severity, or an effect.
    pub expected: Expected,
    /// Empty for [`Expected::Pass`].
    pub rule: String,
    /// As it is written, but with its line breaks.
    pub call: String,
}

pub enum Line {
    Case(Case),
    File { path: String, text: String },
    Settings(Map<String, Value>),
    Command { name: String, exit_code: i32, stdout: String },
}

/// The lines that are not blank or comments, each with its number and its text.
pub fn parse(text: &str) -> Result<Vec<(usize, &str, Line)>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    (lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')))
        .map(|(number, line)| {
            Ok((number, line, Line::parse(line).with_context(|| format!("line {number}"))?))
        })
        .collect()
}

impl Line {
    fn parse(line: &str) -> Result<Self> {
        let (word, rest) = split(line);
        let (first, after) = split(rest);
        Ok(match word {
            "file" => Self::File { path: first.into(), text: with_breaks(after) },
            "settings" => {
                let document = format!("settings = {}", if rest.is_empty() { "{}" } else { rest });
                let parsed = toml_edit::de::from_str::<Value>(&document).ok();
                let table = parsed
                    .and_then(|mut parsed| serde_json::from_value(parsed["settings"].take()).ok());
                Self::Settings(
                    table
                        .context(r#"expected a TOML table, as in `settings { key = "value" }`"#)?,
                )
            }
            "command" => {
                let (code, stdout) = split(after);
                let exit_code =
                    code.parse().ok().context("expected `command NAME EXIT-CODE OUTPUT`")?;
                Self::Command { name: first.into(), exit_code, stdout: with_breaks(stdout) }
            }
            _ => {
                let Some(&(_, expected)) = WORDS.iter().find(|(known, _)| *known == word) else {
                    let known =
                        WORDS.iter().map(|(word, _)| *word).chain(["file", "settings", "command"]);
                    let known = Vec::from_iter(known).join(", ");
                    bail!("unknown word `{word}`; a line starts with one of: {known}");
                };
                let (rule, call) =
                    if expected == Expected::Pass { ("", rest) } else { (first, after) };
                let is_rule =
                    expected == Expected::Pass || hookcage_manifest::check_name(rule).is_ok();
                ensure!(is_rule && !call.is_empty(), "expected `VERDICT RULE CALL` or `pass CALL`");
                let is_quoted = |quote| {
                    call.starts_with(quote)
                        && call[1..].find(quote) == Some(call.len().saturating_sub(2))
                };
                ensure!(
                    !['"', '\''].into_iter().any(is_quoted),
                    "leave out the quotes around the call"
                );
                let tool = split(call).0;
                ensure!(
                    !["write", "edit"].contains(&tool),
                    "`{tool}` would be a program; the tool starts with a capital"
                );
                let case = Case { expected, rule: rule.into(), call: with_breaks(call) };
                case.event().map(|_| Self::Case(case))?
            }
        })
    }
}

impl Case {
    /// The cases in the text of a `cases.txt`.
    pub fn all_in(text: &str) -> Result<Vec<Self>> {
        let case = |(_, _, line)| if let Line::Case(case) = line { Some(case) } else { None };
        Ok(parse(text)?.into_iter().filter_map(case).collect())
    }

    /// The call as Claude Code would send it, less its session and folder.
    pub fn event(&self) -> Result<Value> {
        let (word, rest) = split(&self.call);
        let (path, content) = split(rest);
        let tool = |name, input| json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input});
        let after = |key: &str, output| json!({"hook_event_name": word, "tool_name": "Bash", "tool_input": {"command": "make"}, key: output});
        let object = |text| {
            serde_json::from_str::<Map<_, _>>(text)
                .map(Value::Object)
                .context("its JSON is not valid")
        };
        let is_tool = word.starts_with("mcp__")
            || word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
        Ok(match word {
            _ if word.starts_with("{\"") => object(&self.call)?,
            "Prompt" => json!({"hook_event_name": "UserPromptSubmit", "prompt": rest}),
            "Stop" | "SessionStart" => json!({"hook_event_name": word}),
            "PostToolUse" => after("tool_response", json!({"stdout": rest})),
            "PostToolUseFailure" => after("error", json!(rest)),
            _ if is_tool && rest.starts_with('{') => tool(word, object(rest)?),
            "Read" => tool(word, json!({"file_path": path})),
            "Write" => tool(word, json!({"file_path": path, "content": content})),
            "Edit" => {
                tool(word, json!({"file_path": path, "old_string": "", "new_string": content}))
            }
            "Bash" => tool(word, json!({"command": rest})),
            _ => tool("Bash", json!({"command": self.call})),
        })
    }
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t'])
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start_matches([' ', '\t'])))
}

fn with_breaks(text: &str) -> String {
    text.replace('⏎', "\n")
}
