//! `hookcage add`.

use anyhow::{Context, Result, ensure};
use ssh_key::PublicKey;
use toml_edit::Value;

use super::consent::{Consent, News, grants, new_grants};
use super::init::neighbours;
use super::summary::{Summary, Vouched};
use super::target::Target;
use crate::agent::claude;
use crate::home::Home;
use crate::plan::{Built, Off, Route, Step, Workshop};
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::supply::{Candidate, Scope, Source, presets};
use crate::terminal;

/// Install a signed policy and pin it, or replace it with a new build
#[derive(clap::Args)]
#[command(
    after_help = "Example: hookcage add registry.example.com/team/frozen-migrations --signer author.pub"
)]
pub struct Args {
    /// A module's file or https:// address, with its .sig beside it; REGISTRY/NAME[:TAG]; or std:NAME
    source: String,
    /// Install it under this name, in place of its own
    #[arg(long)]
    name: Option<String>,
    /// Set one of its settings. The value is TOML, or else plain text
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    set: Vec<(String, Value)>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, home: &Home) -> Result<()> {
    let site = args.target.site(home)?;
    // It is not repeated until it is known to hold no login.
    let source = Source::given(&args.source).context("cannot add that")?;
    install(&args, &source, &site).with_context(|| format!("cannot add {}", args.source))
}

fn install(args: &Args, source: &Source, site: &Site) -> Result<()> {
    let Args { consent, .. } = args;
    let mut scope = Scope::read(site)?;
    let candidate = source.candidate(consent.key()?.as_ref().map(PublicKey::key_data))?;
    let (source, manifest) = (source.spelt(site)?, &candidate.module.manifest);
    let name = args.name.as_ref().unwrap_or(&manifest.name);
    check_replaces(&scope, name, &source, &candidate)?;
    for capability in &consent.grant {
        ensure!(
            manifest.capabilities.contains(capability),
            "it does not ask for the capability `{capability}`"
        );
    }

    Summary::new(&candidate.module, Vouched::by(candidate.signer(), &scope.signers)).print()?;
    let is_pinned = |key: &_| {
        site.tier == Tier::Project && scope.pin(name).is_some_and(|pin| pin.signer == *key)
    };
    let news = News {
        signer: candidate
            .signer()
            .filter(|key| scope.signers.name_of(key).is_none() && !is_pinned(key)),
        capabilities: new_grants(&scope, name, &candidate),
        is_standard: candidate.signature.is_none(),
        always_ask: true,
    };
    let set_up = |scope: &mut Scope| {
        let is_new = !scope.config.policies.contains_key(name);
        scope.config.set(name, &source, grants(scope, &candidate), &args.set)?;
        presets::provide(&mut scope.config, name, &manifest.capabilities, is_new)
    };
    set_up(&mut scope)?.iter().try_for_each(terminal::say)?;
    consent.obtain(&scope, "add", name, news)?;

    // The user may have taken a while to answer, so read the files again, now under the lock.
    let sandbox = Sandbox::default();
    let workshop = Workshop::for_a_change(site, &sandbox)?;
    let mut scope = Scope::read(site)?;
    check_replaces(&scope, name, &source, &candidate)?;
    let done = if scope.config.policies.contains_key(name) { "Replaced" } else { "Added" };
    set_up(&mut scope)?;
    scope.check_count()?;
    let built = terminal::working(&format!("Compiling {name}"), |_| {
        workshop.try_out(&scope, name, &candidate.module)?;
        consent.install(&mut scope, name, &candidate)?;
        scope.save()?;
        workshop.build()
    })?;
    terminal::say(format!("{done} {name}. {}", standing(&built, name)))?;
    if source == claude::HOOKIFY {
        neighbours(&site.home).hookify_advice().iter().try_for_each(terminal::say)?;
    }
    if site.tier == Tier::Project {
        terminal::say(format!("Commit {} to share it.", site.folder.display()))?;
    }
    Ok(())
}

/// Whether a policy that has just been installed runs, as a sentence.
pub(super) fn standing(built: &Built, name: &str) -> String {
    let is_idle = |(route, step): &(Option<Route>, Step)| {
        step.name == name && route.as_ref().is_some_and(Route::is_idle)
    };
    match built.off.iter().find(|off| off.name == name) {
        Some(Off { why, .. }) => format!("It is off: {why}."),
        None if built.is_ignored => "It is off, since this project is ignored.".into(),
        None if built.steps.iter().any(is_idle) => {
            format!(
                "It has nothing to do until you give it settings, under [policies.{name}.settings]."
            )
        }
        None => "It is on from the next call.".into(),
    }
}

/// A name that is taken stays with its author, so a stranger's module cannot displace a policy.
fn check_replaces(scope: &Scope, name: &str, source: &str, candidate: &Candidate) -> Result<()> {
    let Some(existing) = scope.config.policies.get(name) else {
        return Ok(());
    };
    let same_author = match (candidate.signer(), scope.pin(name)) {
        (Some(key), Some(pin)) => *key == pin.signer,
        (None, _) => existing.is_standard(),
        (Some(_), None) => existing.source == source,
    };
    ensure!(
        same_author,
        "a policy named `{name}` is installed already, from {} and another signer. Choose \
         another name with `--name`, or first run `hookcage remove {name}{}`",
        existing.source,
        scope.site.tier.flag(),
    );
    Ok(())
}

pub(super) fn parse_setting(setting: &str) -> Result<(String, Value)> {
    let (key, value) = setting.split_once('=').context("expected KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().parse().unwrap_or_else(|_| value.into())))
}
