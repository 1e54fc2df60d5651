//! A policy's bytes, and what can be learnt from them without running anything.

use std::borrow::Cow;
use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookcage_contract::{PACKAGE, interface};
use hookcage_manifest::{FORMAT, Manifest, SECTION};
use sha2::{Digest, Sha256};
use ssh_key::public::KeyData;
use wasmparser::{ComponentTypeRef, Parser, Payload};

use super::standard::Standard;
use super::{Import, Linkage, Signature, fingerprint};
use crate::files;

/// The largest module, in bytes.
pub const MAX_MODULE: usize = 32 << 20;

/// The largest manifest, in bytes.
const MAX_MANIFEST: usize = 64 << 10;

const GUARD: &str = interface!("guard");

/// A component that is shaped like a policy. Nobody has vouched for it.
pub struct Module {
    bytes: Cow<'static, [u8]>,
    /// What tells it from any other policy, in hexadecimal. For one of a bundle, that is the digest
    /// of the bundle's digest and its name.
    pub sha256: String,
    /// The digest of its bytes, which is the same unless they are a bundle.
    pub component: String,
    pub manifest: Manifest,
    pub linkage: Linkage,
    /// The names of the interfaces that it imports, and of those that it exports.
    pub interfaces: [Vec<String>; 2],
}

impl Module {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_pinned(path, None)
    }

    /// Reads a module, and compares its digest with `pinned` before it parses a byte.
    pub fn read_pinned(path: &Path, pinned: Option<&str>) -> Result<Self> {
        let shown = path.display();
        let bytes =
            files::read(path, MAX_MODULE)?.with_context(|| format!("{shown} does not exist"))?;
        let sha256 = digest(&bytes);
        ensure!(
            pinned.is_none_or(|pinned| pinned == sha256),
            "{shown} has changed: its SHA-256 digest is {sha256}, which is not the one in the lock"
        );
        Self::parse(bytes.into(), sha256, None)
            .with_context(|| format!("{shown} is not a usable policy"))
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let sha256 = digest(&bytes);
        Self::parse(bytes.into(), sha256, None).context("it is not a usable policy")
    }

    pub(super) fn standard(standard: &Standard) -> Result<Self> {
        static BUNDLE_DIGEST: OnceLock<String> = OnceLock::new();
        let Standard { name, bytes, is_bundled } = *standard;
        if !is_bundled {
            return Self::parse(bytes.into(), digest(bytes), None);
        }
        Self::parse(bytes.into(), BUNDLE_DIGEST.get_or_init(|| digest(bytes)).clone(), Some(name))
    }

    /// `member` names one of the policies in the binary's own bundle.
    fn parse(bytes: Cow<'static, [u8]>, component: String, member: Option<&str>) -> Result<Self> {
        ensure!(
            !Parser::is_core_wasm(&bytes),
            "it is a core WebAssembly module; `hookcage build` makes a component of a Rust crate"
        );
        ensure!(Parser::is_component(&bytes), "it is not WebAssembly");
        let (mut manifests, mut exports, mut imported) = (Vec::new(), Vec::new(), Vec::new());
        let (mut depth, mut is_nested) = (0, false);
        for payload in Parser::new(0).parse_all(&bytes) {
            match payload.context("it is damaged")? {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                Payload::ComponentCanonicalSection(_) if depth > 1 => is_nested = true,
                Payload::CustomSection(section) if section.name() == SECTION => {
                    manifests.push(section.data())
                }
                Payload::ComponentExportSection(section) if depth == 1 => {
                    for export in section {
                        exports.push(export?.name.name);
                    }
                }
                Payload::ComponentImportSection(section) if depth == 1 => {
                    for import in section {
                        let import = import?;
                        if !matches!(import.ty, ComponentTypeRef::Type(_)) {
                            imported.push(import.name.name);
                        }
                    }
                }
                _ => {}
            }
        }
        imported.iter().chain(&exports).copied().try_for_each(check_contract)?;
        let imports = Import::all_of(&imported)?;
        ensure!(exports.contains(&GUARD), "it does not export {GUARD}");
        let manifest = match (&manifests[..], member) {
            ([], _) => bail!("it has no manifest, which is a custom section named `{SECTION}`"),
            ([all], Some(name)) => (manifests_in(all).find(|one| one.name == name))
                .context("the bundle lacks its manifest")?,
            ([json], None) if json.len() > MAX_MANIFEST || manifests_in(json).nth(1).is_none() => {
                parse_manifest(json).context("its manifest is not valid")?
            }
            _ => bail!("it has more than one manifest"),
        };
        let mut granted = imports.clone();
        let check = |import: &Import| import.check_requested(&manifest.capabilities);
        match member {
            Some(_) => granted.retain(|import| check(import).is_ok()),
            None => imports.iter().try_for_each(check)?,
        }
        let linkage = Linkage { imports, granted, member: member.map(Into::into), is_nested };
        let interfaces =
            [imported, exports].map(|names| names.into_iter().map(Into::into).collect());
        let sha256 = member
            .map_or(component.clone(), |name| digest(format!("{component} {name}").as_bytes()));
        Ok(Self { bytes, sha256, component, manifest, linkage, interfaces })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Checks that `signer` signed these very bytes.
    pub fn verify(self, signature: &Signature, signer: &KeyData) -> Result<VerifiedModule> {
        ensure!(
            signature.signer() == signer,
            "it is signed by another key, {}, and not by the expected signer, {}",
            fingerprint(signature.signer()),
            fingerprint(signer),
        );
        signature.check(&self.bytes)?;
        Ok(VerifiedModule(self))
    }
}

