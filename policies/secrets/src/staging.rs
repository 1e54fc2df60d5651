//! Secret files on their way into git.

use hookcage_credentials::files::{TELLTALES, name};
use hookcage_sdk::{Args, Event, Finding, Git, listed, wildcard};

use crate::Settings;

pub fn judge(event: &Event, settings: &Settings) -> Vec<Finding> {
    let commands = event.runs().filter_map(|run| run.git());
    commands.filter_map(|git| Some(staged(event, &git, settings)?.about(&git.run))).collect()
}

fn staged(event: &Event, git: &Git, settings: &Settings) -> Option<Finding> {
    let args = git.args("");
    let adds = listed("add stage", git.verb) || git.verb == "update-index" && args.has("--add");
    if !adds || args.has("-n --dry-run -u --update") {
        return None;
    }
    let takes_all =
        args.operands.is_empty() && args.has("-A --all") || args.operands.contains(&":/");
    if args.has("-f --force")
        && (takes_all || args.operands.iter().any(|path| listed(". ./", path)))
    {
        let reason = "with `--force` this stages ignored files too, env files and keys \
            among them. Name the files to add.";
        return Some(Finding::ask("stage", reason));
    }

    let named = args.operands.iter().filter(|word| !word.starts_with(':'));
    let mut paths =
        Vec::from_iter(named.map(|path| git.locate(path).unwrap_or_else(|| format!("/…/{path}"))));
    paths.extend(git.locate(".").filter(|_| takes_all).map(|here| {
        let project = event.project().filter(|project| project.rest_of(&here).is_some());
        project.map_or(here, |project| project.written().into())
    }));
    let is_secret = |path: &String| {
        event.secrecy(path).is_some()
            && !settings.exempt.iter().any(|glob| event.covers(glob, path))
    };
    let is_tracked =
        |path: &String| event.facts().git_modified(std::slice::from_ref(path)).contains(path);
    let file = paths
        .iter()
        .map(|path| path.trim_end_matches('*').to_owned())
        .find(|path| is_secret(path) && !is_tracked(path));
    let file = file.or_else(|| untracked(event, &args, &paths).find(is_secret))?;
    let reason = format!(
        "this would stage {}, and put its secrets into git's history. Add it to .gitignore, \
         or name the other files.",
        event.shorten(&file)
    );
    Some(Finding::ask("stage", reason))
}

/// The new files below these paths and patterns that may be secret.
fn untracked<'a>(
    event: &'a Event,
    args: &'a Args,
    paths: &'a [String],
) -> impl Iterator<Item = String> + 'a {
    let folder = |path: &String| match path.find(['*', '?']) {
        Some(index) => path[..index].rsplit_once('/').map_or("/", |(folder, _)| folder).to_owned(),
        None => path.clone(),
    };
    // The shell's `*` leaves out hidden files.
    let is_hidden = move |file: &str, path: &str| {
        path.strip_suffix('*').is_some_and(|folder| {
            folder.ends_with('/')
                && file.strip_prefix(folder) == Some(name(file))
                && name(file).starts_with('.')
        })
    };
    let is_named = move |file: &String| {
        paths
            .iter()
            .any(|path| file.starts_with(path) || wildcard(path, file) && !is_hidden(file, path))
    };
    let is_excluded = move |file: &String| {
        let mut patterns = args
            .operands
            .iter()
            .filter_map(|word| word.strip_prefix(":!").or(word.strip_prefix(":(exclude)")));
        patterns
            .any(|pattern| wildcard(&format!("*/{}{{,/*}}", pattern.trim_end_matches('/')), file))
    };
    let found = event.facts().git_untracked(&Vec::from_iter(paths.iter().map(folder)), &TELLTALES);
    found.into_iter().filter(move |file| is_named(file) && !is_excluded(file))
}
