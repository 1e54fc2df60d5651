//! Test modules: those built from `tests/modules/`, and those that no SDK would make.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wit_component::{ComponentEncoder, StringEncoding};

/// A path in the checkout.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn built(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("target/components/{name}.wasm")))
        .expect("run `make guests` first")
}

pub fn manifest(name: &str) -> Value {
    json!({"format": 1, "name": name, "version": "1.0.0", "wants": {"events": ["pre-tool"]}})
}

/// Appends a manifest section to a component.
pub fn with_manifest(mut component: Vec<u8>, manifest: &Value) -> Vec<u8> {
    let escaped: String =
        manifest.to_string().bytes().map(|byte| format!("\\{byte:02x}")).collect();
    let section =
        wat::parse_str(format!(r#"(component (@custom "hookcage-manifest" "{escaped}"))"#))
            .unwrap();
    component.extend(&section[8..]);
    component
}

/// A component with no manifest. It takes any settings, has `fields` in its core module, runs
/// `body`, and objects to nothing.
pub fn handmade(fields: &str, body: &str) -> Vec<u8> {
    let text = format!(
        r#"(module
            {fields}
            (memory (export "memory") 16)
            (global $free (mut i32) (i32.const 1024))
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
                (global.get $free)
                (global.set $free (i32.and (i32.add (i32.add (global.get $free) (local.get 3)) (i32.const 7)) (i32.const -8))))
            (func (export "hookcage:policy/guard@0.1.0#check-settings") (param i32 i32) (result i32) (i32.const 0))
            (func (export "hookcage:policy/guard@0.1.0#evaluate") (param i32) (result i32) {body} (i32.const 0)))"#
    );
    let mut module = wat::parse_str(text).unwrap();
    let mut resolve = wit_parser::Resolve { all_features: true, ..Default::default() };
    let (package, _) = resolve.push_dir(repository("wit")).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    wit_component::embed_component_metadata(
        &mut module,
        &resolve,
        world,
        StringEncoding::UTF8,
        false,
    )
    .unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

/// [`handmade`], with a manifest.
pub fn policy(name: &str, fields: &str, body: &str) -> Vec<u8> {
    with_manifest(handmade(fields, body), &manifest(name))
}

/// A policy that denies every call, by the rule `no`.
pub fn denying(manifest: &Value, reason: &str) -> Vec<u8> {
    let escaped: String = reason.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    let data = format!(r#"(data (i32.const 200) "no") (data (i32.const 500000) "{escaped}")"#);
    // The list, and then its one finding: the rule, the severity and the reason.
    let words =
        [(0, 100), (4, 1), (100, 200), (104, 2), (108, 2), (112, 500_000), (116, reason.len())];
    let body = words.map(|(at, word)| format!("(i32.store (i32.const {at}) (i32.const {word}))"));
    with_manifest(handmade(&data, &body.concat()), manifest)
}

/// A manifest that asks for these capabilities.
pub fn asking(name: &str, version: &str, capabilities: &[&str]) -> Value {
    let mut manifest = manifest(name);
    (manifest["version"], manifest["capabilities"]) = (json!(version), json!(capabilities));
    manifest
}

/// Replaces bytes with as many others.
pub fn patched(mut module: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let starts: Vec<_> =
        (0..module.len()).filter(|&start| module[start..].starts_with(from)).collect();
    assert!(!starts.is_empty());
    for start in starts {
        module[start..start + from.len()].copy_from_slice(to);
    }
    module
}
