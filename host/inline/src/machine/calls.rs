//! Finds a call in the table, and works out those that only give a result.

use super::Machine;
use super::expressions::qualified;
use crate::Language::*;
use crate::object::{Object, PATH, Shape, Source};
use crate::table::Action::{self, *};
use crate::{Fate, Piece, listed};

/// The arguments of a call.
pub(super) struct Args<'a> {
    pub all: Vec<Object<'a>>,
    /// Those without a keyword, less functions and dictionaries.
    pub plain: Vec<Object<'a>>,
}

impl<'a> Args<'a> {
    /// The argument, or entry in a dictionary of options, with one of these keywords.
    pub fn option(&self, keys: &str) -> Option<&Object<'a>> {
        let mut options = self.all.iter().chain(self.all.iter().flat_map(Object::items));
        options.find(|option| option.key.is_some_and(|key| listed(keys, key)))
    }

    /// Whether the option is given and not turned off.
    pub fn enabled(&self, key: &str) -> bool {
        self.option(key).is_some_and(|option| !listed("False false 0 None null nil", &option.name))
    }

    /// The argument at `index`, or with one of these keywords.
    pub fn get(&self, index: usize, keys: &str) -> Object<'a> {
        self.plain.get(index).or_else(|| self.option(keys)).cloned().unwrap_or_default()
    }
}

fn is_function(object: &Object) -> bool {
    matches!(object.shape, Shape::Function { .. })
}

fn pattern<'a>(object: &Object<'a>) -> Object<'a> {
    object.map(|piece| {
        if let Piece::Text(text) = piece { Piece::Pattern(text.clone()) } else { piece.clone() }
    })
}

impl<'a> Machine<'a> {
    /// What the table says of a call, and whether the owner counts as its first argument.
    pub(super) fn action(&self, owner: &Object, name: &str) -> Option<(Action, bool)> {
        let name = name.strip_suffix("Sync").unwrap_or(name);
        let exact = self
            .calls
            .get(&(&*owner.name, name))
            .map(|&action| (action, owner.name.starts_with('<')));
        exact.or_else(|| {
            self.calls
                .get(&("*", name))
                .filter(|_| *owner.name != *"_")
                .map(|&action| (action, true))
        })
    }

