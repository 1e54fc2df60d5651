//! The command line of `git`, which several policies read.

use crate::{Args, Run, listed};

/// A git command, split into git's own options, the verb and the verb's arguments.
#[derive(Clone, Debug)]
pub struct Git<'a> {
    /// The whole command.
    pub run: Run<'a>,
    /// The options before the verb.
    pub global: Args<'a>,
    /// `push`, `add` or the like.
    pub verb: &'a str,
    /// What follows the verb.
    pub words: Vec<&'a str>,
}

impl<'a> Run<'a> {
    /// `None` if the program is not git, or only prints help. `git-NAME` is `git NAME`.
    pub fn git(&self) -> Option<Git<'a>> {
        let mut words = match self.program().strip_prefix("git")? {
            "" => Vec::new(),
            rest => vec![rest.strip_prefix('-')?],
        };
        words.extend(self.words());
        let global = Args::of(&words, "-C -c --git-dir --work-tree --namespace --config-env", true);
        let (verb, words) =
            global.operands.split_first().map(|(verb, rest)| (*verb, rest.to_vec()))?;
        let asks_for_help = words.first().is_some_and(|first| ["--help", "-h"].contains(first));
        (!asks_for_help).then_some(Git { run: *self, global, verb, words })
    }
}

impl<'a> Git<'a> {
    /// The verb's arguments, sorted. `valued` lists its options that take a value.
    pub fn args(&self, valued: &str) -> Args<'a> {
        // For `commit`, `-uno` and `-Skey` carry an optional value, and are no clusters.
        let has_optional =
            |word: &str| (word.starts_with("-u") || word.starts_with("-S")) && !word.contains(' ');
        let words =
            self.words.iter().copied().filter(|word| self.verb != "commit" || !has_optional(word));
        Args::of(&Vec::from_iter(words), valued, false)
    }

    /// The branch that it checks out, if it is a `switch` or a `checkout` of one.
    pub fn switches_to(&self) -> Option<&'a str> {
        const CREATES: &str = "-b -B -c -C --create --force-create --orphan";
        let args = listed("switch checkout", self.verb).then(|| self.args(CREATES))?;
        let named = match args.operands[..] {
            [name] if args.dashes.is_none() => Some(name),
            _ => None,
        };
        let is_branch = |name: &&str| self.verb == "switch" || !name.contains('.');
        args.value(CREATES).copied().or(named.filter(is_branch))
    }

    /// [`Run::locate`], after git's `-C`.
    pub fn locate(&self, path: &str) -> Option<String> {
        let step = |from: String, to: &str| {
            if to.starts_with('/') { to.into() } else { format!("{from}/{to}") }
        };
        self.run.locate(&self.global.values("-C").copied().chain([path]).fold(".".into(), step))
    }
}
