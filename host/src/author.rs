//! What the commands for a policy's author are made of.

pub mod cargo;
pub mod cases;
pub mod keys;
pub mod scaffold;
pub mod trial;
