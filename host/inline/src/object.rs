//! What is known about the result of an expression.

use std::rc::Rc;

use crate::lexer::Token;
use crate::{Piece, Value};

/// The size, in bytes, past which a string is unknown.
const MAX_TEXT: usize = 16 << 10;
/// The size, in bytes, past which a list is unknown.
const MAX_LIST: usize = 256 << 10;
/// What each piece of a string adds to its size. It also bounds how deep lists nest.
const PIECE_SIZE: usize = 256;
/// How many reads are told apart in one object.
const MAX_READS: usize = 32;

/// The length past which a name is dropped.
pub const MAX_NAME: usize = 256;

/// The name of a Python `Path` or a Ruby `Pathname`.
pub const PATH: &str = "<path>";

#[derive(Clone, Default)]
pub struct Object<'a> {
    /// What the [table](crate::table) calls it: `os.path`, `True`, `12`, or a kind such as `<path>`.
    pub name: Rc<str>,
    /// The keyword or key that it was given under.
    pub key: Option<&'a str>,
    pub shape: Shape<'a>,
    pub origin: Origin,
    pub size: usize,
}

#[derive(Clone, Default)]
pub enum Shape<'a> {
    #[default]
    Unknown,
    Text(Rc<[Piece]>),
    /// A list or dictionary. The files that match a pattern are one item.
    List(Rc<[Object<'a>]>),
    /// The command line, with how many items come before the first argument.
    Arguments(usize),
    Function {
        parameters: &'a [Token<'a>],
        body: &'a [Token<'a>],
    },
}

/// What an object was derived from.
#[derive(Clone, Default)]
pub struct Origin {
    /// Where its reads are in the list of effects.
    pub reads: Vec<usize>,
    /// Whether it has had too many. Then all between the first and the last count.
    pub is_crowded: bool,
    /// Whether any of it was too long to keep.
    pub is_cut: bool,
    pub source: Option<Source>,
}

/// A place that code should not come from, the worst last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Input,
    Decoded,
    Downloaded,
}

impl<'a> Object<'a> {
    pub fn new(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let (mut value, mut size) = (Value::new(), 0);
        for piece in pieces {
            if let Piece::Text(text) | Piece::Pattern(text) | Piece::Variable(text) = &piece {
                size += text.len();
            }
            match (value.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
                (Some(Piece::Unknown), Piece::Unknown) => {}
                (_, piece) => value.push(piece),
            }
            if size + value.len() * PIECE_SIZE > MAX_TEXT + PIECE_SIZE {
                return Self::default().cut();
            }
        }
        Self {
            size: size + value.len() * PIECE_SIZE,
            shape: Shape::Text(value.into()),
            ..Self::default()
        }
    }

    /// Notes that it is unknown only because of its size.
    pub fn cut(mut self) -> Self {
        self.origin.is_cut = true;
        self
    }

    pub fn text(text: &str) -> Self {
        Self::new([Piece::Text(text.into())])
    }

    pub fn list(items: Vec<Self>) -> Self {
        let size = items.iter().map(|item| item.size + PIECE_SIZE).sum();
        let unknown = Self::derived(&items);
        if size > MAX_LIST {
            unknown.cut()
        } else {
            Self { shape: Shape::List(items.into()), size, ..unknown }
        }
    }

