//! Takes secrets out of text that is kept.
//!
//! A guard must not cry wolf, so the search for credentials passes short and wordy passwords. A log
//! can afford to lose a harmless word, so here any value under a telling name goes too.

mod named;

use serde_json::Value;

const MASK: &str = "[masked]";

/// How far past the end of what is kept a secret is still followed.
const MARGIN: usize = 8192;

/// The most secrets that are looked for again, and the fewest bytes in one.
const MAX_KNOWN: usize = 64;
const MIN_KNOWN: usize = 4;

/// It remembers each secret, since a variable can carry one to where nothing gives it away.
#[derive(Clone, Default)]
pub struct Mask(Vec<String>);

impl Mask {
    /// About the first `most` bytes of a text, without its secrets.
    pub fn text(&mut self, text: &str, most: usize) -> String {
        let mut seen = &text[..text.floor_char_boundary(most + MARGIN)];
        if seen.len() < text.len() {
            // Half a secret would not be known for one.
            seen = seen.trim_end_matches(|c: char| !c.is_whitespace() && !"\"',".contains(c));
        }
        let named = named::values(seen);
        let lasting = named.iter().filter(|range| range.len() >= MIN_KNOWN);
        let room = MAX_KNOWN - self.0.len();
        self.0.extend(lasting.take(room).map(|range| seen[range.clone()].to_owned()));
        let again = self.0.iter().flat_map(|known| seen.match_indices(known));
        let masked = named.into_iter().chain(again.map(|(at, known)| at..at + known.len()));
        let shaped = hookcage_credentials::find(seen).into_iter();
        let shaped = shaped.map(|secret| (secret.range, hookcage_credentials::marker(secret.kind)));
        let mut all = Vec::from_iter(shaped.chain(masked.map(|range| (range, MASK.into()))));
        all.sort_by_key(|(range, _)| range.start);
        cut(hookcage_credentials::marked(seen, all), most, seen.len() < text.len())
    }

    /// The same for JSON, which stays JSON unless it is cut.
    pub fn json(&mut self, text: &str, most: usize) -> String {
        let Ok(mut json) = serde_json::from_str(text) else { return self.text(text, most) };
        self.walk(&mut json, &mut { most });
        cut(hookcage_credentials::redacted(&json.to_string()), most, false)
    }

    /// Texts past the first `room` bytes will be cut off, and are not worth a search.
    fn walk(&mut self, json: &mut Value, room: &mut usize) {
        let is_telling = |value: &Value| value.as_str().is_some_and(named::is_telling);
        match json {
            Value::String(text) => {
                *text = if *room == 0 { String::new() } else { self.text(text, *room) };
                *room = room.saturating_sub(text.len());
            }
            Value::Array(items) => {
                let mut follows_option = false;
                for item in items {
                    if follows_option {
                        *item = MASK.into();
                    }
                    follows_option =
                        is_telling(item) && item.as_str().is_some_and(|text| text.starts_with('-'));
                    self.walk(item, room);
                }
            }
            Value::Object(fields) => {
                let is_pair = fields.contains_key("value");
                let names_secret =
                    ["name", "key"].iter().filter_map(|key| fields.get(*key)).any(is_telling);
                for (key, value) in fields {
                    let is_secret = match key.as_str() {
                        "value" => names_secret,
                        "key" if is_pair => false,
                        key => named::is_telling(key) && !value.is_boolean(),
                    };
                    if is_secret { *value = MASK.into() } else { self.walk(value, room) }
                }
            }
            _ => {}
        }
    }
}

