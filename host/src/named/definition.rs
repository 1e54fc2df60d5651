//! A named command, as a config defines it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookcage_contract::Reliance;
use hookcage_matching::listed;
use serde::{Deserialize, Serialize};

use super::{TIME_IN_ALL, Values};
use crate::home::Home;
use crate::machine::Disk;

/// In seconds.
const DEFAULT_TIMEOUT: u64 = 10;

/// Stands in `env.PATH` for the user's own, until `add` or `trust` puts that in.
pub const OWN_PATH: &str = "$PATH";

const SHELLS: &str = "sh bash dash zsh ksh fish";

/// What makes programs take an argument as an option, a command, or a file of arguments.
const OPTION_STARTS: [char; 3] = ['-', '+', '@'];

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    /// The program and its arguments.
    pub run: Vec<String>,
    /// Each stands in the arguments as `{name}`. Other braces are text.
    #[serde(default)]
    placeholders: Vec<String>,
    /// It does not work in the project, so it runs in home, and needs no trust.
    #[serde(default)]
    pub anywhere: bool,
    #[serde(default)]
    pub event_on_stdin: bool,
    #[serde(default)]
    pub detach: bool,
    /// In seconds.
    #[serde(default = "default_timeout")]
    pub timeout: u64,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Variables, each with the command whose output it is set to.
    #[serde(default)]
    pub secrets: BTreeMap<String, String>,
}

fn default_timeout() -> u64 {
    DEFAULT_TIMEOUT
}

impl Definition {
    pub fn program(&self) -> &str {
        self.run.first().map_or("", String::as_str)
    }

    /// Checks what the types alone cannot. `all` are the commands of the same config.
    pub fn check(&self, all: &BTreeMap<String, Self>) -> Result<()> {
        ensure!(!self.program().is_empty(), "`run` needs a program");
        let most = TIME_IN_ALL.as_secs();
        ensure!((1..=most).contains(&self.timeout), "`timeout` is from 1 to {most} seconds");
        for variable in self.env.keys().chain(self.secrets.keys()) {
            let is_name = variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            ensure!(is_name && !variable.is_empty(), "{variable:?} is not a variable's name");
        }
        for source in self.secrets.values() {
            let found = all.get(source).with_context(|| {
                format!(
                    "no command is named `{source}`; add `[commands.{source}]`, with a `run` that \
                     prints the secret and `anywhere = true`"
                )
            })?;
            ensure!(
                found.placeholders.is_empty() && found.secrets.is_empty() && !found.detach,
                "`{source}` gives a secret, so it can have no `placeholders`, `secrets` or `detach`"
            );
        }
        self.placeholders.iter().try_for_each(|name| self.check_placeholder(name))
    }

    fn check_placeholder(&self, name: &str) -> Result<()> {
        hookcage_manifest::check_name(name).map_err(|cause| anyhow!("a placeholder: {cause}"))?;
        let mark = &format!("{{{name}}}");
        ensure!(!self.program().contains(mark), "the program cannot be a placeholder");
        ensure!(self.run.iter().any(|word| word.contains(mark)), "no argument has {mark}");
        ensure!(
            !self.shell_code().iter().any(|word| word.contains(mark)),
            "{mark} is in a shell's script; give it after the script, and use \"$1\" there"
        );
        for (start, _) in self.run.iter().filter_map(|word| word.split_once(mark)) {
            ensure!(
                !start.starts_with('-') || start.contains('='),
                "{mark} could choose an option; make it an argument of its own, or put it after `=`"
            );
        }
        Ok(())
    }

    /// If it starts a shell, the words from there up to and with its script or the script's file.
    fn shell_code(&self) -> &[String] {
        let is_shell = |word: &String| listed(SHELLS, word.rsplit('/').next().unwrap_or(word));
        let words = &self.run[self.run.iter().position(is_shell).unwrap_or(self.run.len())..];
        let is_option = |word: &str| word.starts_with(['-', '+']);
        let takes_value = |word: &str| match word.strip_prefix("--") {
            Some(long) => listed("rcfile init-file", long),
            None => is_option(word) && word.contains(['o', 'O']),
        };
        let script = words
            .array_windows()
            .position(|[before, word]| !is_option(word) && !takes_value(before));
        &words[..script.map_or(words.len(), |index| index + 2)]
    }

    /// Refuses a definition that would make a policy fail, or pass what it should not.
    pub fn check_reliance(&self, reliance: &Reliance) -> Result<()> {
        let Reliance { fills, requires, event, outcome, .. } = reliance;
        if let Some(name) = self.placeholders.iter().find(|name| !fills.contains(name)) {
            bail!("the policy has no value for its placeholder `{name}`; it has {fills:?}");
        }
        if let Some(name) = requires.iter().find(|name| !self.placeholders.contains(name)) {
            bail!("it needs {{{name}}} in its arguments, and `placeholders = [\"{name}\"]`");
        }
        ensure!(!event || self.event_on_stdin, "it needs `event-on-stdin = true`");
        ensure!(!(*outcome && self.detach), "the policy needs its outcome, so it cannot `detach`");
        Ok(())
    }

    pub fn wants_own_path(&self) -> bool {
        self.env.get("PATH").is_some_and(|path| path.contains(OWN_PATH))
    }

