//! Follows a program's statements, and keeps its variables and effects.

mod calls;
mod expressions;
mod statements;
mod system;

use std::collections::{HashMap, HashSet};

use crate::lexer::Token;
use crate::object::{Object, Shape};
use crate::table::{Action, CALLS};
use crate::{Effect, Language, MAX_DEPTH, Piece};

/// How many tokens may be followed more than once, in loops and functions.
const MAX_REPEATED: usize = 50_000;
/// How many bytes of strings and lists may be worked on before variables are taken as unknown.
const MAX_HANDLED: usize = 64 << 20;

type Tokens<'a> = &'a [Token<'a>];

struct Machine<'a> {
    language: Language,
    /// The table for this language, by owner and name.
    calls: HashMap<(&'static str, &'static str), Action>,
    /// The variables of each running function, after the global ones.
    scopes: Vec<HashMap<String, Object<'a>>>,
    /// The environment variables that the program has set.
    environment: HashMap<String, Object<'a>>,
    /// The modules of `from MODULE import *`.
    opened: Vec<String>,
    /// The named functions, and the names that were called without a known meaning.
    defined: Vec<(&'a str, Object<'a>)>,
    unresolved: HashSet<String>,
    /// The bodies of the functions that have been called, and whether each is still running.
    entered: HashMap<*const Token<'a>, bool>,
    effects: Vec<Effect>,
    paths_read: HashSet<String>,
    in_memory_database: bool,
    forks: usize,
    /// How many arguments Perl's `shift` has taken.
    shifted: usize,
    depth: usize,
    repeated: usize,
    handled: usize,
}

pub fn run<'a>(language: Language, tokens: Tokens<'a>) -> Vec<Effect> {
    let mut calls = HashMap::with_capacity(1024);
    for call in CALLS.iter().filter(|call| call.languages.contains(&language)) {
        for owner in call.owners.split(' ') {
            calls.extend(call.names.split(' ').map(|name| ((owner, name), call.action)));
        }
    }
    let mut machine = Machine {
        language,
        calls,
        scopes: vec![HashMap::new()],
        environment: HashMap::new(),
        opened: Vec::new(),
        defined: Vec::new(),
        unresolved: HashSet::new(),
        entered: HashMap::new(),
        effects: Vec::new(),
        paths_read: HashSet::new(),
        in_memory_database: false,
        forks: 0,
        shifted: 0,
        depth: 0,
        repeated: 0,
        handled: 0,
    };
    machine.block(tokens);
    // Methods, and functions that are called above their definition.
    for (name, function) in std::mem::take(&mut machine.defined) {
        if machine.unresolved.remove(name) {
            machine.invoke(&function, &[]);
        }
    }
    machine.effects
}

/// Whether `test` holds for a token at any depth.
fn any_token(tokens: &[Token], test: &mut impl FnMut(&Token) -> bool) -> bool {
    tokens.iter().any(|token| {
        test(token) || matches!(token, Token::Group(_, inside) if any_token(inside, test))
    })
}

/// The tokens before and after the first of these words.
fn split_at<'a>(tokens: Tokens<'a>, words: &str) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let at = tokens.iter().position(|token| token.is(words))?;
    Some((&tokens[..at], &tokens[at + 1..]))
}

impl<'a> Machine<'a> {
    /// Runs `follow` one level deeper, unless that is too deep.
    fn nested(&mut self, follow: impl FnOnce(&mut Self) -> Object<'a>) -> Object<'a> {
        if self.depth == 2 * MAX_DEPTH {
            return Object::default();
        }
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Whether `tokens` may be followed once more.
    fn may_repeat(&mut self, tokens: Tokens) -> bool {
        !any_token(tokens, &mut |token| {
            let length =
                if let Token::Text(text) = token { text.len() } else { token.word().len() };
            self.repeated += 1 + length / 64;
            self.repeated > MAX_REPEATED
        })
    }

    /// Counts `object` as worked on. Past the limit, only short strings stay known.
    fn handle(&mut self, object: Object<'a>) -> Object<'a> {
        self.handled = self.handled.saturating_add(object.size);
        if self.handled > MAX_HANDLED && object.size > 1024 {
            Object::derived([&object]).cut()
        } else {
            object
        }
    }

    fn get(&mut self, name: &str) -> Option<Object<'a>> {
        let object = self.scopes.iter().rev().find_map(|scope| scope.get(name))?.clone();
        Some(self.handle(object))
    }

    /// Sets a variable: a new one if `local`, or else the innermost of that name.
    fn set(&mut self, name: &str, object: Object<'a>, local: bool) {
        let outer = self.scopes.iter().rposition(|scope| !local && scope.contains_key(name));
        let scope = outer.unwrap_or(self.scopes.len() - 1);
        self.scopes[scope].insert(name.into(), Object { key: None, ..object });
    }

    fn variable(&mut self, name: &str) -> Object<'a> {
        let set = self.environment.get(name).cloned();
        self.handle(set.unwrap_or_else(|| Object::new([Piece::Variable(name.into())])))
    }

    /// Calls a function of the program, or a known one that was passed by name.
    fn invoke(&mut self, function: &Object<'a>, args: &[Object<'a>]) -> Object<'a> {
        let Shape::Function { parameters, body } = function.shape else {
            let (owner, name) = function.name.rsplit_once('.').unwrap_or(("_", &function.name));
            let owner = Object::default().named(owner);
            return self.nested(|machine| machine.call(&owner, name, args.to_vec()));
        };
        let entered = self.entered.get(&body.as_ptr()).copied();
        if entered.is_some_and(|running| {
            running || !self.may_repeat(parameters) || !self.may_repeat(body)
        }) {
            return Object::derived(args);
        }
        self.entered.insert(body.as_ptr(), true);
        self.scopes.push(HashMap::new());
        if self.language == Language::Perl {
            self.set("@_", Object::list(args.to_vec()), true);
        }
        for (index, parameter) in parameters.split(|token| token.is(",")).enumerate() {
            let parameter = split_at(parameter, ": =").map_or(parameter, |(name, _)| name);
            let keyed = args
                .iter()
                .take(16)
                .find(|arg| arg.key.is_some() && arg.key == parameter.first().map(Token::word));
            let arg = keyed.or(args.get(index).filter(|arg| arg.key.is_none()));
            self.bind(parameter, arg.cloned().unwrap_or_default(), true);
        }
        let result = self.block(body);
        self.scopes.pop();
        self.entered.insert(body.as_ptr(), false);
        result
    }
}
