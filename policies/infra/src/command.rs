//! Reads a command line with the table of [`TOOLS`].

use hookcage_sdk::{Args, Run, listed};

use crate::names::{fits, short};
use crate::tools::{CHANGES, LOOKS, TOOLS, VALUED};

/// How many words are searched for the verb.
const VERB_WORDS: usize = 24;

/// What a command does, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Effect {
    /// Changes nothing that is deployed.
    Look,
    /// Chooses a target of this kind for later commands.
    Select(&'static str),
    /// Changes its target, if its last operand is on another machine.
    Upload,
    /// Changes its target.
    Change,
    /// Changes production without naming it.
    Release,
    /// Destroys infrastructure or stored data.
    Teardown,
    /// Drops or empties a database.
    Reset,
    /// Removes container volumes.
    Volumes,
}

/// Where a program finds the target that its command line does not name.
#[derive(Clone, Copy, PartialEq)]
pub enum Ambient {
    /// In what an earlier command selected for this kind of target.
    Selected(&'static str),
    /// In the kube context.
    Kube,
    /// In the Terraform workspace.
    Terraform,
    /// It changes the machine that it runs on, whatever its arguments are called.
    Machine,
    /// Nowhere.
    Nowhere,
}

/// A family of programs: their names, where their target comes from, their options that take a
/// value, and what their phrases do.
pub type Tool = (&'static str, Ambient, &'static str, &'static [(Effect, &'static str)]);

/// A program and its arguments. They differ from the run's when a package manager starts it.
pub struct Command<'a> {
    pub run: Run<'a>,
    pub program: &'a str,
    pub words: Vec<&'a str>,
}

/// What a command would do.
pub struct Deed<'a> {
    pub effect: Effect,
    /// The program and its verb, which are safe to quote.
    pub label: String,
    pub ambient: Ambient,
    /// The operands after the verb.
    pub objects: Vec<&'a str>,
}

impl<'a> Command<'a> {
    pub fn new(run: Run<'a>) -> Self {
        Self { run, program: run.program(), words: run.words() }
    }

    /// The program as it was written, where capitals may part its words.
    pub fn name(&self) -> &'a str {
        if self.program == self.run.program() { self.run.name() } else { self.program }
    }

    /// The arguments, sorted.
    pub fn options(&self, valued: &str) -> Args<'a> {
        Args::of(&self.words, valued, false)
    }

    /// The arguments, sorted with what the table knows of the program's options.
    pub fn args(&self) -> Args<'a> {
        self.options(&[VALUED, tool(self.program).map_or("", |tool| tool.2)].join(" "))
    }

    /// A deed of this command that has no objects and no ambient target.
    pub fn deed(&self, effect: Effect, verb: &str) -> Deed<'a> {
        let label = short(&[self.program, verb].join(" ")).trim_end().into();
        Deed { effect, label, ambient: Ambient::Nowhere, objects: Vec::new() }
    }

    /// Whether it only prints help, or what it would do.
    pub fn is_rehearsal(&self) -> bool {
        let flags = "--help -help --dry-run --dryrun --dry_run --dry --dry-run=client \
            --dry-run=server --dry-run=true --what-if --pretend --preview-only --validate-only \
            --generate-cli-skeleton DRY_RUN=1 DRY_RUN=true";
        self.words.iter().any(|word| listed(flags, word))
            || self.words.last() == Some(&"-h")
            || self.run.variable("DRY_RUN").is_some_and(|value| listed("1 true yes", value))
    }

    /// The gravest phrase before the first one that only looks, if the table has the program.
    pub fn look_up(&self) -> Option<Deed<'a>> {
        let &(_, ambient, _, phrases) = tool(self.program)?;
        if ambient == Ambient::Machine && self.run.host().is_none() {
            return None;
        }
        let args = self.args();
        let operands = args.operands.iter().enumerate();
        let parts = operands.filter(|(_, word)| !fits("*.yml *.yaml", word)).flat_map(
            |(index, operand)| {
                let parts = if operand.contains("://") { 1 } else { VERB_WORDS };
                operand.splitn(parts, ':').map(move |part| (index, part))
            },
        );
        let (owners, words): (Vec<_>, Vec<_>) = parts.take(VERB_WORDS).unzip();
        // Each option as `-name`, as `-name=value`, and as written, for Terraform's `-destroy`.
        let mut options = Vec::new();
        for (name, value) in args.options.iter().filter(|(_, value)| *value != Some("false")) {
            options.push(name.clone());
            options.extend(value.map(|value| [name, value].join("=")));
        }
        options.extend(
            self.words.iter().filter(|word| word.starts_with('-')).map(|word| String::from(*word)),
        );
        let given = |patterns: &str| options.iter().any(|option| fits(patterns, option));
        let mut deed = self.deed(Effect::Look, "");
        for start in 0..words.len().max(1) {
            let rest = &words[start..];
            let own = phrases.iter().find_map(|(effect, list)| {
                Some((*effect, list.split(", ").find_map(|phrase| spell(phrase, rest, &given))?))
            });
            let Some((effect, verb)) = own.or_else(|| common(rest)) else { continue };
            if effect > deed.effect {
                let end = owners[..(start + verb.len()).min(owners.len())].last();
                let objects = args.operands[end.map_or(0, |end| end + 1)..].to_vec();
                deed = Deed { ambient, objects, ..self.deed(effect, verb.join(" ").trim()) };
            }
            if effect <= Effect::Upload {
                break;
            }
        }
        if deed.effect == Effect::Upload {
            let is_remote = |path: &&&str| path.contains(':') && !path.starts_with(['/', '.']);
            deed.objects = vec![args.operands.last().filter(is_remote)?];
        }
        Some(deed)
    }
}

/// The table's entry for a program.
pub fn tool(program: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| listed(tool.0, program))
}

/// A verb that means the same in most programs, alone or before a hyphen as in `delete-user`.
fn common<'a>(words: &[&'a str]) -> Option<(Effect, Vec<&'a str>)> {
    let stem = |word: &&'a str| word.split('-').next().unwrap_or(word);
    let (verb, next) = (words.first().map(stem)?, words.get(1).map_or("", stem));
    let is_topic = listed("deploy migrate rollback restore", verb) && listed(LOOKS, next);
    match listed(LOOKS, verb) || is_topic {
        true => Some((Effect::Look, Vec::new())),
        false => listed(CHANGES, verb).then(|| (Effect::Change, vec![verb])),
    }
}

/// The words that a phrase takes from the start of `words`, if it matches. What a lone `*` takes
/// is left empty, since it can be anything.
fn spell<'a>(
    phrase: &str,
    words: &[&'a str],
    given: &dyn Fn(&str) -> bool,
) -> Option<Vec<&'a str>> {
    let mut taken = Vec::new();
    for patterns in phrase.split(' ') {
        match patterns.as_bytes().first()? {
            b'-' => given(patterns).then_some(())?,
            b'!' => (!given(&patterns[1..])).then_some(())?,
            _ if patterns == "*" => taken.push(""),
            // kubectl takes `pod,pvc` and `pvc/data`.
            _ => {
                let mut kinds = words.get(taken.len())?.split('/').next()?.split(',');
                taken.push(kinds.find(|kind| fits(patterns, kind))?);
            }
        }
    }
    Some(taken)
}
