//! Signed JSON Web Tokens.

use crate::bytes::{self, URL_SAFE};
use crate::{Secret, random};

pub const KIND: &str = "jwt";

/// Claims of tokens that are meant to be public.
const PUBLIC_CLAIMS: &[&str] = &[r#""role":"anon""#, r#""role": "anon""#, "supabase-demo"];

/// The token at `start`. It moves `cleared` past what it reads.
pub fn at(text: &[u8], start: usize, cleared: &mut usize) -> Option<Secret> {
    *cleared = start + bytes::leading(&text[start..], URL_SAFE).len();
    let mut next_part = || {
        let part = bytes::leading(text[*cleared..].strip_prefix(b".")?, URL_SAFE);
        *cleared += 1 + part.len();
        Some(part)
    };
    let (claims, signature) = (next_part()?, next_part()?);
    let is_secret = signature.len() >= 24
        && random::is_random(signature)
        && !bytes::contains_any(bytes::decode(claims, &mut [0; 256]), PUBLIC_CLAIMS);
    is_secret.then_some(Secret { range: start..*cleared, kind: KIND })
}
