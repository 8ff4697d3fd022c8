//! What a search of files or of git's objects reports.

use napi_derive::napi;
use secrets::{check, classification};

use super::{each, string_enum};

string_enum!(Purpose mirrors classification::Purpose { Check, CheckAll, Push });
string_enum!(PassesIfIn mirrors classification::PassesIfIn { Nothing, LastCommit, ThisRemote, AnyRemote });

#[napi(object, object_from_js = false)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
}

impl From<check::Report> for Report {
    fn from(report: check::Report) -> Self {
        Self { findings: each(report.findings), skipped: each(report.skipped) }
    }
}

#[napi(object, object_from_js = false)]
pub struct Finding {
    pub path: String,
    /// The names that lead to an entry of an archive.
    pub inside: Vec<String>,
    /// It is 0 for a secret in the file's name, or between the entries of an archive.
    pub line: f64,
    pub name: String,
    pub rule: &'static str,
    /// The secret's tag.
    pub id: String,
    /// The secret is not to be reported if this has it already.
    #[napi(js_name = "passes_if_in")]
    pub passes_if_in: PassesIfIn,
    #[napi(js_name = "is_private_key")]
    pub is_private_key: bool,
    /// Whether a comment on its line says that the value is no secret.
    #[napi(js_name = "is_exempt")]
    pub is_exempt: bool,
}

impl From<check::Finding> for Finding {
    fn from(check::Finding { place, line, found, is_exempt }: check::Finding) -> Self {
        Self {
            path: place.path,
            inside: place.inside,
            line: line as f64,
            name: found.name,
            rule: found.rule,
            id: found.id.into(),
            passes_if_in: found.passes_if_in.into(),
            is_private_key: found.is_private_key,
            is_exempt,
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct Skipped {
    pub path: String,
    pub inside: Vec<String>,
    pub cause: String,
    /// Whether it has content that was not read, so that the result is not clean.
    #[napi(js_name = "is_unchecked")]
    pub is_unchecked: bool,
}

impl From<check::Skipped> for Skipped {
    fn from(check::Skipped { place, cause, is_unchecked }: check::Skipped) -> Self {
        Self { path: place.path, inside: place.inside, cause, is_unchecked }
    }
}
