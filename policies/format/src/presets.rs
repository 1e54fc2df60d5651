//! Which files the presets are for. The host has their commands.

use std::path::Path;

use hookcage_sdk::{Event, Write, WriteMode};

pub const TRIM: &str = "trim";

/// The first that is on and matches is run.
pub const PRESETS: [(&str, &str); 5] = [
    (
        "prettier",
        "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,json,jsonc,css,scss,less,html,vue,md,mdx,yaml,yml,graphql}",
    ),
    ("rustfmt", "*.rs"),
    ("ruff", "*.{py,pyi}"),
    ("gofmt", "*.go"),
    (TRIM, "*"),
];

/// Files in which a space at the end of a line means something.
const SPACED: &str = "*.{md,mdx,markdown,diff,patch,snap,tsv,csv,golden,eml}";

pub fn files(name: &str) -> Option<&'static str> {
    PRESETS.iter().find(|(known, _)| *known == name).map(|(_, files)| *files)
}

/// Text that is not known might be no text at all.
pub fn needs_trimming(write: &Write) -> bool {
    !write.matches(SPACED)
        && write.new_text().is_some_and(|text| {
            // An edit's last line may go on in the file.
            let end = match write.mode() {
                WriteMode::Edit => text.rfind('\n').map_or(0, |at| at + 1),
                _ => text.len(),
            };
            text[..end].lines().any(|line| line.ends_with([' ', '\t']))
        })
}

/// rustfmt does not look at `Cargo.toml`, and editions differ in syntax and in style.
pub fn edition(event: &Event, file: &Write) -> Option<String> {
    let in_line = |line: &str| {
        let value = line.trim().strip_prefix("edition")?.trim_start().strip_prefix('=')?;
        let year = value.trim_start().strip_prefix(['"', '\''])?.get(..4)?;
        year.bytes().all(|byte| byte.is_ascii_digit()).then(|| year.into())
    };
    Path::new(file.resolved()).ancestors().skip(1).find_map(|folder| {
        event.read_text(folder.join("Cargo.toml").to_str()?).ok()?.lines().find_map(in_line)
    })
}
