//! An agent's events, and what a hook can do at each.

use hookcage_contract::EventKind;

/// What an objection can achieve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Power {
    /// Refuse the tool, ask the user, or warn the model.
    Decide,
    /// Refuse what is about to happen, or tell the model what was wrong with what has happened.
    Refuse,
    /// Only tell. At a stop, refusing would keep the agent working.
    Tell,
}

/// An event, by the name that its agent gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub name: &'static str,
    pub kind: EventKind,
    pub(super) power: Power,
}

pub const fn moment(name: &'static str, kind: EventKind, power: Power) -> Moment {
    Moment { name, kind, power }
}

pub struct Events {
    /// Those that `init` registers, where a hook that says nothing does no harm. The first comes
    /// before every tool, and is the only one that can change the tool's input.
    pub registered: &'static [Moment],
    pub others: &'static [Moment],
}

impl Events {
    /// The event, from the names that its payload and the hook's `--on` give it. Only the agent
    /// can vouch for an event that is not known here; a mistyped `--on` must not let a tool run.
    pub fn identify(&self, in_payload: Option<&str>, registered_as: Option<&str>) -> Moment {
        let in_payload = in_payload.filter(|name| !name.is_empty());
        let known = |name: &str| {
            let mut all = self.registered.iter().chain(self.others);
            all.find(|moment| moment.name.eq_ignore_ascii_case(name)).copied()
        };
        let fallback = match in_payload {
            None | Some("PreToolUse" | "BeforeTool") => self.registered[0],
            Some(_) => moment("", EventKind::Other, Power::Tell),
        };
        in_payload.into_iter().chain(registered_as).find_map(known).unwrap_or(fallback)
    }
}
