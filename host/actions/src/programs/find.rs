//! `find`, whose `-delete` and `-exec` act on what its tests select.
//!
//! The tree is not searched. With no test that narrows it, the selection is all that a starting
//! point holds. With `-name`, it is the names that match there, and unknown ones further down.

use super::launchers::for_items;
use super::{Call, listed};
use crate::options;
use crate::shell::{Result, Shell, Stream, Word};

/// Words of an expression that spare no file.
const BROAD: &str = "-depth -d -xdev -mount -follow -prune -ls -a -and -true";

/// Tests of a file's name or path. Negated, they spare a few files and take the rest.
const BY_NAME: &str = "-name -iname -path -ipath -wholename -regex -iregex";

/// The tests and actions between two `-o`s.
#[derive(Clone, Default)]
struct Branch {
    names: Vec<Word>,
    /// Whether some other test decides what is selected.
    narrowed: bool,
    /// The patterns of the negated tests, and of the tests that earlier branches take.
    spared: Vec<String>,
    /// Whether `-mindepth` leaves out what a starting point holds directly.
    is_deep: bool,
    deletes: bool,
    prints: bool,
    commands: Vec<Vec<Word>>,
}

pub fn follow(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut words =
        call.words.iter().skip_while(|word| listed("-H -L -P -E -x", &word.text())).peekable();
    let mut roots = Vec::new();
    while let Some(root) = words.next_if(|word| !word.text().starts_with(['-', '(', '!'])) {
        roots.push(root.clone());
    }
    if roots.is_empty() {
        roots.push(Word::literal("."));
    }

    select(shell, &roots, &parse(words))
}

/// `fd PATTERN FOLDER… -x COMMAND`, which leaves out ignored and hidden files.
pub fn fd(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut parts = call.words.splitn(2, |word| listed("-x --exec -X --exec-batch", &word.text()));
    let valued = "-e --extension -t --type -E --exclude -d --max-depth --changed-before";
    let args = options::sort(parts.next().unwrap_or_default(), valued, false);
    let mut commands = Vec::from_iter(parts.next().map(<[Word]>::to_vec));
    for command in
        commands.iter_mut().filter(|command| !Word::join(&**command, " ").text().contains('{'))
    {
        command.push(Word::literal("{}"));
    }
    let takes_all = args
        .operands
        .first()
        .is_none_or(|pattern| listed(". .*", &pattern.text()) || pattern.is_empty());
    let narrowed = !takes_all || args.has("-e --extension --changed-before");
    let here = [Word::literal(".")];
    let roots = args.operands.get(1..).filter(|roots| !roots.is_empty()).unwrap_or(&here);
    select(shell, roots, &[Branch { narrowed, commands, ..Branch::default() }])
}

fn select(shell: &mut Shell, roots: &[Word], branches: &[Branch]) -> Result<Stream> {
    let prints_all = branches
        .iter()
        .all(|branch| !branch.prints && !branch.deletes && branch.commands.is_empty());
    let mut output = Stream::SILENT;
    for branch in branches {
        for root in roots {
            for ending in branch.endings(root) {
                let item = Word::join([root, &ending], "/");
                shell.charge(1, item.len())?;
                if branch.deletes {
                    shell.delete(&item, true)?;
                }
                for command in &branch.commands {
                    output.extend(for_items(
                        shell,
                        command,
                        Some("{}"),
                        std::slice::from_ref(&item),
                    )?);
                }
                if branch.prints || prints_all {
                    output.extend(Stream::of(item.line()));
                }
            }
        }
    }
    Ok(output)
}

fn parse<'a>(mut words: impl Iterator<Item = &'a Word>) -> Vec<Branch> {
    let (mut branches, mut branch) = (Vec::new(), Branch::default());
    let mut patterns = Vec::new();
    // Whether each open bracket is negated, and whether the next test is.
    let (mut groups, mut negates_next) = (Vec::new(), false);
    while let Some(word) = words.next() {
        let negated =
            std::mem::take(&mut negates_next) != groups.last().is_some_and(|group| *group);
        match word.text().as_str() {
            "!" | "-not" => negates_next = true,
            "(" => groups.push(negated),
            ")" => drop(groups.pop()),
            "-o" | "-or" if groups.is_empty() => {
                let spared = patterns.clone();
                branches
                    .push(std::mem::replace(&mut branch, Branch { spared, ..Branch::default() }));
            }
            "-o" | "-or" => {}
            // Tests that come after it spare nothing.
            "-delete" => branches.push(Branch {
                deletes: true,
                prints: false,
                commands: Vec::new(),
                ..branch.clone()
            }),
            "-print" | "-print0" => branch.prints = true,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let command = words.by_ref().take_while(|word| !listed("; +", &word.text()));
                branch.commands.push(command.cloned().collect());
            }
            test if negated && listed(BY_NAME, test) => {
                branch.spared.extend(words.next().map(Word::text))
            }
            test if listed(BY_NAME, test)
                && let Some(pattern) = words.next() =>
            {
                patterns.push(pattern.text());
                if listed("-name -iname", test) {
                    branch.names.push(pattern.clone());
                } else {
                    branch.narrowed = true;
                }
            }
            "-type" => {
                branch.narrowed |= words.next().is_some_and(|kind| !listed("f d", &kind.text()))
            }
            "-mindepth" => {
                branch.is_deep = words.next().is_some_and(|depth| !listed("0 1", &depth.text()))
            }
            "-maxdepth" => drop(words.next()),
            test => branch.narrowed |= !listed(BROAD, test),
        }
    }
    branches.push(branch);
    branches
}

impl Branch {
    /// What follows a starting point in the paths that this selects.
    fn endings(&self, root: &Word) -> Vec<Word> {
        let unknown = Word::opaque("…");
        if self.narrowed && self.names.is_empty() {
            return vec![unknown];
        } else if self.names.is_empty() {
            return vec![Word::pattern(if self.spared.is_empty() { "*" } else { "!(…)" })];
        }
        // One pattern cannot be taken from another, so a name with a wildcard may be spared,
        // unless what is spared is a folder.
        let may_be_spared = |name: &String| {
            let path = format!("{}/{name}", root.trim_end('/').text());
            // Braces are plain text to `find`.
            let plain = |text: &str| text.replace('{', "\0");
            let spares = |pattern: &str| {
                [name, &path].iter().any(|text| fast_glob::glob_match(plain(pattern), plain(text)))
            };
            let is_unsure =
                |pattern: &String| name.contains(['*', '?', '[']) && !pattern.ends_with("/*");
            self.spared.iter().any(|pattern| is_unsure(pattern) || spares(pattern))
        };
        let names = self.names.iter().filter_map(Word::known);
        let direct = names.filter(|name| !self.narrowed && !self.is_deep && !may_be_spared(name));
        let deeper = self.names.iter().map(|name| Word::join([&unknown, name], "/"));
        direct.map(|name| Word::pattern(&name)).chain(deeper).collect()
    }
}
