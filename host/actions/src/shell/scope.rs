//! What a shell remembers from one command to the next.

use std::collections::BTreeMap;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::Word;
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

/// One thing in which the states of a shell can differ.
#[derive(Clone, Copy)]
pub enum Aspect<'a> {
    Directory,
    Arguments,
    Functions,
    Variable(&'a str),
}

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
    pub functions: Rc<BTreeMap<String, Rc<FunctionBody>>>,
    variables: Rc<BTreeMap<String, Rc<Variable>>>,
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
        self.arguments = arguments.into();
        (self.refuses_unset, self.stops_on_error, self.fails_pipes) = (false, false, false);
    }

    /// What it costs to copy, compare or work in, counted as bytes of expansion.
    pub fn weight(&self) -> usize {
        NAME_WEIGHT * (self.variables.len() + self.functions.len())
            + DIRECTORY_WEIGHT * self.directory.path.len()
    }

    /// Whether the commands that follow would do the same in both.
    pub fn is_like(&self, other: &Scope) -> bool {
        [Aspect::Directory, Aspect::Arguments, Aspect::Functions]
            .into_iter()
            .all(|aspect| self.agrees(other, aspect))
            && (Rc::ptr_eq(&self.variables, &other.variables) || self.variables == other.variables)
    }

    pub fn agrees(&self, other: &Scope, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Directory => self.directory.path == other.directory.path,
            Aspect::Arguments => self.arguments == other.arguments,
            Aspect::Functions => Rc::ptr_eq(&self.functions, &other.functions),
            Aspect::Variable(name) => self.variables.get(name) == other.variables.get(name),
        }
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    /// Makes it unknown. A function cannot be.
    pub fn forget(&mut self, aspect: Aspect) {
        match aspect {
            Aspect::Directory => self.directory = Directory::unknown("$PWD"),
            Aspect::Arguments => self.arguments = [Word::opaque("$@")].into(),
            Aspect::Functions => {}
            Aspect::Variable(name) => self.set(name, Word::opaque(&format!("${name}"))),
        }
    }

    /// Whether a variable that had a value in an `earlier` scope now has another.
    pub fn overwrites(&self, earlier: &Scope) -> bool {
        !Rc::ptr_eq(&self.variables, &earlier.variables)
            && earlier.variables.iter().any(|(name, old)| self.get(name) != Some(&old.values))
    }

    /// The exported variables.
    pub fn environment(&self) -> impl Iterator<Item = (&String, &Word)> {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        exported.filter_map(|(name, variable)| Some((name, variable.values.first()?)))
    }

    pub fn get(&self, name: &str) -> Option<&[Word]> {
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
        let variables = Rc::make_mut(&mut self.variables);
        match earlier.variables.get(name) {
            Some(variable) => variables.insert(name.into(), variable.clone()),
            None => variables.remove(name),
        };
    }
}
