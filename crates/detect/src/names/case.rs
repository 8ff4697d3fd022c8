//! Whether `Path` and `PATH` are two names or one.

use std::borrow::Cow;

/// A variable's name. Most are constants, which need no copy.
pub type Name = Cow<'static, str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Matters,
    Ignored,
}

impl Case {
    /// The spelling that all spellings of one variable share.
    #[inline]
    pub fn fold(self, name: &str) -> Cow<'_, str> {
        // Every small letter, and every byte that is not ASCII, comes at or after `a`.
        if self == Self::Matters || name.bytes().all(|byte| byte < b'a') {
            return name.into();
        }
        if name.is_ascii() {
            return name.to_ascii_uppercase().into();
        }
        name.chars().map(windows_uppercase).collect()
    }

    /// [`Self::fold`] for a name that is to outlive its borrow.
    pub fn key(self, name: &Name) -> Name {
        match self.fold(name) {
            Cow::Owned(folded) => folded.into(),
            Cow::Borrowed(_) => name.clone(),
        }
    }
}

/// Windows pairs letters one to one, and only in Unicode's first plane. So `ß` is not `SS`, and
/// `ı` is not `I`.
fn windows_uppercase(letter: char) -> char {
    let upper = letter.to_uppercase().next().filter(|_| letter <= '\u{ffff}');
    upper.filter(|upper| upper.to_lowercase().eq([letter])).unwrap_or(letter)
}
