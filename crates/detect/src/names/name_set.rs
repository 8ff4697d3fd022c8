//! Finds a name among exact names and `*` patterns.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wildmatch::WildMatchPattern;

use super::case::Case;

/// `?` is literal: the one-character wildcard is a code point that Unicode never assigns.
type Glob = WildMatchPattern<'*', { char::MAX }>;

pub fn is_pattern(item: &str) -> bool {
    item.contains('*')
}

struct Pattern<T> {
    /// What stands before the first `*`, and after the last. Most names fail on these at once.
    start: String,
    end: String,
    glob: Glob,
    label: T,
}

impl<T> Pattern<T> {
    fn matches(&self, name: &str) -> bool {
        // These are too short to be worth a call of `starts_with` or `ends_with`.
        let is_same = |(a, b): (u8, u8)| a == b;
        name.bytes().zip(self.start.bytes()).all(is_same)
            && name.bytes().rev().zip(self.end.bytes().rev()).all(is_same)
            && self.glob.matches(name)
    }
}

pub struct NameSet<'a, T> {
    case: Case,
    exact: FxHashMap<Cow<'a, str>, T>,
    patterns: Vec<Pattern<T>>,
}

impl<'a, T: Copy> NameSet<'a, T> {
    pub fn new(case: Case) -> Self {
        Self { case, exact: FxHashMap::default(), patterns: Vec::new() }
    }

    pub fn of(case: Case, items: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut set = Self::new(case);
        items.for_each(|(item, label)| set.add(item, label));
        set
    }

    pub fn add(&mut self, item: &'a str, label: T) {
        let item = self.case.fold(item);
        if let Some(((start, _), (_, end))) = item.split_once('*').zip(item.rsplit_once('*')) {
            let (start, end, glob) = (start.into(), end.into(), Glob::new(&item));
            self.patterns.push(Pattern { start, end, glob, label });
        } else {
            self.exact.entry(item).or_insert(label);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.patterns.is_empty()
    }

    pub fn by_name(&self, name: &str) -> Option<T> {
        self.exact.get(&*self.case.fold(name)).copied()
    }

    /// The labels of the patterns that match, in the order they were added.
    pub fn by_pattern(&self, name: &str) -> impl Iterator<Item = T> {
        let name = self.case.fold(name);
        let matching = self.patterns.iter().filter(move |pattern| pattern.matches(&name));
        matching.map(|pattern| pattern.label)
    }

    /// The label of the exact name, or else of the first pattern that matches.
    #[inline]
    pub fn find(&self, name: &str) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        self.by_name(name).or_else(|| self.by_pattern(name).next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_beats_a_pattern_and_only_the_star_is_wild() {
        let mut set = NameSet::new(Case::Matters);
        for item in ["A*", "AB", "B?*", "[C]*"] {
            set.add(item, item);
        }
        let found = ["AB", "A", "ab", "B?x", "Bxx", "C"].map(|name| set.find(name));
        assert_eq!(found, [Some("AB"), Some("A*"), None, Some("B?*"), None, None]);
    }
}
