//! Walks lists, pipelines and compound commands.

use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, CaseClauseCommand, Command, CompoundCommand, CompoundList, CompoundListItem,
    FunctionBody, IfClauseCommand, Pipeline, RedirectList, SeparatorOperator,
};
use hookcage_contract::{Action, Input};
use hookcage_matching::file_name;

use super::scope::{Function, Scope};
use super::simple::HARMLESS;
use super::{Call, Result, Shell, Stream, Word};
use crate::Text;
use crate::options::listed;
use crate::success::Open;

/// How many actions before a `cd` are searched for one that makes its folder.
const RECENT: usize = 256;

impl Shell<'_> {
    pub(super) fn list(&mut self, list: &CompoundList, stdin: &Stream) -> Result<Stream> {
        self.sequence(&list.0, stdin)
    }

    pub(super) fn sequence<'l>(
        &mut self,
        items: impl IntoIterator<Item = &'l CompoundListItem>,
        stdin: &Stream,
    ) -> Result<Stream> {
        // The programs whose failure ends the shell with its status, and with one of its own.
        let (mut output, mut fatal, mut ensured) = (Stream::SILENT, Open::new(), Open::new());
        for CompoundListItem(chain, separator) in items {
            output.extend(self.in_each_state(|shell| match separator {
                SeparatorOperator::Sequence => shell.chain(chain, stdin, &mut ensured),
                SeparatorOperator::Async => {
                    shell.fork(|shell| shell.chain(chain, stdin, &mut Open::new()))
                }
            })?);
            if matches!(separator, SeparatorOperator::Async) {
                self.actions.successes.latest.clear();
            } else if self.scope.stops_on_error && chain.additional.is_empty() {
                fatal.extend(self.actions.open_guard());
            }
        }
        self.actions.close_guard(ensured);
        let fatal = self.actions.close_guard(fatal);
        let latest = &mut self.actions.successes.latest;
        latest.extend(fatal);
        latest.sort_unstable();
        latest.dedup();
        Ok(output)
    }

    fn fork(&mut self, body: impl FnOnce(&mut Self) -> Result<Stream>) -> Result<Stream> {
        self.forks += 1;
        let output = self.subshell(body);
        self.forks -= 1;
        output
    }

    /// The programs before an `|| exit` are added to `ensured`.
    fn chain(&mut self, chain: &AndOrList, stdin: &Stream, ensured: &mut Open) -> Result<Stream> {
        // The states in which a failure has skipped the links since the last `||`.
        let mut failed = Vec::new();
        let mut before = self.scope.directory.clone();
        let mut output = self.link(&chain.first, stdin, &mut failed)?;
        let mut guard = self.actions.open_guard();
        for link in &chain.additional {
            let (states, directory) = (self.states(), self.scope.directory.clone());
            match link {
                AndOr::And(pipeline) => {
                    let next = self.guarded_by(&output, true, |shell| {
                        shell.link(pipeline, stdin, &mut failed)
                    })?;
                    guard.extend(self.actions.open_guard());
                    // Any other failure is too rare to ask about a variable that it leaves unset.
                    if output.tested.is_some() || self.scope.overwrites(&states[0]) {
                        failed.extend(states);
                    }
                    output.extend(next);
                }
                AndOr::Or(pipeline) => {
                    let tried = self.actions.close_guard(std::mem::take(&mut guard));
                    let has_moved = directory.path != before.path;
                    let cannot_fail = has_moved && self.is_in_a_folder();
                    self.scope.directory = before;
                    self.resume([self.states(), std::mem::take(&mut failed)].concat());
                    let next = self.guarded_by(&output, false, |shell| {
                        shell.link(pipeline, stdin, &mut failed)
                    })?;
                    if self.scope.has_left {
                        self.actions.successes.latest = tried;
                        ensured.extend(self.actions.open_guard());
                    }
                    output.flow.join(next.flow);
                    self.resume(if cannot_fail {
                        states
                    } else {
                        [states, self.states()].concat()
                    });
                }
            }
            before = directory;
            // From here on the exit status is no longer one test's alone.
            output.tested = None;
        }
        self.actions.successes.latest = self.actions.close_guard(guard);
        if !failed.is_empty() {
            self.resume([self.states(), failed].concat());
        }
        Ok(output)
    }

    /// Follows one link of a chain. If it is a `cd` that may fail, the state before it is added to `failed`.
    fn link(
        &mut self,
        pipeline: &Pipeline,
        stdin: &Stream,
        failed: &mut Vec<Scope>,
    ) -> Result<Stream> {
        self.in_each_state(|shell| {
            let directory = shell.scope.directory.clone();
            let output = shell.with_each_value(only_tells(pipeline), &mut |shell| {
                shell.pipeline(pipeline, stdin)
            })?;
            if pipeline.bang {
                shell.actions.successes.latest.clear();
            }
            if shell.scope.directory.path != directory.path
                && !shell.scope.stops_on_error
                && shell.is_in_nothing()
            {
                let mut state = shell.scope.clone();
                state.directory = directory;
                failed.push(state);
            }
            Ok(output)
        })
    }

    /// Whether the working directory is missing, and no recent command names it, as one that made it would.
    fn is_in_nothing(&self) -> bool {
        let Some(path) = self.scope.directory.path.exact().filter(|path| !self.is_folder(path))
        else {
            return false;
        };
        let name = file_name(&path);
        !self.actions.list.iter().rev().take(RECENT).any(|action| match action {
            Action::Run(run) if !listed("cd pushd echo ls test [ rm", &run.program) => run
                .args
                .iter()
                .any(|word| word.text.contains(name) && !word.text.contains([' ', '\n'])),
            _ => false,
        })
    }

    fn is_in_a_folder(&self) -> bool {
        self.scope.directory.path.known().is_some_and(|path| self.is_folder(&path))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, stdin: &Stream) -> Result<Stream> {
        if let [command] = &pipeline.seq[..] {
            let mut output = self.command(command, stdin)?;
            if let Some(tested) = &mut output.tested {
                tested.positive ^= pipeline.bang;
            }
            return Ok(output);
        }
        let (mut stream, mut all) = (stdin.clone(), Vec::new());
        for (index, command) in pipeline.seq.iter().enumerate() {
            if let Some(text) = stream.text.as_ref().filter(|text| index > 0 && !text.is_empty()) {
                self.charge(0, text.len())?;
                stream.source = Input::Text(self.actions.keep(Text::Plain(text.text())));
            }
            stream = self.fork(|shell| shell.command(command, &stream))?;
            all.extend(&self.actions.successes.latest);
        }
        if self.scope.fails_pipes {
            self.actions.successes.latest = all;
        }
        Ok(stream)
    }

    fn command(&mut self, command: &Command, stdin: &Stream) -> Result<Stream> {
        self.charge(1, self.scope.weight())?;
        self.actions.successes.latest.clear();
        let followed = match command {
            Command::Simple(simple) => self.simple(simple, stdin),
            Command::Compound(compound, redirects) => {
                self.redirected(redirects.as_ref(), stdin, |shell, stdin| {
                    shell.compound(compound, stdin)
                })
            }
            Command::Function(definition) => {
                // A loop copies the whole body at each turn.
                let source = definition.to_string();
                self.charge(source.split_whitespace().count(), 0)?;
                let function = Rc::new(Function { source, body: definition.body.clone() });
                Rc::make_mut(&mut self.scope.functions)
                    .insert(definition.fname.value.clone(), function);
                Ok(Stream::SILENT)
            }
        };
        let passes_status_on = matches!(
            command,
            Command::Simple(_)
                | Command::Compound(
                    CompoundCommand::BraceGroup(_) | CompoundCommand::Subshell(_),
                    _
                )
        );
        if !passes_status_on {
            self.actions.successes.latest.clear();
        }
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
        self.calls.push(Call {
            name: name.into(),
            forks: self.forks,
            actions: self.actions.list.len(),
        });
        let outer = std::mem::replace(&mut self.scope.arguments, args.into());
        let FunctionBody(compound, redirects) = body;
        let output = self.nested(|shell| {
            shell.redirected(redirects.as_ref(), stdin, |shell, stdin| {
                shell.compound(compound, stdin)
            })
        });
        self.states_mut().for_each(|state| state.arguments = outer.clone());
        self.come_back();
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
        let mut output = Stream::UNKNOWN;
        match compound {
            C::BraceGroup(group) => return self.list(&group.list, stdin),
            C::Subshell(inner) => return self.subshell(|shell| shell.list(&inner.list, stdin)),
            C::Coprocess(inner) => return self.fork(|shell| shell.command(&inner.body, stdin)),
            C::ExtendedTest(test) => return self.extended_test(&test.expr),
            C::IfClause(clause) => return self.if_clause(clause, stdin),
            C::CaseClause(clause) => return self.case_clause(clause, stdin),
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
                output.or(self.turn(&clause.body.list, stdin)?);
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
                output = Stream::SILENT;
                // A pattern is bound as it is, and expands where the variable names a file.
                for value in values {
                    self.states_mut()
                        .for_each(|state| state.set(&clause.variable_name, value.clone()));
                    output.extend(self.turn(&clause.body.list, stdin)?);
                }
            }
            C::WhileClause(clause) | C::UntilClause(clause) => {
                let text = stdin.text.iter().flat_map(Word::pieces);
                self.charge(text.map(|(_, text)| text.matches('\n').count()).sum(), 0)?;
                for line in lines(stdin) {
                    self.list(&clause.0, &line)?;
                    output.or(self.turn(&clause.1.list, &line)?);
                }
            }
        }
        Ok(output)
    }

    fn turn(&mut self, body: &CompoundList, stdin: &Stream) -> Result<Stream> {
        let output = self.list(body, stdin);
        self.come_back();
        output
    }

    fn if_clause(&mut self, clause: &IfClauseCommand, stdin: &Stream) -> Result<Stream> {
        let (mut output, mut ends) = (Stream::UNKNOWN, Vec::new());
        let condition = self.list(&clause.condition, stdin)?;
        let guard = self.actions.open_guard();
        output.or(self.guarded_by(&condition, true, |shell| {
            shell.branch(&mut ends, |shell| shell.list(&clause.then, stdin))
        })?);
        self.actions.close_guard(guard);
        for arm in clause.elses.iter().flatten() {
            output.or(self.guarded_by(&condition, false, |shell| match &arm.condition {
                Some(condition) => {
                    shell.list(condition, stdin)?;
                    shell.branch(&mut ends, |shell| shell.list(&arm.body, stdin))
                }
                None => shell.list(&arm.body, stdin),
            })?);
        }
        output.or(condition);
        self.resume([ends, self.states()].concat());
        Ok(output)
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand, stdin: &Stream) -> Result<Stream> {
        let (mut output, mut ends) = (Stream::UNKNOWN, Vec::new());
        let mut patterns = clause.cases.iter().flat_map(|case| &case.patterns);
        // Every arm is taken, whatever the values are.
        let used = self.scope.take_used();
        for word in patterns.clone().chain([&clause.value]) {
            self.substitute_all(&word.value)?;
        }
        self.scope.set_used(used);
        for case in &clause.cases {
            output.or(self.branch(&mut ends, |shell| {
                shell.sequence(case.cmd.iter().flat_map(|list| &list.0), stdin)
            })?);
        }
        if !patterns.any(|word| word.value == "*") {
            ends.extend(self.states());
        }
        self.resume(ends);
        Ok(output)
    }
}

/// Whether it only prints or tests, so that it matters little which values come together in it.
fn only_tells(pipeline: &Pipeline) -> bool {
    match &pipeline.seq[..] {
        [Command::Simple(simple)] => {
            simple.word_or_name.as_ref().is_some_and(|name| listed(HARMLESS, &name.value))
        }
        commands => matches!(commands, [Command::Compound(CompoundCommand::ExtendedTest(_), _)]),
    }
}

/// The input of each turn of a `while` loop, which is usually there to `read` it line by line.
fn lines(stdin: &Stream) -> Vec<Stream> {
    let mut lines = stdin.text.as_ref().map(|text| text.split(|c| c == '\n')).unwrap_or_default();
    lines.retain(|line| !line.is_empty());
    let turn = |text| Stream::new(stdin.source.clone(), text, stdin.flow.clone());
    if lines.is_empty() {
        vec![turn(None)]
    } else {
        lines.into_iter().map(Some).map(turn).collect()
    }
}
