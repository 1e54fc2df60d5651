//! The interfaces that a grant adds: `facts`, `files` and `rewrite`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hookcage_actions::Text;
use hookcage_contract::{FACTS, FILES, REWRITE};
use hookcage_matching::{Glob, below};
use wasmtime::component::{ComponentNamedList, Lift, Linker, LinkerInstance, Lower};
use wasmtime::{StoreContextMut, bail};

use super::Guest;
use super::payload::{Places, charge};
use crate::agent::claude;
use crate::facts::git::Repository;
use crate::output::Replacement;
use crate::{facts, files, machine};

/// The largest file that a policy can read, in bytes.
const MAX_FILE: usize = 4 << 20;

/// The price of a fact, which may take a search of a repository.
const FACT_FUEL: usize = 100_000;

pub(super) fn link_facts(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let interface = &mut linker.instance(FACTS)?;
    fact(interface, "git-branch", |_, (path,): (String,)| {
        Repository::around(vec![path]).first()?.branch()
    })?;
    fact(interface, "git-modified", |_, (paths,)| {
        Vec::from_iter(Repository::around(paths).iter().flat_map(Repository::modified))
    })?;
    fact(interface, "git-untracked", |places, (paths, words): (_, Vec<String>)| {
        Vec::from_iter(
            Repository::around(paths).iter().flat_map(|one| one.untracked(&places.user, &words)),
        )
    })?;
    fact(interface, "current-kube-context", |places, (config,)| {
        facts::kube_context(&places.user, config)
    })?;
    fact(interface, "terraform-workspace", |_, (folder,): (String,)| {
        facts::terraform_workspace(&folder)
    })?;
    fact(interface, "own-files", |places, ()| facts::own_files(&places.user))?;
    fact(interface, "is-registered-in", |places, (path,): (String,)| {
        claude::is_registered_in(&places.user, Path::new(&path))
    })
}

fn fact<A: ComponentNamedList + Lift + 'static, R: 'static>(
    interface: &mut LinkerInstance<Guest>,
    name: &str,
    answer: fn(&Places, A) -> R,
) -> wasmtime::Result<()>
where
    (R,): ComponentNamedList + Lower,
{
    interface.func_wrap(name, move |mut store: StoreContextMut<Guest>, arguments: A| {
        charge(&mut store, FACT_FUEL)?;
        Ok((answer(store.data().payload.places()?, arguments),))
    })
}

pub(super) fn link_files(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.instance(FILES)?.func_wrap(
        "read",
        |mut store: StoreContextMut<Guest>, (path,): (String,)| {
            let guest = store.data();
            let read = read(guest.payload.places()?, &guest.readable, &path)
                .map_err(|error| format!("{error:#}"));
            charge(&mut store, read.as_ref().map_or(0, Vec::len)).map(|()| (read,))
        },
    )
}

/// A grant reaches outside the project only if it starts with `/` or `~/`. A link leads out of it
/// only if it names one file outside the project, where the link can only be the user's own.
fn read(places: &Places, grants: &[Glob], path: &str) -> Result<Vec<u8>> {
    ensure!(path.starts_with('/'), "the path is not absolute");
    let file = machine::Disk::default().locate(path);
    let anchors = machine::anchors(&places.home, places.project.as_ref());
    let is_in_project =
        |name: &str| anchors.project.iter().flatten().any(|root| below(name, root).is_some());
    let allows = |grant: &Glob| match grant.starts_with(['/', '~']) {
        true if !grant.contains(['*', '?', '[', '{']) && !is_in_project(&file.written) => {
            anchors.matches(grant, &file.written) && !path.contains("..")
        }
        is_rooted => {
            grant.surely_covers(&(machine::names(&file), anchors))
                && (is_rooted
                    || places
                        .project
                        .as_ref()
                        .is_some_and(|root| Path::new(&file.resolved).starts_with(&root.resolved)))
        }
    };
    ensure!(grants.iter().any(allows), "no `read:` grant covers it");
    files::read(Path::new(&file.resolved), MAX_FILE)?.context("it does not exist")
}

pub(super) fn link_rewrite(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let replace = |mut store: StoreContextMut<Guest>,
                   (rule, start, end, text): (String, u32, u32, String)| {
        // What the host keeps must not outgrow what the guest could.
        charge(&mut store, 2 * (rule.len() + text.len()))?;
        let guest = store.data_mut();
        let range = start as usize..end as usize;
        match guest.payload.output.and_then(|id| guest.payload.texts.get(id as usize)) {
            Some(Text::Plain(output)) if output.get(range.clone()).is_some() => {}
            _ => bail!("{start}..{end} is not a range of this event's output"),
        }
        guest.replacements.push(Replacement { rule, range, text });
        Ok(())
    };
    linker.instance(REWRITE)?.func_wrap("replace-output", replace)
}
