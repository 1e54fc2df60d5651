//! Ways to get past a repository's commit and push hooks.

use hookcage_sdk::{Finding, Git, Run, listed};

use crate::push;

/// The verbs that run hooks which can refuse them.
const HOOKED: &str = "commit push merge rebase am pull cherry-pick revert";

const VALUED: &str =
    "-m --message -F --file -C -c -t --template --author --date --trailer -X -s --strategy";

/// Whether a variable tells a hook manager to stand down.
fn switches_off((name, value): (&str, &str)) -> bool {
    match name {
        "HUSKY" | "LEFTHOOK" => listed("0 false", value),
        _ if name.starts_with("GIT_CONFIG_") => is_hooks_path(value),
        _ => {
            listed(
                "SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS",
                name,
            ) && !value.is_empty()
        }
    }
}

fn is_hooks_path(setting: &str) -> bool {
    setting.to_ascii_lowercase().contains("core.hookspath")
}

fn finding() -> Finding {
    Finding::ask(
        "skip-hooks",
        "this skips the checks that the repository runs on commits and pushes. Fix what \
         they report.",
    )
}

pub fn judge(git: &Git) -> Option<Finding> {
    let skips = if git.verb == "config" {
        let args = git.args("-f --file");
        let mut words = args.operands.iter().skip_while(|word| !is_hooks_path(word));
        let is_unset = args.has("--unset --unset-all") || args.operand(0) == "unset";
        words.next().is_some()
            && (is_unset
                || words.next().map(|folder| folder.to_ascii_lowercase()).is_some_and(|folder| {
                    folder.is_empty() || folder.starts_with("/dev/") || folder.starts_with("/tmp")
                }))
    } else if listed(HOOKED, git.verb) {
        // For `commit`, `-s` signs off and takes no value.
        let valued = match git.verb {
            "push" => push::VALUED,
            "commit" => VALUED.trim_end_matches(" -X -s --strategy"),
            _ => VALUED,
        };
        let args = git.args(valued);
        args.has_exactly("--no-verify --no-verif --no-veri")
            || git.verb == "commit" && args.has("-n")
            || git.global.values("-c").any(|setting| is_hooks_path(setting))
            || git.run.environment().any(switches_off)
    } else {
        false
    };
    skips.then(finding)
}

/// `pre-commit uninstall` and its like.
pub fn manager(run: &Run) -> Option<Finding> {
    (listed("pre-commit husky lefthook", run.program())
        && run.options("").operand(0) == "uninstall")
        .then(finding)
}
