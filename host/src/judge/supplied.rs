//! Which rule files a policy is run on. A project's get a run of their own, in its cage.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Result;
use hookcage_contract::EventKind;
use hookcage_matching::Glob;

use super::Description;
use crate::facts::git::Repository;
use crate::machine::Disk;
use crate::plan::{Setup, Step};
use crate::rule_files::RuleFile;
use crate::site::Site;
use crate::supply::{Trust, is_ignored};

/// Those in home or, for a project, those at its root and where the session started.
pub fn rule_files(setup: &Setup, site: &Site, call: &Description) -> Vec<RuleFile> {
    let patterns = setup.rule_files.iter();
    let (Some(root), Some(places)) = (site.root(), &call.payload.places) else {
        return patterns.flat_map(|one| one.read(site.home.as_str().as_ref(), |_| true)).collect();
    };
    let is_trusted =
        LazyCell::new(|| Trust::read(&site.home).is_ok_and(|trust| trust.covers(root)));
    let fence = |path: &Path| path.starts_with(root) || *is_trusted;
    let start = Path::new(&places.start);
    let is_root =
        start == root || places.project.as_ref().is_some_and(|named| start == &named.written);
    let bases = [root, start].into_iter().take(if is_root { 1 } else { 2 });
    patterns.flat_map(|one| bases.clone().flat_map(|base| one.read(base, fence))).collect()
}

/// The runs of the system's or the user's policy on a project's rule files.
///
/// Until the project is trusted, the files that came with it only observe anything but a tool call,
/// since a cage has no say in prompts and stops. Files that git does not track are the user's doing.
pub fn caged(
    mut step: Step,
    site: &Site,
    ignore: &[Glob],
    call: &Description,
) -> Result<Vec<(Step, Vec<RuleFile>)>> {
    let files = rule_files(&step.setup, site, call);
    let Some(root) = site.root().filter(|_| !files.is_empty()) else { return Ok(Vec::new()) };
    let trust = Trust::read(&site.home)?;
    if is_ignored(root, &site.home, &trust, ignore) {
        return Ok(Vec::new());
    }
    step.setup.rewrites = false;
    if trust.covers(root) {
        return Ok(vec![(step, files)]);
    }
    let Setup { commands, readable, has_capabilities, .. } = &mut step.setup;
    (*commands, *readable, *has_capabilities) = Default::default();
    if call.event.kind == EventKind::PreTool {
        return Ok(vec![(step, files)]);
    }
    // Several links may lead to one file.
    let disk = Disk::default();
    let resolved = |(path, _): &RuleFile| disk.locate(path).resolved;
    let repositories = Repository::around(files.iter().map(resolved).collect());
    let tracked = Vec::from_iter(repositories.iter().flat_map(Repository::tracked));
    let (theirs, own) = files.into_iter().partition(|file| tracked.contains(&resolved(file)));
    let mut observer = step.clone();
    observer.setup.tuning.observe = true;
    Ok([(step, own), (observer, theirs)]
        .into_iter()
        .filter(|(_, files): &(_, Vec<_>)| !files.is_empty())
        .collect())
}
