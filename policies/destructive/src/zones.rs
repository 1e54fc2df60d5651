//! What kind of place a path is.

use hookcage_sdk::{Event, File, is_rebuilt, listed, wildcard};

/// A repository's `.git`, and the parts of it that hold the history.
const HISTORY: &str = "**/{.git,.git/objects,.git/objects/pack,.git/refs}";

/// The folders at the top of Linux and macOS that the system needs.
const SYSTEM: &str = "bin sbin usr lib lib32 lib64 etc var boot opt dev proc sys run snap nix \
    system library applications private";

/// Caches that no name gives away.
const CACHES: &str = "{~/go/pkg,~/.cargo/registry,~/.cargo/git,~/.m2/repository,~/.nuget/packages,\
    ~/.gradle/daemon,~/.gradle/wrapper,~/.local/share/pnpm,~/library/pnpm,~/.node-gyp,~/.pub-cache,\
    ~/.local/share/virtualenvs,/var/cache,\
    {,/var,/private/var}/run/*.pid,/var/lib/apt/lists}{,/**}";

/// Where tools are installed one file at a time.
pub const TOOLS: &str = "{~/bin,~/.local/bin,~/go/bin,~/.cargo/bin,/usr/local/bin}/*";

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Root,
    /// Home, or a folder that holds it.
    Home,
    /// The project, or a folder that holds it.
    Project,
    History,
    /// Scratch, build output or a cache.
    Disposable,
    InProject,
    System,
    Outside,
}

impl Zone {
    pub fn of(event: &Event, path: &File) -> Self {
        let project = event.project().filter(|_| !path.is_unseen());
        let is_inside = |form| match project {
            Some(project) => project.rest_of(form).is_some(),
            None => !path.is_unseen() && is_in_working_folder(event, form),
        };
        if path.forms().any(|form| form == "/") {
            Self::Root
        } else if event.home().is_within(path) {
            Self::Home
        } else if project.is_some_and(|project| project.is_within(path)) {
            Self::Project
        } else if path.is_scratch() {
            Self::Disposable
        } else if path.matches(HISTORY) && !is_cache(event, path.resolved()) {
            Self::History
        } else if is_disposable(event, path.resolved()) {
            Self::Disposable
        } else if is_inside(path.resolved()) {
            Self::InProject
        } else if is_system(event, path.resolved()) {
            Self::System
        } else {
            Self::Outside
        }
    }
}

/// With no project, the working directory stands in for one, unless it is home or above.
fn is_in_working_folder(event: &Event, path: &str) -> bool {
    let folder = format!("{}/", event.cwd().trim_end_matches('/')).to_ascii_lowercase();
    let is_inside = |path: &str| path.to_ascii_lowercase().starts_with(&folder);
    is_inside(path) && !is_inside(&format!("{}/", event.home().written()))
}

fn is_system(event: &Event, path: &str) -> bool {
    let top = path.split('/').nth(1).unwrap_or_default().to_ascii_lowercase();
    listed(SYSTEM, &top) && event.home().rest_of(path).is_none()
}

fn is_cache(event: &Event, path: &str) -> bool {
    let path = event.fold(path);
    path.starts_with("~/.cache/") || wildcard(CACHES, &path)
}

fn is_disposable(event: &Event, path: &str) -> bool {
    // A folder that holds the project is the user's work, whatever its name.
    let project = event.project().map_or("", |project| project.resolved());
    let mut shared = project.split('/');
    let own = path.split('/').skip_while(|part| shared.next() == Some(part));
    // People keep whole projects in `~/build`.
    let holds_projects = event
        .fold(path)
        .strip_prefix("~/")
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(top, _)| listed("build dist out target", top));
    let is_named_so = own.skip(usize::from(holds_projects)).any(is_rebuilt);
    event.is_scratch(path)
        || is_cache(event, path)
        || is_named_so
            && (!is_system(event, path) || event.in_project(path).is_some() || is_hosted(path))
}

/// Whether it is where applications are put on a server.
fn is_hosted(path: &str) -> bool {
    ["/var/www/", "/opt/", "/usr/src/"].iter().any(|folder| path.starts_with(folder))
}
