//! The policy's crate around the working directory, and building it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::supply::{Module, Signature, check_provided};
use crate::{files, terminal};

const TARGET: &str = "wasm32-unknown-unknown";

/// The nearest folder with a `Cargo.toml`, by a short path.
pub fn root() -> Result<PathBuf> {
    let here = env::current_dir().context("cannot find the working directory")?;
    let root = here.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    let root =
        root.context("this is not in a crate; go to one, or make one with `hookcage new NAME`")?;
    Ok(root.strip_prefix(&here).unwrap_or(root).into())
}

/// `given`, or else the one module that the crate or the working directory has.
pub fn module_file(given: Option<PathBuf>) -> Result<PathBuf> {
    if let Some(path) = given {
        return Ok(path);
    }
    let folder = root().unwrap_or_default();
    let names =
        fs::read_dir(folder.join("."))?.flatten().map(|entry| folder.join(entry.file_name()));
    match &Vec::from_iter(names.filter(|path| path.extension() == Some("wasm".as_ref())))[..] {
        [only] => Ok(only.clone()),
        [] => bail!("there is no .wasm file here; run `hookcage build`, or name the module's file"),
        _ => bail!("there are several .wasm files here; name the module's file"),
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
