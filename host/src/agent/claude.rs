//! Claude Code.

mod decode;
mod encode;
mod events;
mod register;
mod validate;

pub use decode::decode;
pub use encode::encode;
pub use events::Moment;
pub use register::{DEADLINE, Settings, is_registered_in};
