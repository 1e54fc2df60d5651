//! Runs rules that are written in TOML.

use hookcage_conditions::{Condition, Fields, Pattern, When, rule_id};
use hookcage_sdk::{Event, EventKind, Finding, List, Needs, Severity, policy};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    rule: List<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    when: List<When<Pattern>>,
    #[serde(default)]
    unless: List<When<Pattern>>,
    deny: Option<String>,
    ask: Option<String>,
    warn: Option<String>,
}

#[policy(
    name = "rules",
    on = "pre-tool",
    setup = setup,
    setting("rule", "The rules, each with a `name`, a `when`, and a message under `deny`, `ask` or `warn`"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let fields = Fields::of(event);
    settings.rule.iter().flat_map(|rule| rule.judge(&fields)).collect()
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let concern = |rule: &Rule| {
        rule.check().map_err(|cause| format!("the rule `{}`: {cause}", rule.name))?;
        Ok(rule.condition().concern(&[EventKind::PreTool]))
    };
    let concerns = settings.rule.iter().map(concern).collect::<Result<_, String>>()?;
    Ok(Needs { concerns, reliances: Vec::new() })
}

impl Rule {
    fn condition(&self) -> Condition<'_, Pattern> {
        Condition { when: &self.when, unless: &self.unless }
    }

    fn verdicts(&self) -> impl Iterator<Item = (Severity, &String)> {
        let all = [
            (Severity::Deny, &self.deny),
            (Severity::Ask, &self.ask),
            (Severity::Warn, &self.warn),
        ];
        all.into_iter().filter_map(|(severity, message)| Some((severity, message.as_ref()?)))
    }

    fn check(&self) -> Result<(), String> {
        match self.verdicts().count() {
            _ if self.when.is_empty() => Err("its `when` is empty".into()),
            1 => self.condition().check(),
            _ => Err("it needs one of `deny`, `ask` and `warn`, with its message".into()),
        }
    }

    fn judge(&self, fields: &Fields) -> Vec<Finding> {
        let (id, condition) = (rule_id(&self.name), self.condition());
        let Some((severity, message)) = self.verdicts().next() else { return Vec::new() };
        let finding = |action| {
            let allowed = Vec::from_iter(condition.allowed()).join(", ");
            let list =
                if allowed.is_empty() { allowed } else { format!(" Use one of: {allowed}.") };
            Finding { action, ..Finding::new(severity, &id, format!("{message}{list}")) }
        };
        match condition.hits(fields) {
            Ok(hits) => hits.into_iter().map(finding).collect(),
            Err(cause) => {
                let severity = if severity == Severity::Warn { severity } else { Severity::Ask };
                vec![Finding::new(severity, &id, format!("this rule cannot be checked: {cause}."))]
            }
        }
    }
}
