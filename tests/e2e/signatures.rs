//! Only pinned, signed bytes run, and the signatures are OpenSSH's.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};
use ssh_key::encoding::{Encode, Mpint};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::{KeyData, RsaPublicKey, SkEd25519};
use ssh_key::{Algorithm, HashAlg, PrivateKey, PublicKey, Signature, SigningKey, SshSig};

use crate::lab::{LOCK, Lab, Outcome, SIGNERS, STORE};
use crate::modules::{built, patched, policy};

fn module() -> Vec<u8> {
    policy("mine", r#"(data (i32.const 512) "original")"#, "")
}

fn flipped() -> Vec<u8> {
    patched(module(), b"original", b"Original")
}

fn openssh_sign(lab: &Lab, module: &Path, key: &str, namespace: &str) {
    let args = ["-q", "-Y", "sign", "-f", key, "-n", namespace];
    let signature = Outcome::of(lab.command("ssh-keygen").args(args), &fs::read(module).unwrap())
        .exits(0)
        .stdout;
    fs::write(module.with_added_extension("sig"), signature).unwrap();
}

fn keygen(lab: &Lab, args: &str) {
    let mut keygen = lab.command("ssh-keygen");
    Outcome::of(keygen.args(["-q", "-N", ""]).args(args.split(' ')), b"").exits(0);
}

/// Whether ssh-keygen takes `mine.wasm.sig`, with the user's signers.
fn openssh_accepts(lab: &Lab, module: &[u8]) -> bool {
    let mut verify = lab.command("ssh-keygen");
    verify.args("-Y verify -I author@example.com -n hookcage -s mine.wasm.sig -f".split(' '));
    Outcome::of(verify.arg(lab.path(SIGNERS)), module).code == Some(0)
}

#[test]
fn signatures_pass_both_ways_with_ssh_keygen() {
    for kind in [
        "ed25519",
        "ecdsa",
        "ecdsa -b 384 -m PKCS8",
        "ecdsa -b 521",
        "ecdsa -m PEM",
        "rsa",
        "rsa -b 1024 -m PEM",
    ] {
        let lab = Lab::bare();
        keygen(&lab, &format!("-C author@example.com -f key -t {kind}"));
        lab.write("mine.wasm", module());
        openssh_sign(&lab, &lab.path("mine.wasm"), "key", "hookcage");
        lab.add("mine.wasm", &[]).exits(0);

        fs::remove_file(lab.path("mine.wasm.sig")).unwrap();
        lab.run(&["sign", "mine.wasm", "--key", "key"]).exits(0);
        assert!(openssh_accepts(&lab, &module()) && !openssh_accepts(&lab, &flipped()), "{kind}");
    }
}

#[test]
fn a_signature_is_read_as_ssh_keygen_reads_it() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    let mut sign = lab.command("ssh-keygen");
    sign.args("-q -Y sign -n hookcage -f key -O hashalg=sha256".split(' '));
    let armour = Outcome::of(&mut sign, &module()).exits(0).stdout;
    let mut ragged = armour.clone();
    ragged.insert(armour.find('\n').unwrap() + 10, '\n');

    let empty = b"\0\0\0\x08hookcage\0\0\0\0";
    let blob = SshSig::from_pem(&armour).unwrap().encode_vec().unwrap();
    let at = blob.windows(empty.len()).position(|bytes| bytes == empty).unwrap() + empty.len();
    let blob = [&blob[..at - 1], b"\x03tag", &blob[at..]].concat();
    let body = Outcome::of(&mut lab.command("base64"), &blob).exits(0).stdout;
    let reserved = format!("-----BEGIN SSH SIGNATURE-----\n{body}-----END SSH SIGNATURE-----\n");

    for text in [armour, ragged, reserved] {
        lab.write("mine.wasm.sig", &text);
        lab.add(&file, &[]).exits(0);
        assert!(openssh_accepts(&lab, &module()), "{text}");
        lab.bash("ls").is_silent();
    }
}

fn write_signature(lab: &Lab, key: KeyData, algorithm: Algorithm, bytes: &[u8]) {
    let signature = Signature::new(algorithm, bytes).unwrap();
    let signature = SshSig::new(key, "hookcage", HashAlg::Sha512, signature).unwrap();
    lab.write("mine.wasm.sig", signature.to_string());
}

