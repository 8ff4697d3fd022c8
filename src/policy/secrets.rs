//! The policy's `secrets`: commands that print the value of a variable.

use detect::variables::could_be_value;
use serde::{Deserialize, Deserializer};

/// The exact name of a variable.
pub struct SecretName(pub String);

impl TryFrom<String> for SecretName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && name != "__proto__";
        if is_name && !could_be_value(&name) {
            return Ok(Self(name));
        }
        Err(format!("unknown field `{name}`, expected a variable's name in letters, digits and _"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretCommand {
    #[serde(deserialize_with = "program_and_arguments")]
    pub command: Vec<String>,
}

/// No shell reads them.
fn program_and_arguments<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<String>, D::Error> {
    let words = Vec::<String>::deserialize(list)?;
    let has_program = words.first().is_some_and(|program| !program.is_empty());
    let problem = "`command` must start with a program, as in [\"gh\", \"auth\", \"token\"]";
    if has_program { Ok(words) } else { Err(serde::de::Error::custom(problem)) }
}
