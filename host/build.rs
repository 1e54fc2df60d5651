//! Has the linker lay the optimised binary out for a quick start. Each flag here spares a hook call
//! some page faults.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The first glibc that applies packed relocations.
const PACKING_GLIBC: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=layout/hot.ld");
    println!("cargo::rustc-check-cfg=cfg(is_laid_out)");
    // The flags are for the one target where they have been measured.
    let is_measured = ["HOST", "TARGET"].map(variable) == ["x86_64-unknown-linux-gnu"; 2];
    if !is_measured || links_pie_with_lld() != Some(true) {
        return;
    }
    let link = |flag: &str| println!("cargo::rustc-link-arg-bins={flag}");
    // In the debug binary too, since only that can be made to overflow its stack.
    link("-Wl,--wrap=pthread_getattr_np");
    if variable("PROFILE") != "release" {
        return;
    }
    println!("cargo::rustc-cfg=is_laid_out");
    link(&format!("-T{}/layout/hot.ld", variable("CARGO_MANIFEST_DIR")));
    // The kernel maps 64 KiB around a fault, and is quickest if they are aligned in the file too.
    link("-Wl,-z,max-page-size=65536");
    // A huge page must be aligned in the file too. With this, and `.fini` to open the segment, code
    // has the same offset there as in memory.
    link("-Wl,-z,separate-code");
    link("-Wl,--entry=hookcage_entry");
    if glibc().is_some_and(|version| version[..] >= PACKING_GLIBC[..]) {
        link("-Wl,-z,pack-relative-relocs");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// It is rustup's default. GNU ld takes over ten minutes on `hot.ld`, and others refuse it.
fn links_pie_with_lld() -> Option<bool> {
    let source = Path::new(&variable("OUT_DIR")).join("probe.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(source.with_extension("")).args(["--print", "link-args"]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let line = String::from_utf8(rustc.output().ok()?.stdout).ok()?;
    let is_lld = line.rsplit_once("-fuse-ld=")?.1.starts_with("lld") && !line.contains("-ld-path");
    Some(is_lld && !line.contains("-no-pie"))
}

fn glibc() -> Option<Vec<u32>> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let version = str::from_utf8(&answer).ok()?.trim().strip_prefix("glibc ")?;
    version.split('.').map(|number| number.parse().ok()).collect()
}
