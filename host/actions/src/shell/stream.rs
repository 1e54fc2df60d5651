//! What one command passes to the next.

use hookcage_contract::Input;

use super::conditions::Test;
use super::{Flow, Word};

#[derive(Clone)]
pub struct Stream {
    pub source: Input,
    /// The content, where it can be told without running anything.
    pub text: Option<Word>,
    pub flow: Flow,
    /// What the last command's exit status tells, if it was a test.
    pub(super) tested: Option<Test>,
}

impl Stream {
    pub const INHERITED: Self = Self::new(Input::Inherited, None, Flow::NONE);
    pub const UNKNOWN: Self = Self::carrying(Flow::NONE);
    pub const SILENT: Self = Self::of(Word::EMPTY);

    pub const fn new(source: Input, text: Option<Word>, flow: Flow) -> Self {
        Self { source, text, flow, tested: None }
    }

    /// Text that comes from no file or download.
    pub const fn of(text: Word) -> Self {
        Self::new(Input::Unknown, Some(text), Flow::NONE)
    }

    /// Content of which only the sources are known.
    pub const fn carrying(flow: Flow) -> Self {
        Self::new(Input::Unknown, None, flow)
    }

    /// Adds the output of the next command.
    pub fn extend(&mut self, next: Stream) {
        (self.source, self.tested) = (next.source, next.tested);
        self.flow.join(next.flow);
        match (&mut self.text, next.text) {
            (Some(text), Some(more)) => text.append(&more),
            (text, _) => *text = None,
        }
    }

    /// Allows for `other` being printed in its place.
    pub(super) fn or(&mut self, other: Stream) {
        self.text.take_if(|text| Some(&*text) != other.text.as_ref());
        self.flow.join(other.flow);
    }
}
