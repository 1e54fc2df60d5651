//! Which scope a command works on.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;

use crate::files;
use crate::home::Home;
use crate::machine::Disk;
use crate::site::{MANAGED_BINARY, Site, is_managed_binary};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Target {
    /// Work on this project's scope, in .hookcage/
    #[arg(long)]
    pub project: bool,
    /// Work on the system scope, which is for every user
    #[arg(long)]
    pub managed: bool,
}

impl Target {
    /// The one scope that a command changes, which by default is the user's.
    pub fn site(&self, home: &Home) -> Result<Site> {
        if self.project {
            return Ok(Site::project(home, &require_project(home)?));
        }
        if self.managed {
            ensure!(is_root(), "only root can change the system scope; run this with `sudo`");
            ensure!(
                Path::new(MANAGED_BINARY).exists(),
                "there is no system scope; run `hookcage init --managed`"
            );
            become_managed_binary()?;
            return Ok(Site::system(home));
        }
        Ok(Site::user(home))
    }

    /// The scopes that a command looks at, which by default are all that apply here.
    pub fn sites(&self, home: &Home) -> Result<Vec<Site>> {
        let site = match (self.project, self.managed) {
            (false, false) => return Ok(sites_here(home)),
            (_, true) if !is_root() => Site::system(home),
            _ => self.site(home)?,
        };
        ensure!(
            site.exists(),
            "there is no {} scope: {} does not exist",
            site.tier,
            site.folder.display()
        );
        Ok(vec![site])
    }

    /// For the system scope, first makes this binary the managed one.
    pub fn new_site(&self, home: &Home) -> Result<Site> {
        if self.managed && is_root() && !is_managed_binary() {
            let_everyone_read();
            files::write(Path::new(MANAGED_BINARY), &fs::read(crate::binary::image()?)?)?;
            rustix::fs::chmod(MANAGED_BINARY, Mode::from_raw_mode(0o755))?;
        }
        self.site(home)
    }
}

pub fn sites_here(home: &Home) -> Vec<Site> {
    Site::all(home, require_project(home).ok().as_deref())
}

/// The root of the project around the working directory, with its links resolved.
pub fn require_project(home: &Home) -> Result<PathBuf> {
    let here = env::current_dir().context("cannot find the working directory")?;
    Ok(project_around(&here, home)?.into())
}

/// The same for any path. A project that has since been deleted is named by its root.
pub fn project_around(folder: &Path, home: &Home) -> Result<String> {
    let (folder, disk) = (std::path::absolute(folder)?, Disk::default());
    let project = disk.project(&folder.to_string_lossy(), &disk.locate(home.as_str()));
    Ok(project
        .context("this is not in a project: home and the folders above it never are one")?
        .resolved)
}

/// The folders whose agent settings may apply in `folder`: from itself up to its project's root.
pub fn folders_up_from(folder: &Path, home: &Home) -> Result<Vec<PathBuf>> {
    let root = project_around(folder, home)?;
    Ok(folder
        .ancestors()
        .filter(|one| *one == folder || one.starts_with(&root))
        .map(Into::into)
        .collect())
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn let_everyone_read() {
    rustix::process::umask(Mode::from_raw_mode(0o022));
}

/// The plan and the compiled code hold for one binary, and users cannot make them anew. So the
/// binary that their hooks run takes the command over.
fn become_managed_binary() -> Result<()> {
    let_everyone_read();
    if is_managed_binary() {
        return Ok(());
    }
    let error = Command::new(MANAGED_BINARY).args(env::args_os().skip(1)).exec();
    Err(error).with_context(|| format!("cannot run {MANAGED_BINARY}"))
}
