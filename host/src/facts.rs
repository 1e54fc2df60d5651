//! What the `facts` capability tells of the machine. All of it comes from reading files, since a
//! repository can make `git` or `kubectl` run its own code.

pub mod git;
pub mod system;

use std::env;
use std::path::{Path, PathBuf};

use hookcage_contract::{self as contract, KubeContext};
use serde::Deserialize;

use crate::home::Home;
use crate::site::{SYSTEM_DATA, Site};
use crate::{binary, files, machine};

/// A file that cannot be read tells nothing.
fn text_of(path: &Path) -> Option<String> {
    files::read_text(path).ok()?
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct KubeConfig {
    current_context: Option<String>,
    contexts: Option<Vec<NamedContext>>,
}

#[derive(Deserialize)]
struct NamedContext {
    name: String,
    context: Option<Context>,
}

#[derive(Deserialize)]
struct Context {
    namespace: Option<String>,
}

/// As in kubectl, the first file that gives a value wins.
pub fn kube_context(home: &Home, config: Option<String>) -> Option<KubeContext> {
    let paths: Vec<PathBuf> = match config.or_else(|| env::var("KUBECONFIG").ok()) {
        Some(list) if !list.is_empty() => env::split_paths(&list).collect(),
        _ => vec![home.join(".kube/config")],
    };
    let parse = |path: &PathBuf| serde_saphyr::from_str(&text_of(path)?).ok();
    let configs: Vec<KubeConfig> = paths.iter().filter_map(parse).collect();
    let name = configs
        .iter()
        .filter_map(|config| config.current_context.clone())
        .find(|name| !name.is_empty())?;
    let mut contexts = configs.into_iter().flat_map(|config| config.contexts).flatten();
    let namespace =
        contexts.find(|entry| entry.name == name).and_then(|entry| entry.context?.namespace);
    Some(KubeContext { name, namespace })
}

pub fn terraform_workspace(folder: &str) -> Option<String> {
    // A link in its place must not turn this into a way to read any file.
    let file =
        Some(Path::new(folder).join(".terraform/environment")).filter(|file| !file.is_symlink());
    let name = env::var("TF_WORKSPACE")
        .ok()
        .filter(|name| !name.is_empty())
        .or_else(|| text_of(&file?))?;
    let is_name = |name: &&str| {
        name.len() <= 90 && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    Some(name.trim()).filter(is_name).map(Into::into)
}

pub fn own_files(home: &Home) -> Vec<contract::Path> {
    let disk = machine::Disk::default();
    let (user, system) = (Site::user(home), Site::system(home));
    let managed = system.exists().then(|| [system.folder, SYSTEM_DATA.into()]);
    let loaded = binary::path().ok();
    let link = binary::started_as().filter(|link| Some(link) != loaded.as_ref());
    let paths = [user.config(), user.folder, home.data()].into_iter().chain(loaded).chain(link);
    paths
        .chain(managed.into_iter().flatten())
        .map(|path| disk.locate(&path.to_string_lossy()))
        .collect()
}