    /// Its `env.PATH`, with the absolute folders of this process's in place of `$PATH`. Those in
    /// `project`, such as an active virtual environment's, are left out.
    pub fn settled_path(&self, project: Option<&Path>) -> Option<String> {
        let own = std::env::var("PATH").unwrap_or_default();
        let is_kept = |folder: &&str| {
            let resolved = Disk::default().locate(folder).resolved;
            folder.starts_with('/')
                && project.is_none_or(|root| !Path::new(&resolved).starts_with(root))
        };
        let own = Vec::from_iter(own.split(':').filter(is_kept)).join(":");
        // An empty entry would stand for the working directory.
        Some(
            self.env.get("PATH")?.replace(OWN_PATH, if own.is_empty() { "/usr/bin" } else { &own }),
        )
    }

    /// Whether the program is the same whatever `PATH` is.
    pub fn is_settled(&self) -> bool {
        let program = self.program();
        program.starts_with('/')
            || program.contains('/') && !program.starts_with('~') && !self.anywhere
    }

    /// The program, as this process finds it.
    pub fn settled_program(&self, home: &Home) -> Result<String> {
        let program = self.program();
        if self.is_settled() {
            return Ok(program.into());
        }
        let path = program
            .strip_prefix("~/")
            .map_or_else(|| Path::new(program).into(), |rest| home.join(rest));
        let found =
            which::which(path).ok().with_context(|| format!("there is no program `{program}`"))?;
        Ok(std::path::absolute(found)?.to_str().context("its path is not UTF-8")?.into())
    }

    /// The arguments, with each value as a part of one. A value's own braces are text.
    pub fn fill(&self, values: &Values) -> Result<Vec<String>> {
        let values =
            Vec::from_iter(values.iter().filter(|(name, _)| self.placeholders.contains(name)));
        if let Some(name) =
            self.placeholders.iter().find(|name| values.iter().all(|(given, _)| given != *name))
        {
            bail!("it takes the placeholders {:?}, and was given no `{name}`", self.placeholders);
        }
        let fill = |template: &String| {
            let mut parts = template.split('{');
            let mut word = String::from(parts.next().unwrap_or_default());
            for part in parts {
                let value = part.split_once('}').and_then(|(name, rest)| {
                    Some([&values.iter().find(|(given, _)| given == name)?.1, rest])
                });
                word.extend(value.unwrap_or(["{", part]));
            }
            ensure!(
                !word.starts_with(OPTION_STARTS) || template.starts_with(OPTION_STARTS),
                "the value {word:?} could be taken for an option"
            );
            Ok(word)
        };
        self.run.iter().skip(1).map(fill).collect()
    }
}

/// All that the user should know before they approve it.
impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.run)?;
        self.placeholders
            .iter()
            .try_for_each(|name| write!(f, ", where the policy chooses {{{name}}}"))?;
        self.env.iter().try_for_each(|(name, value)| write!(f, ", with {name}={value:?}"))?;
        self.secrets
            .iter()
            .try_for_each(|(name, from)| write!(f, ", with {name} from `{from}`"))?;
        let traits = [
            (self.anywhere, ", in your home folder"),
            (self.event_on_stdin, ", given the event"),
            (self.detach, ", in the background"),
        ];
        traits.iter().filter(|(has, _)| *has).try_for_each(|(_, text)| f.write_str(text))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with(run: &[&str]) -> Definition {
        serde_json::from_value(json!({"run": run, "placeholders": ["a", "b"]})).unwrap()
    }

    #[test]
    fn a_value_stays_within_one_argument() {
        let fill = |a: &str, b: &str| {
            let values = vec![("a".into(), a.into()), ("b".into(), b.into())];
            with(&["x", "{a}{b}", "--to={a}", "{{.Name}} {c}"]).fill(&values)
        };
        assert_eq!(
            fill("{b} $(x)", "; y").unwrap(),
            ["{b} $(x); y", "--to={b} $(x)", "{{.Name}} {c}"]
        );
        for (a, b) in [("--help", ""), ("", "-x"), ("@list", ""), ("+!x", "")] {
            assert!(fill(a, b).unwrap_err().to_string().contains("an option"), "{a}{b}");
        }
        assert!(with(&["x", "{a}", "{b}"]).fill(&vec![("a".into(), "1".into())]).is_err());
    }

    #[test]
    fn a_placeholder_cannot_be_code_or_an_option() {
        for (run, fault) in [
            (&["{a}", "{b}"][..], "the program"),
            (&["x", "{a}"], "no argument has {b}"),
            (&["x", "-{a}", "{b}"], "choose an option"),
            (&["x", "--o{a}=1", "{b}"], "choose an option"),
            (&["/bin/sh", "-c", "echo {a}", "{b}"], "a shell's script"),
            (&["bash", "--norc", "-eo", "pipefail", "-c", "echo {a}", "{b}"], "a shell's script"),
            (&["bash", "-c", "-O", "extglob", "echo {a}", "{b}"], "a shell's script"),
            (&["fish", "--command={a}", "--x={b}"], "a shell's script"),
            (&["sh", "{a}", "{b}"], "a shell's script"),
            (&["env", "bash", "-ec", "--", "{a}", "{b}"], "a shell's script"),
        ] {
            let error = with(run).check(&BTreeMap::new()).unwrap_err();
            assert!(error.to_string().contains(fault), "{run:?}: {error}");
        }
        with(&["sh", "-c", "echo \"$1\"", "sh", "{a}", "--to={b}"])
            .check(&BTreeMap::new())
            .unwrap();
    }
}
