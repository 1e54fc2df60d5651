//! The calls that reach outside the program: files, processes, the network and databases.

use super::Machine;
use super::calls::Args;
use crate::Language::*;
use crate::object::{Object, Shape, Source};
use crate::table::Action::{self, *};
use crate::table::When;
use crate::{Effect, Fate, Mode, Piece, listed};

/// The most sources of one copy or move.
const MAX_SOURCES: usize = 256;
const SQL_KEYWORDS: &str = "select insert update delete drop truncate alter create replace with \
    begin grant revoke pragma set merge";
/// The keys of a request under which a secret identifies the sender and is not the message.
const CREDENTIALS: &str =
    "headers header auth cookies cert key ca verify Authorization authorization";

impl<'a> Machine<'a> {
    /// Records the effects of a call, and gives its result unless that is derived from its arguments.
    pub(super) fn affect(
        &mut self,
        action: Action,
        name: &str,
        args: &Args<'a>,
    ) -> Option<Object<'a>> {
        let first = args.get(0, "file path name src args cmd dotenv_path");
        let second = args.get(1, "dst target");
        match action {
            Open => {
                let mode = args.plain.get(1).or(args.option("mode"));
                return Some(self.open(&first, mode.map_or("r", Object::start)));
            }
            PerlOpen => self.perl_open(&first, &second, args),
            Read => return Some(self.open(&first, "r")),
            Show => {
                let content = self.open(&first, "r");
                self.reach(&content, Fate::Printed);
            }
            Write(_) if *first.name == *"<stdout>" => self.reach(&second, Fate::Printed),
            Write(mode) => {
                let appends = args
                    .option("flag flags mode")
                    .is_some_and(|flag| flag.start().starts_with('a'))
                    || args.enabled("append")
                    || args.plain.iter().any(|arg| *arg.name == *"FILE_APPEND");
                self.write(&first, if appends { Mode::Append } else { mode });
            }
            Delete | DeleteTree | DeleteAll { .. } => {
                let recursive = matches!(action, DeleteTree | DeleteAll { recursive: true })
                    || args.enabled("recursive");
                let paths =
                    if let DeleteAll { .. } = action { &args.plain } else { first.spread() };
                // Perl's `rmtree` takes flags after its paths.
                let paths = paths
                    .iter()
                    .flat_map(Object::spread)
                    .filter(|path| !listed("0 1 true false", &path.name));
                self.effects
                    .extend(paths.map(|path| Effect::Delete { path: path.value(), recursive }));
            }
            Copy | Move => {
                if first.spread().len() > MAX_SOURCES {
                    let limit =
                        format!("its inline code copies more than {MAX_SOURCES} files at once");
                    self.effects.push(Effect::Beyond(limit));
                }
                self.effects.extend(first.spread().iter().take(MAX_SOURCES).map(|from| {
                    let (from, to) = (from.value(), second.value());
                    if action == Copy {
                        Effect::Copy { from, to }
                    } else {
                        Effect::Move { from, to }
                    }
                }))
            }
            ChangeDirectory => self.effects.push(Effect::ChangeDirectory(first.value())),
            Shell | Spawn | System => {
                let given = if action == System || self.language == JavaScript {
                    &args.plain
                } else {
                    std::slice::from_ref(&first)
                };
                let words: Vec<_> = given.iter().flat_map(Object::spread).cloned().collect();
                let one_string = given.len() == 1 && first.items().is_empty();
                if action == Shell
                    || one_string && self.language != Python && self.language != JavaScript
                {
                    self.shell(&first, args);
                } else if args.enabled("shell") {
                    let spaced = |text: Object<'a>, word: Object<'a>| {
                        text.plus(&Object::text(" ")).plus(&word)
                    };
                    let used = if self.language == Python { 1 } else { 64 };
                    self.shell(&words.into_iter().take(used).reduce(spaced)?, args);
                } else {
                    self.spawn(&words, args);
                }
            }
            Evaluate => {
                _ = self.evaluate(if name == "Function" { args.plain.last()? } else { &first })
            }
            Fork => self.forks += 1,
            Print if args.option("file").is_some_and(|file| *file.name != *"<stdout>") => {}
            Print => self.reach(&Object::derived(&args.all), Fate::Printed),
            Request => return Some(self.request(&args.all)),
            Query => {
                let options = args.option("sql text query");
                let statement = args.plain.iter().take(2).chain(options).find_map(sql)?;
                self.query(statement);
            }
            Wipe(when) => {
                let wipes = match when {
                    When::Always => true,
                    When::Unfiltered => args.all.get(1).is_none_or(is_empty_filter),
                    When::OnModel => {
                        let class = first.name.trim_end_matches(".all()");
                        args.all.len() == 1
                            && class.split('.').all(|part| {
                                part.starts_with(char::is_uppercase) && !part.ends_with(')')
                            })
                    }
                    When::After(suffix) => first.name.ends_with(suffix),
                };
                let prefix = if let When::After(suffix) = when {
                    format!("{}.", &suffix[1..])
                } else {
                    String::new()
                };
                wipes.then(|| self.query(format!("{prefix}{name}()")))?;
            }
            _ => return None,
        }
        Some(Object::default())
    }

    /// Notes that what `object` was read from meets this fate.
    pub(super) fn reach(&mut self, object: &Object, new: Fate) {
        let reads = match object.origin.reads[..] {
            [first, .., last] if object.origin.is_crowded => Vec::from_iter(first..=last),
            ref reads => reads.into(),
        };
        for read in reads {
            if let Some(Effect::Read { fate, .. }) = self.effects.get_mut(read)
                && *fate != Fate::Sent
            {
                *fate = new;
            }
        }
    }

    /// Opens a file in one of C's modes, and gives what can be read from it.
    fn open(&mut self, path: &Object<'a>, mode: &str) -> Object<'a> {
        let mut content = Object::default();
        if path.start().starts_with("http://") || path.start().starts_with("https://") {
            return self.request(std::slice::from_ref(path));
        }
        if listed("0 <stdin> <stdin>.fd <stdin>.fileno()", &path.name)
            || listed("/dev/stdin php://stdin", path.start())
        {
            return content.coming_from(Source::Input);
        }
        let mode = mode.split(':').next().unwrap_or_default();
        if mode.contains('r') {
            content.origin.reads.push(self.effects.len());
            self.paths_read.insert(format!("{:?}", path.pieces()));
            self.effects.push(Effect::Read { path: path.value(), fate: Fate::Used });
        }
        if mode.contains(['a', 'x']) {
            self.write(path, Mode::Append);
        } else if mode.contains(['w', '+']) {
            self.write(path, Mode::Replace);
        }
        content
    }

    fn write(&mut self, path: &Object, mode: Mode) {
        let edits =
            mode == Mode::Replace && self.paths_read.contains(&format!("{:?}", path.pieces()));
        self.effects.push(Effect::Write {
            path: path.value(),
            mode: if edits { Mode::Edit } else { mode },
        });
    }

    fn perl_open(&mut self, handle: &Object<'a>, how: &Object<'a>, args: &Args<'a>) {
        let after = how.start().trim_start_matches(['<', '>', '+', '|', ' ']);
        let signs = &how.start()[..how.start().len() - after.len()];
        let target = args.plain.get(2).cloned().unwrap_or_else(|| how.skip(signs.len()));
        let mut content = Object::default();
        if let [before @ .., Piece::Text(last)] = target.pieces()
            && let Some(last) = last.trim_end().strip_suffix('|')
        {
            self.shell(
                &Object::new(before.iter().cloned().chain([Piece::Text(last.trim_end().into())])),
                args,
            );
        } else if args.plain.len() > 3 {
            self.spawn(&args.plain[2..], args);
        } else if signs.contains('|') || after == "-|" {
            self.shell(&target, args);
        } else if !after.starts_with('&') {
            let modes = [(">>", "a"), (">", "w"), ("+<", "r+")];
            content = self.open(
                &target,
                modes.iter().find(|mode| signs.contains(mode.0)).map_or("r", |mode| mode.1),
            );
        }
        self.set(&handle.name, content.named(&handle.name), false);
    }

    /// Records running `code` if it comes from where code should not, and says whether it does.
    fn evaluate(&mut self, code: &Object) -> bool {
        self.effects.extend(code.origin.source.map(|source| match source {
            Source::Input => Effect::RunInput,
            Source::Decoded => Effect::RunDecoded,
            Source::Downloaded => Effect::RunDownloaded,
        }));
        code.origin.source.is_some()
    }

    fn shell(&mut self, text: &Object<'a>, args: &Args<'a>) {
        if args.option("cwd chdir").is_some() {
            self.spawn(&[Object::text("sh"), Object::text("-c"), text.clone()], args);
        } else if text.pieces() != [Piece::Unknown] || !self.evaluate(text) {
            self.effects.push(Effect::Shell(text.value()));
        }
    }

    fn spawn(&mut self, words: &[Object<'a>], args: &Args<'a>) {
        if let [program, option, code, ..] = words
            && listed(
                "sh bash zsh python python3 node perl ruby",
                program.start().rsplit('/').next().unwrap_or_default(),
            )
            && listed("-c -e", option.start())
            && code.pieces() == [Piece::Unknown]
            && self.evaluate(code)
        {
            return;
        }
        let launcher = args
            .option("cwd chdir")
            .map(|folder| [Object::text("env"), Object::text("-C"), folder.clone()]);
        if !words.is_empty() {
            self.effects.push(Effect::Spawn(
                launcher.iter().flatten().chain(words).map(Object::value).collect(),
            ));
        }
    }

    fn request(&mut self, args: &[Object<'a>]) -> Object<'a> {
        let is_message = |part: &&Object| !part.key.is_some_and(|key| listed(CREDENTIALS, key));
        for arg in args.iter().filter(is_message) {
            let options = arg.key.is_none() && *arg.name == *"<map>" && !arg.items().is_empty();
            let parts = if options { arg.items() } else { std::slice::from_ref(arg) };
            parts.iter().filter(is_message).for_each(|part| self.reach(part, Fate::Sent));
        }
        Object::default().named("<net>").coming_from(Source::Downloaded)
    }

    fn query(&mut self, statement: String) {
        if !self.in_memory_database {
            self.effects.push(Effect::Query(statement));
        }
    }
}

/// The text of an SQL statement, with `?` for its unknown parts.
fn sql(object: &Object) -> Option<String> {
    let (keyword, _) = object.start().trim_start().split_once([' ', '\n', '\t', ';'])?;
    let parts =
        object.pieces().iter().map(|piece| if let Piece::Text(text) = piece { text } else { "?" });
    listed(SQL_KEYWORDS, &keyword.to_ascii_lowercase())
        .then(|| parts.collect::<String>().trim().into())
}

/// Whether it is `{}` or `{where: {}}`.
fn is_empty_filter(filter: &Object) -> bool {
    let empty = |item: &Object| item.key == Some("where") && is_empty_filter(item);
    *filter.name == *"<map>"
        && matches!(filter.shape, Shape::List(_))
        && filter.items().iter().all(empty)
}
