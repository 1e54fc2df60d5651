//! The `#[policy]` macro. Use it through `hookcage-sdk`, which documents it.

mod arguments;

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::{Error, ItemFn, Result};

#[proc_macro_attribute]
#[expect(missing_docs, reason = "documented where the SDK re-exports it")]
pub fn policy(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(arguments.into(), item.into()).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let function: ItemFn = syn::parse2(item)?;
    let name = &function.sig.ident;
    let check = match function.sig.inputs.len() {
        1 => quote!(|event: &::hookcage_sdk::Event, _: &private::NoSettings| #name(event)),
        2 => quote!(#name),
        _ => {
            let expected = "a policy takes `&Event`, and optionally a reference to its settings";
            return Err(Error::new_spanned(&function.sig, expected));
        }
    };

    let (manifest, setup) = arguments::parse(arguments)?;
    let setup = match setup {
        Some(setup) => quote!(|settings| #setup(settings).map(private::declare)),
        None => quote!(|_| Ok(())),
    };
    let policy = manifest.name.clone();
    let manifest =
        serde_json::to_vec(&manifest).map_err(|error| Error::new(Span::call_site(), error))?;
    let (length, manifest) = (manifest.len(), Literal::byte_string(&manifest));
    let section = hookcage_manifest::SECTION;

    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(dead_code)]
        pub const HOOKCAGE_POLICY: ::hookcage_sdk::__private::Member = {
            use ::hookcage_sdk::__private as private;

            struct HookcagePolicy;

            impl private::Guest for HookcagePolicy {
                fn check_settings(hookcage_settings: String) -> ::core::result::Result<(), String> {
                    private::check_settings(&hookcage_settings, #check, #setup)
                }

                fn evaluate(
                    hookcage_settings: String,
                    hookcage_view: private::View,
                ) -> Vec<::hookcage_sdk::Finding> {
                    private::evaluate(&hookcage_settings, hookcage_view, #check)
                }
            }

            #[cfg(target_family = "wasm")]
            #[unsafe(link_section = #section)]
            static HOOKCAGE_MANIFEST: [u8; #length] = *#manifest;

            ::hookcage_sdk::__export_alone!(HookcagePolicy);

            private::Member::of::<HookcagePolicy>(#policy)
        };
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(arguments: TokenStream) -> String {
        let function = quote!(
            fn check(event: &Event) -> Vec<Finding> {
                vec![]
            }
        );
        expand(arguments, function).unwrap_err().to_string()
    }

    #[test]
    fn a_bad_manifest_is_a_compile_error() {
        assert!(error(quote!(name = "No Good", on = "pre-tool")).contains("not a valid name"));
        assert!(error(quote!(name = "a")).contains("names no event"));
        assert!(error(quote!(name = "a", on = "pretool")).contains("expected one of `pre-tool`"));
        assert!(error(quote!(name = "a", on = "prompt")).contains("`conversation` capability"));
        assert!(error(quote!(name = "a", on = "pre-tool", tool = "Bash")).contains("`tools`"));
    }
}
