//! Statements: loops, definitions, imports and assignments.

use super::{Machine, Tokens, any_token, split_at};
use crate::Language::*;
use crate::lexer::Bracket::{Block, Curly, Round, Square};
use crate::lexer::Token::{self, Group, Name, Sign, Text};
use crate::object::{Object, Shape};
use crate::{Effect, Piece, listed};

/// The words that start a statement with a body.
const COMPOUND: &str = "if elif elsif elseif else unless for foreach while until with try except \
    catch finally def function sub class module case switch";
const DECLARATIONS: &str = "const let var my our local";
/// The words with which a loop passes over some of its items.
const FILTERS: &str = "if unless and or && || ? next continue break last";
/// The words that show that a loop which forks is under control.
const BRAKES: &str = "if unless break last return exit _exit wait waitpid pcntl_wait sleep";

impl<'a> Machine<'a> {
    /// Follows statements, and gives the result of the last.
    pub(super) fn block(&mut self, mut tokens: Tokens<'a>) -> Object<'a> {
        let mut result = Object::default();
        while let Some(first) = tokens.first() {
            if first.is("\n ;")
                || first.is("async export")
                    && tokens.get(1).is_some_and(|next| matches!(next, Name(_)))
            {
                tokens = &tokens[1..];
                continue;
            }
            let (compound, python) = (first.is(COMPOUND), self.language == Python);
            let end = tokens.iter().enumerate().find_map(|(at, token)| match token {
                Sign("\n") => Some(at),
                Sign(";") if !(compound && python) => Some(at),
                Group(Curly | Block, _) if compound && !python => Some(at + 1),
                _ => None,
            });
            let statement;
            (statement, tokens) = tokens.split_at(end.unwrap_or(tokens.len()));
            result = self.nested(|machine| machine.statement(statement));
        }
        result
    }

    fn statement(&mut self, tokens: Tokens<'a>) -> Object<'a> {
        let [first, rest @ ..] = tokens else { return Object::default() };
        match (self.language, first.word()) {
            (Python, "import" | "from") => self.python_import(tokens),
            (JavaScript, "import")
                if let Some((names, [Text(module), ..])) = split_at(rest, "from") =>
            {
                let module = self.import(module);
                for names in names.split(|token| token.is(",")) {
                    self.bind(&names[names.len().saturating_sub(1)..], module.clone(), true);
                }
            }
            (Ruby, "include") if let [Name(module)] = rest => self.opened.push((*module).into()),
            (JavaScript, _) if first.is(DECLARATIONS) => {
                for declaration in rest.split(|token| token.is(",")) {
                    let (pattern, value) = split_at(declaration, "=").unwrap_or((declaration, &[]));
                    let value = self.expression(value);
                    self.bind(pattern, value, true);
                }
            }
            (_, "def" | "function" | "sub") if let [Name(name), rest @ ..] = rest => {
                let parameters =
                    if let [Group(Round, inside), ..] = rest { &inside[..] } else { &[] };
                let body = if self.language == Python {
                    self.parts(rest).1
                } else {
                    &rest[rest.len().saturating_sub(1)..]
                };
                let function =
                    Object { shape: Shape::Function { parameters, body }, ..Object::default() };
                self.defined.push((name, function.clone()));
                self.set(name, function, true);
            }
            (_, "for" | "foreach") => {
                let (head, body) = self.parts(rest);
                return self.for_loop(head, body);
            }
            (_, "while") => {
                let (head, body) = self.parts(rest);
                self.while_loop(head, body);
            }
            (Ruby, "loop") => self.while_loop(&[], rest),
            (Python, "with") => {
                let (head, body) = self.parts(rest);
                let head = if let [Group(Round, inside)] = head { inside } else { head };
                for item in head.split(|token| token.is(",")) {
                    let (value, pattern) = split_at(item, "as").unwrap_or((item, &[]));
                    let value = self.expression(value);
                    self.bind(pattern, value, true);
                }
                return self.block(body);
            }
            (_, "else" | "try" | "finally") if self.language != Python => return self.block(rest),
            _ if first.is(COMPOUND) && !rest.first().is_some_and(|next| next.is("= .")) => {
                let (head, body) = self.parts(rest);
                self.expression(head);
                return self.block(body);
            }
            (Perl, _) if let Some((body, head)) = split_at(tokens, "for foreach") => {
                return self.for_loop(head, body);
            }
            (Perl | Ruby, _) if let Some((body, head)) = split_at(tokens, "while") => {
                self.while_loop(head, body)
            }
            _ => return self.expression(tokens),
        }
        Object::default()
    }

    /// The head and body of a compound statement, from after its keyword.
    fn parts(&self, tokens: Tokens<'a>) -> (Tokens<'a>, Tokens<'a>) {
        let round = tokens.iter().position(|token| matches!(token, Group(Round, _)));
        match self.language {
            Python => split_at(tokens, ":").unwrap_or((tokens, &[])),
            JavaScript | Perl | Php if let Some(at) = round => tokens.split_at(at + 1),
            _ => tokens.split_at(tokens.len().saturating_sub(1)),
        }
    }

    fn python_import(&mut self, tokens: Tokens<'a>) {
        let Some((from, names)) = split_at(tokens, "import") else { return };
        let dotted = |tokens: Tokens| tokens.iter().take(9).map(Token::word).collect::<String>();
        let module = Object::default().named(&dotted(from.get(1..).unwrap_or_default()));
        let names = if let [Group(Round, inside)] = names { inside } else { names };
        for item in names.split(|token| token.is(",")) {
            match item {
                [Sign("*")] => self.opened.push(module.name.to_string()),
                [path @ .., Name("as"), Name(alias)] if from.is_empty() => {
                    self.set(alias, Object::default().named(&dotted(path)), true);
                }
                [Name(name), Name("as"), Name(alias)] | [Name(name @ alias)]
                    if !from.is_empty() =>
                {
                    let member = self.member(&module, name);
                    self.set(alias, member, true);
                }
                _ => {}
            }
        }
    }

    fn while_loop(&mut self, head: Tokens<'a>, body: Tokens<'a>) {
        let before = self.forks;
        let condition = self.expression(head);
        let endless =
            head.is_empty() || self.forks > before || listed("True true 1", &condition.name);
        self.block(body);
        if endless && self.forks > before && !any_token(body, &mut |token| token.is(BRAKES)) {
            self.effects.push(Effect::ForkLoop);
        }
    }

    /// Follows a loop or comprehension, and gives the results of its body.
    pub(super) fn for_loop(&mut self, head: Tokens<'a>, body: Tokens<'a>) -> Object<'a> {
        let head = match head {
            [Group(Round, inside)] | [Name("await"), Group(Round, inside)] => inside,
            _ => head,
        };
        if let Some((start, rest)) = split_at(head, ";") {
            self.block(start);
            self.while_loop(split_at(rest, ";").map_or(rest, |(condition, _)| condition), body);
            return Object::default();
        }
        let (pattern, source): (Tokens, Tokens) = match (self.language, head) {
            (Php, _) if let Some((source, pattern)) = split_at(head, "as") => (pattern, source),
            (Perl, [Name("my"), name, Group(Round, source)]) => {
                (std::slice::from_ref(name), source)
            }
            (Perl, [name, Group(Round, source)]) if name.word().starts_with('$') => {
                (std::slice::from_ref(name), source)
            }
            (Perl, _) => (&[], head),
            _ => split_at(head, "in of").unwrap_or((&[], head)),
        };
        let (source, clauses) = source
            .split_at(source.iter().position(|token| token.is("if for")).unwrap_or(source.len()));
        let mut list = self.expression(source);
        if self.language == JavaScript && head.iter().any(|token| token.is("in")) {
            list = Object::derived([&list]);
        }
        let conditional = clauses.iter().any(|token| token.is("if"));
        self.each(&list, body, conditional, |machine, item| {
            let item = if let (Python, Some(key)) = (machine.language, item.key) {
                Object::text(key)
            } else {
                item
            };
            if pattern.is_empty() {
                machine.set("$_", item, true)
            } else {
                machine.bind(pattern, item, true)
            }
            match split_at(clauses, "for") {
                Some((_, inner)) if machine.may_repeat(inner) => {
                    machine.nested(|machine| machine.for_loop(inner, body))
                }
                _ => machine.block(body),
            }
        })
    }

    /// Gives each item of `list` to `visit`, which follows `body`.
    pub(super) fn each(
        &mut self,
        list: &Object<'a>,
        body: Tokens<'a>,
        conditional: bool,
        mut visit: impl FnMut(&mut Self, Object<'a>) -> Object<'a>,
    ) -> Object<'a> {
        let items = if self.language == Perl { list.spread() } else { list.items() };
        if items.is_empty() {
            return Object::derived([&visit(self, Object::derived([list]))]);
        }
        let filters = items.iter().any(Object::is_pattern)
            && (conditional
                || !self.may_repeat(body)
                || any_token(body, &mut |token| token.is(FILTERS)));
        let mut results = Vec::new();
        for item in items {
            if !results.is_empty() && !self.may_repeat(body) {
                break;
            }
            let result = visit(self, if filters { item.narrowed() } else { item.clone() });
            results.push(if conditional {
                Object::derived([&result]).named(&result.name)
            } else {
                result
            });
        }
        Object::list(results)
    }

    /// Follows `tokens` if they are an assignment.
    pub(super) fn assignment(&mut self, tokens: Tokens<'a>) -> Option<Object<'a>> {
        let in_target =
            |token: &Token| matches!(token, Name(_) | Group(..)) || token.is(", . -> * :");
        let at = tokens
            .iter()
            .position(|token| !in_target(token) || token.is("lambda if unless or and"))?;
        let (target, sign) = (&tokens[..at], &tokens[at]);
        if !sign.is("= := += .= /=") {
            return None;
        }
        let mut value = self.expression(&tokens[at + 1..]);
        if !sign.is("= :=") {
            let old = self.expression(target);
            value = if sign.is("/=") {
                old.join(&value, true).named(&old.name)
            } else {
                old.plus(&value)
            };
        }
        let local = self.language == Python || target.first()?.is(DECLARATIONS);
        match target {
            [.., Sign("." | "->"), _] | [Name(_), .., Group(Square | Curly, _)] => {
                if let [Piece::Variable(name)] = self.expression(target).pieces() {
                    self.environment.insert(name.clone(), value.clone());
                } else if let Some(whole) = self.get(target[0].word()) {
                    self.set(
                        target[0].word(),
                        Object::derived([&whole, &value]).named(&whole.name),
                        false,
                    );
                }
            }
            [name, Sign(":"), ..] => self.set(name.word(), value.clone(), local),
            _ => self.bind(target, value.clone(), local),
        }
        Some(value)
    }

    /// Sets the variables of a pattern, such as `a`, `a, b` or `{a, b: c}`.
    pub(super) fn bind(&mut self, pattern: Tokens<'a>, value: Object<'a>, local: bool) {
        let parts = |tokens: Tokens<'a>| {
            tokens.split(|token| token.is(", \n")).filter(|part| !part.is_empty())
        };
        match pattern {
            [first, rest @ ..] if first.is(DECLARATIONS) && !rest.is_empty() => {
                self.nested(|machine| {
                    machine.bind(rest, value, true);
                    Object::default()
                });
            }
            [Name(name)] => self.set(name, value, local),
            [Group(Round | Square, inside)] if inside.len() == 1 => {
                self.bind(inside, value.item(0), local)
            }
            [Group(Round | Square, inside)] => self.bind(inside, value, local),
            [Group(Curly, inside)] => {
                for part in parts(inside) {
                    let member = self.member(&value, part[0].word());
                    self.bind(
                        split_at(part, ": as").map_or(&part[..1], |(_, alias)| alias),
                        member,
                        local,
                    );
                }
            }
            _ if pattern.iter().any(|token| token.is(",")) => {
                for (index, part) in pattern.split(|token| token.is(",")).enumerate() {
                    let item = self.handle(value.item(index));
                    self.bind(part, item, local);
                }
            }
            _ => pattern
                .iter()
                .for_each(|token| self.set(token.word(), Object::derived([&value]), local)),
        }
    }
}
