//! Searches a text for secrets that show themselves: private keys, vendors' tokens, and what the
//! context gives away.

use crate::formats::{prefix_search, private_key, token};
use crate::placeholder::{self, Placeholder};
use crate::{Discovery, FoundBy, Incomplete, Search, Text, context};

#[derive(Default)]
pub struct Discoveries {
    /// In order. Each comes with the place of the keyword or prefix that led to it.
    pub secrets: Vec<(usize, Discovery)>,
    /// Placeholders that the text already has.
    pub placeholders: Vec<Placeholder>,
    /// The first byte that could belong to a secret once more of the text has arrived.
    pub hold_from: usize,
    /// Where the search must start again then.
    pub resume_from: usize,
}

/// How many bytes of one token's prefix may count as the end of the token before it.
const MAX_OVERLAP: usize = 8;
/// Longer than any keyword or prefix.
const MAX_KEYWORD: usize = 32;

/// Finds what starts at or after `from`. The bytes before that only say what precedes it.
pub fn discover(text: Text, from: usize, by_context: bool) -> Discoveries {
    let length = text.bytes.len();
    let mut found = Discoveries { hold_from: length, resume_from: length, ..Default::default() };
    found.find_tokens(text, from);
    found.find_private_keys(text, from);
    found.find_placeholders(text, from);
    if by_context {
        found.find_by_context(text, from);
    }
    if !text.is_complete {
        found.hold_cut_prefix(text, from);
    }
    // Of two finds of one span, the more telling comes first.
    let rank = |by: &FoundBy| (*by == FoundBy::Context, *by == FoundBy::Login);
    found.secrets.sort_by_key(|(at, secret)| (secret.span.start, rank(&secret.found_by), *at));
    found.secrets.dedup_by(|(_, later), (_, first)| later.span == first.span);
    found
}

/// Only the lines of private keys, which is far quicker.
pub fn private_keys(text: Text) -> Vec<(usize, Discovery)> {
    let mut found = Discoveries::default();
    found.find_private_keys(text, 0);
    found.secrets
}

impl Discoveries {
    /// Takes note of an answer that is incomplete, and gives any other.
    fn settled<T>(&mut self, keyword: usize, answer: Search<T>) -> Option<T> {
        answer.unwrap_or_else(|Incomplete { hold_from }| {
            self.hold_from = self.hold_from.min(hold_from);
            self.resume_from = self.resume_from.min(keyword);
            None
        })
    }

    fn find_tokens(&mut self, text: Text, from: usize) {
        let mut covered = 0;
        for start in prefix_search::offsets(text, from) {
            // A prefix well inside a token is part of it. At its very end, it may start the next.
            if start + MAX_OVERLAP >= covered
                && let Some(token) = self.settled(start, token::at(text, start))
            {
                covered = token.span.end;
                self.secrets.push((start, token));
            }
        }
    }

    fn find_private_keys(&mut self, text: Text, from: usize) {
        for start in text.offsets_of(private_key::MARK, from) {
            let lines = self.settled(start, private_key::at(text, start));
            self.secrets.extend(lines.into_iter().flatten().map(|line| (start, line)));
        }
    }

    fn find_placeholders(&mut self, text: Text, from: usize) {
        for start in text.offsets_of(placeholder::START, from) {
            let placeholder = self.settled(start, placeholder::at(text, start));
            self.placeholders.extend(placeholder);
        }
    }

    fn find_by_context(&mut self, text: Text, from: usize) {
        context::search(text, from, |start, outcome, found| {
            self.settled(start, outcome);
            self.secrets.extend(found.drain(..).map(|secret| (start, secret)));
        });
        if !text.is_complete {
            self.hold_from = self.hold_from.min(text.bytes.len() - context::unmarked_start(text));
        }
    }

    /// The text may end inside a keyword, or inside the prefix of a token or a placeholder.
    fn hold_cut_prefix(&mut self, text: Text, from: usize) {
        let tail = text.bytes.len().saturating_sub(MAX_KEYWORD).max(from)..text.bytes.len();
        self.resume_from = self.resume_from.min(tail.start);
        let could_begin = |&start: &usize| {
            let (before, rest) = (text.before(start, 16), text.after(start));
            let begins = |prefix: &str| prefix.as_bytes().starts_with(rest);
            begins(placeholder::START)
                || token::prefixes_like(rest).any(|(prefix, _)| {
                    begins(prefix) && !prefix.ends_with('/') && token::may_follow(prefix, before)
                })
        };
        self.hold_from = self.hold_from.min(tail.clone().find(could_begin).unwrap_or(tail.end));
    }
}
