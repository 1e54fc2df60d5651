//! A formatter runs with no prompt, so writing code that it loads would be a way to run anything.

use std::cell::LazyCell;

use hookcage_sdk::{Event, Finding, Glob, Write};

const CODE: [&str; 6] = [
    "{prettier,eslint,stylelint}.config.{js,cjs,mjs,ts,cts,mts}",
    ".{prettier,eslint,stylelint}rc.{js,cjs,mjs,ts,cts,mts}",
    "{.formatter.exs,.php-cs-fixer*.php}",
    "**/{node_modules/.bin,.venv/bin}/*",
    "**/node_modules/{prettier*,@prettier}/**",
    // It can name a folder of programs.
    "rust-toolchain{,.toml}",
];

/// Config that is data, until it names a plugin, a parser's file or a module of shared config.
const PRETTIER: &str = ".prettierrc{,.json,.json5,.yaml,.yml,.toml}";
const PACKAGE: &str = "package.{json,yaml}";

pub fn all<'a>() -> impl Iterator<Item = &'a str> {
    CODE.into_iter().chain([PRETTIER, PACKAGE])
}

pub fn judge(event: &Event, write: &Write, more: &[Glob]) -> Option<Finding> {
    let is_code =
        CODE.iter().any(|glob| write.matches(glob)) || more.iter().any(|glob| glob.covers(write));
    let after = LazyCell::new(|| write.text_after());
    let loads_more = |loaded: fn(&str) -> String| match after.as_deref().map(loaded) {
        Some(after) => !after.is_empty() && Some(after) != write.text().map(|text| loaded(&text)),
        None => true,
    };
    let may_set_key = || {
        write.source().is_some_and(|source| source.exists())
            || event.command().is_some_and(|text| text.contains("prettier"))
    };
    let asks = is_code
        || write.matches(PRETTIER) && loads_more(in_own_file)
        || write.matches(PACKAGE) && (after.is_some() || may_set_key()) && loads_more(in_package);
    asks.then(|| {
        let reason =
            format!("a formatter runs after each edit, and {write} decides what code it loads.");
        Finding::ask("config", reason).about(write)
    })
}

/// All of a config that may load code, and otherwise nothing.
fn in_own_file(text: &str) -> String {
    let is_content =
        |line: &&str| !line.is_empty() && !line.starts_with(['#', '/']) && *line != "---";
    // A file that is one text, and no table, names a module.
    let is_table = text.lines().map(str::trim).find(is_content).is_some_and(|line| {
        let rest = line.trim_start_matches(char::is_alphanumeric).trim_start();
        line.starts_with(['{', '['])
            || rest == ":"
            || rest.starts_with(": ")
            || rest.starts_with('=')
    });
    let loads = !is_table || ["plugin", "./", "file:", "\\"].iter().any(|sign| text.contains(sign));
    if loads { text.trim().into() } else { String::new() }
}

/// The same for the key `prettier` at the top of a package's manifest.
fn in_package(text: &str) -> String {
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(package) => {
            package.get("prettier").map(|own| in_own_file(&own.to_string())).unwrap_or_default()
        }
        Err(_) => {
            text.split_once("\nprettier:").map(|(_, rest)| in_own_file(rest)).unwrap_or_default()
        }
    }
}
