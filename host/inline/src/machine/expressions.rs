//! Expressions: operators, literals, members and the ways to write a call.

use super::{Machine, Tokens, split_at};
use crate::Language::*;
use crate::lexer::Bracket::{self, *};
use crate::lexer::Token::{self, Group, Name, Sign, Text};
use crate::object::{MAX_NAME, Object, PATH, Shape, Source};
use crate::table::Action;
use crate::{Piece, listed};

/// The operators, loosest first.
const OPERATORS: [&str; 3] = [
    "or and || && ?? ? : if else unless",
    "== != === !== < > <= >= in is instanceof eq ne =~ !~",
    "+ . / % * - x",
];
/// The words that leave the operand after them as it is.
const PREFIXES: &str = "await new return async yield my our local @ \\";
/// The words that end the arguments of a call without brackets.
const AFTER_ARGUMENTS: &str = "or and if unless while until for foreach rescue";
/// The methods that change the list that they are called on.
const MUTATORS: &str =
    "append push add extend update insert unshift remove pop shift splice clear delete";

fn function<'a>(parameters: Tokens<'a>, body: Tokens<'a>) -> Object<'a> {
    Object { shape: Shape::Function { parameters, body }, ..Object::default() }
}

impl<'a> Machine<'a> {
    /// Follows all of `tokens`, passing over what it cannot make sense of.
    pub(super) fn expression(&mut self, mut tokens: Tokens<'a>) -> Object<'a> {
        self.nested(|machine| {
            if let Some(value) = machine.assignment(tokens) {
                return value;
            }
            let mut items = vec![machine.operation(&mut tokens, 0)];
            while let [next, rest @ ..] = tokens {
                if next.is(",") {
                    tokens = rest;
                    items.extend((!rest.is_empty()).then(|| machine.operation(&mut tokens, 0)));
                } else {
                    let more = machine.operation(&mut tokens, 0);
                    items
                        .last_mut()
                        .into_iter()
                        .for_each(|last| *last = Object::derived([&*last, &more]));
                }
            }
            if items.len() == 1 { items.remove(0) } else { machine.list(items) }
        })
    }

    /// Makes a list. Perl's lists do not nest.
    fn list(&self, items: Vec<Object<'a>>) -> Object<'a> {
        let flat = || items.iter().flat_map(Object::spread).cloned().collect();
        Object::list(if self.language == Perl { flat() } else { items })
    }

    fn operation(&mut self, tokens: &mut Tokens<'a>, level: usize) -> Object<'a> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(tokens) };
        let mut left = self.operation(tokens, level + 1);
        while let [operator, rest @ ..] = *tokens
            && operator.is(operators)
        {
            *tokens = rest;
            let right = self.operation(tokens, level + 1);
            let result = match (self.language, operator.word()) {
                _ if level == 1 || operator.is("-") => Object::default(),
                (Ruby, "+") | (_, "/")
                    if *left.name == *PATH || *right.name == *PATH && operator.is("/") =>
                {
                    left.join(&right, true).named(PATH)
                }
                (Perl | Php, ".") | (Python | JavaScript | Ruby, "+") => left.plus(&right),
                (_, "%") => left.format('%', right.spread()),
                (_, "or" | "||" | "??") if left.pieces() == [Piece::Variable("HOME".into())] => {
                    left
                }
                _ => Object::derived([&left, &right]),
            };
            left = self.handle(result);
        }
        left
    }

    /// Reads one operand with its members, subscripts and calls. It takes at least one token.
    fn operand(&mut self, tokens: &mut Tokens<'a>) -> Object<'a> {
        while let [prefix, next, ..] = *tokens
            && prefix.is(PREFIXES)
            && (matches!(next, Name(_)) || !prefix.is("new local") && !matches!(next, Sign(_)))
        {
            *tokens = &tokens[1..];
        }
        let all = *tokens;
        let Some(first) = tokens.split_off_first() else { return Object::default() };
        let mut object = match (self.language, all) {
            (JavaScript, [Group(Round, parameters), Sign("=>"), ..]) => {
                return function(parameters, &std::mem::take(tokens)[1..]);
            }
            (JavaScript, [Name(_), Sign("=>"), ..]) => {
                return function(&all[..1], &std::mem::take(tokens)[1..]);
            }
            (Python, [Name("lambda"), ..]) => {
                let (parameters, body) = split_at(std::mem::take(tokens), ":").unwrap_or_default();
                return function(parameters, body);
            }
            (_, [Name("function"), Group(Round, parameters), Group(Curly, body), rest @ ..])
            | (
                _,
                [
                    Name("function"),
                    Name(_),
                    Group(Round, parameters),
                    Group(Curly, body),
                    rest @ ..,
                ],
            ) => {
                *tokens = rest;
                function(parameters, body)
            }
            (_, [Name(name), ..]) => self.name(name, tokens),
            (_, [Text(text), ..]) => Object::text(text),
            (_, [Group(bracket, inside), ..]) => self.group(*bracket, inside),
            _ => return Object::default(),
        };
        let mut variable = matches!(first, Name(_)).then_some(first.word());
        loop {
            let dot = match self.language {
                Perl | Php => "-> ::",
                _ => ". ?. &. ::",
            };
            let result = match *tokens {
                [sign, Name(name), rest @ ..] if sign.is(dot) => {
                    *tokens = rest;
                    match self.arguments(&object, name, tokens) {
                        Some(args)
                            if let Some(variable) = variable
                                && listed(MUTATORS, name)
                                && matches!(object.shape, Shape::List(_)) =>
                        {
                            let changed = match *name {
                                "append" | "push" | "add" => object.plus(&Object::list(args)),
                                _ => Object::derived(&args).tainted(&object),
                            };
                            self.set(variable, changed, false);
                            Object::derived([&object])
                        }
                        Some(args) => self.call(&object, name, args),
                        None => self.member(&object, name),
                    }
                }
                [Group(Round, inside), rest @ ..] => {
                    *tokens = rest;
                    let args = self.items(inside);
                    self.invoke(&object, &args)
                }
                [Group(bracket @ (Square | Curly), inside), rest @ ..]
                    if *bracket == Square || self.language == Perl =>
                {
                    *tokens = rest;
                    self.subscript(&object, *bracket, inside)
                }
                [next @ (Text(_) | Group(Quote, _)), rest @ ..]
                    if self.language == Python && matches!(first, Text(_) | Group(Quote, _)) =>
                {
                    *tokens = rest;
                    object.plus(&self.expression(std::slice::from_ref(next)))
                }
                _ => return object,
            };
            (object, variable) = (self.handle(result), None);
        }
    }

    fn name(&mut self, name: &'a str, tokens: &mut Tokens<'a>) -> Object<'a> {
        if let Some(object) = self.get(name) {
            let bare =
                matches!((self.language, &object.shape), (Perl | Ruby, Shape::Function { .. }));
            if bare && !name.starts_with('$') && !matches!(tokens, [Group(Round, _), ..]) {
                let args = self.bare_arguments(tokens);
                return self.invoke(&object, &args);
            }
            return object;
        }
        if (self.language, name) == (Perl, "shift")
            && self.scopes.len() == 1
            && !matches!(tokens, [Name(_) | Group(..), ..])
        {
            self.shifted += 1;
            return Object::new([Piece::Argument(self.shifted - 1)]);
        }
        let opened = self
            .opened
            .iter()
            .take(8)
            .find(|module| self.calls.contains_key(&(module.as_str(), name)));
        let owner = Object::default().named(opened.map_or("_", String::as_str));
        match self.arguments(&owner, name, tokens) {
            Some(args) => self.call(&owner, name, args),
            None => self.member(&owner, name),
        }
    }

    /// Reads the arguments if the name before `tokens` is called.
    fn arguments(
        &mut self,
        owner: &Object<'a>,
        name: &str,
        tokens: &mut Tokens<'a>,
    ) -> Option<Vec<Object<'a>>> {
        let callable = |action| !matches!(action, Action::Alias(_) | Action::Arguments(_));
        let mut args = match (self.language, *tokens) {
            (_, [Group(Round, inside), rest @ ..])
                if self.language != Perl || name != "print" || rest.is_empty() =>
            {
                *tokens = rest;
                self.items(inside)
            }
            (JavaScript, [Text(_) | Group(Quote, _), ..]) if name != "case" => {
                self.items(tokens.split_off(..1)?)
            }
            (Python | JavaScript, _) | (_, [Sign("::" | "=>"), ..]) => return None,
            (Ruby, [Sign("."), ..])
                if *owner.name == *"_" && name.starts_with(char::is_uppercase) =>
            {
                return None;
            }
            (Ruby, [Group(Curly | Block, _), ..]) => Vec::new(),
            _ if self.action(owner, name).is_some_and(|(action, _)| callable(action)) => {
                self.bare_arguments(tokens)
            }
            _ => return None,
        };
        if let (Ruby, [Group(Curly | Block, inside), rest @ ..]) = (self.language, *tokens) {
            *tokens = rest;
            let named = split_at(inside, "|").filter(|(before, _)| before.is_empty());
            let (parameters, body) =
                named.and_then(|(_, rest)| split_at(rest, "|")).unwrap_or((&[Name("it")], inside));
            args.push(function(parameters, body));
        }
        Some(args)
    }

