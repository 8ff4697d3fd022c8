//! A weak secret is masked only as a whole word.

use detect::Text;

use super::index::Hit;
use super::needle::Form;

/// Drops the weak hits that are part of a longer word. Another secret beside one is no such word,
/// so a stream waits to see whether one follows.
pub fn keep(hits: Vec<Hit>, text: Text, hold_from: &mut usize) -> Vec<Hit> {
    let (weak, mut kept): (Vec<_>, _) = hits.into_iter().partition(|hit| hit.form == Form::Word);
    if weak.is_empty() {
        return kept;
    }
    let mut is_masked = vec![false; text.bytes.len()];
    for hit in &kept {
        is_masked.get_mut(hit.span.clone()).unwrap_or_default().fill(true);
    }
    let is_plain_at = |at: usize| is_masked.get(at) == Some(&false);

    for hit in weak {
        let (before, inside) = (text.before(hit.span.start, 3), text.get(hit.span.clone()));
        // Of a letter that takes two bytes, the first tells.
        let previous = before.iter().rfind(|&&byte| !(0x80..0xc0).contains(&byte));
        let follows_escape_or_flag =
            matches!(before, [.., b'\\', _] | [b'%', _, _] | [b' ', b'-', b'p']);
        let joins_previous = is_letter(previous)
            && is_letter(inside.first())
            && !follows_escape_or_flag
            && is_plain_at(hit.span.start - 1);
        let joins_next = is_letter(text.after(hit.span.end).first())
            && inside.last().is_some_and(|last| !last.is_ascii_punctuation());
        if joins_next && !text.is_complete && hit.span.end >= *hold_from {
            *hold_from = hit.span.start.min(*hold_from);
        }
        if !(joins_previous || (joins_next && is_plain_at(hit.span.end))) {
            kept.push(hit);
        }
    }
    kept
}

/// A digit, or a letter of the Latin, Greek or Cyrillic script.
fn is_letter(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || (0xc3..=0xd4).contains(&byte))
}
