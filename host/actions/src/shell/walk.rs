//! Walks lists, pipelines and compound commands.

use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CompoundCommand, CompoundList, CompoundListItem, FunctionBody,
    Pipeline, RedirectList, SeparatorOperator,
};
use hookcage_contract::Action;

use super::{Result, Shell, Stream, Word};

/// A `while` loop over more lines than this is followed once, on unknown input.
const MAX_LINES: usize = 256;

impl Shell<'_> {
    pub(super) fn list(&mut self, list: &CompoundList, stdin: &Stream) -> Result<Stream> {
        self.sequence(&list.0, stdin)
    }

    pub(super) fn sequence<'l>(
        &mut self,
        items: impl IntoIterator<Item = &'l CompoundListItem>,
        stdin: &Stream,
    ) -> Result<Stream> {
        let mut output = Stream::SILENT;
        for CompoundListItem(chain, separator) in items {
            output.extend(match separator {
                SeparatorOperator::Sequence => self.chain(chain, stdin)?,
                SeparatorOperator::Async => self.subshell(|shell| shell.chain(chain, stdin))?,
            });
        }
        Ok(output)
    }

    fn chain(&mut self, chain: &AndOrList, stdin: &Stream) -> Result<Stream> {
        let before = self.scope.directory.clone();
        let mut output = self.pipeline(&chain.first, stdin)?;
        let cd_fails = self.is_first_cd_into_nothing();
        let mut handles_failure = false;
        for link in &chain.additional {
            match link {
                AndOr::And(pipeline) => {
                    let next =
                        self.guarded_by(&output, true, |shell| shell.pipeline(pipeline, stdin))?;
                    output.extend(next);
                }
                // The usual path skips this, so `cd a || cd b` ends in `a`.
                AndOr::Or(pipeline) => {
                    handles_failure = true;
                    let directory = self.scope.directory.clone();
                    self.guarded_by(&output, false, |shell| shell.pipeline(pipeline, stdin))?;
                    self.scope.directory = directory;
                }
            }
            // From here on the exit status is no longer one test's alone.
            output.tested = None;
        }
        if cd_fails && !handles_failure {
            self.scope.directory = before;
        }
        Ok(output)
    }

    /// Whether all that has run is a `cd` to a missing folder, which nothing can then have made.
    fn is_first_cd_into_nothing(&self) -> bool {
        matches!(&self.actions.list[..], [Action::Run(run)] if run.program == "cd")
            && self.scope.directory.path.known().is_some_and(|path| !self.is_folder(&path))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, stdin: &Stream) -> Result<Stream> {
        if let [command] = &pipeline.seq[..] {
            let mut output = self.command(command, stdin)?;
            if let Some(tested) = &mut output.tested {
                tested.positive ^= pipeline.bang;
            }
            return Ok(output);
        }
        pipeline.seq.iter().try_fold(stdin.clone(), |stream, command| {
            self.subshell(|shell| shell.command(command, &stream))
        })
    }

    fn command(&mut self, command: &Command, stdin: &Stream) -> Result<Stream> {
        self.charge(1, 0)?;
        let followed = match command {
            Command::Simple(simple) => self.simple(simple, stdin),
            Command::Compound(compound, redirects) => {
                self.redirected(redirects.as_ref(), stdin, |shell, stdin| {
                    shell.compound(compound, stdin)
                })
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirected(redirects.as_ref(), stdin, |shell, _| {
                    shell.extended_test(&test.expr)
                })
            }
            Command::Function(definition) => {
                let functions = Rc::make_mut(&mut self.scope.functions);
                functions.insert(definition.fname.value.clone(), Rc::new(definition.body.clone()));
                Ok(Stream::SILENT)
            }
        };
        self.recover(followed)
    }

    /// Follows a function's body.
    pub(super) fn call(
        &mut self,
        name: &str,
        body: &FunctionBody,
        args: &[Word],
        stdin: &Stream,
    ) -> Result<Stream> {
        self.calls.push(name.into());
        let outer = std::mem::replace(&mut self.scope.arguments, args.into());
        let FunctionBody(compound, redirects) = body;
        let output = self.nested(|shell| {
            shell.redirected(redirects.as_ref(), stdin, |shell, stdin| {
                shell.compound(compound, stdin)
            })
        });
        self.scope.arguments = outer;
        self.calls.pop();
        output
    }

    fn redirected(
        &mut self,
        list: Option<&RedirectList>,
        stdin: &Stream,
        body: impl FnOnce(&mut Self, &Stream) -> Result<Stream>,
    ) -> Result<Stream> {
        self.with_redirects(list.iter().flat_map(|list| &list.0), stdin, body)
    }

    fn compound(&mut self, compound: &CompoundCommand, stdin: &Stream) -> Result<Stream> {
        use CompoundCommand as C;
        let mut lists = Vec::new();
        match compound {
            C::BraceGroup(group) => return self.list(&group.list, stdin),
            C::Subshell(inner) => return self.subshell(|shell| shell.list(&inner.list, stdin)),
            C::Coprocess(inner) => return self.subshell(|shell| shell.command(&inner.body, stdin)),
            C::Arithmetic(command) => self.substitute_all(&command.expr.value)?,
            C::ArithmeticForClause(clause) => {
                for expression in
                    [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten()
                {
                    self.substitute_all(&expression.value)?;
                }
                if let Some((name, _)) =
                    clause.initializer.as_ref().and_then(|start| start.value.split_once('='))
                {
                    self.forget(name.trim());
                }
                lists.push(&clause.body.list);
            }
            C::ForClause(clause) => {
                let mut values = if clause.values.is_none() {
                    self.scope.arguments.to_vec()
                } else {
                    Vec::new()
                };
                for word in clause.values.iter().flatten() {
                    values.extend(self.expand(&word.value)?);
                }
                // A pattern is bound as it is, and expands where the variable names a file.
                for value in values {
                    self.scope.set(&clause.variable_name, value);
                    self.list(&clause.body.list, stdin)?;
                }
            }
            C::WhileClause(clause) | C::UntilClause(clause) => {
                for line in lines(stdin) {
                    self.list(&clause.0, &line)?;
                    self.list(&clause.1.list, &line)?;
                }
            }
            C::IfClause(clause) => {
                let condition = self.list(&clause.condition, stdin)?;
                self.guarded_by(&condition, true, |shell| shell.list(&clause.then, stdin))?;
                for branch in clause.elses.iter().flatten() {
                    for list in branch.condition.iter().chain([&branch.body]) {
                        self.guarded_by(&condition, false, |shell| shell.list(list, stdin))?;
                    }
                }
            }
            C::CaseClause(clause) => {
                let patterns = clause.cases.iter().flat_map(|case| &case.patterns);
                for word in patterns.chain([&clause.value]) {
                    self.substitute_all(&word.value)?;
                }
                lists.extend(clause.cases.iter().filter_map(|case| case.cmd.as_ref()));
            }
        }
        for list in lists {
            self.list(list, stdin)?;
        }
        Ok(Stream::UNKNOWN)
    }
}

/// The input of each turn of a `while` loop, which is usually there to `read` it line by line.
fn lines(stdin: &Stream) -> Vec<Stream> {
    let mut lines = stdin.text.as_ref().map(|text| text.split(|c| c == '\n')).unwrap_or_default();
    lines.retain(|line| !line.is_empty());
    let turn = |text| Stream::new(stdin.source.clone(), text);
    if (1..=MAX_LINES).contains(&lines.len()) {
        lines.into_iter().map(Some).map(turn).collect()
    } else {
        vec![turn(None)]
    }
}
