//! Finds runs of needles in a text, in a time that hardly depends on how many there are.
//!
//! Any run of twelve bytes holds a gram of eight that starts at a multiple of five. So only every
//! fifth place of the text is looked up, and a gram that is known is extended both ways.
//!
//! The *needles* are the byte strings to look for, and a *gram* is a few bytes in a row. A needle that
//! may match with fewer than twelve bytes needs a narrower gram and a shorter stride, so there are
//! three tables: `long`, `short` and `tiny`. `suffixes.rs` is such a table.
//!
//! The search may find one run several times, but must not miss one. In a stream, it also says where
//! a run begins that more text could complete.

use detect::{Span, Text};

use super::needle::{Form, Needle, RUN, Run};
use super::suffixes::{NEIGHBOURS, Suffixes};
use crate::parts::MIN_SECRET;

/// For runs of at least 12, 8 and 4 bytes: a gram's width and the stride add up to one more.
const STRIDES: [usize; 3] = [5, 3, 1];

/// A run this long is a match for certain, so the places in the middle of it are not looked up.
const LONG_RUN: usize = 512;

pub struct Hit {
    pub span: Span,
    pub secret: usize,
    pub form: Form,
}

#[derive(Clone, Default)]
pub struct Index {
    /// The texts of all needles, each followed by a NUL.
    texts: String,
    /// Each with its span of those texts, and with its secret.
    needles: Vec<(Needle<Span>, usize)>,
    long: Suffixes<8>,
    short: Suffixes<6>,
    tiny: Suffixes<4>,
}

/// The hits in a text, and the first place where what follows the text could make or change one.
pub struct Hits {
    pub hits: Vec<Hit>,
    pub hold_from: usize,
}

impl Index {
    pub fn add(&mut self, Needle { text, min, form }: Needle, secret: usize) {
        let start = self.texts.len();
        self.texts.push_str(&text);
        self.texts.push('\0');
        // The last run starts at `len - min`, and is looked up within a stride of that.
        let places = |stride: usize| start as u32..(start + text.len() - min + stride) as u32;
        let texts = self.texts.as_bytes();
        match min {
            RUN.. => self.long.add(texts, places(STRIDES[0]), min > RUN),
            MIN_SECRET.. => self.short.add(texts, places(STRIDES[1]), min > RUN),
            _ => self.tiny.add(texts, places(STRIDES[2]), min > RUN),
        }
        self.needles.push((Needle { text: start..start + text.len(), min, form }, secret));
    }

    /// Makes what has been added ready for a search.
    pub fn sort(&mut self) {
        let texts = self.texts.as_bytes();
        self.long.sort(texts);
        self.short.sort(texts);
        self.tiny.sort(texts);
    }

    /// Finds the runs that reach past `from`.
    pub fn search(&self, text: Text, from: usize) -> Hits {
        let hold_from = if text.is_complete { text.bytes.len() } else { self.cut_run(text.bytes) };
        let mut found = Hits { hits: Vec::new(), hold_from };
        let from = from.saturating_sub(RUN);
        self.sample::<8, { STRIDES[0] }>(&self.long, text, from, &mut found);
        self.sample::<6, { STRIDES[1] }>(&self.short, text, from, &mut found);
        self.sample::<4, { STRIDES[2] }>(&self.tiny, text, from, &mut found);
        found
    }

    fn sample<const WIDTH: usize, const STRIDE: usize>(
        &self,
        suffixes: &Suffixes<WIDTH>,
        text: Text,
        mut from: usize,
        found: &mut Hits,
    ) {
        // The runs that reach past the place being looked up: where each aligns, and its end.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut places = Vec::new();
        while let Some(at) = suffixes.next_candidate::<STRIDE>(text.bytes, from) {
            from = at + STRIDE;
            open.retain(|&(_, end)| end > at);
            self.candidates_at::<WIDTH, STRIDE>(suffixes, text, at, &mut places);
            for &(at, place) in &places {
                // Two candidates with the same difference lie on the same run.
                let alignment = at.wrapping_sub(place as usize);
                if open.iter().any(|&(other, _)| other == alignment) {
                    continue;
                }
                let Some((needle, position, secret)) = self.needle_at(place) else { continue };
                let run = Run::through(text.bytes, at, &needle, position);
                if run.span.len() >= RUN {
                    open.push((alignment, run.span.end));
                }
                let span = run.matched(text.bytes, &needle);
                let reaches_end = |span: &Span| span.end == text.bytes.len();
                let may_grow = reaches_end(&run.span) && run.could_match(&needle);
                if !text.is_complete && (may_grow || span.as_ref().is_some_and(reaches_end)) {
                    found.hold_from = found.hold_from.min(run.span.start);
                }
                if span.is_some() && run.span.end > at + LONG_RUN {
                    from = from.max(run.span.end - LONG_RUN / 2);
                }
                found.hits.extend(span.map(|span| Hit { span, secret, form: needle.form }));
            }
        }
    }

    /// Fills a list with pairs of an offset in the text and a place in the needles that may agree.
    fn candidates_at<const WIDTH: usize, const STRIDE: usize>(
        &self,
        suffixes: &Suffixes<WIDTH>,
        text: Text,
        at: usize,
        candidates: &mut Vec<(usize, u32)>,
    ) {
        let nearest = |at: usize| {
            let places = suffixes.nearest(self.texts.as_bytes(), text.after(at));
            places.map(move |place| (at, place))
        };
        candidates.clear();
        candidates.extend(nearest(at));
        // Among many that share this gram, the match may be one that agrees further back.
        if candidates.len() >= NEIGHBOURS {
            candidates.extend((at.saturating_sub(STRIDE - 1)..at).flat_map(nearest));
        }
    }

    /// The needle that a place is in, the position within it, and its secret.
    fn needle_at(&self, place: u32) -> Option<(Needle<&str>, usize, usize)> {
        let after = self.needles.partition_point(|(it, _)| it.text.start <= place as usize);
        let (Needle { text, min, form }, secret) = self.needles.get(after.checked_sub(1)?)?;
        let needle = Needle { text: self.texts.get(text.clone())?, min: *min, form: *form };
        Some((needle, place as usize - text.start, *secret))
    }

    /// Where the text ends in the start of a run that is still too short to be sampled.
    fn cut_run(&self, text: &[u8]) -> usize {
        let texts = self.texts.as_bytes();
        let could_begin = |start: &usize| {
            let tail = text.get(*start..).unwrap_or_default();
            let places = self.long.starting_with(texts, tail);
            let places = places.chain(self.short.starting_with(texts, tail));
            let places = places.chain(self.tiny.starting_with(texts, tail));
            let mut needles = places.filter_map(|place| self.needle_at(place));
            needles.any(|(needle, at, _)| at + needle.min.max(tail.len()) <= needle.text.len())
        };
        (text.len().saturating_sub(RUN - 1)..text.len()).find(could_begin).unwrap_or(text.len())
    }
}
