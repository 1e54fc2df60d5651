//! Secret files on their way into git.

use hookcage_credentials::files::{TELLTALES, name};
use hookcage_sdk::{Args, Event, Finding, Run, listed, wildcard};

use crate::Settings;

pub fn judge(event: &Event, settings: &Settings) -> Vec<Finding> {
    let runs = event.runs().filter(|run| run.program() == "git");
    runs.filter_map(|run| Some(staged(event, &run, settings)?.about(&run))).collect()
}

fn staged(event: &Event, run: &Run, settings: &Settings) -> Option<Finding> {
    let global = Args::of(&run.words(), "-C -c --git-dir --work-tree", true);
    let (verb, words) = global.operands.split_first()?;
    let args = Args::of(words, "", false);
    let adds = listed("add stage", verb) || *verb == "update-index" && args.has("--add");
    if !adds || args.has("-n --dry-run -u --update") {
        return None;
    }
    let folder = global.value("-C").map_or(".", |folder| folder);
    let locate = |path: &str| {
        run.locate(&if path.starts_with('/') { path.into() } else { format!("{folder}/{path}") })
    };
    let is_secret = |path: &String| {
        event.secrecy(path).is_some()
            && !settings.exempt.iter().any(|glob| event.covers(glob, path))
    };

    let takes_all =
        args.operands.is_empty() && args.has("-A --all") || args.operands.contains(&":/");
    let project = event.project().map(|project| project.written()).filter(|_| {
        !global.has("-C") && run.directory().is_some_and(|here| !event.is_scratch(here))
    });
    let whole = takes_all.then(|| {
        project
            .filter(|root| run.directory().is_some_and(|here| here.starts_with(root)))
            .unwrap_or(".")
    });
    let is_excluded = |path: &String| {
        let mut patterns = args
            .operands
            .iter()
            .filter_map(|word| word.strip_prefix(":!").or(word.strip_prefix(":(exclude)")));
        patterns.any(|pattern| {
            wildcard(
                &format!("{{,*/}}{}{{,/*}}", pattern.trim_end_matches('/')),
                &event.shorten(path),
            )
        })
    };
    for path in args.operands.iter().copied().filter(|word| !word.starts_with(':')).chain(whole) {
        if args.has("-f --force") && (takes_all || listed(". ./", path)) {
            let reason = "with `--force` this stages ignored files too, env files and keys among them. Name the files to add.";
            return Some(Finding::ask("stage", reason));
        }
        let absolute = locate(path).unwrap_or_else(|| format!("/{path}"));
        let (start, pattern) = match absolute.find(['*', '?']) {
            Some(index) => (
                absolute[..index].rsplit_once('/').map_or("/", |(start, _)| start),
                name(&absolute),
            ),
            None => (&*absolute, "*"),
        };
        let is_matched = |file: &String| {
            wildcard(pattern, name(file)) && !(path == "*" && name(file).starts_with('.'))
        };
        let below = || {
            event
                .facts()
                .git_untracked(start, &TELLTALES)
                .into_iter()
                .find(|file| is_secret(file) && is_matched(file) && !is_excluded(file))
        };
        if let Some(file) =
            Some(absolute.replace("/./", "/").replace("/./", "/")).filter(is_secret).or_else(below)
        {
            let reason = format!(
                "this would stage {}, and put its secrets into git's history. Add it to .gitignore, or name the other files.",
                event.shorten(&file)
            );
            return Some(Finding::ask("stage", reason));
        }
    }
    None
}
