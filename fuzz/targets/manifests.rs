//! A component, a policy's manifest as JSON, or a project's file: its name, a NUL and its text.

#![no_main]

/// A policy is no library, so its modules are compiled in.
#[path = "../../policies/stack/src"]
#[expect(dead_code, unused_imports, reason = "the rest of the policy is left out")]
mod stack {
    pub mod dependency;
    pub mod files;
    pub mod imports;
    pub mod manifests;
}

use std::hint::black_box;

use hookcage_fuzz::{HOME, PROJECT};
use hookcage_manifest::{CONVERSATION, EventKind, Manifest, SECTION};
use hookcage_matching::{Anchors, is_named, wildcard};
use stack::{dependency, files, imports, manifests};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match bytes {
        [0, ..] => hookcage::fuzzing::module(bytes.into()).into_iter().for_each(check_manifest),
        [b'{', ..] => {
            hookcage::fuzzing::module(component(bytes)).into_iter().for_each(check_manifest)
        }
        _ => check_project_file(&String::from_utf8_lossy(bytes)),
    }
});

/// The least that passes for a policy. A manifest in it can change its length freely.
fn component(manifest: &[u8]) -> Vec<u8> {
    let sized = |bytes: &[u8]| {
        let length = [0, 7, 14, 21].map(|shift| (bytes.len() >> shift) as u8 | 0x80);
        [&length[..], &[0], bytes].concat()
    };
    let guard = sized(hookcage_contract::interface!("guard").as_bytes());
    let exports = sized(&[&[1, 0], &guard[..], &[5, 0, 0]].concat());
    let custom = sized(&[&sized(SECTION.as_bytes()), manifest].concat());
    [b"\0asm\x0d\0\x01\0\x0b", &exports[..], &[0], &custom].concat()
}

fn check_manifest(manifest: Manifest) {
    let wants = &manifest.wants;
    let may_listen = manifest.capabilities.iter().any(|name| name == CONVERSATION);
    assert!(may_listen || wants.events.iter().all(|kind| *kind == EventKind::PreTool));
    for name in manifest.rule_ids().chain([&*manifest.name]) {
        assert!(!name.is_empty() && !name.contains(['/', '.', '\n', '\x1b']), "{name:?}");
    }

    let json = serde_json::to_string(&manifest).unwrap();
    let again: Manifest = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), json);

    // The host matches these outside the sandbox, so they must end soon on any name.
    let name = format!("{PROJECT}/{}", manifest.description);
    let anchors = Anchors { home: [HOME; 2], project: Some([PROJECT; 2]) };
    let file = ([&*name, "/home/dev/app/src/a.rs"], anchors);
    for glob in &wants.files {
        assert!(glob.covers(&file) || !glob.surely_covers(&file), "{glob:?}");
        assert!(glob.stem().iter().all(|folder| glob.contains(folder)));
        black_box(glob.leads_through(&file));
    }
    black_box(wants.tools.iter().any(|pattern| is_named(pattern, &manifest.description)));
    black_box(wants.programs.iter().any(|pattern| wildcard(pattern, &manifest.description)));
}

fn check_project_file(input: &str) {
    let Some((name, text)) = input.split_once('\0') else { return };
    let Some(kind) = files::Kind::of(&format!("{PROJECT}/{name}")) else { return };
    let found = match kind {
        files::Kind::Manifest(format) => {
            [format.dependencies(text), format.dependencies_in_scrap(text)].concat()
        }
        files::Kind::Source(language) => language.imports(text),
    };
    for package in found {
        // The name goes into a reason that the model reads.
        let is_plain = package.name.bytes().all(|byte| byte.is_ascii_graphic());
        assert!(is_plain && !package.key.is_empty(), "{:?}", package.name);
        assert_eq!(kind.ecosystem().fold(&package.key), package.key);
    }
}
