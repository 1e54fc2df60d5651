//! Each fact as a line for the model.

use hookcage_sdk::Event;
use hookcage_sdk::facts::{Load, Space};
use serde::Deserialize;

/// The most files that one list names.
const MAX_NAMES: usize = 20;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Date,
    Branch,
    Changes,
    Disk,
    Memory,
    Load,
    Uptime,
    Log,
}

impl Fact {
    pub const ALL: [Self; 8] = [
        Self::Date,
        Self::Branch,
        Self::Changes,
        Self::Disk,
        Self::Memory,
        Self::Load,
        Self::Uptime,
        Self::Log,
    ];

    /// `None` if it is not known. `place` is from [`place`].
    pub fn line(self, event: &Event, place: &str) -> Option<String> {
        let (facts, here) = (event.facts(), &[place.into()]);
        let space =
            |Space { total, available }| format!("{} free of {}", size(available), size(total));
        Some(match self {
            Self::Date => format!("Date: {}", facts.now().local),
            Self::Branch => format!("Git branch: {}", facts.git_branch(place)?.escape_debug()),
            Self::Changes => {
                event.project()?;
                let lists = [
                    staged(event, place),
                    list(event, "Changed", facts.git_modified(here)),
                    list(event, "Deleted", facts.git_deleted(here)),
                    list(event, "Untracked", facts.git_untracked(here, &[])),
                ];
                match Vec::from_iter(lists.into_iter().flatten()).join("\n") {
                    none if none.is_empty() => {
                        facts.git_branch(place).and(Some("No file is changed.".into()))?
                    }
                    lists => lists,
                }
            }
            Self::Disk => format!("Disk: {}", space(facts.disk(place)?)),
            Self::Memory => format!("Memory: {}", space(facts.memory()?)),
            Self::Load => {
                let Load { one, five, fifteen } = facts.load_average()?;
                let means =
                    [one, five, fifteen].map(|mean| format!("{}.{:02}", mean / 100, mean % 100));
                format!("Load average: {}", means.join(", "))
            }
            Self::Uptime => {
                let minutes = facts.uptime()? / 60;
                format!("Uptime: {} d {} h {} min", minutes / 1440, minutes / 60 % 24, minutes % 60)
            }
            Self::Log => format!("Audit log: {}", size(facts.log_size())),
        })
    }
}

/// The project, unless the agent has gone into a worktree or another repository on another branch.
pub fn place(event: &Event) -> String {
    let (cwd, facts) = (event.cwd(), event.facts());
    let root = event.project().map(|project| project.written());
    let is_alike =
        |root: &&str| facts.git_branch(cwd).is_none_or(|own| Some(own) == facts.git_branch(root));
    root.filter(is_alike).unwrap_or(cwd).into()
}

pub fn staged(event: &Event, place: &str) -> Option<String> {
    list(event, "Staged", event.facts().git_staged(&[place.into()]))
}

/// A name cannot start a line of its own, and so pass for a fact.
fn list(event: &Event, label: &str, paths: Vec<String>) -> Option<String> {
    let name = |path: &String| event.shorten(path).replace('\n', "\\n");
    let mut names = Vec::from_iter(paths.iter().take(MAX_NAMES).map(name));
    names.extend((paths.len() > MAX_NAMES).then(|| "and more".into()));
    (!paths.is_empty()).then(|| format!("{label} files: {}", names.join(", ")))
}

fn size(bytes: u64) -> String {
    let units = [(1_000_000_000, "GB"), (1_000_000, "MB")].into_iter();
    let (unit, name) = units.into_iter().find(|(unit, _)| bytes >= *unit).unwrap_or((1000, "kB"));
    format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit)
}
