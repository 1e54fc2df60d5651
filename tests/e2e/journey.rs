//! A policy's whole way, from `new` outside the checkout to another user's second machine.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use crate::docs::blocks;
use crate::lab::{BINARY, CONFIG, LOCK, Lab, Outcome, SIGNERS, repository};
use crate::servers::{PASSWORD, Registry};

const NAME: &str = "frozen-migrations";

/// A home that has this machine's cargo, with its downloads, and a Rust that can make WebAssembly.
fn author() -> Lab {
    let mut lab = Lab::bare();
    let own = |name, folder| {
        (name, env::var_os(name).unwrap_or_else(|| env::home_dir().unwrap().join(folder).into()))
    };
    let toolchain = fs::read_dir(repository(".tools"))
        .expect("run `make guests` first")
        .map(|entry| entry.unwrap().path())
        .max();
    lab.link("~/bin/hookcage", BINARY);
    lab.env = vec![
        own("CARGO_HOME", ".cargo"),
        own("RUSTUP_HOME", ".rustup"),
        ("PATH", format!("{}:{}", lab.path("~/bin").display(), env!("PATH")).into()),
        ("RUSTC", toolchain.unwrap().join("bin/rustc").into()),
        ("CARGO_NET_OFFLINE", "true".into()),
        // The libraries are then built only once.
        (
            "CARGO_TARGET_DIR",
            OsString::from(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("journey")),
        ),
    ];
    lab
}

#[test]
fn a_policy_is_written_published_installed_updated_and_restored() {
    let author = author();
    let run = |args: &[&str]| author.run_in(NAME, args);
    let edit = |file: &str, from: &str, to: &str| {
        let file = format!("{NAME}/{file}");
        assert!(author.read(&file).contains(from));
        author.write(&file, author.read(&file).replace(from, to));
    };

    // The five commands of the manual, on a terminal, with a yes to each question.
    let commands = &blocks("docs/authoring.md", "sh")[0];
    assert_eq!(commands.lines().count(), 5);
    assert!(
        author.run(&["new", "../counted"]).code == Some(0)
            && author.read("~/counted/src/lib.rs").lines().count() < 20
    );
    Outcome::of(&mut author.on_terminal(&format!("set -e\n{commands}")), b"y\ny\n")
        .exits(0)
        .says("4 passed");
    author.write("db/migrations/1.sql", "");
    author.bash("echo >> db/migrations/1.sql").denies("has shipped");
    run(&["build"]).exits(0).says("Wrote frozen-migrations.wasm");
    assert!(
        !author
            .read(&format!("{NAME}/Cargo.toml"))
            .contains(env!("CARGO_MANIFEST_DIR").trim_end_matches("host"))
    );

    let registries = [Registry::open(), Registry::with_login()];
    let names = registries.each_ref().map(|registry| format!("{}/team/{NAME}", registry.host));
    registries[1].log_in(&author, PASSWORD);
    let publish = || names.iter().for_each(|name| drop(run(&["publish", name]).exits(0)));
    publish();

    let key = author.read("~/.ssh/hookcage_ed25519.pub");
    let users = [Lab::bare(), Lab::bare()];
    users[1].run(&["add", &names[1], "--signer", key.trim(), "-y"]).exits(1).says("wants a login");
    registries[1].log_in(&users[1], PASSWORD);
    for (user, name) in users.iter().zip(&names) {
        user.write("db/migrations/1.sql", "");
        user.run(&["add", name, "-y"]).exits(1).says("not one that you trust");
        user.run(&["add", name, "--signer", key.trim(), "-y"])
            .exits(0)
            .says("edit: Changing a migration");
        user.bash("sed -i s/a/b/ db/migrations/1.sql")
            .denies("has shipped; add a new migration [frozen-migrations/edit]");
    }
    let first_lock = users[0].read(LOCK);

    edit("Cargo.toml", "0.1.0", "0.2.0");
    edit("src/lib.rs", "has shipped", "is frozen");
    run(&["sign", "frozen-migrations.wasm"]).exits(1).says("src/lib.rs is newer than");
    run(&["publish", &names[0]]).exits(1).says("needs signing again").says("it is unsigned");
    author.run(&["test", NAME]).exits(0);
    run(&["sign"]).exits(0);
    publish();

    for (user, registry) in users.iter().zip(&registries) {
        user.bash("echo >> db/migrations/1.sql").denies("has shipped");
        user.run(&["update"]).exits(0).says("frozen-migrations 0.1.0 -> frozen-migrations 0.2.0");
        user.bash("echo >> db/migrations/1.sql").denies("is frozen");

        let empty = Lab::empty();
        empty.write("db/migrations/1.sql", "");
        [CONFIG, LOCK, SIGNERS].into_iter().for_each(|file| empty.write(file, user.read(file)));
        if registry.host == registries[1].host {
            empty.run(&["sync"]).exits(1).says("wants a login");
            registry.log_in(&empty, PASSWORD);
        }
        empty.run(&["sync"]).exits(0).says("Restored frozen-migrations 0.2.0");
        empty.bash("echo >> db/migrations/1.sql").denies("is frozen");
        assert_eq!(empty.state(), user.state());
        if registry.host == registries[0].host {
            // The tag has moved on, and the older lock still gets its own bytes.
            empty.write(LOCK, &first_lock);
            empty.run(&["sync"]).exits(0).says("Restored frozen-migrations 0.1.0");
            empty.bash("echo >> db/migrations/1.sql").denies("has shipped");
        }
    }
    drop(registries);
    users[0].run(&["sync"]).exits(0);
    users[0].run(&["update"]).exits(1).says("cannot reach 127.0.0.1");

    // The manual's other examples compile and work.
    let examples = blocks("docs/authoring.md", "rust");
    author.write(&format!("{NAME}/src/lib.rs"), &examples[1]);
    author.write(&format!("{NAME}/cases.txt"), &blocks("docs/authoring.md", "text")[1]);
    run(&["test"]).exits(0).says("debug: ");
    author.write(&format!("{NAME}/src/lib.rs"), "fn broken(");
    run(&["build"]).exits(1).says("the crate does not build").says("src/lib.rs:1");
}

#[test]
fn build_names_the_command_that_adds_the_webassembly_target() {
    let mut lab = author();
    lab.run(&["new", "a"]).exits(0);
    // The real compiler, with no standard library for WebAssembly.
    let rustc = lab.env.iter().find(|(name, _)| *name == "RUSTC").unwrap().1.clone();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *wasm32*) set -- \"$@\" --sysroot ~/empty;; esac\nexec {rustc:?} \"$@\"\n"
    );
    lab.write("~/draft", script);
    Outcome::of(lab.command("install").args([lab.path("~/draft"), lab.path("~/rustc")]), b"")
        .exits(0);
    lab.env.extend([
        ("RUSTC", lab.path("~/rustc").into()),
        ("CARGO_TARGET_DIR", lab.path("~/target").into()),
    ]);
    lab.write("a/Cargo.toml", lab.read("a/Cargo.toml").split("[dependencies]").next().unwrap());
    lab.run_in("a", &["build"]).exits(1).says("Run: rustup target add wasm32-unknown-unknown");
}
