//! The user's agreement to a signer and to capabilities, from flags or from the terminal.

use std::path::PathBuf;

use anyhow::{Result, bail};
use ssh_key::PublicKey;
use ssh_key::public::KeyData;

use super::target::require_project;
use crate::site::Tier;
use crate::supply::{Candidate, Scope, check_grants, commands_in, fingerprint, read_public_key};
use crate::terminal;

#[derive(clap::Args)]
pub struct Consent {
    /// The author's public key, or its file. It is added to your trusted signers
    #[arg(long, value_name = "KEY.pub")]
    signer: Option<PathBuf>,
    /// Grant a capability that the module asks for
    #[arg(long, value_name = "CAP")]
    pub grant: Vec<String>,
    /// Do not ask. This trusts no new signer, and grants only to standard policies
    #[arg(long, short)]
    yes: bool,
}

/// What is new about a module, for the user to agree to.
pub struct News<'a> {
    pub signer: Option<&'a KeyData>,
    pub capabilities: Vec<String>,
    pub is_standard: bool,
    /// Whether to ask even if the flags have agreed to all of that.
    pub always_ask: bool,
}

impl Consent {
    pub fn key(&self) -> Result<Option<PublicKey>> {
        self.signer.as_deref().map(read_public_key).transpose()
    }

    /// `verb` is what is to be done to the policy `name`, which is in the config.
    pub fn obtain(&self, scope: &Scope, verb: &str, name: &str, news: News) -> Result<()> {
        for command in commands_in(&news.capabilities, &scope.config.policies[name].settings) {
            for (command, definition) in scope.config.definitions(&command)? {
                terminal::say(format!("The command `{command}` is {definition}."))?;
            }
        }
        let (mut questions, mut refusals) = (Vec::new(), Vec::new());
        let given = self.key()?;
        if let Some(key) =
            news.signer.filter(|key| given.as_ref().map(PublicKey::key_data) != Some(key))
        {
            let stranger = fingerprint(key);
            refusals.push(format!(
                "its signer, {stranger}, is not one that you trust with it. Give the author's public key with `--signer KEY.pub`"
            ));
            let extent =
                if scope.site.tier == Tier::Project { "" } else { " as one of your signers" };
            questions.push(format!("trust {stranger}{extent}"));
        }
        if let Err(refusal) = check_grants(&news.capabilities, &self.grant) {
            refusals.extend((!news.is_standard).then(|| refusal.to_string()));
            questions.push(format!("grant {}", news.capabilities.join(", ")));
        }
        match (self.yes, refusals.is_empty()) {
            (true, true) => return Ok(()),
            (true, false) => bail!(refusals.join("; and ")),
            (false, _) if questions.is_empty() && !news.always_ask => return Ok(()),
            (false, true) => refusals.push("there is no terminal to ask on; pass `--yes`".into()),
            (false, false) => {}
        }
        questions.push(format!("{verb} {name}"));
        terminal::confirm(
            &format!("Do you want to {}?", questions.join(", and ")),
            &refusals.join("; and "),
        )
    }

    /// Pins a module that has been agreed to as the policy `name`, which is in the config.
    pub fn install(&self, scope: &mut Scope, name: &str, candidate: &Candidate) -> Result<()> {
        // A project's signer is pinned in its lock, and its commands are settled by `trust`.
        if scope.site.tier != Tier::Project {
            let settings = &scope.config.policies[name].settings;
            for command in commands_in(&candidate.module.manifest.capabilities, settings) {
                let project = require_project(&scope.site.home).ok();
                scope.config.settle_command(&command, &scope.site.home, project.as_deref())?;
            }
            if let Some(key) = candidate.signer() {
                let given = self.key()?.filter(|given| given.key_data() == key);
                let comment = given.as_ref().map_or("", |given| given.comment().as_str_lossy());
                scope.signers.add(key, [comment, &format!("author-of-{name}")])?;
            }
        }
        scope.install(name, candidate)
    }
}

/// What a scope's config grants a module. A project grants nothing: each user does, with `trust`.
pub fn grants<'a>(scope: &Scope, candidate: &'a Candidate) -> &'a [String] {
    if scope.site.tier == Tier::Project { &[] } else { &candidate.module.manifest.capabilities }
}

/// Those of them that the policy `name` does not have yet.
pub fn new_grants(scope: &Scope, name: &str, candidate: &Candidate) -> Vec<String> {
    let earlier = scope.config.policies.get(name).map_or(&[][..], |instance| &instance.grant);
    grants(scope, candidate).iter().filter(|wanted| !earlier.contains(wanted)).cloned().collect()
}
