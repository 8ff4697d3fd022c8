//! The environment that a child inherits from: how it is read, and how its names compare.

pub use detect::names::case::{Case, Name};
use rustc_hash::FxHashMap;

use crate::error::Result;

/// The most names, and characters, that a list may hold. `js/lib/options.js` has the same limits.
pub const MAX_NAMES: usize = 100_000;
pub const MAX_CHARACTERS: usize = 10_000_000;

/// What a name holds.
#[derive(PartialEq)]
pub enum Slot {
    Unset,
    Text(String),
    /// A string of more than [`MAX_CHARACTERS`], which has not been read.
    TooLong,
    NotText,
}

impl Slot {
    /// Whether a child that is allowed the name would get something.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::Text(_) | Self::TooLong)
    }
}

/// An object that holds variables.
pub trait Source {
    fn get(&self, name: &str) -> Result<Slot>;
    /// Own enumerable names that start with `prefix`, in order.
    fn keys(&self, prefix: &str) -> Result<Vec<String>>;
    /// Own names, then inherited ones, enumerable or not.
    fn all_names(&self) -> Result<Vec<String>>;
    /// Whether a name is own and enumerable. On `process.env` this searches the
    /// whole environment, so ask it only of names that matter.
    fn is_key(&self, name: &str) -> Result<bool>;
}

/// Pairs of a name and a value, such as those of `std::env::vars`.
impl<T: AsRef<str>> Source for Vec<(T, T)> {
    fn get(&self, name: &str) -> Result<Slot> {
        let entry = self.iter().find(|(key, _)| key.as_ref() == name);
        Ok(entry.map_or(Slot::Unset, |(_, value)| Slot::Text(value.as_ref().into())))
    }

    fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let names = self.iter().map(|(name, _)| name.as_ref());
        Ok(names.filter(|name| name.starts_with(prefix)).map(str::to_owned).collect())
    }

    fn all_names(&self) -> Result<Vec<String>> {
        self.keys("")
    }

    fn is_key(&self, name: &str) -> Result<bool> {
        Ok(self.iter().any(|(key, _)| key.as_ref() == name))
    }
}

/// A source's names on Windows, grouped by their upper-case form.
#[derive(Default)]
pub struct Spellings(FxHashMap<String, Vec<String>>);

impl Spellings {
    pub fn new(mut names: Vec<String>) -> Self {
        let mut groups = FxHashMap::<_, Vec<_>>::default();
        names.sort_unstable();
        for name in names {
            groups.entry(Case::Ignored.fold(&name).into()).or_default().push(name);
        }
        Self(groups)
    }

    /// The spellings to try for `name`, of which the first that is set counts: `name` itself, and
    /// then the others in sorted order, as in Node's `spawn`.
    pub fn list_candidates<'n>(&'n self, name: &'n str) -> impl Iterator<Item = &'n str> {
        let group = self.0.get(&*Case::Ignored.fold(name)).into_iter().flatten();
        [name].into_iter().chain(group.map(String::as_str).filter(move |other| *other != name))
    }
}

/// Reads a source, and compares names as `case` says.
pub struct Reader<'a> {
    pub source: &'a dyn Source,
    pub case: Case,
    /// Empty unless `case` is `Ignored`.
    spellings: Spellings,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn Source, case: Case) -> Result<Self> {
        let spellings = match case {
            Case::Ignored => Spellings::new(source.all_names()?),
            Case::Matters => Spellings::default(),
        };
        Ok(Self { source, case, spellings })
    }

    /// The spelling under which the source holds `name`, or `name` if it is unset.
    pub fn spelling<'n>(&'n self, name: &'n str) -> Result<&'n str> {
        if self.case == Case::Matters {
            return Ok(name);
        }
        for spelling in self.spellings.list_candidates(name) {
            if self.source.get(spelling)? != Slot::Unset {
                return Ok(spelling);
            }
        }
        Ok(name)
    }

    pub fn get(&self, name: &str) -> Result<Slot> {
        self.source.get(self.spelling(name)?)
    }

    /// The value of a name, if that is a string that can be read.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(if let Slot::Text(text) = self.get(name)? { Some(text) } else { None })
    }

    /// Own enumerable names that start with an upper-case `prefix`, in order.
    pub fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        if self.case == Case::Matters {
            return self.source.keys(prefix);
        }
        let mut keys = Vec::new();
        for name in self.source.all_names()? {
            if self.case.fold(&name).starts_with(prefix) && self.source.is_key(&name)? {
                keys.push(name);
            }
        }
        Ok(keys)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Platform {
    #[default]
    Linux,
    Windows,
    Other,
}

impl Platform {
    /// Takes a value of Node's `process.platform`.
    pub fn named(name: &str) -> Self {
        match name {
            "linux" | "android" => Self::Linux,
            "win32" => Self::Windows,
            _ => Self::Other,
        }
    }

    pub fn case(self) -> Case {
        if self == Self::Windows { Case::Ignored } else { Case::Matters }
    }
}

/// Trims each item as the original does, and skips the blank ones.
pub fn trimmed<'a, T>(items: impl IntoIterator<Item = &'a T>) -> impl Iterator<Item = &'a str>
where
    T: AsRef<str> + ?Sized + 'a,
{
    // Rust's own `trim` has these two characters the other way round.
    let is_space = |c: char| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}');
    let items = items.into_iter().map(move |item| item.as_ref().trim_matches(is_space));
    items.filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trims_as_javascript_does() {
        let items = ["\u{feff}A\u{3000}", "\u{85}B", " \t\n", "\u{200b}C"];
        let names: Vec<_> = trimmed(items).collect();
        assert_eq!(names, ["A", "\u{85}B", "\u{200b}C"]);
    }

    #[test]
    fn only_windows_folds_case() {
        assert_eq!(Platform::Linux.case().fold("Path"), "Path");
        assert_eq!(Platform::Other.case().fold("Path"), "Path");
        assert_eq!(Platform::Windows.case().fold("Path_år"), "PATH_ÅR");
        assert_eq!(Platform::Windows.case().fold("ßıſ𐐨"), "ßıſ𐐨");
    }
}
