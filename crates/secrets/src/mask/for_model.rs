//! What masking does besides for a model, which goes on to use its placeholders. These rules make a
//! stream wait for the end of each word, which a log that someone is watching should not.

use detect::formats::private_key::{self, is_base64};
use detect::values::literal;
use detect::{Discovery, FoundBy, KeyLine, Span, Text, pieces, split_bytes};

use crate::location::TextLocation;
use crate::parts::MIN_SECRET;
use crate::registry::Registry;
use crate::tags::Tagger;

/// A longer word is neither waited for nor covered whole.
const MAX_WORD: usize = 4096;

/// Where a stream's unfinished word starts, or the lines that the footer of a key may yet follow.
pub fn hold_from(text: Text) -> usize {
    let end = text.bytes.len();
    if text.is_complete {
        return end;
    }
    let word = text.run_before(end, MAX_WORD + 1, |byte| byte.is_ascii_graphic());
    let lines = private_key::lines_before(text, end);
    let first_line = lines.last().filter(|line| line.len() >= 64).map_or(end, |line| line.start);
    first_line.min(if word > MAX_WORD { end } else { end - word })
}

/// Learns a private key whose start is not shown from its footer.
pub fn learn_key_ends(registry: &mut Registry, text: Text, from: usize, source: &TextLocation) {
    for footer in private_key::footers(text, from) {
        let lines = private_key::lines_before(text, footer);
        let key = lines.last().map_or("", |first| text.str(first.clone()));
        for span in lines {
            let line = text.str(span.clone());
            if line.len() >= 64 || (line.len() >= MIN_SECRET && literal::is_random_password(line)) {
                let found =
                    private_key::line_at(span, KeyLine { private: 0..line.len(), key: key.into() });
                registry.learn_discovery(line, &found, source);
            }
        }
    }
}

/// Learns each word whose tag the history has from before a restart.
pub fn recall(registry: &mut Registry, text: Text, span: Span, source: &TextLocation) {
    for (word, found, is_from_user) in forgotten_words(text.get(span), &registry.tags.tagger) {
        // A tag is short, so one of the very many plain words of output could have it by chance.
        let is_plain = literal::is_plain_words(word);
        if !is_plain {
            let from = if is_from_user { &TextLocation::USERS_MESSAGE } else { source };
            registry.learn_discovery(word, &found, from);
        }
        // What an earlier version masked may be no secret now. Its placeholder must still restore.
        if !is_plain || !source.kind.is_passing_text() {
            registry.tags.remember(word, &found.label, None);
        }
    }
}

/// Each text that had one of these tags before a restart, with its word and whether the user gave it.
pub fn forgotten_words<'a>(bytes: &'a [u8], tagger: &Tagger) -> Vec<(&'a str, Discovery, bool)> {
    let mut found = Vec::new();
    if tagger.forgotten.is_empty() {
        return found;
    }
    for (span, word) in split_bytes(bytes, u8::is_ascii_whitespace) {
        if !(MIN_SECRET..MAX_WORD).contains(&word.len()) {
            continue;
        }
        let Ok(word) = str::from_utf8(word) else { continue };
        for reading in readings(word).filter(|text| text.len() >= MIN_SECRET) {
            let Some(old) = tagger.forgotten.get(&tagger.tag_of(reading)) else { continue };
            let discovery = Discovery {
                span: span.clone(),
                label: old.label.clone(),
                found_by: FoundBy::Login,
                rule: "recalled",
            };
            found.push((reading, discovery, old.is_from_user));
        }
    }
    found
}

/// Where in a word a secret may stand: between quotes, after a name, or among other symbols.
fn readings(word: &str) -> impl Iterator<Item = &str> {
    let quoted = word.split(['"', '\'', '`']).chain([word]);
    let values = quoted.clone().filter_map(|text| Some(text.split_once(['=', ':'])?.1));
    let runs = [&b"_-"[..], b"_-+/=.~"].into_iter().flat_map(|symbols| {
        pieces(word, |byte| byte.is_ascii_alphanumeric() || symbols.contains(&byte))
    });
    let all = quoted.chain(values).chain(runs.map(|(_, run)| run));
    all.flat_map(|text| [text, text.trim_end_matches(['.', ',', ';', ')', '?'])])
}

/// All of the base64 or hex around a match, so that copying the placeholder copies that word.
pub fn whole_word(text: Text, found: &Span) -> Span {
    let is_url_safe = !text.get(found.clone()).iter().all(|&byte| is_base64(byte));
    let symbols = if is_url_safe { b"-_" } else { b"+/" };
    let belongs = |byte: u8| byte.is_ascii_alphanumeric() || symbols.contains(&byte);
    let start = found.start - text.run_before(found.start, MAX_WORD, belongs);
    let end = text.run_end(found.end, MAX_WORD, belongs).unwrap_or(text.bytes.len());
    let padding = text.after(end).iter().take(2).take_while(|&&byte| byte == b'=').count();
    // A diff's `+` or the `n` of an escaped line break would make it no base64.
    let excess = (end + padding - start) % 4;
    let start = if padding > 0 || excess == 1 { found.start.min(start + excess) } else { start };
    if end - start >= MAX_WORD { found.clone() } else { start..end + padding }
}
