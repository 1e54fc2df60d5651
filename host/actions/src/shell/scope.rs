//! What a shell remembers from one command to the next.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::{Kind, Word};
use crate::Surroundings;

/// The name under which hooks, and the commands that are copied from them, know the project.
pub const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

/// A working directory, which `cd "$SOMEWHERE"` leaves unknown.
#[derive(Clone)]
pub struct Directory {
    pub path: Word,
    /// Where the shell is if the variables that the command never set are empty.
    pub if_unset: Option<Word>,
}

impl Directory {
    pub fn at(path: &str) -> Self {
        Self { path: Word::literal(path), if_unset: Some(Word::literal(path)) }
    }

    pub fn unknown(name: &str) -> Self {
        Self { path: Word::opaque(name), if_unset: None }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Variable {
    /// One for a plain variable, any number for an array.
    pub values: Vec<Word>,
    pub exported: bool,
}

/// Another machine or a container.
pub struct Place {
    pub name: String,
    /// Folders there, each with the folder here that it shows.
    pub mounts: Vec<(String, String)>,
    /// Whether its other files are thrown away when the command ends.
    pub is_disposable: bool,
}

pub struct Function {
    /// By which two are told apart.
    pub source: String,
    pub body: FunctionBody,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

/// One of the things that a variable may be. `None` is not set.
pub type Choice = Option<Rc<Variable>>;

/// The most values that are told apart for one variable. Past that it is [lost](Kind::Lost).
pub const MAX_CHOICES: usize = 64;

/// What a variable or a function, and a byte of the directory, add to the [weight](Scope::weight).
const NAME_WEIGHT: usize = 16;
const DIRECTORY_WEIGHT: usize = 16;

/// Cheap to clone, since every subshell does.
#[derive(Clone)]
pub struct Scope {
    pub directory: Directory,
    pub previous_directory: Option<Directory>,
    pub pushed_directories: Rc<Vec<Directory>>,
    /// `set -u`: an unset variable ends the shell, so it is never taken as empty.
    pub refuses_unset: bool,
    /// `set -e`: a `cd` that fails ends the shell.
    pub stops_on_error: bool,
    /// `set -o pipefail`: a pipeline succeeds only if all of it does.
    pub fails_pipes: bool,
    /// Whether `exit`, `return`, `break` or `continue` has been reached.
    pub has_left: bool,
    /// Where commands run, unless they run here.
    pub place: Option<Rc<Place>>,
    /// `$1` onwards.
    pub arguments: Rc<[Word]>,
    pub functions: Rc<BTreeMap<String, Rc<Function>>>,
    variables: Rc<BTreeMap<String, Rc<Variable>>>,
    /// All that some variables may be, if this scope stands for several. Until one is
    /// [decided](Self::decide), it has the first.
    undecided: Rc<BTreeMap<String, Vec<Choice>>>,
    /// The undecided ones that have been used, in order. Copies of a scope share the list, so that
    /// it outlives a subshell. It is kept here so that no variable can be read without a note.
    used: Rc<RefCell<Vec<String>>>,
}

impl Scope {
    /// The hook's own environment is left out: it is not the tool's, and a project can set it.
    pub fn new(around: Surroundings) -> Self {
        let mut scope = Self {
            directory: Directory::at(around.cwd),
            previous_directory: None,
            pushed_directories: Rc::default(),
            refuses_unset: false,
            stops_on_error: false,
            fails_pipes: false,
            has_left: false,
            place: None,
            arguments: Rc::default(),
            functions: Rc::default(),
            variables: Rc::default(),
            undecided: Rc::default(),
            used: Rc::default(),
        };
        scope.export("USER", Word::literal(around.user()));
        if let Some(project) = around.project {
            scope.export(PROJECT_VARIABLE, Word::literal(project));
        }
        scope.export("HOME", Word::literal(around.home));
        scope
    }

    /// Forgets all that a new shell process would not inherit.
    pub fn enter_child(&mut self, arguments: &[Word]) {
        Rc::make_mut(&mut self.variables).retain(|_, variable| variable.exported);
        if self.is_merged() {
            Rc::make_mut(&mut self.undecided).retain(|_, choices| is_exported(choices));
        }
        self.arguments = arguments.into();
        (self.refuses_unset, self.stops_on_error, self.fails_pipes) = (false, false, false);
    }

    /// What it costs to copy, compare or work in, counted as bytes of expansion.
    pub fn weight(&self) -> usize {
        let choices: usize = self.undecided.values().map(Vec::len).sum();
        NAME_WEIGHT * (self.variables.len() + self.functions.len() + choices)
            + DIRECTORY_WEIGHT * self.directory.path.len()
    }

    /// Whether the commands that follow would do the same in both.
    pub fn is_like(&self, other: &Scope) -> bool {
        self.can_merge(other)
            && (Rc::ptr_eq(&self.variables, &other.variables) || self.variables == other.variables)
            && self.undecided == other.undecided
    }

    /// Whether they differ in their variables at most.
    pub fn can_merge(&self, other: &Scope) -> bool {
        self.directory.path == other.directory.path
            && self.arguments == other.arguments
            && (Rc::ptr_eq(&self.functions, &other.functions) || self.functions == other.functions)
    }

    pub fn is_merged(&self) -> bool {
        !self.undecided.is_empty()
    }

    /// Makes it stand for `other` too.
    pub fn merge(&mut self, other: &Scope) {
        let both = [&*self, other].into_iter();
        let names = both.flat_map(|scope| scope.variables.keys().chain(scope.undecided.keys()));
        let mut changed = Vec::new();
        for name in BTreeSet::from_iter(names) {
            let (own, mut more) = (self.choices(name), other.choices(name));
            more.retain(|choice| !own.contains(choice));
            changed.extend((!more.is_empty()).then(|| (name.clone(), [own, more].concat())));
        }
        for (name, choices) in changed {
            let is_lost = |one: &Rc<Variable>| one.values.iter().any(Word::is_lost);
            if choices.len() > MAX_CHOICES || choices.iter().flatten().any(is_lost) {
                let values = vec![Word::new(Kind::Lost, &format!("${name}"))];
                self.decide(
                    &name,
                    Some(Variable { values, exported: is_exported(&choices) }.into()),
                );
            } else {
                Rc::make_mut(&mut self.undecided).insert(name, choices);
            }
        }
    }

    pub fn choices(&self, name: &str) -> Vec<Choice> {
        (self.undecided.get(name).cloned())
            .unwrap_or_else(|| vec![self.variables.get(name).cloned()])
    }

    pub fn decide(&mut self, name: &str, choice: Choice) {
        if self.undecided.contains_key(name) {
            Rc::make_mut(&mut self.undecided).remove(name);
        }
        let variables = Rc::make_mut(&mut self.variables);
        match choice {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    /// Gives up a variable's other values, as when it is about to get a new one.
    pub fn settle(&mut self, name: &str) {
        if self.undecided.contains_key(name) {
            self.decide(name, self.variables.get(name).cloned());
        }
    }

    /// The undecided variables that have been used since this was last called.
    pub fn take_used(&self) -> Vec<String> {
        self.used.take()
    }

    pub fn set_used(&self, names: Vec<String>) {
        self.used.replace(names);
    }

    pub fn note_use_of_environment(&self) {
        let exported = self.undecided.iter().filter(|(_, choices)| is_exported(choices));
        exported.for_each(|(name, _)| self.note_use(name));
    }

    fn note_use(&self, name: &str) {
        if self.undecided.contains_key(name) && !self.used.borrow().iter().any(|old| old == name) {
            self.used.borrow_mut().push(name.into());
        }
    }

    /// Whether a variable that had a value in an `earlier` scope now has another.
    pub fn overwrites(&self, earlier: &Scope) -> bool {
        !Rc::ptr_eq(&self.variables, &earlier.variables)
            && earlier.variables.iter().any(|(name, old)| {
                self.variables.get(name).is_none_or(|new| new.values != old.values)
            })
    }

    /// The exported variables.
    pub fn environment(&self) -> impl Iterator<Item = (&String, &Word)> {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        exported.filter_map(|(name, variable)| Some((name, variable.values.first()?)))
    }

    pub fn get(&self, name: &str) -> Option<&[Word]> {
        self.note_use(name);
        match name {
            "PWD" => Some(std::slice::from_ref(&self.directory.path)),
            "OLDPWD" => self.previous_directory.as_ref().map(|old| std::slice::from_ref(&old.path)),
            _ => self.variables.get(name).map(|variable| variable.values.as_slice()),
        }
    }

    /// A variable's first value, which is its only one unless it is an array.
    pub fn value(&self, name: &str) -> Option<Word> {
        self.get(name)?.first().cloned()
    }

    pub fn variable(&mut self, name: &str) -> &mut Variable {
        self.note_use(name);
        self.settle(name);
        Rc::make_mut(Rc::make_mut(&mut self.variables).entry(name.into()).or_default())
    }

    pub fn set(&mut self, name: &str, value: Word) {
        self.variable(name).values = vec![value];
    }

    pub fn export(&mut self, name: &str, value: Word) {
        *self.variable(name) = Variable { values: vec![value], exported: true };
    }

    /// Takes a variable back to what it was in an `earlier` scope.
    pub fn restore(&mut self, name: &str, earlier: &Scope) {
        self.decide(name, earlier.variables.get(name).cloned());
        if let Some(choices) = earlier.undecided.get(name) {
            Rc::make_mut(&mut self.undecided).insert(name.into(), choices.clone());
        }
    }
}

fn is_exported(choices: &[Choice]) -> bool {
    choices.iter().flatten().any(|variable| variable.exported)
}
