//! Decides which of several overlapping matches become placeholders.

use std::cmp::Reverse;

use detect::Span;

use super::Progress;

/// What a match is. Of two with the same span, the lesser wins.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub enum Subject {
    /// A placeholder that the text already has. It stays as it is.
    Placeholder,
    /// The secret with this id.
    Known(usize),
    /// A secret that showed itself and was not learned, with its label.
    Unlearned(String),
}

pub struct Match {
    pub span: Span,
    pub subject: Subject,
    /// Where a search must start to find it again.
    pub found_from: usize,
}

impl Match {
    pub fn new(span: Span, subject: Subject) -> Self {
        Self { found_from: span.start, span, subject }
    }
}

/// Covers every match that starts before `hold_from`, the longest first where they overlap.
pub fn choose(mut matches: Vec<Match>, from: Progress, hold_from: usize) -> (Vec<Match>, Progress) {
    matches.sort_by_key(|found| found.span.start);
    let mut matches = matches.into_iter().peekable();
    let mut settled = from.settled;
    let mut chosen = Vec::new();
    while let Some(first) = matches.peek() {
        // Of a match that an earlier one overlaps, only the rest is still to be covered.
        let start = first.span.start.max(settled);
        if start >= hold_from {
            break;
        }
        let rivals = std::iter::from_fn(|| matches.next_if(|found| found.span.start <= start));
        let longest = rivals.map(|found| (Reverse(found.span.end), found.subject)).min();
        if let Some((Reverse(end), subject)) = longest
            && end > start
        {
            chosen.push(Match::new(start..end, subject));
            settled = end;
        }
    }
    // The next search must find the matches that are left again.
    let waiting = matches.filter(|found| found.span.end > settled);
    let resume_from = waiting.map(|found| found.found_from).fold(hold_from, usize::min);
    (chosen, Progress { settled: settled.max(hold_from), resume_from })
}