fn cut(mut text: String, most: usize, has_more: bool) -> String {
    if text.len() > most || has_more {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, most: usize) -> String {
        Mask::default().text(text, most)
    }

    /// Each secret is in braces.
    #[test]
    fn a_wordy_secret_goes_wherever_its_name_gives_it_away() {
        for marked in [
            "PGPASSWORD={sesame} psql db",
            "export API_KEY='{open; sesame}'; ls",
            "DBPASS=$'{sesame}' SSHPASS={other} ls",
            "tool --password {sesame} --user me",
            "keytool -storepass {sesame} --db-pass={other}",
            "mysql -u root -p{sesame} shop",
            "ssh db 'docker login -u me -p {sesame}'",
            "redis-cli -a {sesame} ping",
            "curl -su me:{sesame} x.example; curl -ume:{other} x.example",
            "curl -H 'Authorization: {Basic c2Vz}' x",
            "curl 'x.example/?a=1&token={sesame}&b=2'",
            "git clone https://me:{sesame}@x.example/a https://{other}@x.example/b",
            "echo {sesame} | docker login --password-stdin; echo done",
            "docker login --password-stdin <<< {sesame}",
            "printf {'%s' sesame} | sudo -S ls",
            "gh secret set A -b {sesame}; vault login {other}",
            "npm config set _authToken {sesame}",
            "psql -c \"alter user a password '{sesame}'\"",
            r#"curl -d '"privateKey":"{a \"b\" c}","n":1'"#,
            r#"curl -d "\"secret\": \"{sesame}\"""#,
            "TOKEN={sesame}; curl x.example/{sesame}",
            "mkdir -p src && git push -u origin main",
            "grep -rn token src/tokenizer.rs",
            "TOKEN=$GH_TOKEN gh pr list",
            "git commit -m 'Reset the password form'",
            "curl http://localhost:3000/a@b ssh://git@x.example",
            "echo start; kubectl get secret x; ls; echo done",
            r#"grep "TOKEN=" .env.example; ls; echo "ok""#,
            "cd login; mkdir -p a/b",
            "cargo test token::tests::basic --tokenizer=plain",
        ] {
            let parts = marked.split(['{', '}']).enumerate();
            let expected =
                String::from_iter(parts.map(|(at, part)| if at % 2 == 0 { part } else { MASK }));
            assert_eq!(masked(&marked.replace(['{', '}'], ""), 100), expected);
        }
    }

    #[test]
    fn json_is_masked_by_its_structure() {
        for text in [
            r#"{"password":["sesame"]}"#,
            r#"{"credentials":{"user":"a","value":"sesame"}}"#,
            r#"{"key":"DB_PASSWORD","value":"sesame"}"#,
            r#"{"args":["--password","sesame"]}"#,
            r#"{"text":"x\nKEY=sesame"}"#,
        ] {
            let kept = Mask::default().json(text, 100);
            assert!(
                !kept.contains("sesame") && serde_json::from_str::<Value>(&kept).is_ok(),
                "{kept}"
            );
        }
        let harmless = r#"{"key":"colour","value":"red"}"#;
        assert_eq!(Mask::default().json(harmless, 100), harmless);
    }

    #[test]
    fn any_jumble_of_its_own_signs_is_safe_to_mask() {
        use rand::SeedableRng;
        use rand::seq::IndexedRandom;
        let signs =
            "token|mysql|-p|-u|echo|-stdin|<<<|https|://|by|cookie|é|=|:|@|$|'|\"|\\| |;|\n";
        let (signs, mut random) =
            (Vec::from_iter(signs.split('|')), rand::rngs::SmallRng::seed_from_u64(0));
        for _ in 0..20_000 {
            let text = String::from_iter((0..10).map(|_| *signs.choose(&mut random).unwrap()));
            assert!(masked(&text, 30).len() <= 33);
        }
    }

    #[test]
    fn no_cut_uncovers_a_part_of_a_secret() {
        let text = format!("{} TOKEN=sesame {}", "é".repeat(20), "a ".repeat(MARGIN));
        for most in 0..80 {
            let kept = masked(&text, most);
            assert!(kept.ends_with('…') && !kept.contains("=s") && kept.len() <= most + 3);
        }
    }
}
