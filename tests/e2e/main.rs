//! End-to-end tests of the built binary, each in a throwaway home.
//!
//! The commands in events are data. Nothing here runs them.

mod cache;
mod capabilities;
mod cases;
mod check;
mod config;
mod docs;
mod facts;
mod failure;
mod hook;
mod init;
mod install;
mod lab;
mod modules;
mod properties;
mod redaction;
mod sandbox;
mod sets;
mod signatures;
mod tuning;
