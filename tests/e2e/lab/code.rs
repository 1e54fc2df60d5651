//! Compiled code for a lab's cache. Compiling is the dearest part of most tests, so each of the
//! usual modules is compiled once for all labs.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use sha2::{Digest, Sha256};

use super::{BINARY, CACHE, Lab, repository};
use crate::modules::built;

fn embedded(component: &str) -> PathBuf {
    repository(&format!("policies/built/{component}.wasm"))
}

/// The component that holds a standard policy.
pub fn component_of(policy: &str) -> &str {
    if embedded(policy).exists() { policy } else { "guards" }
}

/// Makes the link by which hookcage knows that a file in its cache is its own work.
pub fn seal(file: &Path) {
    let made = fs::metadata(file).unwrap();
    let stamp = [made.uid().into(), made.mode().into(), made.size(), made.ino()]
        .into_iter()
        .chain([made.ctime(), made.ctime_nsec()].map(i64::cast_unsigned));
    let link = file.with_added_extension("seal");
    let _ = fs::remove_file(&link);
    symlink(Vec::from_iter(stamp.map(|part| format!("{part:x}"))).join("-"), link).unwrap();
}

/// What follows the digest in the name of compiled code.
static ENGINE: LazyLock<String> = LazyLock::new(|| {
    let lab = Lab::empty();
    lab.run(&["verify"]).exits(0);
    let names = lab.files(CACHE, ".seal").into_iter().map(|seal| seal.file_stem().unwrap().into());
    let engine = |name: std::ffi::OsString| Some(name.to_str()?.split_once('-')?.1.into());
    names.filter_map(engine).next().unwrap()
});

/// The name that a component's code has in the cache, and the code.
fn compile(component: &str) -> (String, Vec<u8>) {
    let bytes = fs::read(embedded(component)).unwrap_or_else(|_| built(component));
    let lab = Lab::empty();
    lab.write("module", &bytes);
    let module = fs::File::open(lab.path("module")).unwrap();
    let output = lab.command(BINARY).args(["__compile", "600"]).stdin(module).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (format!("{}-{}", hex::encode(Sha256::digest(bytes)), *ENGINE), output.stdout)
}

impl Lab {
    /// Puts the code of an embedded component or a test module in the cache, unless it is there.
    pub(super) fn precompile(&self, component: &str) {
        type Code = Arc<OnceLock<(String, Vec<u8>)>>;
        static ALL: Mutex<BTreeMap<String, Code>> = Mutex::new(BTreeMap::new());
        let code = ALL.lock().unwrap().entry(component.into()).or_default().clone();
        let (name, bytes) = code.get_or_init(|| compile(component));
        let file = self.path(CACHE).join(name);
        if !file.exists() {
            DirBuilder::new().recursive(true).mode(0o700).create(self.path(CACHE)).unwrap();
            fs::write(&file, bytes).unwrap();
            seal(&file);
        }
    }
}

#[test]
fn hookcage_takes_the_code_as_its_own() {
    let lab = Lab::standard();
    let seal = lab.files(CACHE, ".seal").remove(0);
    let before = fs::read_link(&seal).unwrap();
    lab.bash("rm -rf ~").denies("destructive/home");
    assert_eq!(fs::read_link(seal).unwrap(), before);
}