    /// A JavaScript or Python module.
    pub(super) fn import(&mut self, module: &str) -> Object<'a> {
        self.member(
            &Object::default().named("_"),
            module.trim_start_matches("node:").trim_end_matches("/promises"),
        )
    }

    pub(super) fn call(
        &mut self,
        owner: &Object<'a>,
        name: &str,
        mut args: Vec<Object<'a>>,
    ) -> Object<'a> {
        self.in_memory_database |= args.iter().any(|arg| arg.start().contains(":memory:"));
        let callbacks: Vec<_> = args.iter().filter(|arg| is_function(arg)).cloned().collect();
        let found = self.action(owner, name);
        let result = match found {
            Some((action, is_method)) => {
                if is_method && *owner.name != *"<env>" {
                    args.insert(0, Object { key: None, ..owner.clone() });
                }
                if self.language == Perl && args.iter().all(|arg| arg.key.is_some()) {
                    args.extend(self.get("$_"));
                }
                self.perform(action, name, args)
            }
            None => {
                self.unresolved.insert(name.into());
                let result =
                    Object::derived(args.iter().filter(|arg| arg.key.is_none())).tainted(owner);
                // `json.dump(data, sys.stdout)` and `stream.pipe(request)`.
                match args.iter().map(|arg| &*arg.name).find(|name| listed("<stdout> <net>", name))
                {
                    Some("<stdout>") => self.reach(&result, Fate::Printed),
                    Some(_) if name == "pipe" => self.reach(&result, Fate::Sent),
                    _ => {}
                }
                result.named(&(qualified(owner, name) + "()"))
            }
        };
        if !matches!(found, Some((Each | Then, _))) {
            let given =
                [Object::derived([&result]).named(&result.name), Object::derived([&result])];
            for callback in &callbacks {
                // Node passes an error first, except to the callback of a request.
                let error_first = matches!(found, Some((Read, _))) && self.language == JavaScript;
                self.invoke(
                    callback,
                    &if error_first {
                        [Object::default(), given[0].clone()]
                    } else {
                        given.clone()
                    },
                );
            }
        }
        result
    }

    pub(super) fn perform(
        &mut self,
        action: Action,
        name: &str,
        all: Vec<Object<'a>>,
    ) -> Object<'a> {
        let is_plain =
            |arg: &&Object| arg.key.is_none() && !is_function(arg) && *arg.name != *"<map>";
        let args = Args { plain: all.iter().filter(is_plain).cloned().collect(), all };
        let (first, count) = (args.get(0, "path pathname key"), args.plain.len());
        let derived = Object::derived(&args.all);
        match action {
            Import => self.import(first.start()),
            Variable { name, kind } => self.variable(name).named(kind),
            Getenv
                if let [Piece::Text(name)] = first.pieces()
                    && (args.all.len() == 1 || name == "HOME") =>
            {
                self.variable(name)
            }
            Same => first.tainted(&derived),
            Cast(kind) if count == 1 => first.named(kind),
            Join { kind, .. } if count == 0 => Object::text(".").named(kind),
            Join { kind, restarts } => args.plain[1..]
                .iter()
                .fold(first, |path, part| self.handle(path.join(part, restarts)))
                .named(kind),
            Expand if count > 1 => self.expand(&args.plain[1]).join(&self.expand(&first), true),
            Expand => self.expand(&first),
            Parent => match first.pieces() {
                [before @ .., Piece::Text(last)]
                    if let Some(at) = last.trim_end_matches('/').rfind('/') =>
                {
                    let folder = &last[..at.max(before.is_empty().into())];
                    Object::new(before.iter().cloned().chain([Piece::Text(folder.into())]))
                        .named(&first.name)
                }
                _ => derived.named(&first.name),
            },
            Format(sign) => first.format(sign, args.all.get(1..).unwrap_or_default()),
            Split if count == 1 || args.get(1, "").start() == " " => first.words(),
            Glue if count == 2 => {
                let second = args.get(1, "");
                let (list, glue) =
                    if first.items().is_empty() { (second, first) } else { (first, second) };
                let Some((head, tail)) = list.items().split_first() else { return derived };
                tail.iter().fold(head.narrowed(), |text, item| {
                    self.handle(text.plus(&glue).plus(&item.narrowed()))
                })
            }
            Slice => first.tail(&args.get(1, "").name),
            Entries
                if let Some(map) = args.all.first()
                    && *map.name == *"<map>" =>
            {
                let key = |item: &Object| item.key.map(Object::text).unwrap_or_default();
                Object::list(
                    map.items()
                        .iter()
                        .map(|item| Object::list(vec![key(item), item.clone()]))
                        .collect(),
                )
            }
            Glob => {
                let glob =
                    pattern(&if self.language == Perl { self.expand(&first) } else { first });
                let root = args.option("root_dir cwd base").map(|_| glob.narrowed());
                Object::list(vec![root.unwrap_or(glob)])
            }
            Below(prefix) => {
                let names = if count > 1 { args.get(1, "") } else { Object::text("*") };
                Object::list(vec![
                    first.join(&pattern(&Object::text(prefix).plus(&names)), false).named(PATH),
                ])
            }
            List => Object::list(vec![pattern(&Object::text("*"))]),
            Filter if !first.items().is_empty() => Object::list(vec![derived]),
            Each | Then if let [list, .., callback] = &args.all[..] => {
                let body =
                    if let Shape::Function { body, .. } = callback.shape { body } else { &[] };
                match action {
                    Each => self.each(list, body, false, |machine, item| {
                        machine.invoke(callback, &[Object { key: None, ..item }])
                    }),
                    _ if name == "then" => self.invoke(callback, std::slice::from_ref(list)),
                    _ => {
                        let failed = args.get(1, "").start() == "error";
                        self.invoke(
                            callback,
                            &[if failed { Object::default() } else { list.clone() }],
                        );
                        list.clone()
                    }
                }
            }
            ReadLine => {
                let line = match first.start() {
                    "STDIN" => derived.coming_from(Source::Input),
                    handle => Object::derived(&self.get(handle)).tainted(&first),
                };
                self.set("$_", line.clone(), false);
                line
            }
            Input => Object::default().coming_from(Source::Input),
            Decode(words)
                if words.is_empty() || args.all.iter().any(|arg| listed(words, arg.start())) =>
            {
                derived.coming_from(Source::Decoded)
            }
            Conceal => Object::default(),
            Counted => Object::list(vec![derived, Object::default()]),
            _ => self.affect(action, name, &args).unwrap_or(derived),
        }
    }

    /// The path with a leading `~` as the home directory.
    fn expand(&mut self, path: &Object<'a>) -> Object<'a> {
        if path.start() != "~" && !path.start().starts_with("~/") {
            return path.clone();
        }
        self.variable("HOME").plus(&path.skip(1)).named(&path.name)
    }
}