#[test]
fn a_security_keys_signature_is_checked() {
    fn sign(key: &impl SigningKey, bytes: &[u8]) -> Signature {
        key.sign(bytes)
    }
    let (lab, token) = (Lab::bare(), Ed25519Keypair::from_seed(&[1; 32]));
    let key = KeyData::SkEd25519(SkEd25519::new(token.public, "ssh:"));
    lab.write("key.pub", PublicKey::new(key.clone(), "author@example.com").to_openssh().unwrap());
    lab.write("mine.wasm", module());
    // A token signs its application, its flags and counter, and then the message.
    let (message, touched) =
        (SshSig::signed_data("hookcage", HashAlg::Sha512, &module()).unwrap(), [1, 0, 0, 0, 7]);
    let signed = [&Sha256::digest("ssh:")[..], &touched, &Sha256::digest(message)].concat();
    for (trailer, is_good) in [(touched, true), ([1, 0, 0, 0, 8], false)] {
        let bytes = [sign(&PrivateKey::from(token.clone()), &signed).as_bytes(), &trailer].concat();
        write_signature(&lab, key.clone(), Algorithm::SkEd25519, &bytes);
        lab.add("mine.wasm", &[]).exits(i32::from(!is_good));
        assert_eq!(openssh_accepts(&lab, &module()), is_good);
    }
}

#[test]
fn a_kind_of_key_or_signature_that_is_refused_is_named() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    keygen(&lab, "-t ed25519 -f authority");
    keygen(&lab, "-s authority -I id -n author@example.com key.pub");
    openssh_sign(&lab, &lab.path(&file), "key-cert.pub", "hookcage");
    lab.add(&file, &[]).exits(1).says("certificates are not supported");
    lab.run(&["signers", "add", "key-cert.pub"]).exits(1).says("certificates are not supported");

    let rsa = |first: u8, bytes: usize| {
        let number = |bytes: &[u8]| Mpint::from_bytes(bytes).unwrap();
        KeyData::Rsa(RsaPublicKey::new(number(&[1, 0, 1]), number(&vec![first; bytes])).unwrap())
    };
    let sha2 = Algorithm::Rsa { hash: Some(HashAlg::Sha512) };
    for (key, algorithm, cause) in [
        (rsa(0x7f, 128), sha2.clone(), "has 1023 bits"),
        (rsa(0xff, 2048), sha2, "has 16384 bits"),
        (rsa(0xff, 256), Algorithm::Rsa { hash: None }, "SHA-1"),
        (rsa(0xff, 256), Algorithm::Ed25519, "of the kind ssh-ed25519"),
    ] {
        write_signature(&lab, key, algorithm, &[1; 64]);
        lab.add(&file, &[]).exits(1).says(cause);
    }
}

