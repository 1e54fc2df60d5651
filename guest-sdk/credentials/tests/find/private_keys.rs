use crate::{Generator, alnum, secrets};

fn lines(lens: &[usize]) -> Vec<String> {
    let mut generator = Generator::new();
    lens.iter().map(|&len| generator.string(&alnum("+/"), len)).collect()
}

fn armour(label: &str, body: &[String]) -> Vec<String> {
    [&[format!("-----BEGIN {label}-----")], body, &[format!("-----END {label}-----")]].concat()
}

fn assert_covered(text: &str, body: &[String]) {
    let last = body.last().unwrap();
    let expected = &text[text.find(&body[0]).unwrap()..text.rfind(last).unwrap() + last.len()];
    assert_eq!(secrets(text), [(expected, "private-key")], "{text}");
}

#[test]
fn every_kind_in_every_layout() {
    let body = lines(&[64, 64, 64, 12]);
    for label in ["PRIVATE KEY", "EC PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"] {
        let key = armour(label, &body);
        for separator in ["\n", "\r\n", r"\n", r"\\n", "\n    ", "\\n\" +\n  \"", "\n// "] {
            assert_covered(&key.join(separator), &body);
            assert_covered(&key[..5].join(separator), &body);
        }
        assert_covered(&key.join(" "), &body);
        assert_covered(&key.concat(), &body);
        for (left, right) in [("     ", "\t"), ("deploy/id.pem:", ":"), ("id.pem-", "-"), ("", "→")]
        {
            let numbered: Vec<_> =
                (7..).zip(&key).map(|(n, line)| format!("{left}{n}{right}{line}")).collect();
            assert_covered(&numbered.join("\n"), &body);
            assert_covered(&numbered[..5].join("\n"), &body);
        }
    }
}

#[test]
fn keys_with_headers() {
    let body = lines(&[64, 64, 24]);
    let headers = ["Proc-Type: 4,ENCRYPTED".into(), String::new()];
    assert_covered(&armour("RSA PRIVATE KEY", &[&headers, &body[..]].concat()).join("\n"), &body);
    let putty = format!(
        "PuTTY-User-Key-File-3: ssh-rsa\nPublic-Lines: 1\n{}\nPrivate-Lines: 2\n{}\nPrivate-MAC: 00",
        body[0],
        body[1..].join("\n"),
    );
    assert_covered(&putty, &body[1..]);
}

#[test]
fn public_and_elided_blocks_pass() {
    let body = lines(&[64, 64]);
    for block in [
        armour("CERTIFICATE", &body),
        armour("PUBLIC KEY", &body),
        armour("PRIVATE KEY", &[]),
        armour("PRIVATE KEY", &["...".into()]),
        armour("PRIVATE KEY", &[body[0].clone() + "..."]),
        armour("PRIVATE KEY", &["X".repeat(64)]),
        [armour("PRIVATE KEY", &[]), armour("CERTIFICATE", &body)].concat(),
    ] {
        assert_eq!(secrets(&block.join("\n")), []);
    }
}
