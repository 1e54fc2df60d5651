//! The policy's crate around the working directory, and building it.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use toml_edit::DocumentMut;
use walkdir::WalkDir;

use crate::supply::{Module, Signature, check_provided};
use crate::{files, terminal};

const TARGET: &str = "wasm32-unknown-unknown";

/// The nearest policy's crate, or else the nearest crate, by a short path.
pub fn root() -> Result<PathBuf> {
    let here = env::current_dir().context("cannot find the working directory")?;
    let any = || here.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    let root = here.ancestors().find(|folder| is_policy(folder)).or_else(any);
    let root =
        root.context("this is not in a crate; go to one, or make one with `hookcage new NAME`")?;
    Ok(root.strip_prefix(&here).unwrap_or(root).into())
}

fn is_policy(folder: &Path) -> bool {
    let manifest =
        || files::require_text(&folder.join("Cargo.toml")).ok()?.parse::<DocumentMut>().ok();
    manifest().is_some_and(|found| {
        found.get("dependencies").is_some_and(|all| all.get("hookcage-sdk").is_some())
    })
}

/// The module at `given`, which is built if that is a crate. With none it is that of the crate
/// around, or else the only one in the working directory.
pub fn module(given: Option<PathBuf>) -> Result<(PathBuf, Module)> {
    let path = match given {
        Some(folder) if is_policy(&folder) => return build(&folder),
        Some(path) => path,
        None if let Some(root) = root().ok().filter(|root| is_policy(root)) => return build(&root),
        None => only_module()?,
    };
    let (module, folder) = (Module::read(&path)?, path.with_file_name(""));
    let written = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    let mut sources = WalkDir::new(folder.join("src"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(".rs"));
    if is_policy(&folder)
        && let Some(newer) = sources.find(|source| written(source.path()) > written(&path))
    {
        bail!(
            "{} is newer than {}; run `hookcage build` first",
            newer.path().display(),
            path.display()
        );
    }
    Ok((path, module))
}

fn only_module() -> Result<PathBuf> {
    let names = fs::read_dir(".")?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    match &Vec::from_iter(names.filter(|path| path.extension() == Some("wasm".as_ref())))[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "this is not in a policy's crate, and there is no .wasm file; go to one, or make one with `hookcage new NAME`"
        ),
        several => bail!("name the module's file, one of {several:?}"),
    }
}

/// Builds the component, and gives its file, `NAME.wasm` in the crate.
pub fn build(root: &Path) -> Result<(PathBuf, Module)> {
    let core = fs::read(compile(root)?)?;
    let component =
        hookcage_componentize::componentize(&core).context("it cannot be made a component")?;
    let module =
        Module::from_bytes(component).context("check the `#[policy(…)]` on its function")?;
    check_provided(&module.manifest.capabilities)?;
    let path = root.join(&module.manifest.name).with_extension("wasm");
    files::write(&path, module.bytes())?;
    // Even if its bytes are the same, it is now as new as its sources.
    File::open(&path)?.set_modified(SystemTime::now())?;
    if Signature::read(&path).is_ok_and(|old| old.check(module.bytes()).is_err()) {
        files::remove(&Signature::path(&path))?;
        eprintln!(
            "{}",
            terminal::one_line(&format!(
                "{} has changed, so it needs signing again.",
                path.display()
            ))
        );
    }
    Ok((path, module))
}

/// The core module that cargo makes.
fn compile(root: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args([
        "build",
        "--release",
        "--lib",
        "--target",
        TARGET,
        "--message-format=json-render-diagnostics",
    ]);
    // The messages of panics hold source paths, which would tell every installer the author's name.
    if let Some(home) = env::home_dir() {
        let flags = json!([format!("--remap-path-prefix={}=~", home.display())]);
        cargo.args(["--config", &format!("target.{TARGET}.rustflags={flags}")]);
    }
    let output = (cargo.current_dir(root.join(".")).stderr(Stdio::inherit()).output())
        .context("cannot run cargo; install Rust, as https://rustup.rs says")?;
    if !output.status.success() {
        ensure!(
            has_target(root),
            "Rust has no WebAssembly target here. Run: rustup target add {TARGET}"
        );
        bail!("the crate does not build");
    }
    let messages = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok);
    let made = messages.filter_map(|mut message| {
        serde_json::from_value::<Vec<PathBuf>>(message["filenames"].take()).ok()
    });
    (made.flatten().filter(|path| path.extension() == Some("wasm".as_ref())).last())
        .context("cargo made no module; Cargo.toml needs `crate-type = [\"cdylib\"]` under `[lib]`")
}

/// True if the compiler does not say, since then the fault is another.
fn has_target(root: &Path) -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or(OsString::from("rustc")));
    let output = rustc
        .args(["--print", "target-libdir", "--target", TARGET])
        .current_dir(root.join("."))
        .output();
    let folder = output.ok().filter(|output| output.status.success()).map(|output| output.stdout);
    folder.is_none_or(|folder| Path::new(String::from_utf8_lossy(&folder).trim()).exists())
}
