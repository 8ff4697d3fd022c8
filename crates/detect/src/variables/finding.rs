//! What a guard says of a variable.

/// What a guard found.
#[derive(Debug, PartialEq)]
pub struct Finding {
    pub guard: Guard,
    pub concern: Concern,
    /// A clause for messages, such as "its value holds a token".
    pub detail: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case", suffix = "_guard")]
pub enum Guard {
    Name,
    Value,
    Family,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Concern {
    Secret,
    /// It looks random, and so may be a secret.
    Opaque,
    /// It is no secret, but would make a child misbehave.
    Hazard,
}
