//! Simple commands: assignments, then a program and its arguments.

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, SimpleCommand,
};
use hookcage_contract::{self as contract, Action, Input, Run, Unresolved};

use super::{Kind, Result, Shell, Stream, Word};
use crate::options::listed;
use crate::programs;

/// Programs that can succeed though a command that they are given fails, or has not run yet.
const HEEDLESS: &str = "trap alias find watch tmux screen setsid at batch crontab script";

/// Programs whose arguments need not be known.
pub const HARMLESS: &str = "echo printf test [ exit return true :";

/// Builtins whose arguments are assignments.
const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Shell<'_> {
    pub(super) fn simple(&mut self, command: &SimpleCommand, stdin: &Stream) -> Result<Stream> {
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        let name = command.word_or_name.as_ref().map(|word| word.value.as_str());
        let declares = name.is_some_and(|name| DECLARATIONS.contains(&name));

        let mut words = name.map(|name| self.expand(name)).transpose()?.unwrap_or_default();
        for item in suffix.clone() {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    words.push(Word::literal(self.assign(assignment)?));
                }
                // Bash expands the `~` in an argument such as `of=~/disk.img`.
                Item::AssignmentWord(_, word)
                    if let Some((key, value)) = word.value.split_once("=~") =>
                {
                    let (key, value) =
                        (self.expand_one(key)?, self.expand_one(&format!("~{value}"))?);
                    words.push(Word::join([&key, &value], "="));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.expand(&word.value)?)
                }
                Item::ProcessSubstitution(direction, command) => {
                    let output = self.process_substitution(direction, command)?;
                    let name = format!("/dev/fd/{}", 63 + self.written.len());
                    words.push(Word::literal(&name));
                    self.written.insert(name, output);
                }
                Item::IoRedirect(_) => {}
            }
        }

        let redirects = prefix.clone().chain(suffix).filter_map(|item| match item {
            Item::IoRedirect(redirect) => Some(redirect),
            _ => None,
        });
        self.with_redirects(redirects, stdin, |shell, stdin| {
            // Assignments before a program are for that program alone.
            let outer = (!words.is_empty()).then(|| shell.scope.clone());
            let mut assigned = Vec::new();
            for item in prefix {
                if let Item::AssignmentWord(assignment, _) = item {
                    let name = shell.assign(assignment)?;
                    shell.scope.variable(name).exported |= outer.is_some();
                    assigned.push(name);
                }
            }
            let output = shell.run(&words, stdin);
            if let Some(outer) = outer {
                for state in shell.states_mut() {
                    assigned.iter().for_each(|name| state.restore(name, &outer));
                }
            }
            output
        })
    }

    /// Sets a variable, and returns its name.
    fn assign<'s>(&mut self, assignment: &'s Assignment) -> Result<&'s str> {
        let mut values = Vec::new();
        match &assignment.value {
            AssignmentValue::Scalar(word) => values.push(self.expand_one(&word.value)?),
            AssignmentValue::Array(items) => {
                for (_, word) in items {
                    values.extend(self.expand(&word.value)?);
                }
            }
        }
        let (name, adds_element) = match &assignment.name {
            AssignmentName::VariableName(name) => (name, false),
            AssignmentName::ArrayElementName(name, index) => {
                self.substitute_all(index)?;
                (name, true)
            }
        };
        if !assignment.append && !adds_element {
            self.scope.settle(name);
        }
        let existing = &mut self.scope.variable(name).values;
        match (&assignment.value, existing.first_mut()) {
            _ if !assignment.append && !adds_element => *existing = values,
            (AssignmentValue::Scalar(_), Some(first)) if !adds_element => first.append(&values[0]),
            _ => existing.extend(values),
        }
        Ok(name)
    }

    /// Follows a function, a builtin or a program, named by the first word.
    pub fn run(&mut self, words: &[Word], stdin: &Stream) -> Result<Stream> {
        let Some((first, args)) = words.split_first() else {
            return Ok(Stream::SILENT);
        };
        if !listed(HARMLESS, &first.text()) {
            words.iter().filter(|word| word.is_lost()).take(1).for_each(|word| self.require(word));
        }
        if let Some(function) = self.scope.functions.get(&first.text()).cloned() {
            match self.calls.iter().find(|call| call.name == first.text()) {
                None => return self.call(&first.text(), &function.body, args, stdin),
                Some(call)
                    if self.forks > call.forks && self.actions.list.len() == call.actions =>
                {
                    self.actions.unknown(Unresolved::ForkLoop, first.text());
                }
                // Within itself a function's name is taken for a program's, which ends any recursion.
                Some(_) => {}
            }
        }
        if !first.folder_and_name().1.is_known() {
            let is_output = matches!(first.pieces().next(), Some((Kind::Output(_), _)));
            self.execute(&self.flow_of(is_output.then_some(first)), Word::join(words, " ").text());
            // `$SUDO rm -r x` is `rm -r x`, whether the variable is empty or a wrapper.
            let vanishes = first.if_unset().is_some_and(|word| word.is_empty());
            return if vanishes {
                self.nested(|shell| shell.run(args, stdin))
            } else {
                Ok(Stream::UNKNOWN)
            };
        }
        self.start(first, args, stdin, |shell, program| {
            match shell.builtin(program, args, stdin)? {
                Some(output) => Ok(output),
                None => programs::follow(shell, first, program, args, stdin),
            }
        })
    }

    /// Records that a program starts. `body` gets its name, and follows what it does.
    pub fn start(
        &mut self,
        path: &Word,
        args: &[Word],
        stdin: &Stream,
        body: impl FnOnce(&mut Self, &str) -> Result<Stream>,
    ) -> Result<Stream> {
        let (folder, name) = path.folder_and_name();
        // A package runner's `prisma@latest` is `prisma`.
        let name = name.split_once('@').map_or(name, |(name, _)| name).text();
        let name = name.strip_suffix(".exe").map(String::from).unwrap_or(name);
        let shown = |word: &Word| contract::Word { text: word.text(), known: word.is_known() };
        let is_own = |name: &str, value: &Word| match name {
            "HOME" => value.text() != self.around.home,
            "USER" => value.text() != self.around.user(),
            super::scope::PROJECT_VARIABLE => false,
            _ => true,
        };
        let starts_nothing = DECLARATIONS.contains(&&*name);
        if !starts_nothing && !listed(HARMLESS, &name) {
            self.scope.note_use_of_environment();
        }
        let environment = self
            .scope
            .environment()
            .take_while(|_| !starts_nothing)
            .filter(|(name, value)| is_own(name, value));
        let run = Run {
            program: name.clone(),
            folder: folder.text(),
            args: args.iter().map(shown).collect(),
            environment: environment.map(|(name, value)| (name.clone(), shown(value))).collect(),
            directory: self.scope.directory.path.known(),
            host: self.scope.place.as_ref().map(|place| place.name.clone()),
            input: stdin.source.clone(),
        };
        let words = run.args.iter().chain(run.environment.iter().map(|(_, value)| value));
        self.charge(1 + words.clone().count(), words.map(|word| word.text.len()).sum())?;
        let index = self.actions.list.len();
        self.actions.list.push(Action::Run(run));
        self.actions.successes.latest.clear();
        self.running.push(index);
        let output = self.nested(|shell| body(shell, &name));
        self.running.pop();
        if listed(HEEDLESS, &name) {
            self.actions.successes.latest.clear();
        }
        self.actions.successes.latest.push(index as u32);
        self.actions.attribute(index + 1, index as u32);
        Ok(Stream { source: Input::Pipe(index as u32), ..output? })
    }
}
