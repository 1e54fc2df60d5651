//! What the system and the user let a project's policies do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hookcage_matching::Glob;

use super::{Request, Scope, Trust, fingerprint};
use crate::home::Home;
use crate::machine::{self, Disk};
use crate::named::Command;
use crate::site::Site;

pub struct Oversight {
    root: PathBuf,
    trust: Trust,
    system: Scope,
    user: Scope,
}

pub enum Admission {
    /// It runs, with these commands.
    On(BTreeMap<String, Command>),
    /// It does not, and the user is told this.
    Off(String),
}

impl Oversight {
    /// The files that it depends on.
    pub fn sources(home: &Home) -> Vec<PathBuf> {
        let [system, user] = [Site::system(home), Site::user(home)];
        vec![system.config(), system.signers(), user.config(), Trust::path(home)]
    }

    /// `None` unless the site is a project's.
    pub fn of(site: &Site) -> Result<Option<Self>> {
        let (Some(root), home) = (site.root(), &site.home) else { return Ok(None) };
        let (system, user) = (Scope::read(&Site::system(home))?, Scope::read(&Site::user(home))?);
        Ok(Some(Self { root: root.into(), trust: Trust::read(home)?, system, user }))
    }

    pub fn ignores(&self) -> bool {
        let globs =
            [&self.system, &self.user].into_iter().flat_map(|scope| &scope.config.projects.ignore);
        is_ignored(&self.root, &self.user.site.home, &self.trust, globs)
    }

    pub fn admit(&self, project: &Scope, name: &str, request: &Request) -> Result<Admission> {
        if let Some(signer) = project.pin(name).map(|pin| &pin.signer) {
            let knows = |scope: &Scope| scope.signers.name_of(signer).is_some();
            let demanding = [&self.system, &self.user].into_iter().find(|scope| {
                scope.config.projects.require_known_signers && !knows(scope) && !knows(&self.system)
            });
            if let Some(Scope { site, .. }) = demanding {
                return Ok(Admission::Off(format!(
                    "the {} scope requires known signers, and {} is not one; see `hookcage signers add{}`",
                    site.tier,
                    fingerprint(signer),
                    site.tier.flag()
                )));
            }
        }
        if !self.trust.allows(&self.root, request) {
            return Ok(Admission::Off(
                "it needs capabilities; `hookcage trust` shows and grants them".into(),
            ));
        }
        let own = &project.config.commands;
        let approved = |name: &str| {
            self.trust.command(&self.root, name, &own[name]).context("it is not approved")
        };
        let own = request.own.iter().map(|name| (name, Command::resolve(name, approved)));
        let borrowed = request.borrowed.iter().map(|name| (name, self.user.config.command(name)));
        let commands = own.chain(borrowed).map(|(name, command)| Ok((name.clone(), command?)));
        commands.collect::<Result<_>>().map(Admission::On)
    }
}

/// Whether all that the project at `root` supplies is left out. `globs` are the configs' `ignore`.
pub fn is_ignored<'a>(
    root: &Path,
    home: &Home,
    trust: &Trust,
    globs: impl IntoIterator<Item = &'a Glob>,
) -> bool {
    let covers = |glob: &Glob| {
        let (home, repository) = (Disk::default().locate(home.as_str()), Trust::repository(root));
        let names = [root, &repository].map(|path| path.to_str().unwrap_or_default());
        glob.covers(&(names, machine::anchors(&home, None)))
    };
    trust.ignores(root) || globs.into_iter().any(covers)
}