/// A module that its signer or the binary vouches for. Only this can be compiled.
pub struct VerifiedModule(Module);

impl VerifiedModule {
    pub fn standard(standard: &Standard) -> Result<Self> {
        Module::standard(standard).map(Self)
    }
}

impl Deref for VerifiedModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

/// Refuses an interface from another version of the contract.
fn check_contract(interface: &str) -> Result<()> {
    let version = |name| str::rsplit_once(name, '@').map_or("none", |(_, version)| version);
    let (theirs, ours) = (version(interface), version(GUARD));
    ensure!(
        !interface.starts_with(PACKAGE) || theirs == ours,
        "it was built for contract version {theirs}, and this hookcage has {ours}"
    );
    Ok(())
}

fn parse_manifest(json: &[u8]) -> Result<Manifest> {
    ensure!(json.len() <= MAX_MANIFEST, "it is larger than {} KiB", MAX_MANIFEST >> 10);
    // It comes first, since another format's fields would be refused as unknown.
    let format = serde_json::from_slice::<serde_json::Value>(json)?["format"].as_u64();
    if let Some(format) = format.filter(|format| *format != u64::from(FORMAT)) {
        bail!("it has format {format}, and this hookcage reads {FORMAT}; upgrade hookcage");
    }
    let manifest: Manifest = serde_json::from_slice(json)?;
    manifest.validate().map_err(|cause| anyhow!(cause))?;
    Ok(manifest)
}

/// The linker puts the manifests of several policies end to end.
fn manifests_in(section: &[u8]) -> impl Iterator<Item = Manifest> {
    serde_json::Deserializer::from_slice(section).into_iter().map_while(Result::ok)
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[test]
fn a_guard_may_call_only_what_its_own_manifest_asks_for() {
    let holders = |import| {
        let has = |guard: &&Standard| {
            VerifiedModule::standard(guard).unwrap().linkage.granted.contains(&import)
        };
        Vec::from_iter(super::standard::GUARDS.iter().filter(has).map(|guard| guard.name))
    };
    assert_eq!(holders(Import::Rewrite), ["secrets"]);
    assert_eq!(holders(Import::Files), ["secrets", "self-protect"]);
    assert_eq!(holders(Import::Facts), ["destructive", "git", "infra", "secrets", "self-protect"]);
}
