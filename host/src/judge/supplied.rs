//! Which rule files a policy is run on. A project's get a run of their own, in its cage.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Result;
use hookcage_matching::Glob;

use super::Description;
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

/// The system's or the user's policy as it runs on a project's rule files, if it does.
pub fn caged(
    mut step: Step,
    site: &Site,
    ignore: &[Glob],
    call: &Description,
) -> Result<Option<(Step, Vec<RuleFile>)>> {
    let files = rule_files(&step.setup, site, call);
    let Some(root) = site.root().filter(|_| !files.is_empty()) else { return Ok(None) };
    let trust = Trust::read(&site.home)?;
    if !trust.covers(root) {
        let Setup { commands, readable, has_capabilities, .. } = &mut step.setup;
        (*commands, *readable, *has_capabilities) = Default::default();
    }
    step.setup.rewrites = false;
    Ok((!is_ignored(root, &site.home, &trust, ignore)).then_some((step, files)))
}
