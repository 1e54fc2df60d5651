//! Compiled code and the plan are made once, and trusted only while untouched.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::lab::{BINARY, CACHE, CONFIG, LOCK, Lab, Outcome};
use crate::modules::policy;

/// The files in the cache, other than seals, with their change times.
fn cached(lab: &Lab) -> BTreeMap<PathBuf, (i64, i64)> {
    let files = lab.files(CACHE, "").into_iter().filter(|path| !path.is_symlink());
    files
        .map(|path| (fs::metadata(&path).unwrap(), path))
        .map(|(found, path)| (path, (found.ctime(), found.ctime_nsec())))
        .collect()
}

#[test]
fn modules_are_compiled_once_into_a_private_folder() {
    let lab = Lab::cold();
    lab.run(&["init"]).exits(0);
    assert_eq!(fs::metadata(lab.path(CACHE)).unwrap().mode() & 0o777, 0o700);
    let mut before = cached(&lab);
    assert_eq!(before.len(), 2, "the plan, and the guards' code");
    lab.bash("rm -rf ~; touch .env").denies("destructive/home");
    assert_eq!(cached(&lab), before);

    lab.write(CONFIG, lab.read(CONFIG) + "# edited\n");
    lab.bash("ls").is_silent();
    let (mut after, plan) = (cached(&lab), lab.path(CACHE).join("plan"));
    assert_ne!(after.remove(&plan), before.remove(&plan));
    assert_eq!(after, before);
}

#[test]
fn altered_code_is_never_run() {
    let lab = Lab::bare();
    let code = |lab: &Lab| cached(lab).into_keys().find(|path| !path.ends_with("plan")).unwrap();
    lab.add(&lab.signed("a", &policy("a", "", "")), &[]).exits(0);
    let lenient = fs::read(code(&lab)).unwrap();
    let lenient_plan = fs::read(lab.path(CACHE).join("plan")).unwrap();
    lab.add(&lab.signed("a", &policy("a", "", "unreachable")), &[]).exits(0);

    for contents in [&lenient[..], &lenient[..100], b""] {
        fs::write(code(&lab), contents).unwrap();
        lab.bash("ls").denies("it crashed");
    }
    for contents in [&lenient_plan[..], b"\0\0\0"] {
        fs::write(lab.path(CACHE).join("plan"), contents).unwrap();
        lab.bash("ls").denies("it crashed");
    }
    fs::remove_dir_all(lab.path(CACHE)).unwrap();
    lab.bash("ls").denies("it crashed");
}

#[test]
fn a_folder_that_others_could_enter_is_rebuilt() {
    let lab = Lab::cold();
    lab.bash("ls").is_silent();
    let before = cached(&lab);
    fs::set_permissions(lab.path(CACHE), Permissions::from_mode(0o777)).unwrap();
    lab.bash("ls").is_silent();
    assert_eq!(fs::metadata(lab.path(CACHE)).unwrap().mode() & 0o777, 0o700);
    assert!(cached(&lab).iter().all(|(path, changed)| before[path] != *changed));
}

#[test]
fn another_binary_makes_its_own_plan() {
    let lab = Lab::cold();
    lab.bash("ls").is_silent();
    let (before, plan) = (cached(&lab), lab.path(CACHE).join("plan"));
    Outcome::of(lab.command("cp").args([BINARY, "newer"]), b"").exits(0);
    Outcome::of(lab.command(lab.path("newer")).args(["check", "rm -rf ~"]), b"").exits(2);
    assert_ne!(cached(&lab)[&plan], before[&plan]);
}

#[test]
fn without_a_folder_to_write_to_it_compiles_in_memory() {
    let lab = Lab::cold();
    lab.write("~/.local", "a file in the way");
    lab.bash("rm -rf ~").denies("destructive/home");
    lab.bash("rm -rf build").only_tells("cannot write the audit log");
}

#[test]
fn a_failure_to_compile_is_remembered_until_the_user_checks_again() {
    let lab = Lab::bare();
    let (good, bad) = (policy("a", "", ""), policy("a", "", "(i32.const 1)"));
    lab.add(&lab.signed("a", &good), &[]).exits(0);
    let [good_digest, bad_digest] = [&good, &bad].map(|module| hex::encode(Sha256::digest(module)));
    lab.signed(&format!("../.local/share/hookcage/store/{bad_digest}"), &bad);
    lab.write(LOCK, lab.read(LOCK).replace(&good_digest, &bad_digest));

    lab.bash("ls").denies("does not compile");
    let recorded = cached(&lab);
    lab.bash("ls").denies("does not compile");
    assert_eq!(cached(&lab), recorded);
    lab.run(&["verify"]).exits(1).says("does not compile");
    assert_ne!(cached(&lab), recorded);
}

#[test]
fn calls_that_race_on_a_cold_cache_all_get_the_verdict() {
    let lab = Lab::cold();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| lab.bash("rm -rf ~").denies("destructive/home"));
            scope.spawn(|| lab.bash("touch a").is_silent());
        }
    });
}
