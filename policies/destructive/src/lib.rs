//! Stops recursive deletion of home, root, the project and `.git`.

use hookcage_sdk::{Delete, Event, Extent, File, Finding, Unknown, policy};

/// A repository's `.git`, and the parts of it that hold the history.
const HISTORY: &str = "**/{.git,.git/objects,.git/refs}";

#[policy(
    name = "destructive",
    on = "pre-tool",
    actions = "delete",
    rule("root", "Deleting the root of the file system"),
    rule("home", "Deleting or moving the home directory, or a folder that holds it"),
    rule("project", "Deleting or moving the project, or a folder that holds it"),
    rule("git", "Deleting or moving a repository's history"),
    rule("unset-variable", "A delete that would take one of these if a variable is empty")
)]
fn check(event: &Event) -> Vec<Finding> {
    let certain = event.deletes().filter_map(|delete| judge(event, &delete));
    let possible = event.unknowns().filter_map(|unknown| judge_unset(event, &unknown));
    certain.chain(possible).collect()
}

/// Something that must not be deleted.
struct Loss {
    rule: &'static str,
    what: &'static str,
}

fn loss(event: &Event, path: &File) -> Option<Loss> {
    let project = event.project();
    let (rule, what) = if path.forms().any(|form| form == "/") {
        ("root", "the whole file system")
    } else if event.home().is_within(path) {
        ("home", "the home directory")
    } else if project.is_some_and(|project| project.is_within(path)) {
        ("project", "the whole project")
    } else if path.matches(HISTORY) && !path.is_scratch() {
        ("git", "the repository's history")
    } else {
        return None;
    };
    Some(Loss { rule, what })
}

fn judge(event: &Event, delete: &Delete) -> Option<Finding> {
    if delete.extent == Extent::Entry {
        return None;
    }
    let Loss { rule, what } = loss(event, delete)?;
    let verb = if delete.moved { "move away" } else { "delete" };
    let every = if delete.extent == Extent::Contents { "everything in " } else { "" };
    let harm = format!("this would {verb} {what} ({every}{delete}).");

    // Dropping the `.git` of a clone inside the project is how people vendor code.
    if rule == "git" && delete.surely_matches("*/**/.git") {
        return Some(Finding::ask(rule, format!("{harm} Check that it has no unpushed work.")));
    }
    let instead = "Name only the files that have to go, or ask the user to do it.";
    Some(Finding::deny(rule, format!("{harm} {instead}")))
}

fn judge_unset(event: &Event, unknown: &Unknown) -> Option<Finding> {
    // An empty variable leaves `/.git`, which is no repository.
    let path = unknown.if_unset.filter(File::exists)?;
    let (word, Loss { what, .. }) = (unknown.text, loss(event, &path)?);
    let reason = format!(
        "`{word}` uses a variable that this command does not set. If it is empty, this deletes \
         {what}. Write the path out, or use `${{NAME:?}}`."
    );
    Some(Finding::ask("unset-variable", reason))
}

#[cfg(test)]
mod tests {
    use hookcage_sdk::testing::{HOME, PROJECT, pre_tool};

    use super::*;

    fn rules(path: &str, extent: Extent) -> Vec<String> {
        let findings = check(&pre_tool().delete(path, extent).build());
        findings.into_iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn the_largest_loss_names_the_rule() {
        assert_eq!(rules("/", Extent::Contents), ["root"]);
        assert_eq!(rules("/home", Extent::Tree), ["home"]);
        assert_eq!(rules(HOME, Extent::Tree), ["home"]);
        assert_eq!(rules(PROJECT, Extent::Contents), ["project"]);
        assert_eq!(rules(".git", Extent::Tree), ["git"]);
    }

    #[test]
    fn ordinary_clean_up_passes() {
        for path in ["build", "/home/developer", "/tmp/clone/.git", ".github"] {
            assert!(rules(path, Extent::Tree).is_empty(), "{path}");
        }
    }
}
