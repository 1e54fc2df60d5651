//! One module for each command: its arguments, and what it does.

pub mod add;
pub mod build;
pub mod check;
mod consent;
pub mod hook;
pub mod init;
pub mod inspect;
pub mod list;
pub mod log;
pub mod new;
pub mod publish;
pub mod remove;
pub mod sign;
pub mod signers;
mod summary;
pub mod sync;
mod target;
pub mod test;
pub mod trust;
pub mod uninstall;
pub mod untrust;
pub mod update;
pub mod verify;
