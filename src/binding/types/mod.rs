//! The objects and enums that cross N-API. napi-rs generates `npm/binding.d.ts` from them.
//!
//! The core knows nothing of Node, so each type here is converted from or to one of the core's.

#[cfg(not(target_family = "wasm"))]
pub mod check;
pub mod explanation;
pub mod files;
pub mod policy;
pub mod secrets;

use napi_derive::napi;

/// Declares an enum that JavaScript sees as strings in snake case, with the variants of one of the
/// core's. It does not compile if the two differ.
macro_rules! string_enum {
    ($name:ident mirrors $core:ty { $($(#[$($attribute:tt)*])? $variant:ident),* $(,)? }) => {
        #[napi_derive::napi(string_enum = "snake_case")]
        pub enum $name {
            $($(#[$($attribute)*])? $variant),*
        }

        impl From<$core> for $name {
            fn from(value: $core) -> Self {
                match value {
                    $(<$core>::$variant => Self::$variant),*
                }
            }
        }

        impl From<$name> for $core {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}
use string_enum;

#[napi(object)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

impl From<Variable> for (String, String) {
    fn from(Variable { name, value }: Variable) -> Self {
        (name, value)
    }
}

/// Converts each item of a list.
pub fn each<From, To>(items: impl IntoIterator<Item = From>) -> Vec<To>
where
    From: Into<To>,
{
    items.into_iter().map(Into::into).collect()
}
