//! Claude Code.

mod decode;
mod encode;
mod events;
mod register;

pub use decode::decode;
pub use encode::encode;
pub use events::Moment;
pub use register::{DEADLINE, Settings};
