//! What is paid once: `init`, and the first call in a clone.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::lab::Lab;
use crate::timing::Job;
use crate::{inputs, modules, table};

const RUNS: usize = 9;

pub fn report(binary: &str) -> Result<()> {
    let homes = RefCell::new(Vec::new());
    let init: Job =
        Box::new(|_| Ok(homes.borrow_mut().push_mut(Lab::empty(binary)?).hookcage(&["init"])));

    let (author, user) = (Lab::new(binary)?, Lab::new(binary)?);
    author.adding("frozen", &modules::built("frozen-migrations"), &["--project"])?.run()?;
    author.commit()?;
    let own = cached(&user)?;
    let call = |run| inputs::write("PreToolUse", &inputs::path(run), &inputs::source(run, 1000));
    let clone = || {
        for file in cached(&user)?.difference(&own) {
            fs::remove_file(file)?;
        }
        fs::remove_dir_all(&user.project)?;
        fs::create_dir(&user.project)?;
        let mut git = user.process("git", ["clone".as_ref(), &*author.project, ".".as_ref()]);
        git.command.env("PATH", env!("PATH"));
        git.run()
    };
    clone()?;
    let (_, line) = user.judge("claude", &call(0))?;
    ensure!(line["policies"].to_string().contains("frozen"), "the project's did not run: {line}");
    let first_call: Job = Box::new(|run| {
        clone()?;
        user.hook("claude", &call(run))
    });

    let rows = vec![
        ("`init` in an empty home (goal: 3000 ms)".into(), init),
        ("First call in a fresh clone with one policy (goal: 300 ms)".into(), first_call),
    ];
    table::compare("Step", RUNS, rows)
}

pub fn cached(lab: &Lab) -> Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(lab.home.join(".local/share/hookcage/cache"))?;
    entries.map(|entry| Ok(entry?.path())).collect()
}
