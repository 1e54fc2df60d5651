//! A git command, split into git's own options, the verb and the verb's arguments.

use hookcage_sdk::{Args, Event, Run};

pub struct Command<'a> {
    pub event: &'a Event,
    pub run: Run<'a>,
    /// The options before the verb.
    pub global: Args<'a>,
    pub verb: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Command<'a> {
    /// `None` if the program is not git, or only prints help.
    pub fn new(event: &'a Event, run: Run<'a>) -> Option<Self> {
        let mut words = run.words();
        match run.program() {
            "git" => {}
            "git-filter-repo" | "bfg" => words.insert(0, "filter-repo"),
            _ => return None,
        }
        let global = Args::of(&words, "-C -c --git-dir --work-tree --namespace --config-env", true);
        let (verb, words) =
            global.operands.split_first().map(|(verb, rest)| (*verb, rest.to_vec()))?;
        let asks_for_help = words.first().is_some_and(|first| ["--help", "-h"].contains(first));
        (!asks_for_help).then_some(Self { event, run, global, verb, words })
    }

    /// The verb's arguments. `valued` lists its options that take a value.
    pub fn args(&self, valued: &str) -> Args<'a> {
        // `-uno` and `-Skey` carry an optional value, and are no clusters.
        let is_plain = |word: &&str| {
            self.verb != "commit"
                || !word.starts_with("-u") && !word.starts_with("-S")
                || word.contains(' ')
        };
        Args::of(&Vec::from_iter(self.words.iter().copied().filter(is_plain)), valued, false)
    }

    /// A path that is given to the verb, from the root.
    pub fn locate(&self, path: &str) -> Option<String> {
        let steps = self.global.values("-C").copied().chain([path]);
        let joined = steps.fold(String::from("."), |from, to| {
            if to.starts_with('/') { to.into() } else { format!("{from}/{to}") }
        });
        self.run.locate(&joined)
    }

    /// Whether the repository is a throwaway one.
    pub fn is_in_scratch(&self) -> bool {
        !self.global.has("--git-dir --work-tree")
            && self.locate(".").is_some_and(|folder| self.event.is_scratch(&folder))
    }

    /// Whether a tracked file at or below a path has changes, or may have.
    pub fn has_changes(&self, path: &str) -> bool {
        path.contains(['*', '?', '$', ':'])
            || self
                .locate(path)
                .is_none_or(|path| !self.event.facts().git_modified(&path).is_empty())
    }
}
