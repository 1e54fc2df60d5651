//! One module for each command: its arguments, and what it does.

pub mod add;
pub mod check;
pub mod hook;
pub mod init;
pub mod inspect;
pub mod list;
pub mod remove;
pub mod sign;
mod summary;
pub mod uninstall;
pub mod verify;
