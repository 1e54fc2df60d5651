//! Packages, and how each ecosystem writes their names.

use hookcage_sdk::file_name;

/// A family of package managers that share their packages' names.
#[derive(Clone, Copy, PartialEq)]
pub enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Go,
}

use Ecosystem::{Cargo, Go, Npm, Python};

/// Which rules apply to a package.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The project would depend on it: all rules.
    Required,
    /// It is run as a tool, known already, or seen in a scrap of a file: only `banned`.
    Used,
    /// It is imported: only `banned`.
    Imported,
    /// It is the project's own code: none.
    Local,
}

#[derive(Clone)]
pub struct Dependency {
    pub ecosystem: Ecosystem,
    /// As it was written.
    pub name: String,
    /// The same for all spellings of the name.
    pub key: String,
    pub role: Role,
}

impl Dependency {
    pub fn with(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The same package, with no rule but `banned` left to apply.
    pub fn merely_used(self) -> Self {
        if self.role == Role::Required { self.with(Role::Used) } else { self }
    }

    /// Its key and, since a Go package is named by any module that it is in, those of its parents.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let path = if self.ecosystem == Go { self.key.as_str() } else { "" };
        let parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        parents.chain([self.key.as_str()]).flat_map(|key| {
            let plain = self.ecosystem.unversioned(key);
            std::iter::once(key).chain((plain.len() < key.len()).then_some(plain))
        })
    }
}

impl Ecosystem {
    pub const ALL: [Self; 4] = [Npm, Python, Cargo, Go];

    /// What settings and reasons call it.
    pub fn label(self) -> &'static str {
        ["npm", "python", "cargo", "go"][self as usize]
    }

    /// The spelling by which names are compared. Python's is that of PEP 503.
    pub fn fold(self, name: &str) -> String {
        let key = name.to_ascii_lowercase();
        match self {
            Python => {
                Vec::from_iter(key.split(['-', '_', '.']).filter(|part| !part.is_empty())).join("-")
            }
            Cargo => key.replace('_', "-"),
            Npm | Go => key,
        }
    }

    /// A key without the major version that ends a Go module's path, as `/v2` or `.v2`.
    pub fn unversioned(self, key: &str) -> &str {
        if self != Go {
            return key;
        }
        let rest = key.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let plain = rest.strip_suffix("/v").or(rest.strip_suffix(".v"));
        plain.filter(|_| rest.len() < key.len()).unwrap_or(key)
    }

    /// The package of this name, if it can be a name.
    pub fn named(self, name: &str) -> Option<Dependency> {
        let (start, marks) = match (self, name.strip_prefix('@')) {
            (Npm, Some(scoped)) if scoped.contains('/') => (scoped, "-_./"),
            (Go, _) => (name, "-_./~"),
            (Cargo, _) => (name, "-_"),
            _ => (name, "-_."),
        };
        let is_name = name.len() <= LONGEST_NAME
            && start.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && start
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || marks.as_bytes().contains(&byte));
        is_name.then(|| Dependency {
            ecosystem: self,
            name: name.into(),
            key: self.fold(name),
            role: Role::Required,
        })
    }

    /// The package that an installer's argument or a requirement asks for. A local path is none.
    pub fn requested(self, spec: &str) -> Option<Dependency> {
        let spec = spec.trim();
        let name = match self {
            _ if is_path(spec) => return None,
            Npm => npm(spec)?,
            Python => python(spec)?,
            Cargo if spec.contains("://") => repository(spec),
            Cargo => until(spec, "@"),
            Go if spec.ends_with("@none") || !until(spec, "/@").contains('.') => return None,
            Go => until(spec, "@").trim_end_matches("/..."),
        };
        self.named(name)
    }
}

const LONGEST_NAME: usize = 256;
const ARCHIVES: [&str; 5] = [".tgz", ".tar.gz", ".tar", ".zip", ".whl"];
const LOCAL: [&str; 8] = [".", "/", "~/", "file:", "git+file:", "link:", "portal:", "workspace:"];

/// The text before the first of some ASCII characters.
pub fn until<'a>(text: &'a str, ends: &str) -> &'a str {
    let mut is_end = [false; 256];
    ends.bytes().for_each(|end| is_end[usize::from(end)] = true);
    &text[..text.bytes().position(|byte| is_end[usize::from(byte)]).unwrap_or(text.len())]
}

/// Whether a request or a version leads to code on this machine.
pub fn is_path(spec: &str) -> bool {
    LOCAL.iter().any(|start| spec.starts_with(start)) || is_archive(spec) && !spec.contains("://")
}

fn is_archive(spec: &str) -> bool {
    let path = until(spec, "[");
    ARCHIVES.iter().any(|ending| path.ends_with(ending))
}

fn npm(spec: &str) -> Option<&str> {
    let spec = spec.rsplit_once("npm:").map_or(spec, |(_, real)| real);
    let spec = spec.strip_prefix("jsr:").unwrap_or(spec);
    let scoped = usize::from(spec.starts_with('@'));
    let (name, version) = spec.split_at(scoped + until(&spec[scoped..], "@").len());
    if version.get(1..).is_some_and(is_path) {
        return None;
    }
    let is_address = name == "git" && !version.is_empty() || scoped == 0 && name.contains('/');
    Some(if is_address { repository(spec) } else { name })
}

fn python(spec: &str) -> Option<&str> {
    let name = until(spec, " \t[(<>=!~;@,");
    if until(name, ":").len() < name.len() || spec.starts_with("git@") {
        let egg = spec.split_once("egg=").map(|(_, egg)| until(egg, "&[ "));
        return Some(egg.unwrap_or_else(|| repository(until(spec, " "))));
    }
    let source = spec.split_once('@').map(|(_, source)| source.trim_start());
    (!source.is_some_and(is_path)).then_some(name)
}

/// The name that the address of a repository or an archive suggests.
pub fn repository(address: &str) -> &str {
    let address = until(address, "#?").trim_end_matches('/');
    let path = address.split_once("://").map_or(address, |(_, rest)| rest);
    let path = path.split_once('/').map_or(path, |(_, path)| path);
    let path = if is_archive(path) { path } else { until(path, "@") };
    let path = path.split_once("/archive/").map_or(path, |(repository, _)| repository);
    let last = file_name(path);
    let starts_version =
        |at: &usize| last[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    let version = last.match_indices('-').map(|(at, _)| at).find(starts_version);
    version.filter(|_| is_archive(last)).map_or(last.trim_end_matches(".git"), |at| &last[..at])
}
