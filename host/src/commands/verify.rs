//! `hookcage verify`.

use anyhow::{Result, ensure};
use hookcage_contract::EventKind;
use serde::Serialize;

use super::target::Target;
use crate::home::Home;
use crate::plan::{Built, Off, Workshop};
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::terminal;

/// Check each policy's digest, signature, signer, grants and settings, in every scope
#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 if any check fails. It asks nothing and fetches nothing.\n\nExample: hookcage verify --project"
)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
pub(super) struct Row {
    pub scope: Tier,
    /// `None` for what concerns the whole scope.
    pub name: Option<String>,
    ok: bool,
    pub error: Option<String>,
    /// Why it does not run, though it is sound.
    pub off: Option<String>,
    /// Whether it runs, and does more than observe.
    #[serde(skip)]
    pub is_guarding: bool,
}

pub fn run(Args { json, target }: Args, home: &Home) -> Result<()> {
    report(&target.sites(home)?, json)
}

pub(super) fn report(sites: &[Site], json: bool) -> Result<()> {
    let rows = Vec::from_iter(sites.iter().flat_map(rows));
    let line = |Row { scope, name, error, off, .. }: &Row| {
        let status = match (error, off) {
            (Some(cause), _) => format!("FAILED: {cause}"),
            (None, Some(why)) if name.is_some() => format!("ok, but off: {why}"),
            (None, Some(why)) => why.clone(),
            (None, None) => "ok".into(),
        };
        [name.as_ref().map_or_else(|| format!("{scope} scope"), |name| scope.label(name)), status]
    };
    if json {
        terminal::json(&rows)?;
    } else if rows.is_empty() {
        terminal::say("No policy is on. `hookcage add std:NAME` switches one on.")?;
    } else {
        terminal::table(&Vec::from_iter(rows.iter().map(line)))?;
    }
    let failed = Vec::from_iter(rows.iter().filter(|row| !row.ok));
    let fate = match failed.iter().all(|row| row.scope == Tier::Project) {
        true => "tool calls in this project ask",
        false => "tool calls are refused",
    };
    ensure!(
        failed.is_empty(),
        "{} of {} failed, and {fate} until that is fixed",
        failed.len(),
        rows.len()
    );
    Ok(())
}

pub(super) fn rows(site: &Site) -> Vec<Row> {
    let row = |name, error: Option<String>, off| Row {
        scope: site.tier,
        name,
        ok: error.is_none(),
        error,
        off,
        is_guarding: false,
    };
    let sandbox = Sandbox::default();
    let build = || Workshop::for_a_command(site, &sandbox)?.build();
    match terminal::spinning(&format!("Checking the {} scope", site.tier), |_| build()) {
        Err(error) => vec![row(None, Some(format!("{error:#}")), None)],
        Ok(Built { is_ignored: true, .. }) => {
            vec![row(None, None, Some("ignored, so not checked".into()))]
        }
        Ok(Built { steps, off, .. }) => (steps.into_iter())
            .map(|(route, step)| Row {
                is_guarding: !step.setup.tuning.observe
                    && route.is_some_and(|route| route.listens(EventKind::PreTool)),
                ..row(Some(step.name), step.program.err(), None)
            })
            .chain(off.into_iter().map(|Off { name, why }| row(Some(name), None, Some(why))))
            .collect(),
    }
}
