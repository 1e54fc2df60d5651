//! Confinement to the project.

use hookcage_sdk::{Action, Event, Finding, Unresolved};

use crate::{Settings, with_target};

pub fn judge(event: &Event, action: Action, settings: &Settings) -> Option<Finding> {
    let file = match action {
        Action::Read(read) if settings.confine_reads => *read,
        _ if !settings.confine => return None,
        Action::Write(write) => *write,
        Action::Delete(delete) => *delete,
        Action::Permissions(change) => *change,
        Action::Unknown(unknown) if unknown.what == Unresolved::DeleteTarget => unknown.within?,
        _ => return None,
    };
    let is_inside = |form| event.in_project(form).is_some();
    if file.is_unseen() || file.is_scratch() || file.forms().all(is_inside) {
        return None;
    }
    let reason = format!(
        "{} is outside the project, to which the user has confined you. Work inside it, \
         or in /tmp.",
        with_target(&file)
    );
    Some(Finding::deny("confined", reason))
}
