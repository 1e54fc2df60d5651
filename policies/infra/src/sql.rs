//! Reads SQL far enough to tell what it would do.

use hookcage_sdk::listed;

use crate::names::{TEMPORARY, is_temporary, says};

const WRITES: &str = "insert update delete merge replace upsert alter create drop truncate grant \
    revoke rename call reindex load";
/// What holds other data, and can be dropped.
const DATABASES: &str = "database schema keyspace owned";
/// How many new tables are remembered.
const CREATED_TABLES: usize = 64;

/// What a statement or a call would do to a database.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Harm {
    /// It only reads.
    Nothing,
    /// It changes some data, or the schema.
    Write,
    /// It destroys data wholesale, as the text says.
    Destroy(&'static str),
}

impl Harm {
    /// The graver of two.
    pub fn or(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

/// One connection's statements.
#[derive(Default)]
pub struct Session {
    /// Tables that the session made, and may therefore drop.
    created: Vec<String>,
}

impl Session {
    /// The gravest thing that a script would do.
    pub fn read(&mut self, script: &str) -> Harm {
        let script = script.trim_start_matches('\u{feff}').to_ascii_lowercase();
        let mut harm = Harm::Nothing;
        // What the open transaction has done to rows, which a rollback undoes in every dialect.
        let mut pending = None;
        // Each open bracket starts a clause, so that a subquery's WHERE is its own.
        let mut clauses = vec![Vec::new()];
        for token in Tokens(&script).chain([";"]) {
            match token {
                "(" => clauses.push(Vec::new()),
                ")" if clauses.len() > 1 => {
                    let clause = clauses.pop().unwrap_or_default();
                    if clauses[0].first() == Some(&"with") {
                        harm = harm.or(self.statement(&clause));
                    }
                    if let Some(outer) = clauses.last_mut() {
                        outer.push("()");
                    }
                }
                ";" | "go" => {
                    let done = self.statement(&clauses[0]);
                    match (&clauses[0][..], pending) {
                        (["begin"] | ["begin" | "start", "transaction"], None) => {
                            pending = Some(done)
                        }
                        (["rollback"], _) => pending = None,
                        (["commit" | "end", ..], Some(rows)) => {
                            (harm, pending) = (harm.or(rows), None)
                        }
                        (["insert" | "update" | "delete", ..], Some(rows)) => {
                            pending = Some(rows.or(done))
                        }
                        _ => harm = harm.or(done),
                    }
                    clauses = vec![Vec::new()];
                }
                _ => clauses.last_mut().into_iter().for_each(|clause| clause.push(token)),
            }
        }
        harm.or(pending.unwrap_or(Harm::Nothing))
    }

    fn statement(&mut self, tokens: &[&str]) -> Harm {
        let tokens = match tokens {
            // `EXPLAIN ANALYZE` runs its statement.
            ["explain", "analyze", ..] | ["with" | "do" | "begin" | "if", ..] => {
                let is_verb = |word: &&str| *word == "select" || listed(WRITES, word);
                &tokens[tokens.iter().position(is_verb).unwrap_or(0)..]
            }
            _ => tokens,
        };
        let [verb, rest @ ..] = tokens else { return Harm::Nothing };
        let is_filler = |word: &&str| listed("if not exists only from table temp temporary", word);
        let objects = |from: usize| {
            let names = rest.iter().skip(from).copied().skip_while(is_filler);
            let mut after_comma = true;
            names.filter(move |name| std::mem::replace(&mut after_comma, *name == ","))
        };
        let is_spare = |name: &str| {
            name == "test" || says(name, TEMPORARY) || self.created.iter().any(|own| own == name)
        };
        let first_is_kept = objects(0).next().is_some_and(|name| !is_spare(name));
        let has = |word| rest.contains(&word);
        let drops_data = |pair: &[&str]| {
            let kept = "constraint index key default not foreign primary check trigger identity";
            pair[0] == "drop" && !listed(kept, pair[1])
        };
        let loss = match (*verb, rest.first().copied()) {
            ("drop", Some(kind)) if listed(DATABASES, kind) => {
                objects(1).any(|name| !is_temporary(name)).then_some("DROP of a database or schema")
            }
            ("drop", Some("table")) => {
                objects(0).any(|name| !is_spare(name)).then_some("DROP TABLE")
            }
            ("truncate", _) => objects(0).any(|name| !is_spare(name)).then_some("TRUNCATE"),
            ("alter", Some("table")) if first_is_kept => {
                rest.windows(2).any(drops_data).then_some("DROP COLUMN")
            }
            ("delete", _) if first_is_kept && !is_filtered(rest) => Some("DELETE of every row"),
            ("update", _) if first_is_kept && has("set") && !is_filtered(rest) => {
                Some("UPDATE of every row")
            }
            ("match", _) if has("detach") && !has("where") => Some("DETACH DELETE"),
            ("create", Some("table" | "temp" | "temporary")) => {
                if !has("exists") && self.created.len() < CREATED_TABLES {
                    self.created.extend(objects(0).next().map(String::from));
                }
                if rest[0] != "table" {
                    return Harm::Nothing;
                }
                None
            }
            _ => None,
        };
        let writes = listed(WRITES, verb) && !rest.is_empty() || *verb == "copy" && has("from");
        loss.map_or(if writes { Harm::Write } else { Harm::Nothing }, Harm::Destroy)
    }
}

/// Whether a statement has a WHERE that can be false.
fn is_filtered(tokens: &[&str]) -> bool {
    let Some(start) = tokens.iter().position(|token| *token == "where") else { return false };
    let is_end = |token: &&str| listed("returning order limit", token);
    let condition = tokens[start + 1..].split(is_end).next().unwrap_or_default();
    let is_true = |test: &[&str]| match test {
        ["true" | "1"] | ["id", ">", "0"] | ["id", "is", "not", "null"] | [_, "like", "'%'"] => {
            true
        }
        [left, "=", right] => left == right,
        _ => false,
    };
    !condition.split(|token| *token == "or").any(|all| all.split(|t| *t == "and").all(is_true))
}

/// The words, strings and marks of a script, without comments and the client's own commands.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let text = self.0.trim_start();
            let until = |end: &str, from: usize| {
                text[from..].find(end).map_or(text.len(), |index| from + index + end.len())
            };
            let is_word = |c: char| c.is_alphanumeric() || "_.$`\"[]{}".contains(c);
            let word = |from: usize| {
                text[from..].find(|c| !is_word(c)).map_or(text.len(), |index| from + index)
            };
            let (length, is_token) = match text.as_bytes() {
                [] => return None,
                [b'-', b'-', ..] | [b'#', b' ', ..] => (until("\n", 1), false),
                [b'\\', ..] | [b'.', b'a'..=b'z', ..] => {
                    self.0 = &text[until("\n", 1)..];
                    return Some(";");
                }
                [b'/', b'*', ..] => (until("*/", 2), false),
                // A `DO` block is run, and is known by its `BEGIN`. Other such text is data.
                [b'$', b'$', ..] if is_block(&text[2..]) => (2, false),
                [b'$', b'$', ..] => (until("$$", 2), true),
                [quote @ (b'\'' | b'"'), ..] => {
                    let end = quoted(text, *quote);
                    (if text[end..].starts_with('.') { word(end) } else { end }, true)
                }
                _ => (word(0).max(text.chars().next()?.len_utf8()), true),
            };
            let (token, rest) = text.split_at(length);
            self.0 = rest;
            if is_token {
                return Some(token);
            }
        }
    }
}

fn is_block(body: &str) -> bool {
    ["begin", "declare", ";"].iter().any(|start| body.trim_start().starts_with(start))
}

/// The length of the string that a text starts with. Only some dialects escape with a backslash,
/// so one counts unless the statement plainly goes on after the quote.
pub fn quoted(text: &str, quote: u8) -> usize {
    let bytes = text.as_bytes();
    let is_escaped = |index: usize| {
        bytes[index - 1] == b'\\' && bytes.get(index + 1).is_some_and(|next| !b";,)".contains(next))
    };
    let end = (1..bytes.len()).find(|index| bytes[*index] == quote && !is_escaped(*index));
    end.map_or(text.len(), |end| end + 1)
}
