//! Starting a program.

use std::fmt;

use crate::__private::types;
use crate::{Event, File, Word};

/// A command line, sorted into options and operands.
pub type Args<'a> = hookcage_matching::Options<&'a str>;

/// Starting a program. A wrapper such as `sudo` and the program it starts are one each, and so are
/// an interpreter and its script.
///
/// It displays as its command line.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    pub(crate) index: u32,
    pub(crate) run: &'a types::Run,
    pub(crate) event: &'a Event,
}

impl<'a> Run<'a> {
    /// The program's name without its folder, in lower case, since on macOS `Git` starts `git`.
    pub fn program(&self) -> &'a str {
        let folded = &self.event.folded;
        let place = folded.binary_search_by_key(&self.index, |(index, _)| *index);
        place.map_or(self.name(), |place| &folded[place].1)
    }

    /// The same as it was written.
    pub fn name(&self) -> &'a str {
        &self.run.program
    }

    /// The program's folder as it was written, with its last slash. It is often empty.
    pub fn folder(&self) -> &'a str {
        &self.run.folder
    }

    /// The arguments, after quote removal and expansion.
    pub fn args(&self) -> &'a [Word] {
        &self.run.args
    }

    /// The text of each argument. Parts that are not known stay as they were written.
    pub fn words(&self) -> Vec<&'a str> {
        self.args().iter().map(|word| word.text.as_str()).collect()
    }

    /// The arguments, sorted. `valued` lists the options that take a value, parted by spaces.
    pub fn options(&self, valued: &str) -> Args<'a> {
        Args::of(&self.words(), valued, false)
    }

    /// Whether one of the arguments is exactly `text`.
    pub fn has_arg(&self, text: &str) -> bool {
        self.args().iter().any(|word| word.text == text)
    }

    /// The names and values of the variables that the command itself has exported.
    pub fn environment(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.run.environment.iter().map(|(name, value)| (name.as_str(), value.text.as_str()))
    }

    /// The value of a variable that the command itself has exported.
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.environment().find(|(given, _)| *given == name).map(|(_, value)| value)
    }

    /// The working directory, if it is known.
    pub fn directory(&self) -> Option<&'a str> {
        self.run.directory.as_deref()
    }

    /// The machine, container or image that it runs in, unless it runs here.
    pub fn host(&self) -> Option<&'a str> {
        self.run.host.as_deref()
    }

    /// A path that is given to the program, from the root. `None` if the program runs elsewhere,
    /// or in a directory that is not known.
    pub fn locate(&self, path: &str) -> Option<String> {
        let start = if path.starts_with('/') { "" } else { self.directory()? };
        let path = path_clean::clean(format!("{start}/{path}"));
        self.host().is_none().then(|| path.to_string_lossy().into_owned())
    }

    /// Where standard input comes from.
    pub fn input(&self) -> Input<'a> {
        let event = self.event;
        match self.run.input {
            types::Input::Inherited => Input::Inherited,
            types::Input::Pipe(index) => match event.view.actions.get(index as usize) {
                Some(types::Action::Run(run)) => Input::Pipe(Run { index, run, event }),
                _ => Input::Unknown,
            },
            types::Input::File(ref path) => Input::File(File::new(path, event)),
            types::Input::Text(id) => Input::Text(event.text(id)),
            types::Input::Unknown => Input::Unknown,
        }
    }

    /// The text on standard input, which is empty unless it is known.
    pub fn input_text(&self) -> String {
        if let Input::Text(text) = self.input() { text } else { String::new() }
    }
}

impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())?;
        self.args().iter().try_for_each(|word| write!(f, " {}", word.text))
    }
}

/// Where a program's standard input comes from.
#[derive(Clone, Debug)]
pub enum Input<'a> {
    /// It is not redirected.
    Inherited,
    /// Another program's output, which is not known.
    Pipe(Run<'a>),
    /// A file.
    File(File<'a>),
    /// Known text: a here-document, or the output of `echo` and the like.
    Text(String),
    /// Some other source.
    Unknown,
}
