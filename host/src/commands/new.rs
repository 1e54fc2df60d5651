//! `hookcage new`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use crate::author::scaffold;
use crate::terminal::say;
use crate::verdict::HOST;

/// Make a policy's crate, with a working rule and its cases
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage new frozen-migrations")]
pub struct Args {
    /// The policy's name, which is also its folder
    name: PathBuf,
}

pub fn run(Args { name: folder }: Args) -> Result<()> {
    let shown = folder.display();
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    hookcage_manifest::check_name(&name).map_err(|cause| anyhow!(cause))?;
    ensure!(name.starts_with(char::is_alphabetic), "a crate's name must start with a letter");
    ensure!(name != HOST && name != "hookcage-sdk", "a policy cannot be named `{name}`");
    ensure!(
        !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut all| all.next().is_none()),
        "{shown} exists already"
    );
    let make = || {
        let parent = std::path::absolute(&folder)?.with_file_name("");
        fs::create_dir_all(&parent)?;
        let draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o777))
            .tempdir_in(parent)?;
        for (path, contents) in scaffold::files(&name)? {
            let path = draft.path().join(path);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, contents)?;
        }
        anyhow::Ok(fs::rename(draft.path(), &folder)?)
    };
    make().with_context(|| format!("cannot make {shown}"))?;
    say(format!("Made {shown}. Its rule is in src/lib.rs, and its cases are in cases.txt."))?;
    say(format!("Next: cd {} && hookcage test", crate::terminal::quoted(&shown.to_string())))
}
