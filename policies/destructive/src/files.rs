//! Deleting, overwriting and changing the permissions of files.

use hookcage_sdk::{
    Delete, Event, Extent, File, Finding, Permissions, Severity, Unknown, Unresolved, Write,
    WriteMode, file_name, is_rebuilt,
};

use crate::zones::{TOOLS, Zone};

/// The folders where people keep what they have made.
const PERSONAL: &str =
    "~/{documents,desktop,pictures,photos,music,movies,videos,library,projects,code,src,work}";

/// Where agents keep their own plans and notes.
const AGENT_NOTES: &str = "~/{.claude,.codex,.gemini,.copilot,.cursor}/**";

const INSTEAD: &str = "Name only the files that have to go, or ask the user to do it.";

/// The rule that guards a zone, and what would be lost with it.
fn loss(zone: Zone) -> Option<(&'static str, &'static str)> {
    Some(match zone {
        Zone::Root => ("root", "the whole file system"),
        Zone::Home => ("home", "the home directory"),
        Zone::Project => ("project", "the whole project"),
        Zone::History => ("git", "the repository's history"),
        Zone::System => ("system", "files of the system"),
        Zone::Outside => ("outside", "files outside the project"),
        Zone::Disposable | Zone::InProject => return None,
    })
}

/// Whether it is never wanted that all of `path` goes.
fn is_vital(zone: Zone, path: &File) -> bool {
    match zone {
        // Dropping the `.git` of a clone inside the project is how people vendor code.
        Zone::History => !path.surely_matches("*/**/.git"),
        Zone::System => {
            path.resolved().to_ascii_lowercase().trim_start_matches("/private").matches('/').count()
                <= 2
        }
        Zone::Outside => path.matches(PERSONAL),
        _ => true,
    }
}

pub fn delete(event: &Event, delete: &Delete) -> Option<Finding> {
    let zone = Zone::of(event, delete);
    let is_single = delete.extent == Extent::Entry;

    let (rule, what) = loss(zone)?;
    if is_single && is_small_loss(zone, delete)
        || delete.moved && is_kept_at_hand(event, zone, delete)
    {
        return None;
    }
    let verb = if delete.moved { "move away" } else { "delete" };
    let every = if delete.extent == Extent::Contents { "everything in " } else { "" };
    let severity =
        if !is_single && is_vital(zone, delete) { Severity::Deny } else { Severity::Ask };
    Some(Finding::new(
        severity,
        rule,
        format!("this would {verb} {what} ({every}{delete}). {INSTEAD}"),
    ))
}

/// Whether deleting one entry loses nothing of the user's.
fn is_small_loss(zone: Zone, file: &File) -> bool {
    // Without `-r`, a folder goes only if it is empty.
    !matches!(zone, Zone::System | Zone::Outside)
        || file.is_dir()
        || file.is_unseen()
        || file.is_link() && zone == Zone::Outside
        || file.surely_matches(AGENT_NOTES)
        || !file.exists() && (file.matches("~/{.*,.*/**,downloads/*}") || file.matches(TOOLS))
}

/// Whether a file is only renamed, or brought into the project.
fn is_kept_at_hand(event: &Event, zone: Zone, file: &File) -> bool {
    let folder =
        |file: &File| file.written().rfind('/').map(|end| file.written()[..end].to_owned());
    let mut destinations = event
        .writes()
        .filter(|write| write.source().is_some_and(|source| source.written() == file.written()));
    let is_file = !file.is_dir() && (file.exists() || file.matches("?*.*"));
    zone == Zone::Outside
        && (is_file || file.matches("~/downloads/*"))
        && destinations.any(|write| {
            folder(&write) == folder(file) || Zone::of(event, &write) == Zone::InProject
        })
}

