//! This program's own file, which an upgrade can replace or delete while it runs.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, io};

use anyhow::{Context, Result};
use object::read::elf::ElfFile64;
use object::{Endianness, Object};

use crate::cache::Stamp;

/// What Linux adds to the path of a running program that is no longer there.
const DELETED: &str = " (deleted)";

/// `None` if it had been replaced by the first call, which must therefore come early.
pub fn stamp() -> Option<Stamp> {
    static STAMP: LazyLock<Option<Stamp>> = LazyLock::new(|| {
        let path = env::current_exe().ok()?;
        Stamp::of(&path).filter(|_| env::current_exe().is_ok_and(|still| still == path))
    });
    *STAMP
}

/// Where to read or run it. On Linux that is the running version, even after an upgrade.
pub fn image() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

/// Starts it again, with an empty environment.
pub fn command(subcommand: &str) -> io::Result<Command> {
    let mut command = Command::new(image()?);
    command.arg0("hookcage").arg(subcommand).env_clear();
    Ok(command)
}

/// Where it was loaded from. A newer version may be there now.
pub fn path() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    let former = path.to_str().and_then(|path| path.strip_suffix(DELETED)).map(PathBuf::from);
    Ok(former.unwrap_or(path))
}

/// Whether it was loaded from the file at this path.
pub fn is_at(other: impl AsRef<Path>) -> bool {
    fs::canonicalize(other)
        .is_ok_and(|other| path().and_then(fs::canonicalize).is_ok_and(|own| own == other))
}

/// The path that it was started by, which may be a package manager's link.
pub fn started_as() -> Option<PathBuf> {
    let mut path = PathBuf::from(env::args_os().next()?);
    if path.is_relative() {
        path = std::path::absolute(which::which(path).ok()?).ok()?;
    }
    Some(path_clean::clean(path))
}

/// The path to register. A package manager's link outlives its target.
pub fn stable_path() -> Result<PathBuf> {
    match started_as().filter(|path| is_at(path)) {
        Some(path) => Ok(path),
        None => path().and_then(fs::canonicalize).context("cannot find the hookcage binary"),
    }
}

/// Whether a program is started with no loader, which alone heeds the variables that preload.
/// `None` if it is no Linux program.
pub fn is_static(program: impl AsRef<Path>) -> Option<bool> {
    let bytes = fs::read(program).ok()?;
    Some(ElfFile64::<Endianness>::parse(&*bytes).ok()?.section_by_name(".interp").is_none())
}