    /// Something unknown that is worked out from `parts`.
    pub fn derived<'p>(parts: impl IntoIterator<Item = &'p Self>) -> Self
    where
        'a: 'p,
    {
        parts.into_iter().fold(Self::default(), Self::tainted)
    }

    /// The same, but also derived from `other`.
    pub fn tainted(mut self, other: &Self) -> Self {
        let Origin { reads, is_crowded, is_cut, source } = &mut self.origin;
        *is_cut |= other.origin.is_cut;
        *source = other.origin.source.max(*source);
        if !other.origin.reads.is_empty() {
            reads.extend(&other.origin.reads);
            reads.sort();
            reads.dedup();
            *is_crowded |= other.origin.is_crowded || reads.len() > MAX_READS;
            if *is_crowded {
                *reads = vec![reads[0], reads[reads.len() - 1]];
            }
        }
        self
    }

    pub fn coming_from(mut self, source: Source) -> Self {
        self.origin.source = self.origin.source.max(Some(source));
        self
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: if name.len() > MAX_NAME { "" } else { name }.into(), ..self }
    }

    pub fn pieces(&self) -> &[Piece] {
        if let Shape::Text(pieces) = &self.shape { pieces } else { &[Piece::Unknown] }
    }

    pub fn value(&self) -> Value {
        let is_cut = |piece: &Piece| self.origin.is_cut && *piece == Piece::Unknown;
        let told = |piece| if is_cut(piece) { Piece::TooLong } else { piece.clone() };
        self.pieces().iter().map(told).collect()
    }

    pub fn items(&self) -> &[Self] {
        if let Shape::List(items) = &self.shape { items } else { &[] }
    }

    /// Its items if it is a list, or else itself.
    pub fn spread(&self) -> &[Self] {
        if let Shape::List(items) = &self.shape { items } else { std::slice::from_ref(self) }
    }

    /// The plain text that it starts with.
    pub fn start(&self) -> &str {
        if let [Piece::Text(text), ..] = self.pieces() { text } else { "" }
    }

    /// The same without the first `length` bytes of its [start](Self::start).
    pub fn skip(&self, length: usize) -> Self {
        let rest = &self.pieces()[usize::from(!self.start().is_empty())..];
        Self::new([Piece::Text(self.start()[length..].into())].into_iter().chain(rest.to_vec()))
            .tainted(self)
    }

    pub fn plus(&self, other: &Self) -> Self {
        match (&self.shape, &other.shape) {
            (Shape::List(items), _) => Self::list([items, other.spread()].concat()),
            _ => Self::new(self.pieces().iter().chain(other.pieces()).cloned())
                .tainted(self)
                .tainted(other),
        }
    }

    /// The path `other` below this one. With `restarts`, an absolute `other` stands alone.
    pub fn join(&self, other: &Self, restarts: bool) -> Self {
        let rooted = other.start().starts_with('/');
        let anchored = matches!(other.pieces(), [Piece::Variable(name), ..] if name == "HOME" || name == "PWD");
        match self.pieces() {
            _ if restarts && (rooted || anchored) => other.clone(),
            [] => other.clone(),
            [.., Piece::Text(text)] if text.ends_with('/') => self.plus(&other.skip(rooted.into())),
            _ => self.plus(&Self::text("/")).plus(&other.skip(rooted.into())),
        }
    }

    /// The same with each piece changed.
    pub fn map(&self, change: impl Fn(&Piece) -> Piece) -> Self {
        Self::new(self.pieces().iter().map(change)).tainted(self).named(&self.name)
    }

    /// Some of the files that it matches, with no telling which.
    pub fn narrowed(&self) -> Self {
        if !self.is_pattern() {
            return self.clone();
        }
        self.map(|piece| if let Piece::Pattern(_) = piece { Piece::Unknown } else { piece.clone() })
    }

    pub fn is_pattern(&self) -> bool {
        self.pieces().iter().any(|piece| matches!(piece, Piece::Pattern(_)))
    }

    /// Its item at `index`.
    pub fn item(&self, index: usize) -> Self {
        match self.shape {
            Shape::Arguments(skip) if index >= skip => Self::new([Piece::Argument(index - skip)]),
            _ => self.items().get(index).map_or_else(|| Self::derived([self]), Self::narrowed),
        }
    }

    /// Its items from `index` on, which are known only for the command line.
    pub fn tail(&self, index: &str) -> Self {
        match self.shape {
            Shape::Arguments(skip)
                if let Some(skip) =
                    index.parse().ok().and_then(|index| skip.checked_sub(index)) =>
            {
                Self { shape: Shape::Arguments(skip), ..Self::default() }
            }
            _ => Self::derived([self]),
        }
    }

    /// Fills the `%s` or `{}` fields of a template, as `sign` says.
    pub fn format(&self, sign: char, values: &[Self]) -> Self {
        let [Piece::Text(template)] = self.pieces() else {
            return Self::derived(values).tainted(self);
        };
        let mut parts = template.split(sign);
        let mut result = Self::text(parts.next().unwrap_or_default());
        for (index, part) in parts.enumerate() {
            let end =
                part.find(|c: char| if sign == '{' { c == '}' } else { c.is_ascii_alphabetic() });
            let Some(end) = end.filter(|_| index < 32) else { return Self::derived(values) };
            let value = match &part[..end] {
                "" => values.get(index),
                field
                    if sign == '{'
                        && let Ok(index) = field.parse::<usize>() =>
                {
                    values.get(index)
                }
                field => values.iter().find(|value| value.key == Some(field)),
            };
            result =
                result.plus(value.unwrap_or(&Self::default())).plus(&Self::text(&part[end + 1..]));
        }
        values.iter().fold(result, Self::tainted)
    }

    /// Splits it at spaces, unless it has quotes.
    pub fn words(&self) -> Self {
        let mut words = vec![Value::new()];
        for piece in self.pieces() {
            match piece {
                Piece::Text(text)
                    if text.contains(['\'', '"']) || words.len() + text.len() > 1024 =>
                {
                    return Self::derived([self]);
                }
                Piece::Text(text) => {
                    for (index, word) in text.split(char::is_whitespace).enumerate() {
                        words.extend((index > 0).then(Value::new));
                        words
                            .last_mut()
                            .into_iter()
                            .for_each(|last| last.push(Piece::Text(word.into())));
                    }
                }
                _ => words.last_mut().into_iter().for_each(|last| last.push(piece.clone())),
            }
        }
        let words = words.into_iter().map(|word| Self::new(word).tainted(self));
        Self::list(words.filter(|word| !word.pieces().is_empty()).collect())
    }
}
