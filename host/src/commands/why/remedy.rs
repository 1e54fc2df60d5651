//! The lines of config that would change a verdict.

use hookcage_matching::below;
use toml_edit::Value;

use crate::audit::{About, Entry};

/// What hookcage's own rules mean. No config changes them.
const OWN_RULES: [(&str, &str); 5] = [
    (
        "unparsed",
        "A command or a patch that cannot be followed, so that no policy can vouch for it",
    ),
    ("failure", "A call that could not be judged. `hookcage doctor` finds the cause"),
    ("project", "A fault in the project's policies. `hookcage verify` names it"),
    ("approved", "You let this call through, with `hookcage approve`"),
    ("paused", "Your policies and the project's were off, by `hookcage pause`"),
];

pub fn of_host(rule: &str) -> Option<&'static str> {
    OWN_RULES.iter().find(|(name, _)| *name == rule).map(|(_, meaning)| *meaning)
}

pub fn off(policy: &str, rule: &str) -> Vec<String> {
    vec![
        format!("[policies.{policy}.rules]"),
        format!("{rule} = \"off\"  # or \"warn\", or \"ask\""),
    ]
}

/// The narrowest exceptions that cover what the rule `id` objected to. A project's own config need
/// not name the project.
pub fn exception(entry: &Entry, id: &str, policy: &str, is_in_project: bool) -> Vec<String> {
    let root = entry.project.as_deref();
    let line = |key: &str, glob: String| format!("{key} = {}", Value::from(glob));
    let project = root.filter(|_| !is_in_project).map(|root| line("project", literal(root)));
    let condition = |About { path, command, .. }: &About| match &path[..] {
        [] => {
            let word = |word: &Option<String>| match word.as_deref() {
                None | Some("") => "*".into(),
                Some(word) => literal(word).replace(|c: char| c.is_ascii_whitespace(), "?"),
            };
            line("command", Vec::from_iter(command.iter().map(word)).join(" "))
        }
        [only] => match root.and_then(|root| below(only, root)).filter(|rest| !rest.is_empty()) {
            Some(rest) => line("path", format!("./{}", literal(rest))),
            None => line("path", literal(only)),
        },
        both => {
            let forms = both.iter().map(|path| literal(path.trim_start_matches('/')));
            line("path", format!("/{{{}}}", Vec::from_iter(forms).join(",")))
        }
    };
    let mut conditions = Vec::from_iter(
        entry.about.iter().filter(|about| about.rule == id).map(|about| Some(condition(about))),
    );
    if conditions.is_empty() && project.is_some() {
        conditions.push(None);
    }
    let rule = id.rsplit('/').next().unwrap_or(id);
    let table = |condition: Option<String>| {
        let head = [format!("[[policies.{policy}.except]]"), format!("rules = [\"{rule}\"]")];
        head.into_iter().chain(condition).chain(project.clone())
    };
    conditions.into_iter().flat_map(table).collect()
}

/// A glob that matches only this text.
fn literal(text: &str) -> String {
    let escaped = |c| "\\*?[]{},!".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}
