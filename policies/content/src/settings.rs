//! What to check, and in which files.

use hookcage_sdk::{File, Glob};
use serde::Deserialize;

use crate::phrases::Phrases;

const MARKDOWN: &str = "*.{md,markdown,mdx}";
const INSTRUCTIONS: &str = "{CLAUDE,AGENTS}.md";
const INSTRUCTION_TOKENS: usize = 10_000;

/// Files that by custom have a top heading for each part.
const IN_PARTS: &str = "{changelog,changes,history,news,release,summary,slides}*";

#[derive(Default, Deserialize)]
#[serde(try_from = "Given")]
pub struct Settings {
    check: Vec<Check>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    check: Option<Vec<Check>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[serde(expecting = "a table such as { files = [\"*.md\"], alt-text = true }")]
pub struct Check {
    files: Vec<Glob>,
    pub front_matter: Vec<String>,
    pub title: Option<Length>,
    pub description: Option<Length>,
    pub one_heading: bool,
    pub alt_text: bool,
    pub banned: Phrases,
    pub max_tokens: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { min = 10, max = 60 }")]
pub struct Length {
    #[serde(default)]
    pub min: usize,
    pub max: Option<usize>,
}

impl Settings {
    /// The globs of all the files that the policy looks at.
    pub fn files(&self) -> Vec<Glob> {
        match self.is_default() {
            true => Glob::try_from(MARKDOWN.to_owned()).into_iter().collect(),
            false => self.check.iter().flat_map(|check| check.files.clone()).collect(),
        }
    }

    pub fn is_default(&self) -> bool {
        self.check.is_empty()
    }

    /// The user's checks that cover a file.
    pub fn checks(&self, file: &File) -> Vec<&Check> {
        self.check.iter().filter(|check| check.covers(file)).collect()
    }
}

impl TryFrom<Given> for Settings {
    type Error = String;

    fn try_from(Given { check }: Given) -> Result<Self, String> {
        if check.as_ref().is_some_and(Vec::is_empty) {
            return Err("`check` is empty; add a table to it, or remove it for the defaults".into());
        }
        let check = check.unwrap_or_default();
        for (number, check) in (1..).zip(&check) {
            check.validate().map_err(|error| format!("check {number}: {error}"))?;
        }
        Ok(Self { check })
    }
}

impl Check {
    /// What a file gets when there are no settings.
    pub fn default_for(file: &File) -> Option<Self> {
        (file.matches(MARKDOWN) && !file.is_scratch()).then(|| Self {
            one_heading: !file.matches(IN_PARTS),
            alt_text: true,
            max_tokens: file.matches(INSTRUCTIONS).then_some(INSTRUCTION_TOKENS),
            ..Self::default()
        })
    }

    pub fn covers(&self, file: &File) -> bool {
        self.files.iter().any(|glob| glob.covers(file))
    }

    /// Whether a glob picks the file by its name or kind, and not as one of all in a folder.
    pub fn names(&self, file: &File) -> bool {
        self.files.iter().any(|glob| !glob.ends_with(['*', '/']) && file.matches(glob))
    }

    fn validate(&self) -> Result<(), String> {
        for (key, length) in [("title", self.title), ("description", self.description)] {
            return Err(match length {
                Some(Length { min: 0, max: None }) => {
                    format!("`{key}` sets no limit; give it a `min` above 0 or a `max`")
                }
                Some(Length { min, max: Some(max) }) if min > max => {
                    format!("`{key}` has a `min` of {min}, above its `max` of {max}; swap them")
                }
                _ => continue,
            });
        }
        let has_list = !self.front_matter.is_empty() || !self.banned.is_empty();
        let has_limit = self.title.or(self.description).is_some() || self.max_tokens.is_some();
        Err(if self.files.is_empty() {
            "it has no files; add globs, as in `files = [\"docs/**/*.md\"]`"
        } else if self.front_matter.iter().any(|key| key.trim().is_empty()) {
            "`front-matter` has an empty key; remove it"
        } else if self.max_tokens == Some(0) {
            "`max-tokens` is 0; raise it, or remove it for no limit"
        } else if !(has_list || has_limit || self.one_heading || self.alt_text) {
            "it checks nothing; add `front-matter`, `title`, `description`, `one-heading`, \
            `alt-text`, `banned` or `max-tokens`"
        } else {
            return Ok(());
        }
        .into())
    }
}
