//! Turns the macro's arguments into a manifest.

use hookcage_manifest::{Described, FORMAT, Manifest};
use proc_macro2::{Span, TokenStream};
use serde::de::DeserializeOwned;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::{Error, Ident, LitStr, Result, Token, bracketed, parenthesized, token};

const EXPECTED: &str = "expected `name`, `on`, `tools`, `actions`, `programs`, `files`, \
    `capabilities`, `setup`, `rule` or `setting`";

/// Gives the `setup` function too.
pub fn parse(arguments: TokenStream) -> Result<(Manifest, Option<Ident>)> {
    let mut setup = None;
    let cargo = |name| std::env::var(name).unwrap_or_default();
    let mut manifest = Manifest {
        format: FORMAT,
        version: cargo("CARGO_PKG_VERSION"),
        description: cargo("CARGO_PKG_DESCRIPTION"),
        ..Manifest::default()
    };
    let parser = syn::meta::parser(|meta| {
        match meta.path.require_ident()?.to_string().as_str() {
            "name" => manifest.name = meta.value()?.parse::<LitStr>()?.value(),
            "on" => manifest.wants.events = list(&meta)?,
            "tools" => manifest.wants.tools = list(&meta)?,
            "actions" => manifest.wants.actions = list(&meta)?,
            "programs" => manifest.wants.programs = list(&meta)?,
            "files" => manifest.wants.files = list(&meta)?,
            "setup" => setup = Some(meta.value()?.parse()?),
            "capabilities" => manifest.capabilities = list(&meta)?,
            "rule" => manifest.rules.push(described(&meta)?),
            "setting" => manifest.settings.push(described(&meta)?),
            _ => return Err(meta.error(EXPECTED)),
        }
        Ok(())
    });
    parser.parse2(arguments)?;
    manifest
        .validate()
        .map_err(|cause| Error::new(Span::call_site(), format!("bad manifest: {cause}")))?;
    Ok((manifest, setup))
}

/// Parses `= "one"` or `= ["one", "two"]`.
fn list<T: DeserializeOwned>(meta: &ParseNestedMeta) -> Result<Vec<T>> {
    let input = meta.value()?;
    let literals: Vec<LitStr> = if input.peek(token::Bracket) {
        let items;
        bracketed!(items in input);
        items.parse_terminated(<LitStr as Parse>::parse, Token![,])?.into_iter().collect()
    } else {
        vec![input.parse()?]
    };
    let value = |literal: &LitStr| {
        serde_json::from_value(literal.value().into())
            .map_err(|error| Error::new(literal.span(), error))
    };
    literals.iter().map(value).collect()
}

/// Parses `("id", "description")`.
fn described(meta: &ParseNestedMeta) -> Result<Described> {
    let items;
    parenthesized!(items in meta.input);
    let items = items.parse_terminated(<LitStr as Parse>::parse, Token![,])?;
    match Vec::from_iter(&items)[..] {
        [id, description] => Ok(Described { id: id.value(), description: description.value() }),
        _ => Err(meta.error(r#"expected `("id", "description")`"#)),
    }
}
