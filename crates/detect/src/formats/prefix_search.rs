//! Finds the offsets where a token's prefix may start, quickly.
//!
//! `aho-corasick` alone makes masking two to three times as slow, as there are too many prefixes for
//! its vector search. So this looks only in long runs of the bytes that tokens are made of. A test
//! checks that against the alphabet of every format.
//!
//! There are two filters, and neither may drop the start of a real token:
//!
//! 1. `starts_of_long_runs` tests 64 bytes at once, and keeps one bit for each. It passes only the
//!    offsets from which 20 bytes of a token's alphabet follow, with a byte that hex does not have.
//! 2. `offsets` looks the four bytes at each of those up in a table of the prefixes' hashes.

use std::sync::LazyLock;

use wide::u8x16;

use crate::formats::table;
use crate::{Span, Text};

/// The shortest token.
const RUN: usize = 20;

/// A hash of the first three of four bytes. Every prefix has three.
fn slot(bytes: [u8; 4]) -> usize {
    ((u32::from_le_bytes(bytes) << 8).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

/// For the hash of each prefix, the bits that its fourth byte may choose.
static STARTS_A_PREFIX: LazyLock<[u8; 1 << 14]> = LazyLock::new(|| {
    let mut table = [0; 1 << 14];
    for (prefix, _) in table::prefixes() {
        let Some((&[a, b, c], rest)) = prefix.as_bytes().split_first_chunk() else { continue };
        let bits = rest.first().map_or(u8::MAX, |fourth| 1 << (fourth % 8));
        if let Some(entry) = table.get_mut(slot([a, b, c, 0])) {
            *entry |= bits;
        }
    }
    table
});

/// The offsets at or after `from`, in order. Some have no whole prefix.
pub fn offsets(text: Text, from: usize) -> Vec<usize> {
    let table = &*STARTS_A_PREFIX;
    let mut offsets = Vec::new();
    starts_of_long_runs(text, from, |starts| {
        for (offset, &bytes) in text.get(starts.start..starts.end + 3).array_windows().enumerate() {
            let bits = table.get(slot(bytes)).copied().unwrap_or_default();
            if bits != 0 && bits >> (bytes[3] % 8) & 1 == 1 {
                offsets.push(starts.start + offset);
            }
        }
    });
    // A stream's last word may yet grow into a long run.
    if !text.is_complete {
        offsets.extend(text.bytes.len().saturating_sub(RUN - 1).max(from)..text.bytes.len());
    }
    offsets
}

/// Which of sixteen bytes belong in a run. `-./` stand just before the digits.
fn in_run(bytes: u8x16) -> u8x16 {
    within(lowercase(bytes), b'a', b'z') | within(bytes, b'-', b'9') | among(bytes, b"_+~%")
}

/// An id in hex has none of these, and every prefix but Square's `EAAA` has one. The 16 base64
/// characters after that prefix lack one with a probability of less than 1e-7.
fn marks(bytes: u8x16) -> u8x16 {
    within(lowercase(bytes), b'g', b'z') | among(bytes, b"_./~")
}

fn lowercase(bytes: u8x16) -> u8x16 {
    bytes | u8x16::splat(0x20)
}

fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes)
}

#[inline]
fn among(bytes: u8x16, symbols: &[u8]) -> u8x16 {
    symbols.iter().fold(u8x16::ZERO, |found, &symbol| found | bytes.simd_eq(u8x16::splat(symbol)))
}

/// Visits, in order, the offsets from which a run goes on for `RUN` bytes that have a mark.
fn starts_of_long_runs(text: Text, from: usize, mut visit: impl FnMut(Span)) {
    let (blocks, rest) = text.after(from).as_chunks::<64>();
    let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
    let (mut previous, mut previous_bits, mut previous_marks) = (&[0; 64], 0, None);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bits = bits_of(block, in_run);
        let mut ends = where_all_of_run(previous_bits, bits);
        // Most blocks have no long run, and then their marks are not needed.
        let block_marks = (ends != 0).then(|| bits_of(block, marks));
        if let Some(now) = block_marks {
            let before = previous_marks.unwrap_or_else(|| bits_of(previous, marks));
            ends &= where_any_of_run(before, now);
        }
        // Each stretch of set bits is a stretch of offsets at which such a run ends.
        while ends != 0 {
            let first = ends.trailing_zeros();
            let end = first + (ends >> first).trailing_ones();
            let block_start = from + 64 * index;
            visit(block_start + first as usize + 1 - RUN..block_start + end as usize + 1 - RUN);
            ends &= u64::MAX.checked_shl(end).unwrap_or(0);
        }
        (previous, previous_bits, previous_marks) = (block, bits, block_marks);
    }
}

/// Each shift widens the stretch that a bit speaks for by that many bytes: from 1 to [`RUN`].
const SHIFTS: [u32; 5] = [1, 2, 4, 8, 4];

/// Sets a byte's bit if it is set for all of the [`RUN`] bytes that end there.
fn where_all_of_run(previous_block: u64, block: u64) -> u64 {
    let both = u128::from(block) << 64 | u128::from(previous_block);
    let all = SHIFTS.iter().fold(both, |bits, shift| bits & bits << shift);
    (all >> 64) as u64
}

/// Sets a byte's bit if it is set for any of the [`RUN`] bytes that end there.
fn where_any_of_run(previous_block: u64, block: u64) -> u64 {
    let both = u128::from(block) << 64 | u128::from(previous_block);
    let any = SHIFTS.iter().fold(both, |bits, shift| bits | bits << shift);
    (any >> 64) as u64
}

/// One bit for each byte of a block, which is set if the byte passes a test.
#[inline]
fn bits_of(block: &[u8; 64], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let bits = |&sixteen: &[u8; 16]| u64::from(test(sixteen.into()).to_bitmask());
    block.as_chunks().0.iter().rev().fold(0, |all, sixteen| all << 16 | bits(sixteen))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_is_a_long_run_with_a_mark_in_its_prefix() {
        let passes =
            |test: fn(u8x16) -> u8x16, byte: u8| test(u8x16::splat(byte)).to_bitmask() != 0;
        for (prefix, format) in table::prefixes() {
            // `=` is the padding at a token's end.
            let symbols = format.symbols.bytes().filter(|&byte| byte != b'=');
            assert!(prefix.bytes().chain(symbols).all(|byte| passes(in_run, byte)), "{prefix}");
            let has_mark = prefix.bytes().take(RUN).any(|byte| passes(marks, byte));
            assert!(has_mark || prefix == "EAAA", "{prefix}");
            assert!(prefix.len() >= 3 && prefix.len() + format.length.start() >= RUN, "{prefix}");
        }
    }
}
