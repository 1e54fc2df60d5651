//! Writes `hot.ld`, which has the linker put the functions that hook calls run side by side. They
//! are a tenth of the code, and would otherwise bring in a third of its pages. They start on a
//! multiple of 2 MiB, so that one huge page can hold all but the rarest.
//!
//! Run it with `make layout`. A function that is missing from the list only costs time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};

/// One of so many cases is run.
const CASE_STEP: usize = 30;

/// Functions are grouped by the percentage of calls that run them: at least each of these.
const GROUPS: [usize; 5] = [90, 50, 20, 5, 0];

/// What else calls run: libc but for its largest unused parts, and the SHA-256 instructions, which
/// valgrind hides.
const ALWAYS: &str = "\
*crt1.o(.text) *crtbeginS.o(.text) KEEP(*(SORT_NONE(.init))) *libm-*.a:*(.text)
*(.iplt .text.hookcage_* .text.main .text.*4sha2*x86_sha*)
*libc.a:*(EXCLUDE_FILE(*:dns* *:gconv_simple.o *:nscd* *:*printf* *:res* *:*scanf* *:strto*) .text*)
";

/// Without the embedded policies, the constants fit in the first huge page.
const POLICIES: &str = "\
SECTIONS {
.rodata.policies : { *(.rodata.*6supply8standard*9COMPONENT*) }
} INSERT AFTER .rodata;
";

fn main() -> Result<()> {
    let binary = std::env::args().nth(1).context("give the path of a binary with symbols")?;
    let (crate_root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let home = folder.path();
    fs::create_dir_all(home.join("app/src"))?;
    fs::write(home.join("app/src/main.py"), "hello")?;
    fs::write(home.join("app/.gitignore"), ".env\nbuild/")?;
    for line in [&["git", "init"][..], &["git", "add", "-A"], &[&binary, "init"]] {
        ensure!(command(home, line[0]).args(&line[1..]).output()?.status.success(), "{line:?}");
    }

    let events = events(&crate_root.join("../tests"), &home.to_string_lossy())?;
    let runs = events.par_iter().map(|event| functions(&binary, home, event));
    let mut counts = BTreeMap::<String, usize>::new();
    for name in runs.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        *counts.entry(name).or_default() += 1;
    }

    let mut script = String::from("/* Written by `make layout`. See record.rs. */\n");
    write!(script, "SECTIONS {{\n.text.hot ALIGN(2M) : {{\n{ALWAYS}")?;
    for least in GROUPS {
        let group = counts.extract_if(.., |_, count| *count * 100 >= least * events.len());
        let lines = String::from_iter(group.map(|(name, _)| format!(".text.*{name}*\n")));
        if !lines.is_empty() {
            write!(script, "*(\n{lines})\n")?;
        }
    }
    script += "}\n} INSERT BEFORE .text;\n";
    Ok(fs::write(crate_root.join("layout/hot.ld"), script + POLICIES)?)
}

fn command(home: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).current_dir(home.join("app"));
    command
}

/// The agents' captured payloads, and some of the cases.
fn events(tests: &Path, home: &str) -> Result<Vec<String>> {
    let texts = |folder: &str| -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in walkdir::WalkDir::new(tests.join(folder)).sort_by_file_name() {
            let path = entry?.into_path();
            texts.extend(path.is_file().then(|| fs::read_to_string(&path)).transpose()?);
        }
        Ok(texts)
    };
    let mut events = texts("events")?;
    for line in texts("cases")?.concat().lines().step_by(CASE_STEP) {
        let case: Value = serde_json::from_str(line)?;
        events.push(json!({"tool_name": case["tool"], "tool_input": case["input"]}).to_string());
    }
    let placed = |event: &String| {
        event.replace("{project}", "{home}/app").replace("{home}", home).replace("/home/dev", home)
    };
    Ok(events.iter().map(placed).collect())
}

/// The patterns of the Rust functions that one call runs.
fn functions(binary: &str, home: &Path, event: &str) -> Result<BTreeSet<String>> {
    let folder = tempfile::tempdir()?;
    let [input, profile] = ["event", "profile"].map(|name| folder.path().join(name));
    fs::write(&input, event)?;
    command(home, "valgrind")
        .args(["--tool=callgrind", "--demangle=no", "--compress-strings=no"])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .args([binary, "hook", "--agent", "claude", "--on", "PreToolUse", "--home"])
        .arg(home)
        .args(["--id", "layout"])
        .stdin(File::open(input)?)
        .output()
        .context("cannot run valgrind")?;
    let profile = fs::read_to_string(profile)?;
    let names = profile.lines().filter_map(|line| line.strip_prefix("fn=_R"));
    let found = BTreeSet::from_iter(names.map(pattern));
    ensure!(!found.is_empty(), "{binary} has no symbols");
    Ok(found)
}

/// A mangled name, with `*` for the hashes and positions that change from build to build.
fn pattern(name: &str) -> String {
    let (mut pattern, mut rest) = (String::new(), name.split(['.', '\'']).next().unwrap_or(name));
    while !rest.is_empty() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        if let Some((_, after)) = rest.strip_prefix(['s', 'B']).and_then(|at| at.split_once('_')) {
            pattern += if pattern.ends_with('*') { "" } else { "*" };
            rest = after;
        } else {
            // An identifier follows its length.
            let length = rest[..digits].parse().map_or(1, |length: usize| digits + length);
            let (kept, after) = rest.split_at(length.min(rest.len()));
            pattern += kept;
            rest = after;
        }
    }
    pattern.trim_end_matches('*').into()
}

#[test]
fn a_pattern_keeps_the_identifiers_alone() {
    for name in [
        "NvMs_NtCsZxoDpJjM0r_8hookcage7sandboxNtB4_7Program10check_size.412",
        "NvMs2_NtCsc28HQCfTsjU_8hookcage7sandboxNtB5_7Program10check_size'2",
    ] {
        assert_eq!(pattern(name), "NvM*NtC*8hookcage7sandboxNt*7Program10check_size");
    }
}
