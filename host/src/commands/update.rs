//! `hookcage update`.

use anyhow::{Context, Result, ensure};
use hookcage_manifest::Manifest;
use semver::Version;

use super::add::standing;
use super::consent::{Consent, News, grants, new_grants};
use super::summary::{Summary, Vouched};
use super::target::Target;
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::supply::{Candidate, Scope, Source, fingerprint};
use crate::terminal;

/// Fetch policies again from their sources, show what has changed, and pin that
#[derive(clap::Args)]
#[command(
    after_help = "A new signer or capability needs your consent. If one update fails, none is made.\n\n\
    Example: hookcage update frozen-migrations"
)]
pub struct Args {
    /// The policies to update [default: all]
    names: Vec<String>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { names, consent, target }: Args, home: &Home) -> Result<()> {
    let site = target.site(home)?;
    let seen = Scope::read(&site)?;
    let names =
        if names.is_empty() { seen.config.policies.keys().cloned().collect() } else { names };
    let failed = |name: &str| format!("cannot update {name}, so nothing was changed");
    let mut updates = Vec::new();
    for name in &names {
        let found = agreed_update(&seen, name, &consent).with_context(|| failed(name))?;
        updates.extend(found.map(|candidate| (name, candidate)));
    }
    if updates.is_empty() {
        return terminal::say(format!("Nothing to update in the {} scope.", site.tier));
    }

    let sandbox = Sandbox::default();
    let workshop = Workshop::for_a_change(&site, &sandbox)?;
    let mut scope = Scope::read(&site)?;
    ensure!(
        scope.config.text == seen.config.text
            && names.iter().all(|name| scope.pin(name) == seen.pin(name)),
        "the config or the lock has changed meanwhile; run it again"
    );
    let built = terminal::working("Compiling", |_| {
        for (name, candidate) in &updates {
            let source = scope.config.policies[*name].source.clone();
            scope.config.set(name, &source, grants(&scope, candidate), &[])?;
            workshop.try_out(&scope, name, &candidate.module).with_context(|| failed(name))?;
            consent.install(&mut scope, name, candidate).with_context(|| failed(name))?;
        }
        scope.save()?;
        workshop.build()
    })?;
    updates.iter().try_for_each(|(name, _)| {
        terminal::say(format!("Updated {name}. {}", standing(&built, name)))
    })
}

/// `None` if its source has nothing new.
fn agreed_update(scope: &Scope, name: &str, consent: &Consent) -> Result<Option<Candidate>> {
    let site = &scope.site;
    let instance = scope.config.policies.get(name).with_context(|| scope.lacks(name))?;
    let candidate = Source::stored(&instance.source, site)?.candidate(None)?;
    let (module, signer, pin) = (&candidate.module, candidate.signer(), scope.pin(name));
    let capabilities = new_grants(scope, name, &candidate);
    let old = pin.and_then(|pin| pin.read_from(site).ok());
    let is_same = pin
        .map_or(signer.is_none(), |pin| pin.sha256 == module.sha256 && Some(&pin.signer) == signer);
    let is_whole = pin.is_none_or(|pin| old.is_some() && pin.artifact == candidate.artifact);
    if capabilities.is_empty() && is_same && is_whole {
        return Ok(None);
    }

    let new = Summary::new(module, Vouched::by(signer, &scope.signers));
    match &old {
        Some(old) => new
            .print_changes(&Summary::new(&old.module, Vouched::by(old.signer(), &scope.signers)))?,
        None => new.print()?,
    }
    if let Some(pin) = pin.filter(|pin| Some(&pin.signer) != signer) {
        terminal::say(format!("It is no longer signed by {}.", fingerprint(&pin.signer)))?;
    }
    let is_known = |key: &_| pin.is_some_and(|pin| pin.signer == *key) && scope.accepts(key);
    let news = News {
        signer: signer.filter(|key| !is_known(key)),
        capabilities,
        is_standard: signer.is_none(),
        always_ask: !is_same
            && !old.is_some_and(|old| follows(&module.manifest, &old.module.manifest)),
    };
    consent.obtain(scope, "update", name, news).map(|()| Some(candidate))
}

/// Whoever holds the source can put there any module that the author has ever signed, so an older
/// version or another policy is not taken without asking.
fn follows(new: &Manifest, old: &Manifest) -> bool {
    let versions = Version::parse(&new.version).ok().zip(Version::parse(&old.version).ok());
    new.name == old.name && versions.map_or(new.version == old.version, |(new, old)| new >= old)
}
