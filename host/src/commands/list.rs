//! `hookcage list`.

use anyhow::Result;
use serde::Serialize;

use super::target::Target;
use crate::home::Home;
use crate::site::{Site, Tier};
use crate::supply::{Admission, Oversight, Request, Scope, check_grants, fingerprint};
use crate::terminal;

/// List the policies that apply here, in the order in which they run
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage list --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Row {
    scope: Tier,
    name: String,
    source: String,
    version: Option<String>,
    sha256: Option<String>,
    signer: Option<String>,
    grant: Vec<String>,
    /// Why it does not run, though it is sound.
    off: Option<String>,
    /// Why it cannot be loaded, if it cannot.
    error: Option<String>,
}

pub fn run(Args { json, target }: Args, home: &Home) -> Result<()> {
    let (mut all, mut fault) = (Vec::new(), Ok(()));
    for site in target.sites(home)? {
        // One broken scope must not hide the others.
        match rows(&site) {
            Ok(rows) => all.extend(rows),
            Err(error) => fault = fault.and(Err(error)),
        }
    }
    if json {
        return terminal::json(&all).and(fault);
    }
    let mut lines =
        vec![["SCOPE", "NAME", "VERSION", "GRANTS", "SIGNER", "SOURCE"].map(String::from)];
    for Row { scope, name, source, version, signer, grant, off, .. } in all {
        let grants = match off {
            Some(_) => "off; see `hookcage verify`".into(),
            None if grant.is_empty() => "-".into(),
            None => grant.join(","),
        };
        let version = version.unwrap_or("broken; see `hookcage verify`".into());
        lines.push([
            scope.to_string(),
            name,
            version,
            grants,
            signer.unwrap_or("-".into()),
            source,
        ]);
    }
    terminal::table(&lines).and(fault)
}

fn rows(site: &Site) -> Result<Vec<Row>> {
    let oversight = Oversight::of(site)?;
    if oversight.as_ref().is_some_and(Oversight::ignores) {
        return Ok(Vec::new());
    }
    let scope = Scope::read(site)?;
    scope.check_count()?;
    let mut rows = Vec::new();
    for (name, instance) in &scope.config.policies {
        let pin = scope.pin(name);
        let mut row = Row {
            scope: site.tier,
            name: name.clone(),
            source: instance.source.clone(),
            version: None,
            sha256: pin.map(|pin| pin.sha256.clone()),
            signer: pin.map(|pin| fingerprint(&pin.signer)),
            grant: Vec::new(),
            off: None,
            error: None,
        };
        let mut fill = || {
            let module = scope.module(name, instance)?;
            if let Some(oversight) = &oversight {
                let request = Request::of(&scope, instance, &module)?;
                match oversight.admit(&scope, name, &request)? {
                    Admission::On(_) => row.grant = request.granted().cloned().collect(),
                    Admission::Off(why) => row.off = Some(why),
                }
            } else {
                row.grant = instance.grant.clone();
                check_grants(&module.manifest.capabilities, &instance.grant)?;
            }
            row.version = Some(module.manifest.version.clone());
            anyhow::Ok(())
        };
        row.error = fill().err().map(|error| format!("{error:#}"));
        rows.push(row);
    }
    Ok(rows)
}
