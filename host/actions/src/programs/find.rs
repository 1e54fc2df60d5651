//! `find`, whose `-delete` and `-exec` act on what its tests select.
//!
//! The tree is not searched. With no test that narrows it, the selection is all that a starting
//! point holds. With `-name`, it is the names that match there, and unknown ones further down.

use super::launchers::with_each;
use super::listed;
use crate::shell::{Result, Shell, Word};

/// Words of an expression that spare no file.
const BROAD: &str = "-depth -d -xdev -mount -follow -print -print0 -ls -a -and -true ( )";

/// The same, for those that take a value.
const BROAD_WITH_VALUE: &str = "-mindepth -maxdepth";

pub fn follow(shell: &mut Shell, args: &[Word]) -> Result<Option<Word>> {
    let mut words =
        args.iter().skip_while(|word| listed("-H -L -P -E -x", &word.text())).peekable();
    let mut roots = Vec::new();
    while let Some(root) = words.next_if(|word| !word.text().starts_with(['-', '(', '!'])) {
        roots.push(root.clone());
    }
    if roots.is_empty() {
        roots.push(Word::literal("."));
    }

    let (mut names, mut commands) = (Vec::new(), Vec::new());
    let (mut deletes, mut narrowed) = (false, false);
    while let Some(word) = words.next() {
        match word.text().as_str() {
            "-delete" => deletes = true,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let command = words.by_ref().take_while(|word| !listed("; +", &word.text()));
                commands.push(command.cloned().collect::<Vec<_>>());
            }
            "-name" | "-iname" => names.extend(words.next()),
            "-type" => narrowed |= words.next().is_some_and(|kind| !listed("f d", &kind.text())),
            // Alternatives are names or tests, and those are counted on their own.
            "-o" | "-or" => {}
            test if listed(BROAD_WITH_VALUE, test) => drop(words.next()),
            test => narrowed |= !listed(BROAD, test),
        }
    }

    let pattern =
        |name: &&Word| name.known().map_or_else(|| (*name).clone(), |name| Word::pattern(&name));
    let endings: Vec<_> = match names[..] {
        _ if narrowed => vec![Word::opaque("…")],
        [] => vec![Word::pattern("*")],
        _ => names.iter().map(pattern).chain([Word::opaque("…")]).collect(),
    };
    shell.charge(roots.len().saturating_mul(endings.len()), 0)?;
    let selected: Vec<_> = roots
        .iter()
        .flat_map(|root| endings.iter().map(move |ending| Word::join([root, ending], "/")))
        .collect();

    for item in &selected {
        if deletes {
            shell.delete(item, true)?;
        }
        commands.iter().try_for_each(|command| with_each(shell, command, "{}", item))?;
    }
    Ok(commands.is_empty().then(|| Word::join(&selected, "\n").line()))
}
