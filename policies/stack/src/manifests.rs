//! The dependencies that a manifest declares.

mod json;
mod lines;
mod toml;

use serde_json::Value;

use crate::dependency::{Dependency, Ecosystem, Role, is_path};
use crate::files::Kind;
pub use lines::includes;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Package,
    Deno,
    Requirements,
    Pyproject,
    Pipfile,
    Cargo,
    GoMod,
}

/// What is at a place in a manifest.
#[derive(Clone, Copy)]
enum Holds {
    /// A table from names to versions or sources.
    Table,
    /// A list of requests.
    List,
    /// A table from aliases to requests.
    Aliases,
    /// The package's own name.
    OwnName,
}

use Format::{Cargo, Deno, GoMod, Package, Pipfile, Pyproject, Requirements};
use Holds::{Aliases, List, OwnName, Table};

/// Dotted paths, parted by spaces. A key that starts with `*` is any key that ends as it does.
const PLACES: &[(Format, Holds, &str)] = &[
    (Package, OwnName, "name"),
    (Package, Table, "dependencies devDependencies peerDependencies optionalDependencies"),
    (Package, Table, "catalog catalogs.* workspaces.catalog workspaces.catalogs.*"),
    (Deno, Aliases, "imports"),
    (Pyproject, OwnName, "project.name tool.poetry.name"),
    (Pyproject, List, "project.dependencies project.optional-dependencies.* dependency-groups.*"),
    (Pyproject, List, "build-system.requires tool.uv.dev-dependencies tool.pdm.dev-dependencies.*"),
    (Pyproject, List, "tool.hatch.envs.*.*dependencies"),
    (Pyproject, Table, "tool.poetry.*dependencies tool.poetry.group.*.dependencies"),
    (Pipfile, Table, "*packages"),
    (Cargo, OwnName, "package.name"),
    (Cargo, Table, "*dependencies target.*.*dependencies workspace.dependencies"),
];

impl Format {
    pub fn ecosystem(self) -> Ecosystem {
        Kind::Manifest(self).ecosystem()
    }

    /// What a manifest declares. One that does not parse gives what can be made out.
    pub fn dependencies(self, text: &str) -> Vec<Dependency> {
        match self {
            Requirements => lines::requirements(text),
            GoMod => lines::go_mod(text),
            Package | Deno => self.declared_in(&json::parse(text)),
            Pyproject | Pipfile | Cargo => self.declared_in(&toml::parse(text)),
        }
    }

    /// What a few lines would declare, if they stood where dependencies do.
    pub fn dependencies_in_scrap(self, text: &str) -> Vec<Dependency> {
        let placed = |start: &str| self.dependencies(&format!("{start}\n{text}"));
        let found = match self {
            Requirements => placed(""),
            GoMod => placed("require ("),
            Package => placed(r#""dependencies": {"#),
            Deno => placed(r#""imports": {"#),
            Pyproject => {
                [placed("[project]\ndependencies = ["), placed("[tool.poetry.dependencies]")]
                    .concat()
            }
            Pipfile => placed("[packages]"),
            Cargo => placed("[dependencies]"),
        };
        found.into_iter().map(Dependency::merely_used).collect()
    }

    fn declared_in(self, root: &Value) -> Vec<Dependency> {
        let ecosystem = self.ecosystem();
        let mut found = Vec::new();
        for (_, holds, paths) in PLACES.iter().filter(|(format, ..)| *format == self) {
            for value in paths.split(' ').flat_map(|path| select(root, path)) {
                let entries = value.as_object().into_iter().flatten();
                let items = value.as_array().into_iter().flatten().filter_map(Value::as_str);
                let mut add = |dependency| found.extend::<Option<Dependency>>(dependency);
                match holds {
                    Table => entries.for_each(|(name, source)| add(entry(ecosystem, name, source))),
                    List => items.for_each(|spec| add(ecosystem.requested(spec))),
                    Aliases => entries
                        .filter_map(|(_, spec)| spec.as_str())
                        .for_each(|spec| add(ecosystem.requested(spec))),
                    OwnName => add(value
                        .as_str()
                        .and_then(|name| Some(ecosystem.named(name)?.with(Role::Local)))),
                }
            }
        }
        for dependency in &mut found {
            let source = &root["tool"]["uv"]["sources"][&dependency.name];
            if source["path"].is_string() || source["workspace"] == true {
                dependency.role = Role::Local;
            }
        }
        found
    }
}

fn entry(ecosystem: Ecosystem, name: &str, source: &Value) -> Option<Dependency> {
    let version = source.as_str().unwrap_or_default();
    let dependency = match ecosystem {
        Ecosystem::Npm if version.starts_with("npm:") => ecosystem.requested(version),
        // Poetry lists the interpreter among the packages.
        Ecosystem::Python if name == "python" => None,
        _ => ecosystem.named(source["package"].as_str().unwrap_or(name)),
    }?;
    Some(if is_path(version) || source["path"].is_string() {
        dependency.with(Role::Local)
    } else if source["workspace"] == true || version.starts_with("catalog:") {
        dependency.merely_used()
    } else {
        dependency
    })
}

fn select<'a>(root: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut level = vec![root];
    for step in path.split('.') {
        let fits = |key: &str| step.strip_prefix('*').map_or(key == step, |end| key.ends_with(end));
        let entries = level.iter().filter_map(|value| value.as_object()).flatten();
        level = entries.filter(|(key, _)| fits(key)).map(|(_, value)| value).collect();
    }
    level
}