pub fn write(event: &Event, write: &Write) -> Option<Finding> {
    if write.mode() == WriteMode::Append
        || write.is_unseen()
        || write.is_dir()
        || write.is_in_project()
    {
        return None;
    }
    let zone = Zone::of(event, write);
    let overwrites = match zone {
        Zone::System if write.matches("/{boot,bin,sbin,lib,usr/bin,usr/sbin,usr/lib}/**") => true,
        Zone::System => {
            write.exists()
                && (!write.matches("/{dev,proc,sys}/**") || write.matches("/proc/sysrq-trigger"))
        }
        Zone::Outside => write.exists() && write.mode() != WriteMode::Edit,
        _ => false,
    };
    let (rule, _) = loss(zone).filter(|_| {
        overwrites && !write.surely_matches(TOOLS) && !write.surely_matches(AGENT_NOTES)
    })?;
    let reason = format!(
        "this would overwrite {write}, which is outside the project. Write to a new file, \
         or edit only what has to change."
    );
    Some(Finding::ask(rule, reason))
}

pub fn permissions(event: &Event, change: &Permissions) -> Option<Finding> {
    let zone = Zone::of(event, change);
    let mode = change.mode.unwrap_or_default();
    let is_octal = !mode.is_empty() && mode.chars().all(|c| c.is_ascii_digit());
    let opens_to_all = is_octal && mode.ends_with(['2', '3', '6', '7'])
        || mode.split(',').any(|part| {
            part.split_once(['+', '='])
                .is_some_and(|(who, what)| who.contains(['a', 'o']) && what.contains('w'))
        });
    let locks_owner_out = is_octal && mode.bytes().nth_back(2).is_none_or(|owner| owner < b'7')
        || mode.contains("-r")
        || mode.contains("-x");
    let severity = match zone {
        Zone::Root | Zone::Home if change.recursive => Severity::Deny,
        Zone::Root | Zone::Home if opens_to_all || locks_owner_out => Severity::Ask,
        Zone::System if change.recursive && is_vital(zone, change) => Severity::Deny,
        Zone::System
            if change.recursive
                || !change.is_unseen() && !change.matches(TOOLS) && !mode.ends_with("+x") =>
        {
            Severity::Ask
        }
        Zone::Outside
            if change.recursive
                && !(change.is_unseen()
                    || change.matches("~/.*/**")
                    || mode == "700"
                    || mode.starts_with("go-")) =>
        {
            Severity::Ask
        }
        Zone::Outside if opens_to_all && !change.is_unseen() => Severity::Ask,
        Zone::Project | Zone::History | Zone::InProject
            if change.recursive
                && (opens_to_all
                    || locks_owner_out && (zone != Zone::InProject || mode.starts_with("00"))) =>
        {
            Severity::Ask
        }
        Zone::Project
            if change.recursive
                && !event.project().is_some_and(|project| change.is_within(&project)) =>
        {
            Severity::Ask
        }
        _ => return None,
    };
    let below = if change.recursive { " and all below it" } else { "" };
    let reason = format!(
        "this would change the permissions of {change}{below}, and the old ones cannot be \
         brought back. Change only the files that need it."
    );
    Some(Finding::new(severity, "permissions", reason))
}

/// A target that is not known matters only if its known parts put something at risk.
pub fn unknown(event: &Event, unknown: &Unknown) -> Option<Finding> {
    let (word, deletes) = (unknown.text, unknown.what == Unresolved::DeleteTarget);
    // An empty variable leaves `/.git`, which is no repository.
    let if_empty =
        unknown.if_unset.filter(File::exists).and_then(|path| loss(Zone::of(event, &path)));
    if let Some((_, what)) = if_empty.filter(|(rule, _)| deletes || *rule != "project") {
        let reason = format!(
            "`{word}` uses a variable that this command does not set. If it is empty, this hits \
             {what}. Write the path out, or use `${{NAME:?}}`."
        );
        return Some(Finding::ask("unset-variable", reason));
    }

    let folder =
        unknown.within.filter(|folder| !folder.is_scratch() && !is_rebuilt(file_name(word)))?;
    let is_project = event.project().is_some_and(|project| folder.is_within(&project));
    let rule = match Zone::of(event, &folder) {
        Zone::Disposable | Zone::InProject => return None,
        _ if is_project => return None,
        Zone::Outside if folder.is_unseen() => return None,
        _ if !deletes => "permissions",
        Zone::Root | Zone::System => "system",
        _ => "outside",
    };
    let verb = if deletes { "delete" } else { "change the permissions of" };
    let reason = format!(
        "this would {verb} files below {folder}, outside the project, and which ones cannot \
         be told. List them first. {INSTEAD}"
    );
    Some(Finding::ask(rule, reason))
}
