//! Is this random, or words? The one measure, and its levels.

use crate::pieces;

/// How random a text must be for some purpose. The levels are listed from least to most.
#[derive(Clone, Copy)]
pub struct Level {
    /// The [`evidence`] that a text of any length needs.
    bits: f32,
    /// What it needs besides, for each of its bytes.
    per_byte: f32,
}

impl Level {
    /// It is not clearly a word.
    pub const NO_CLEAR_WORD: Self = Self { bits: -2.0, per_byte: 0.0 };
    /// There is any evidence at all.
    pub const ODD: Self = Self { bits: 0.01, per_byte: 0.0 };
    /// It is no word of a phrase.
    pub const NO_WORD: Self = Self { bits: 1.5, per_byte: 0.0 };
    /// Nobody would read it as words or abbreviations.
    pub const UNREADABLE: Self = Self { bits: 4.0, per_byte: 0.0 };
    /// One run that a program made.
    pub const OPAQUE: Self = Self { bits: 3.0, per_byte: 1.0 / 3.0 };
    /// Several runs with symbols between them. Names have symbols too, so this needs more.
    pub const OPAQUE_JOINED: Self = Self { bits: 8.0, per_byte: 1.0 / 3.0 };
    /// All of it was generated, as a password is.
    pub const GENERATED: Self = Self { bits: 3.0, per_byte: 0.6 };
    /// It has a bit for each character, as base64 does.
    pub const DENSE: Self = Self { bits: 0.0, per_byte: 1.0 };

    pub fn needed(self, length: usize) -> f32 {
        self.bits + self.per_byte * length as f32
    }

    pub fn is_met_by(self, text: &str) -> bool {
        evidence(text) >= self.needed(text.len())
    }
}

/// Evidence, roughly in bits, that a text is random. Words get less than 0, and numbers 0.
pub(crate) fn evidence(text: &str) -> f32 {
    pieces(text, |byte| byte.is_ascii_alphanumeric()).map(|(_, run)| of_run(run)).sum()
}

/// For each letter, how surprising each next letter is, in bits, in the words that programmers
/// write. `scripts/letter-pairs.mjs` prints it.
#[rustfmt::skip]
const SURPRISE: [&[u8; 26]; 26] = [
    b"94449859597353959342667869", // a
    b"37773979378268379446399969", // b
    b"39583993494489289463599979", // c
    b"48751868289577479547478979", // d
    b"57436669799553857334867589", // e
    b"49783399299488389465499959", // f
    b"47792854399464579346499989", // g
    b"28882998399767399464599969", // h
    b"56455559999552369543959795", // i
    b"48882888486888358835364888", // j
    b"56651667388565668837686979", // k
    b"37752789298389379955579949", // l
    b"25872899398658439958499999", // m
    b"48444628486786579733669989", // n
    b"66557669696442559345455789", // o
    b"39773885498389349254599979", // p
    b"88888888668686888688086888", // q
    b"38662769396756379544668969", // r
    b"59482794396677549842477969", // s
    b"39682894299679489345598959", // t
    b"44565659599442749333999899", // u
    b"39791969299899499878899999", // v
    b"28773984398583389448898889", // w
    b"48393895399668629862799779", // x
    b"55564568399443529735786967", // y
    b"39971797399699479999799965", // z
];

/// The surprise of any letter in random text.
const RANDOM_SURPRISE: f32 = 4.7;
/// Words seldom change between letters and digits, or between cases, and random text often does.
const CHANGE: f32 = 2.5;

pub(crate) fn of_run(run: &str) -> f32 {
    let bytes = run.as_bytes();
    let earlier = [&b' '].into_iter().chain(bytes);
    let pairs = earlier.zip(bytes).zip(bytes.iter().skip(1));
    pairs.map(|((&earlier, &first), &second)| of_pair(earlier, first, second)).sum()
}

fn of_pair(earlier: u8, first: u8, second: u8) -> f32 {
    let (is_upper, is_lower) = (u8::is_ascii_uppercase, u8::is_ascii_lowercase);
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase().wrapping_sub(b'a'));
    let Some(surprise) = SURPRISE.get(index(first)).and_then(|row| row.get(index(second))) else {
        return if first.is_ascii_digit() == second.is_ascii_digit() { 0.0 } else { CHANGE };
    };
    if is_lower(&first) && is_upper(&second) {
        return CHANGE;
    }
    // A capital starts a word, as in `aBc`. In `ABc` and `aBC` it does not.
    let is_odd_capital = is_upper(&first)
        && earlier.is_ascii_alphabetic()
        && is_upper(&earlier) != is_upper(&second);
    f32::from(surprise - b'0') - RANDOM_SURPRISE + if is_odd_capital { CHANGE } else { 0.0 }
}
