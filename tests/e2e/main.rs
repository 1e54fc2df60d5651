//! End-to-end tests of the built binary, each in a throwaway home.
//!
//! The commands in events are data. Nothing here runs them.

mod authoring;
mod cache;
mod capabilities;
mod cases;
mod check;
mod config;
mod docs;
mod effects;
mod facts;
mod failure;
mod hook;
mod hostile;
mod init;
mod install;
mod journey;
mod lab;
mod managed;
mod modules;
mod named;
mod projects;
mod properties;
mod redaction;
mod remote;
mod sandbox;
mod servers;
mod sets;
mod signatures;
mod tuning;
mod update;
