//! `hookcage sync`.

use anyhow::{Context, Result, bail, ensure};

use super::target::Target;
use super::verify;
use crate::home::Home;
use crate::plan::Workshop;
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::supply::{Candidate, Oversight, Pin, Scope, Source, spelt};
use crate::terminal;

/// Restore exactly the modules that the lock pins
#[derive(clap::Args)]
#[command(
    after_help = "It needs the network only for a module that no store on this machine has. It changes \
    no config or lock, and trusts no signer.\n\nExample: hookcage sync"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args, home: &Home) -> Result<()> {
    let mut sites = if target.managed { vec![target.site(home)?] } else { target.sites(home)? };
    sites.retain(|site| target.managed || site.tier != Tier::System);
    let mut faults = Vec::new();
    for site in &sites {
        if !Oversight::of(site)?.is_some_and(|oversight| oversight.ignores()) {
            faults.extend(sync(site)?);
        }
    }
    if !faults.is_empty() {
        bail!(faults.join("\n"));
    }
    verify::report(&sites, false)
}

/// Restores what it can, and says why it cannot restore the rest.
fn sync(site: &Site) -> Result<Vec<String>> {
    let scope = Scope::read(site)?;
    scope.check_count()?;
    let mut faults = Vec::new();
    for (name, instance) in &scope.config.policies {
        if !instance.is_standard()
            && let Err(error) = restore(&scope, name, &instance.source)
        {
            faults.push(format!("cannot restore {}: {error:#}", site.tier.label(name)));
        }
    }
    Ok(faults)
}

fn restore(scope: &Scope, name: &str, source: &str) -> Result<()> {
    let (site, flag) = (&scope.site, scope.site.tier.flag());
    let pin = scope.pin(name).with_context(|| {
        format!("the lock does not pin its source; pin it with `hookcage update {name}{flag}`")
    })?;
    if pin.read_from(site).is_err() {
        let candidate = find(pin, source, site)?;
        let sandbox = Sandbox::default();
        let _workshop = Workshop::for_a_change(site, &sandbox)?;
        candidate.store(pin, site)?;
        terminal::say(format!("Restored {} {}.", site.tier.label(name), pin.version))?;
    }
    ensure!(
        scope.accepts(&pin.signer),
        "its signer is not in {}. If you trust the key, run `hookcage signers add '{}' --name NAME{flag}`",
        site.signers().display(),
        spelt(&pin.signer)?,
    );
    Ok(())
}

fn find(pin: &Pin, source: &str, site: &Site) -> Result<Candidate> {
    if let Some(stored) =
        Site::all(&site.home, None).iter().find_map(|other| pin.read_from(other).ok())
    {
        return Ok(stored);
    }
    let source = Source::stored(source, site)?;
    // A registry may have dropped the artifact once it lost its tag, and have the same module anew.
    let as_pinned = source.pinned_to(pin.artifact.as_deref())?;
    let fetch = |source: &Source| source.candidate(Some(&pin.signer));
    let candidate =
        as_pinned.and_then(|exact| fetch(&exact).ok()).map_or_else(|| fetch(&source), Ok)?;
    pin.check(&candidate.module)
        .context("its source has moved on; `hookcage update` would take what is there now")?;
    Ok(candidate)
}
