//! The files of a new policy's crate. The SDK is on no registry, so the crate gets a copy.

use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use toml_edit::{Array, DocumentMut, value};

static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../guest-sdk");
static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../wit");

/// The SDK's manifests inherit from it.
const WORKSPACE: &str = include_str!("../../../Cargo.toml");

/// The policy that a new one starts as.
const EXAMPLE: &str = "frozen-migrations";
const SOURCE: &str = include_str!("../../../examples/frozen-migrations/src/lib.rs");
const CASES: &str = include_str!("../../../examples/frozen-migrations/cases.txt");

const MANIFEST: &str = r#"[package]
name = "NAME"
description = "" # One sentence, for those who install it
version = "0.1.0"
edition = "2024"
rust-version = "1.96"
publish = false

[lib]
crate-type = ["cdylib"]

[dependencies]
hookcage-sdk = { path = "sdk/guest-sdk" }
serde = { version = "1", features = ["derive"] }
serde_json = "1"

[profile.release]
opt-level = "s"
lto = true
codegen-units = 1
strip = true

[workspace]
exclude = ["sdk"]
"#;

/// Each file's path in the crate, and its contents.
pub fn files(name: &str) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let own = [
        ("Cargo.toml", MANIFEST.replace("NAME", name)),
        ("src/lib.rs", SOURCE.replace(EXAMPLE, name)),
        ("cases.txt", CASES.into()),
        (".gitignore", "/target/\n/*.wasm\n/*.wasm.sig\n".into()),
        ("sdk/Cargo.toml", sdk_workspace()?),
        ("sdk/LICENSE-MIT", include_str!("../../../LICENSE-MIT").into()),
    ];
    let mut files = Vec::from_iter(own.map(|(path, text)| (path.into(), text.into())));
    copy(&SDK, Path::new("sdk/guest-sdk"), &mut files);
    copy(&WIT, Path::new("sdk/wit"), &mut files);
    Ok(files)
}

fn copy(folder: &Dir, to: &Path, files: &mut Vec<(PathBuf, Vec<u8>)>) {
    files.extend(folder.files().map(|file| (to.join(file.path()), file.contents().into())));
    let is_needed =
        |inner: &&Dir| !["tests", "componentize"].iter().any(|name| inner.path().ends_with(name));
    folder.dirs().filter(is_needed).for_each(|inner| copy(inner, to, files));
}

fn sdk_workspace() -> Result<String> {
    let mut document: DocumentMut = WORKSPACE.parse()?;
    document.remove("profile");
    let workspace = &mut document["workspace"];
    for key in ["members", "default-members"] {
        workspace[key] = value(Array::from_iter(["guest-sdk"]));
    }
    if let Some(dependencies) = workspace["dependencies"].as_table_mut() {
        let path_of = |item: &toml_edit::Item| item.get("path")?.as_str().map(String::from);
        dependencies
            .retain(|_, item| path_of(item).is_none_or(|path| path.starts_with("guest-sdk")));
    }
    Ok(format!(
        "# A copy of hookcage's SDK. To upgrade, take this folder from a newer `hookcage new`.\n{document}"
    ))
}
