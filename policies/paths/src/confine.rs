//! Confinement to the project.

use hookcage_sdk::{Action, Event, Finding, Subject, Unresolved};

use crate::{Settings, with_target};

pub fn judge(event: &Event, action: Action, settings: &Settings) -> Option<Finding> {
    let (file, index) = match action {
        Action::Read(read) if settings.confine_reads => (*read, read.index()),
        _ if !settings.confine => return None,
        Action::Write(write) => (*write, write.index()),
        Action::Delete(delete) => (*delete, delete.index()),
        Action::Permissions(change) => (*change, change.index()),
        Action::Unknown(unknown) if unknown.what == Unresolved::DeleteTarget => {
            (unknown.within?, unknown.index())
        }
        _ => return None,
    };
    let is_inside = |form| event.project().is_some_and(|project| project.rest_of(form).is_some());
    if file.is_unseen() || file.is_scratch() || file.forms().all(is_inside) {
        return None;
    }
    let reason = format!(
        "{} is outside the project, to which the user has confined you. Work inside it, \
         or in /tmp.",
        with_target(&file)
    );
    Some(Finding { action: Some(index), ..Finding::deny("confined", reason) })
}
