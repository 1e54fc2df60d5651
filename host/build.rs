//! Has the linker lay the optimised binary out for a quick start. Page faults are most of the time
//! of a hook call, and each flag here spares some.

use std::env;
use std::process::Command;

/// The first glibc that applies packed relocations.
const PACKING_GLIBC: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=layout/hot.ld");
    let variable = |name| env::var(name).unwrap_or_default();
    // The flags are for the usual linkers of the one target where they have been measured.
    let is_measured = ["HOST", "TARGET"].map(variable) == ["x86_64-unknown-linux-gnu"; 2];
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some()
        || ["linker", "fuse-ld", "ld-path"]
            .iter()
            .any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    if !is_measured || has_own_linker || variable("PROFILE") != "release" {
        return;
    }
    let link = |flag: &str| println!("cargo::rustc-link-arg-bins={flag}");
    link(&format!("-T{}/layout/hot.ld", variable("CARGO_MANIFEST_DIR")));
    // The kernel maps 64 KiB around a fault, and is quickest if they are aligned in the file too.
    link("-Wl,-z,max-page-size=65536");
    link("-Wl,--entry=hookcage_entry");
    if glibc().is_some_and(|version| version[..] >= PACKING_GLIBC[..]) {
        link("-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<Vec<u32>> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let version = str::from_utf8(&answer).ok()?.trim().strip_prefix("glibc ")?;
    version.split('.').map(|number| number.parse().ok()).collect()
}
