//! Simple commands: assignments, then a program and its arguments.

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, SimpleCommand,
};
use hookcage_contract::{self as contract, Action, Input, Run, Unresolved};

use super::{Result, Shell, Stream, Word};
use crate::programs;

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
                    self.process_substitution(direction, command)?;
                    words.push(Word::literal("/dev/fd/63"));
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
                assigned.iter().for_each(|name| shell.scope.restore(name, &outer));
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
        // Within itself a function's name is taken for a program's, which ends any recursion.
        if let Some(body) = self.scope.functions.get(&first.text()).cloned()
            && !self.calls.contains(&first.text())
        {
            return self.call(&first.text(), &body, args, stdin);
        }
        let Some(program) = first.folder_and_name().1.known() else {
            self.actions.unknown(Unresolved::Program, Word::join(words, " ").text());
            // `$SUDO rm -r x` is `rm -r x`, whether the variable is empty or a wrapper.
            let vanishes = first.if_unset().is_some_and(|word| word.is_empty());
            return if vanishes {
                self.nested(|shell| shell.run(args, stdin))
            } else {
                Ok(Stream::UNKNOWN)
            };
        };

        self.charge(words.len(), words.iter().map(Word::len).sum())?;
        let source = Input::Pipe(self.actions.list.len() as u32);
        self.actions.list.push(Action::Run(Run {
            program: program.clone(),
            args: args
                .iter()
                .map(|word| contract::Word { text: word.text(), known: word.is_known() })
                .collect(),
            directory: self.scope.directory.path.known(),
            input: stdin.source.clone(),
        }));
        let output = self.nested(|shell| match shell.builtin(&program, args, stdin)? {
            Some(output) => Ok(output),
            None => {
                Ok(Stream::new(Input::Unknown, programs::follow(shell, &program, args, stdin)?))
            }
        })?;
        Ok(Stream { source, ..output })
    }
}
