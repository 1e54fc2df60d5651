//! Recursive deletes in the shells of Windows, which WSL can start. Their paths are not followed, so
//! only a target on a drive or in the user's profile is known.

use hookcage_sdk::{Finding, Run, is_rebuilt, listed};

pub fn run(run: &Run) -> Option<Finding> {
    if !listed("cmd powershell pwsh remove-item", run.program()) {
        return None;
    }
    let text = run.to_string().to_ascii_lowercase();
    let deletes = |statement: &str| {
        let words =
            Vec::from_iter(statement.split_whitespace().map(|word| word.trim_matches(['"', '\''])));
        let is_launch = |word: &&str| {
            listed("cmd powershell pwsh bypass", word) || word.starts_with(['/', '-'])
        };
        let is_rooted = |word: &&str| {
            word.get(1..2) == Some(":") || word.contains("userprofile") || word.starts_with("~\\")
        };
        let is_kept = |word: &str| !word.split(['\\', '/']).any(is_rebuilt);
        words
            .iter()
            .find(|word| !is_launch(word))
            .is_some_and(|verb| listed("rd rmdir del remove-item", verb))
            && words.iter().any(|word| listed("/s -recurse", word))
            && words.iter().any(|word| is_rooted(word) && is_kept(word))
    };
    text.split([';', '&', '|']).any(deletes).then(|| {
        Finding::ask(
            "outside",
            "this would delete a folder of Windows, and all that is in \
            it. Name only the files that have to go.",
        )
    })
}
