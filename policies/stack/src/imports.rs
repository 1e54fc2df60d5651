//! The packages that source code imports.

mod python;
mod tokens;

use std::collections::BTreeSet;

use hookcage_sdk::listed;

use crate::dependency::{Dependency, Ecosystem, Role, until};
use crate::files::Kind;
pub use python::modules_of;
use tokens::Token::{Mark, Text, Word};
use tokens::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    JavaScript,
    /// Markup with JavaScript in its `<script>` elements.
    Component,
    Python,
    Rust,
    Go,
}

type Names = BTreeSet<String>;

/// What comes before a package's name in an import that is not a bare name.
const REGISTRIES: &str = "npm: jsr: https://esm.sh/ https://esm.run/ https://unpkg.com/ \
    https://cdn.skypack.dev/ https://cdn.jsdelivr.net/npm/";

/// Node's modules whose names packages have too.
const NODE: &str = "assert buffer cluster console crypto dns events fs http https net os path \
    process punycode querystring readline stream timers tls url util zlib";

impl Language {
    pub fn imports(self, source: &str) -> Vec<Dependency> {
        // A carriage return alone ends a line too.
        let source = &source.replace('\r', "\n");
        let mut names = Names::new();
        match self {
            Self::JavaScript => javascript(source, &mut names),
            Self::Component => component(source, &mut names),
            Self::Python => python::imports(source, &mut names),
            Self::Rust => rust(source, &mut names),
            Self::Go => go(source, &mut names),
        }
        let ecosystem = Kind::Source(self).ecosystem();
        names.iter().filter_map(|name| Some(ecosystem.named(name)?.with(Role::Imported))).collect()
    }

    /// What a few lines would import, if they stood where code does.
    pub fn imports_in_scrap(self, source: &str) -> Vec<Dependency> {
        match self {
            Self::Component => Self::JavaScript.imports(source),
            Self::Go if source.trim_start().starts_with('"') => {
                self.imports(&format!("import {source}"))
            }
            _ => self.imports(source),
        }
    }
}

/// Whether an import is of a module that comes with the language.
pub fn is_standard(Dependency { ecosystem, name, role, .. }: &Dependency) -> bool {
    *role == Role::Imported
        && match ecosystem {
            Ecosystem::Npm => listed(NODE, name),
            Ecosystem::Python => listed(python::STANDARD, name),
            Ecosystem::Cargo => false,
            Ecosystem::Go => !until(name, "/").contains('.'),
        }
}

/// The strings in some code, with their escapes as written.
pub fn strings(code: &str, language: Language) -> impl Iterator<Item = &str> {
    Tokens::new(code, language)
        .filter_map(|token| if let Text(text) = token { Some(text) } else { None })
}

fn component(mut source: &str, names: &mut Names) {
    let split = |text, end: &str| str::split_once(text, end).unwrap_or((text, ""));
    while let Some((_, tag)) = source.split_once('<') {
        source = if tag.starts_with("!--") {
            split(tag, "-->").1
        } else if tag.starts_with("script") {
            let (element, rest) = split(tag, "</script");
            let mut is_quoted = false;
            let ends_tag = |letter| {
                is_quoted ^= letter == '"';
                letter == '>' && !is_quoted
            };
            javascript(element.split_once(ends_tag).map_or("", |(_, code)| code), names);
            rest
        } else {
            tag
        };
    }
}

fn javascript(source: &str, names: &mut Names) {
    let mut tokens = Tokens::new(source, Language::JavaScript);
    let mut recent = [Mark(b';'); 3];
    let mut in_declaration = false;
    while let Some(token) = tokens.next() {
        match (token, &recent) {
            (Word("import" | "export"), [.., last]) => {
                in_declaration = tokens.starts_line || matches!(last, Mark(b';' | b'}' | b'{'));
            }
            (Word(_) | Mark(b'{' | b'}' | b',' | b'*'), _) => {}
            (Text(path), [.., Word("import" | "from")]) if in_declaration => {
                names.insert(npm_package(path).into());
                in_declaration = false;
            }
            (Text(path), [before, Word("require" | "import"), Mark(b'(')])
                if *before != Mark(b'.') =>
            {
                names.insert(npm_package(path).into());
            }
            (Text(_), [.., Word("as") | Mark(b'{' | b',')]) => {}
            _ => in_declaration = false,
        }
        // The dots of `...require("a")` are not those of a method.
        let is_spread = matches!((token, recent[2]), (Mark(b'.'), Mark(b'.' | b'~')));
        recent = [recent[1], recent[2], if is_spread { Mark(b'~') } else { token }];
    }
}

fn npm_package(path: &str) -> &str {
    let registries = if path.contains(':') { REGISTRIES } else { "" };
    let path = registries.split(' ').find_map(|start| path.strip_prefix(start)).unwrap_or(path);
    let scope = path.find('/').filter(|_| path.starts_with('@')).map_or(0, |slash| slash + 1);
    &path[..scope + until(&path[scope..], "/@?").len()]
}

fn rust(source: &str, names: &mut Names) {
    let mut modules = Names::new();
    let mut last = Mark(b';');
    // In a `use`: how deep in braces it is, and at which depth a path's first name was read.
    let (mut in_use, mut depth, mut rooted) = (false, 0, None);
    for token in Tokens::new(source, Language::Rust) {
        match (last, token) {
            (_, Word("use")) | (Word("extern"), Word("crate")) => {
                (in_use, depth, rooted) = (true, 0, None)
            }
            (Word("mod"), Word(name)) => drop(modules.insert(name.into())),
            _ if !in_use => {}
            (_, Word(name)) if rooted.is_none() => {
                rooted = Some(depth);
                if !listed("crate self super std core alloc", name)
                    && !name.starts_with(char::is_uppercase)
                {
                    names.insert(name.into());
                }
            }
            (_, Mark(b'{')) => depth += 1,
            (_, Mark(b'}')) => depth -= 1,
            (_, Mark(b',')) if rooted == Some(depth) => rooted = None,
            (_, Mark(b';' | b'<')) => in_use = false,
            _ => {}
        }
        last = token;
    }
    for module in &modules {
        names.remove(module);
    }
}

fn go(source: &str, names: &mut Names) {
    let (mut in_import, mut in_block) = (false, false);
    for token in Tokens::new(source, Language::Go) {
        match token {
            Word("import") => (in_import, in_block) = (true, false),
            // Imports come before all other declarations.
            Word("func" | "type" | "var" | "const") => return,
            Mark(b'(') => in_block = true,
            Mark(b')') => in_import = false,
            Text(path) if in_import => {
                names.insert(path.into());
                in_import = in_block;
            }
            _ => {}
        }
    }
}
