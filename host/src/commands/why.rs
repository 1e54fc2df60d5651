//! `hookcage why`.

mod remedy;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::summary::Vouched;
use crate::audit::{self, Entry};
use crate::home::Home;
use crate::site::{Site, Tier};
use crate::supply::{Config, Scope, Signature, Signers};
use crate::terminal::{self, say};
use crate::tuning::Level;
use crate::verdict::HOST;

/// Explain a logged verdict, and show the config that would change it
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage why 5d1c09e2a7b3")]
pub struct Args {
    /// An id from a refusal or from `hookcage log`, or its start [default: the latest refusal]
    id: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One rule that had a part in a verdict.
#[derive(Default, Serialize)]
struct Rule {
    id: String,
    description: Option<String>,
    source: Option<String>,
    /// Of the module that ran.
    sha256: Option<String>,
    signer: Option<String>,
    config: Option<PathBuf>,
    /// The lines for that file that would let this through, and that would switch the rule off.
    exception: Vec<String>,
    off: Vec<String>,
    /// Where each of those goes.
    #[serde(skip)]
    places: [String; 2],
    /// Whether the file has one of them by now.
    is_applied: bool,
}

pub fn run(Args { id, json }: Args, home: &Home) -> Result<()> {
    let entry = id.map_or_else(|| audit::last_refusal(home), |id| audit::find(home, &id))?;
    let rules = Vec::from_iter(entry.rules.iter().map(|id| Rule::of(id, &entry, home)));
    if json {
        return terminal::json(&serde_json::json!({"entry": entry, "rules": rules}));
    }
    print_call(&entry)?;
    rules.iter().try_for_each(Rule::print)?;
    if rules.is_empty() {
        let rows = entry
            .policies
            .iter()
            .map(|(label, sha256)| [String::new(), label.clone(), sha256.clone()]);
        say(if entry.policies.is_empty() {
            "No policy ran."
        } else {
            "These policies ran, and no rule applied:"
        })?;
        terminal::table(&Vec::from_iter(rows))?;
    }
    if entry.digest.is_some() {
        say("")?;
        say(format!("To let it through once: hookcage approve {}", entry.id))?;
    }
    Ok(())
}

pub(super) fn print_call(entry: &Entry) -> Result<()> {
    let Entry {
        verdict,
        event,
        agent,
        tool,
        project,
        command,
        arguments,
        detail,
        actions,
        reasons,
        ..
    } = entry;
    let time = entry.time.parse().map(terminal::local).unwrap_or_default();
    let call = Vec::from_iter(agent.iter().chain([event]).chain(tool).cloned()).join(" ");
    let fields = [
        ("verdict", Some(verdict)),
        ("time", Some(&time)),
        ("event", Some(&call)),
        ("detail", detail.as_ref()),
        ("project", project.as_ref()),
        ("command", command.as_ref()),
        ("arguments", arguments.as_ref()),
    ];
    let mut rows = Vec::new();
    let mut add = |label: &str, lines: Vec<String>| {
        let labels = [label.into()].into_iter().chain(std::iter::repeat(String::new()));
        rows.extend(labels.zip(lines).map(<[String; 2]>::from));
    };
    for (label, text) in fields {
        add(label, text.iter().flat_map(|text| text.lines()).map(Into::into).collect());
    }
    let width = actions.iter().map(|[kind, _]| kind.len()).max().unwrap_or(0);
    add(
        "actions",
        actions.iter().map(|[kind, target]| format!("{kind:width$}  {target}")).collect(),
    );
    terminal::table(&rows)?;
    say("")?;
    reasons.iter().flat_map(|text| text.lines()).try_for_each(say)
}

impl Rule {
    fn of(id: &str, entry: &Entry, home: &Home) -> Self {
        let (label, rule) = id.split_once('/').unwrap_or((id, ""));
        let known =
            Self { id: id.into(), sha256: entry.policies.get(label).cloned(), ..Self::default() };
        if label == HOST {
            return Self { description: remedy::of_host(rule).map(Into::into), ..known };
        }
        let project = entry.project.as_ref().map(|root| Site::project(home, root.as_ref()));
        let (sites, name) = match label.split_once(':') {
            Some(("system", name)) => (vec![Site::system(home)], name),
            // The user's or the system's policy also runs on a project's rule files.
            Some((_, name)) => {
                (project.into_iter().chain([Site::user(home), Site::system(home)]).collect(), name)
            }
            None => (vec![Site::user(home)], label),
        };
        let mut scopes = sites.iter().filter_map(|site| Scope::read(site).ok());
        let Some(scope) = scopes.find(|scope| scope.config.policies.contains_key(name)) else {
            let signer = known.sha256.as_ref().and_then(|sha256| signer(&sites[0], sha256));
            return Self {
                signer,
                source: Some("no longer installed, or its config is broken".into()),
                ..known
            };
        };
        let instance = &scope.config.policies[name];
        let module = scope.module(name, instance).ok();
        let mut rules = module.iter().flat_map(|module| &module.manifest.rules);
        let is_same =
            module.as_ref().is_some_and(|module| Some(&module.sha256) == known.sha256.as_ref());
        let exception = remedy::exception(entry, id, name, scope.site.tier == Tier::Project);
        let off = remedy::off(name, rule);
        let (config, path) = (&scope.config, scope.site.config());
        let can_append = |lines: &[String]| {
            Config::parse(&path, format!("{}\n{}", config.text, lines.join("\n"))).is_ok()
        };
        let places =
            [(&exception, "except"), (&off, "rules")].map(|(lines, key)| match can_append(lines) {
                true => format!("add to the end of {}", path.display()),
                false => format!(
                    "merge into [policies.{name}.{key}], at {}",
                    config.place_of(name, &[key])
                ),
            });
        let is_applied = instance.tuning().rules.get(rule) == Some(&Level::Off)
            || !exception.is_empty()
                && Vec::from_iter(config.text.lines().map(str::trim))
                    .join("\n")
                    .contains(&exception.join("\n"));
        Self {
            description: rules.find(|one| one.id == rule).map(|one| one.description.clone()),
            source: Some(format!(
                "{}{}",
                instance.source,
                if is_same { "" } else { ", which has changed since" }
            )),
            signer: match instance.is_standard() {
                true => Some("none needed: it is built in, and hookcage vouches for it".into()),
                false => known.sha256.as_ref().and_then(|sha256| signer(&scope.site, sha256)),
            },
            config: Some(scope.site.config()),
            exception,
            // A second table of that name would break the file.
            off: if can_append(&off) { off } else { off[1..].into() },
            places,
            is_applied,
            ..known
        }
    }

