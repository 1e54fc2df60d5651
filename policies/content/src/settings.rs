//! What to check, and in which files.

use hookcage_sdk::{File, Glob, List};
use serde::Deserialize;

use crate::phrases::Phrases;

pub const MARKDOWN: &str = "*.{md,markdown,mdx}";
const INSTRUCTIONS: &str = "{CLAUDE,AGENTS}.md";
const INSTRUCTION_TOKENS: usize = 10_000;

/// Files that by custom have a top heading for each part.
const IN_PARTS: &str = "{changelog,changes,history,news,release,summary,slides}*";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// `None` for the default warnings.
    pub check: Option<Vec<Check>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[serde(expecting = "a table such as { files = [\"*.md\"], alt-text = true }")]
pub struct Check {
    pub files: List<Glob>,
    pub front_matter: List<String>,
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

    pub fn validate(&self) -> Result<(), String> {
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
        let has_list = !self.front_matter.is_empty() || !self.banned.branches.is_empty();
        let has_limit = self.title.or(self.description).is_some() || self.max_tokens.is_some();
        Err(if self.files.is_empty() {
            "it has no files; add globs, as in `files = [\"docs/**/*.md\"]`"
        } else if self.front_matter.iter().any(|key| key.trim().is_empty()) {
            "`front-matter` has an empty key; remove it"
        } else if self.banned.whole.is_some() {
            "`banned` has an empty phrase; remove it"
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
