//! What the names of files and tools say about them.

use crate::listed;

/// What tools can make again, wherever it is.
const REBUILT: &str = "node_modules target build dist out coverage __pycache__ .cache cache caches \
    tmp temp .tmp logs .venv venv .next .nuxt .turbo .parcel-cache .pytest_cache .mypy_cache \
    .ruff_cache .tox .npm _cacache .pnpm-store deriveddata .ds_store thumbs.db .terraform .dart_tool \
    _build";

/// Endings of files that are of no lasting value.
const FLEETING: &str = "pyc o tmp log pid sock lock swp orig";

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a name, or a pattern of names, is that of build output, a cache or the like.
pub fn is_rebuilt(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    listed(REBUILT, &name)
        || name.rsplit_once('.').is_some_and(|(_, ending)| listed(FLEETING, ending))
}

/// All the names that a tool answers to. A patch is an `Edit`, and also a `Write` if it makes a whole file.
pub fn tool_names(tool: &str, makes_file: bool) -> impl Iterator<Item = &str> {
    [tool].into_iter().chain((tool == "Edit" && makes_file).then_some("Write"))
}
