//! The plans and checklists that a gate waits for.

use hookcage_sdk::{Event, Glob, excerpt};

/// The most open items that are named, and the most characters of one.
const MAX_ITEMS: usize = 5;
const MAX_ITEM: usize = 120;

/// An empty file does not count. A plain name at the root spares the search.
pub fn exists(event: &Event, globs: &[Glob]) -> bool {
    let has_text =
        |path: &str| event.read_file(path).is_ok_and(|bytes| !bytes.trim_ascii().is_empty());
    globs.iter().any(|glob| has_text(glob))
        || event.find_files(globs).is_ok_and(|found| found.iter().any(|(path, _)| has_text(path)))
}

pub fn open_items(event: &Event, globs: &[Glob]) -> Result<Option<String>, String> {
    let files = if globs.is_empty() { Vec::new() } else { event.find_files(globs)? };
    for (path, _) in files {
        let (text, mut is_in_code) = (event.read_text(&path)?, false);
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| {
            is_in_code ^= line.starts_with("```") || line.starts_with("~~~");
            !is_in_code
        });
        let open = Vec::from_iter(lines.filter_map(|line| {
            let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || "> ".contains(c));
            let rest =
                item.strip_prefix(['-', '*', '+', '.', ')'])?.trim_start().strip_prefix("[ ]")?;
            Some(excerpt(rest, MAX_ITEM))
        }));
        if !open.is_empty() {
            let (path, named) =
                (event.shorten(&path), open[..open.len().min(MAX_ITEMS)].join("; "));
            return Ok(Some(format!(
                "The checklist in {path} is not done. Open ({}): {named}.",
                open.len()
            )));
        }
    }
    Ok(None)
}