    fn bare_arguments(&mut self, tokens: &mut Tokens<'a>) -> Vec<Object<'a>> {
        if matches!(tokens, [Sign(_), ..])
            || self.language == Ruby
                && matches!(tokens, [Group(Square, index), ..] if index.len() == 1 && matches!(index[0], Name(_)))
        {
            return Vec::new();
        }
        let end = tokens
            .iter()
            .position(|token| token.is(AFTER_ARGUMENTS) || matches!(token, Group(Block, _)));
        let args;
        (args, *tokens) = tokens.split_at(end.unwrap_or(tokens.len()));
        self.items(args)
    }

    /// Reads the items of a list, dictionary or call.
    fn items(&mut self, mut tokens: Tokens<'a>) -> Vec<Object<'a>> {
        let mut items = Vec::new();
        if self.language == Python
            && let Some((body, head)) = split_at(tokens, "for")
        {
            return vec![self.nested(|machine| machine.for_loop(head, body))];
        }
        // The handle in Perl's `print HANDLE LIST`.
        if let (Perl, [Name(handle), next @ (Name(_) | Text(_) | Group(Quote, _)), ..]) =
            (self.language, tokens)
            && handle.starts_with(|c: char| c == '$' || c.is_uppercase())
            && !next.is("x eq ne or and")
        {
            items.push(Object { key: Some("file"), ..self.expression(&tokens[..1]) });
            tokens = &tokens[1..];
        }
        for item in tokens.split(|token| token.is(",")) {
            let item = if let [item @ .., Sign("\n")] = item { item } else { item };
            let (key, value) = match (self.language, item) {
                (_, []) => continue,
                (_, [Sign("*" | "..."), value @ ..]) => {
                    items.extend_from_slice(self.expression(value).spread());
                    continue;
                }
                (Python, [Name(key), Sign("="), value @ ..])
                | (JavaScript | Ruby | Php, [Name(key), Sign(":"), value @ ..])
                | (Perl, [Name(key), Sign("=>"), value @ ..]) => (Some(*key), value),
                (_, [Text(key), Sign(":" | "=>"), value @ ..]) => (Some(key.as_str()), value),
                _ => (None, item),
            };
            items.push(Object { key, ..self.expression(value) });
        }
        items
    }

    fn group(&mut self, bracket: Bracket, inside: Tokens<'a>) -> Object<'a> {
        let comprehension = self.language == Python && inside.iter().any(|token| token.is("for"));
        let dictionary = self.language == Python
            || inside.len() < 2
            || inside[1].is(": , \n") && !inside[0].is("default")
            || inside[0].is("...")
            || self.language != JavaScript && inside[1].is("=>");
        match bracket {
            Quote | Command => {
                let mut text = Object::text("");
                for part in inside {
                    let part = self.expression(std::slice::from_ref(part));
                    text = self.handle(text.plus(&part));
                }
                if bracket == Command { self.perform(Action::Shell, "", vec![text]) } else { text }
            }
            Round | Square | Curly if comprehension => self.items(inside).pop().unwrap_or_default(),
            Round if !inside.last().is_some_and(|last| last.is(",")) => self.expression(inside),
            Curly if dictionary && self.language == JavaScript => {
                // `{headers}` is short for `{headers: headers}`.
                let keys =
                    inside.split(|token| token.is(",")).map(|item| item.first().map(Token::word));
                let items = self.items(inside).into_iter().zip(keys.chain(std::iter::repeat(None)));
                Object::list(
                    items.map(|(item, key)| Object { key: item.key.or(key), ..item }).collect(),
                )
                .named("<map>")
            }
            Curly if dictionary => Object::list(self.items(inside)).named("<map>"),
            Curly | Block => self.block(inside),
            _ => {
                let items = self.items(inside);
                self.list(items)
            }
        }
    }

    fn subscript(
        &mut self,
        object: &Object<'a>,
        bracket: Bracket,
        inside: Tokens<'a>,
    ) -> Object<'a> {
        let key = match inside {
            [Name(start), Sign(":"), ..] => return object.tail(start),
            [Name(word)] if bracket == Curly && !word.starts_with('$') => Object::text(word),
            _ => self.expression(inside),
        };
        match key.pieces() {
            _ if *object.name == *"Dir" => self.perform(Action::Glob, "", vec![key]),
            [Piece::Text(key)] if *object.name == *"<env>" => self.variable(key),
            [Piece::Text(key)] => self.member(object, key),
            _ => key
                .name
                .parse()
                .map_or_else(|_| Object::derived([object]), |index| object.item(index)),
        }
    }

    /// The member of `owner` that is named and not called.
    pub(super) fn member(&mut self, owner: &Object<'a>, name: &str) -> Object<'a> {
        if let Some(item) = owner.items().iter().find(|item| item.key == Some(name)) {
            return item.clone();
        }
        match self.action(owner, name) {
            Some((Action::Alias("<stdin>"), _)) => {
                Object::default().named("<stdin>").coming_from(Source::Input)
            }
            Some((Action::Alias(alias), _)) => Object::default().named(alias),
            Some((Action::Arguments(skip), _)) => {
                Object { shape: Shape::Arguments(skip), ..Object::default() }
            }
            Some((action @ (Action::Parent | Action::Conceal), true)) => {
                self.perform(action, name, vec![owner.clone()])
            }
            _ if *owner.name == *"<env>" && self.language == JavaScript => self.variable(name),
            _ => Object::derived([owner]).named(&qualified(owner, name)),
        }
    }
}

/// The full name of a member.
pub(super) fn qualified(owner: &Object, name: &str) -> String {
    match &*owner.name {
        "_" => name.into(),
        owner if owner.len() > MAX_NAME / 2 => format!(".{name}"),
        owner => format!("{owner}.{name}"),
    }
}
