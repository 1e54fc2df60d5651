//! Several policies in one component. hookcage runs only its own so. Not part of the API.
//!
//! The host puts the name of the policy that it wants, and a space, before the settings.

use crate::__private::{Guest, View};
use crate::Finding;

/// A policy's way in.
pub struct Member {
    name: &'static str,
    /// Its side of the contract.
    pub check_settings: fn(String) -> Result<(), String>,
    /// The same.
    pub evaluate: fn(String, View) -> Vec<Finding>,
}

impl Member {
    /// `name` is that in its manifest.
    pub const fn of<P: Guest>(name: &'static str) -> Self {
        Self { name, check_settings: P::check_settings, evaluate: P::evaluate }
    }

    /// The one that the host names, and its settings.
    pub fn named<'a>(all: &'a [Self], given: &str) -> (&'a Self, String) {
        let (name, settings) = given.split_once(' ').expect("the host names a policy");
        let member = all.iter().find(|member| member.name == name);
        (member.expect("the host has its manifest"), settings.into())
    }
}

/// Exports the policies of these crates.
#[doc(hidden)]
#[macro_export]
macro_rules! __bundle {
    ($($policy:ident),+ $(,)?) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            use $crate::__private::{self as private, Member, View};

            struct Bundle;

            static MEMBERS: &[Member] = &[$($policy::HOOKCAGE_POLICY),+];

            impl private::Guest for Bundle {
                fn check_settings(given: String) -> Result<(), String> {
                    let (member, settings) = Member::named(MEMBERS, &given);
                    (member.check_settings)(settings)
                }

                fn evaluate(given: String, view: View) -> Vec<$crate::Finding> {
                    let (member, settings) = Member::named(MEMBERS, &given);
                    (member.evaluate)(settings, view)
                }
            }

            private::export!(Bundle with_types_in private::bindings);
        };
    };
}

/// Exports a policy, unless it is built for a bundle.
#[cfg(all(target_family = "wasm", not(feature = "bundle")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_alone {
    ($policy:ident) => {
        $crate::__private::export!($policy with_types_in $crate::__private::bindings);
    };
}

#[cfg(not(all(target_family = "wasm", not(feature = "bundle"))))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_alone {
    ($policy:ident) => {};
}
