//! What the system and the user let a project's policies do.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hookcage_matching::Anchors;

use super::{Request, Scope, Trust, commands_in, fingerprint};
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
        let home = Disk::default().locate(self.user.site.home.as_str());
        let anchors = Anchors { home: machine::names(&home), project: None };
        let repository = Trust::repository(&self.root);
        let names = [&self.root, &repository].map(|path| path.to_str().unwrap_or_default());
        let mut globs =
            [&self.system, &self.user].into_iter().flat_map(|scope| &scope.config.projects.ignore);
        self.trust.ignores(&self.root) || globs.any(|glob| glob.covers(&(names, anchors)))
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
        let resolve = |name: &str| match request.borrowed.iter().any(|borrowed| borrowed == name) {
            true => self.user.config.command(name),
            false => Command::resolve(name, approved),
        };
        let commands =
            commands_in(&request.capabilities).map(|name| Ok((name.into(), resolve(name)?)));
        commands.collect::<Result<_>>().map(Admission::On)
    }
}
