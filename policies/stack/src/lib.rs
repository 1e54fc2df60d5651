//! Allows or bans dependencies.
