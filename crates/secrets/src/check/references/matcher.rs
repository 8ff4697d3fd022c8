//! Finds the names of environment variables in the contents of one file.

use std::io;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use crate::utf16::{ByteOrder, Decoder};

/// A NUL byte within this many leading bytes marks a binary file, as in git.
const BINARY_PROBE_BYTES: usize = 8000;

pub(super) struct NameMatcher {
    pub names: Vec<String>,
    automaton: AhoCorasick,
}

impl NameMatcher {
    pub fn new(names: Vec<String>) -> io::Result<Self> {
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names);
        Ok(Self { automaton: automaton.map_err(io::Error::other)?, names })
    }

    /// Returns the sorted indexes of the `names` that `contents` refers to.
    pub fn find_names(&self, path: &Path, contents: &[u8]) -> Vec<usize> {
        if let Some(byte_order) = ByteOrder::from_bom(contents) {
            return self.find_in_text(path, &Decoder::new(byte_order).decode(contents, true, drop));
        }
        let is_binary = contents.get(..BINARY_PROBE_BYTES).unwrap_or(contents).contains(&0);
        if is_binary { Vec::new() } else { self.find_in_text(path, contents) }
    }

    fn find_in_text(&self, path: &Path, text: &[u8]) -> Vec<usize> {
        let mut indexes = Vec::from_iter(self.find_whole_words(text));
        let implied_names = match path.extension().and_then(|extension| extension.to_str()) {
            Some("tf" | "tofu") => list_terraform_variables(text),
            Some("py") if text.contains_str("BaseSettings") => list_pydantic_fields(text),
            _ => Vec::new(),
        };
        let get_index = |implied: &String| self.names.iter().position(|name| name == implied);
        indexes.extend(implied_names.iter().filter_map(get_index));
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }

    fn find_whole_words(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        self.automaton.find_iter(text).filter_map(|found| {
            let before = found.start().checked_sub(1).and_then(|offset| text.get(offset));
            let neighbors = [before, text.get(found.end())];
            let is_whole_word = !neighbors.into_iter().flatten().any(is_identifier_byte);
            is_whole_word.then(|| found.pattern().as_usize())
        })
    }
}

fn is_identifier_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Terraform and OpenTofu read `variable "x"` from `TF_VAR_x`. The quotes are optional.
fn list_terraform_variables(text: &[u8]) -> Vec<String> {
    let parse_declaration = |line: &str| {
        let mut words = line.split(['\u{feff}', ' ', '\t', '"', '{']).filter(|it| !it.is_empty());
        words.next().filter(|keyword| *keyword == "variable")?;
        Some(format!("TF_VAR_{}", words.next()?))
    };
    text.to_str_lossy().lines().filter_map(parse_declaration).collect()
}

/// pydantic-settings reads the field `api_key: str` from `API_KEY`.
fn list_pydantic_fields(text: &[u8]) -> Vec<String> {
    let parse_field = |line: &str| Some(line.split_once(':')?.0.trim().to_ascii_uppercase());
    text.to_str_lossy().lines().filter_map(parse_field).collect()
}
