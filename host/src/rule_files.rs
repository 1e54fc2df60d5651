//! The files that `rule-files:FOLDER/GLOB` hands to a policy. They are read anew for each call.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hookcage_matching::{check_choices, wildcard};
use serde::{Deserialize, Serialize};

use crate::files;

/// The most files in one folder, and the most bytes in all of them.
const MAX_FILES: usize = 256;
const MAX_BYTES: usize = 1 << 20;

/// A path, and the file's text or why that cannot be had.
pub type RuleFile = (String, Result<String, String>);

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Pattern {
    /// It is relative, and has no `..`.
    folder: String,
    name: String,
}

impl Pattern {
    pub fn parse(text: &str) -> Option<Self> {
        let (folder, name) = text.rsplit_once('/')?;
        let stays = folder.split('/').all(|part| !["", ".."].contains(&part));
        (stays && check_choices(name).is_ok())
            .then(|| Self { folder: folder.into(), name: name.into() })
    }

    /// The files that it matches below `base`, by name. No link may lead out of `fence`.
    pub fn read(&self, base: &Path, fence: impl Fn(&Path) -> bool) -> Vec<RuleFile> {
        let folder = base.join(&self.folder);
        let names = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut paths = Vec::from_iter(names.filter_map(|entry| {
            wildcard(&self.name, entry.file_name().to_str()?).then(|| (entry.path(), entry))
        }));
        paths.sort_by(|(a, _), (b, _)| a.cmp(b));
        let is_direct =
            !paths.is_empty() && fs::canonicalize(&folder).is_ok_and(|real| fence(&real));
        let mut bytes = 0;
        let read = |(index, (path, entry)): (usize, &(PathBuf, fs::DirEntry))| {
            let mut text = || {
                ensure!(index < MAX_FILES, "there are more than {MAX_FILES} rule files");
                ensure!(
                    is_direct && !entry.file_type()?.is_symlink()
                        || fence(&fs::canonicalize(path)?),
                    "it is a link out of the project, which needs `hookcage trust` first"
                );
                let file = files::open(path)?.context("it is gone")?;
                let too_large =
                    || format!("the rule files are larger than {} MiB", MAX_BYTES >> 20);
                ensure!(bytes <= MAX_BYTES, too_large());
                let read = files::read_at_most(file, MAX_BYTES);
                bytes += read.as_ref().map_or(MAX_BYTES, Vec::len);
                files::text(read?).context("it is not UTF-8 text")
            };
            let text = text().map_err(|error| error.to_string());
            (path.to_string_lossy().into_owned(), text)
        };
        paths.iter().take(MAX_FILES + 1).enumerate().map(read).collect()
    }
}
