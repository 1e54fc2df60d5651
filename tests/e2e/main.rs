//! End-to-end tests of the built binary, each in a throwaway home.
//!
//! The commands in events are data. Nothing here runs them.

mod audit;
mod authoring;
mod cache;
mod capabilities;
mod cases;
mod check;
mod chores;
mod config;
mod docs;
mod effects;
mod examples;
mod facts;
mod failure;
mod gates;
mod hook;
mod hookify;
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
mod rules;
mod sandbox;
mod servers;
mod sets;
mod signatures;
mod tuning;
mod update;
