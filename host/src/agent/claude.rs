//! Claude Code.

mod decode;
mod encode;
mod entries;
mod events;
mod home;
mod neighbours;
mod register;
mod stored;
mod transcript;
mod validate;

pub use decode::decode;
pub use encode::encode;
pub use entries::DEADLINE;
pub use events::Moment;
pub use home::home;
pub use neighbours::{HOOKIFY, Neighbours};
pub use register::{Settings, is_registered_in};