    fn print(&self) -> Result<()> {
        let Self {
            id,
            description,
            source,
            sha256,
            signer,
            config,
            exception,
            off,
            places,
            is_applied,
        } = self;
        let fields = [
            ("rule", &Some(id.clone())),
            ("about", description),
            ("policy", source),
            ("sha256", sha256),
            ("signer", signer),
        ];
        say("")?;
        terminal::table(&Vec::from_iter(
            fields.into_iter().filter_map(|(label, text)| Some([label.into(), text.clone()?])),
        ))?;
        let Some(config) = config else { return Ok(()) };
        if *is_applied {
            say("")?;
            return say(format!("{} now has the lines that let this through.", config.display()));
        }
        let is_wide =
            exception.iter().any(|line| line.starts_with("command") && line.contains(" *"));
        let scope = if is_wide { ", in which `*` is any word," } else { "," };
        let blocks = [
            (format!("To make an exception{scope} {}:", places[0]), exception),
            (format!("To switch the rule off everywhere, {}:", places[1]), off),
        ];
        for (heading, lines) in blocks.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            ["".into(), heading]
                .into_iter()
                .chain(lines.iter().map(|line| format!("  {line}")))
                .try_for_each(say)?;
        }
        Ok(())
    }
}

/// The key that signed a module, if the store still has it.
fn signer(site: &Site, sha256: &str) -> Option<String> {
    let signature = Signature::read(&site.module(sha256)).ok()?;
    Some(match Vouched::by(Some(signature.signer()), &Signers::read(&site.signers()).ok()?) {
        Vouched::Signed { fingerprint, trusted_as: None } => fingerprint,
        trusted => trusted.to_string(),
    })
}