#[test]
fn the_signers_mean_what_they_mean_to_ssh_keygen() {
    let lab = Lab::bare();
    lab.add(&lab.signed("mine", &module()), &[]).exits(0);
    let key = lab.read("key.pub");
    for (start, is_trusted) in [
        ("author@example.com", true),
        ("\t*@example.com,!other@example.com\t", true),
        (r#""a b,author@example.com""#, true),
        (r#"a" b,author@example.com""#, true),
        ("!author@example.com", false),
        ("author@example.com,!*@example.com", false),
        (r#""""#, false),
        (r#"* NameSpaces="git,h??kc*""#, true),
        (r#"* namespaces="**cage""#, true),
        (r#"* namespaces="a b,\",hookcage""#, true),
        (r#"* namespaces="*,!!git,![h]ookcage""#, true),
        (r#"* namespaces="[h]ookcage""#, false),
        (r#"* namespaces="{hookcage}""#, false),
        (r#"* namespaces="hook\cage""#, false),
        (r#"* namespaces="Hookcage""#, false),
        (r#"* namespaces="git, hookcage""#, false),
        (r#"* namespaces="!git""#, false),
        (r#"* namespaces="""#, false),
        (r#"* namespaces="hookcage"#, false),
        (r#"* namespaces=""hookcage"""#, false),
        ("* cert-authority", false),
        (r#"* cert-authority,namespaces="git""#, false),
        ("* restrict", false),
    ] {
        lab.write(SIGNERS, format!("{start} {key}"));
        assert_eq!(openssh_accepts(&lab, &module()), is_trusted, "ssh-keygen: {start}");
        assert_eq!(lab.bash("ls").code == Some(0), is_trusted, "{start}");
    }
}

#[test]
fn a_key_with_a_time_limit_stops_at_once_though_its_plan_is_cached() {
    let lab = Lab::bare();
    lab.add(&lab.signed("mine", &module()), &[]).exits(0);
    let signers = lab.read(SIGNERS);
    for (option, cause) in [
        (r#"valid-before="20200101""#, "depend on the clock"),
        (r#"Valid-Before="29990101Z""#, "depend on the clock"),
        (r#"valid-after="29990101""#, "depend on the clock"),
        (r#"valid-until="20200101""#, "not one of OpenSSH's options"),
    ] {
        lab.write(SIGNERS, &signers);
        lab.bash("ls").is_silent();
        lab.write(SIGNERS, signers.replace("namespaces", &format!("{option},namespaces")));
        lab.bash("ls").denies(cause).says("allowed_signers line 1");
    }
}

#[test]
fn a_public_keys_file_holds_one_key() {
    let lab = Lab::bare();
    lab.keygen("key", "ed25519");
    lab.keygen("other", "ed25519");
    let both = lab.read("key.pub") + &lab.read("other.pub");
    lab.write("both.pub", &both);
    for given in ["both.pub", &both] {
        lab.run(&["signers", "add", given]).exits(1).says("holds 2 keys");
    }
    lab.write("tabs.pub", format!("# Mine\n{}", lab.read("key.pub").replace(' ', " \t")));
    lab.run(&["signers", "add", "tabs.pub"]).exits(0).says("trusted as author@example.com.");
}

/// The ways to spoil a signed module, each with what `add` and then what the hook says of it.
type Spoil = fn(&Lab, &Path);
const SPOILS: [(Spoil, &str, &str); 5] = [
    (
        |_, module| fs::write(module, flipped()).unwrap(),
        "signature does not match",
        "SHA-256 digest",
    ),
    (
        |_, module| fs::remove_file(module.with_added_extension("sig")).unwrap(),
        "unsigned",
        "unsigned",
    ),
    (|lab, module| openssh_sign(lab, module, "other", "hookcage"), "another key", "another key"),
    (|lab, module| openssh_sign(lab, module, "key", "git"), "namespace \"git\"", "namespace"),
    (
        |_, module| fs::write(module.with_added_extension("sig"), "hello").unwrap(),
        "not an SSH signature",
        "not an SSH signature",
    ),
];

#[test]
fn a_spoilt_module_is_not_installed() {
    let lab = Lab::bare();
    lab.keygen("other", "ed25519");
    let before = lab.state();
    for (spoil, cause, _) in SPOILS {
        let file = lab.signed("mine", &module());
        spoil(&lab, &lab.path(&file));
        lab.add(&file, &[]).exits(1).says(cause).says("mine.wasm");
        assert_eq!(lab.state(), before);
    }
}

#[test]
fn a_module_spoilt_after_it_is_installed_stops_at_the_next_call() {
    let lab = Lab::bare();
    lab.keygen("other", "ed25519");
    let file = lab.signed("mine", &module());
    for (spoil, _, cause) in SPOILS {
        lab.add(&file, &[]).exits(0);
        lab.bash("ls").is_silent();
        spoil(&lab, &lab.files(STORE, ".wasm")[0]);
        lab.bash("ls").denies(cause).says("the policy `mine` failed").says("hookcage add");
        lab.run(&["verify"]).exits(1).says(cause);
    }
}

#[test]
fn a_spoilt_module_is_noticed_before_it_would_run_and_does_not_nag_at_other_events() {
    let lab = Lab::bare();
    lab.add(&lab.signed("writes-only", &built("frozen-migrations")), &[]).exits(0);
    lab.bash("ls").is_silent();
    fs::write(&lab.files(STORE, ".wasm")[0], module()).unwrap();
    lab.bash("touch a").denies("SHA-256 digest");
    lab.bash("ls").denies("SHA-256 digest");
    lab.hook(&[], r#"{"hook_event_name":"UserPromptSubmit"}"#).only_tells("SHA-256 digest");
    lab.hook(&[], r#"{"hook_event_name":"Notification"}"#).is_silent();
}

#[test]
fn the_lock_and_the_signers_are_both_needed() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    for (changed, from, to, cause) in [
        (SIGNERS, "author", "#author", "is not in"),
        (SIGNERS, "\"hookcage\"", "\"git\"", "is not in"),
        (LOCK, "policies.mine", "policies.yours", "the lock does not pin"),
        (LOCK, "1.0.0", "2.0.0", "not those in the lock"),
    ] {
        lab.add(&file, &[]).exits(0);
        lab.bash("ls").is_silent();
        lab.write(changed, lab.read(changed).replace(from, to));
        lab.bash("ls").denies(cause);
    }
}

#[test]
fn rebuilding_the_source_file_changes_nothing_until_it_is_added() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    lab.add(&file, &[]).exits(0);
    lab.signed("mine", &policy("mine", "", "unreachable"));
    lab.run(&["verify"]).exits(0);
    lab.bash("ls").is_silent();
    lab.run(&["add", &file, "--yes"]).exits(0);
    lab.bash("ls").denies("it crashed");
}

#[test]
fn yes_does_not_trust_a_stranger() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    let before = lab.state();
    lab.run(&["add", &file, "--yes"]).exits(1).says("not one that you trust").says("--signer");
    lab.run(&["add", &file, "--signer", "key.pub"]).exits(1).says("--yes");
    assert_eq!(lab.state(), before);
}

#[test]
fn sign_finds_the_usual_key_or_says_what_is_wrong() {
    let lab = Lab::bare();
    lab.write("mine.wasm", module());
    lab.run(&["sign", "mine.wasm"]).exits(1).says("`--yes` to make one");
    lab.write("~/.ssh/config", "");
    lab.keygen("../.ssh/id_ed25519", "ed25519");
    lab.run(&["sign", "mine.wasm"]).exits(0);
    let with_public = ["sign", "mine.wasm", "--key", "../.ssh/id_ed25519.pub"];
    lab.run(&with_public).exits(0);
    lab.keygen("other", "ed25519");
    lab.write("~/.ssh/id_ed25519", lab.read("other"));
    lab.run(&with_public).exits(1).says("is not the public half of");
    fs::remove_file(lab.path("~/.ssh/id_ed25519")).unwrap();
    lab.run(&with_public).exits(1).says("not an OpenSSH private key");
    Outcome::of(
        lab.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "words", "-f", "locked"]),
        b"",
    )
    .exits(0);
    lab.run(&["sign", "mine.wasm", "--key", "locked"]).exits(1).says("passphrase");
    keygen(&lab, "-t ecdsa -m PEM -f old");
    fs::write(lab.path("old"), "-----BEGIN EC PRIVATE KEY-----\n").unwrap();
    lab.run(&["sign", "mine.wasm", "--key", "old"]).exits(1).says("cannot sign with old");
}

#[test]
fn sign_refuses_a_key_that_is_open_to_others() {
    let lab = Lab::bare();
    lab.write("mine.wasm", module());
    lab.keygen("key", "ed25519");
    let sign = |mode: &str, key| {
        lab.run_after(&format!("chmod {mode} key"), &["sign", "mine.wasm", "--key", key], "")
    };
    for (mode, key) in [("644", "key"), ("640", "key.pub"), ("602", "key")] {
        sign(mode, key).exits(1).says("run `chmod 600 key`");
    }
    assert!(!lab.path("mine.wasm.sig").exists());
    sign("400", "key").exits(0);
}

#[test]
fn keys_and_signatures_survive_being_saved_on_windows() {
    let lab = Lab::bare();
    let file = lab.signed("mine", &module());
    let resave =
        |file| lab.write(file, format!("\u{feff}\n{}\n\n", lab.read(file)).replace('\n', " \r\n"));
    resave("key");
    lab.run(&["sign", &file, "--key", "key"]).exits(0);
    resave("key.pub");
    resave("mine.wasm.sig");
    lab.add(&file, &[]).exits(0);
    resave(SIGNERS);
    resave(LOCK);
    lab.bash("ls").is_silent();
}
