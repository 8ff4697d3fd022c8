//! Splits a value into the parts that are worth masking.

use detect::discover::private_keys;
use detect::formats::private_key;
use detect::formats::token::public_length;
use detect::names::vocabulary::{Certainty, Kind, kind_of_word};
use detect::names::words::last_word;
use detect::values::{literal, opaque, path, strength};
use detect::variables::no_secret;
use detect::variables::{CREDENTIAL_NAME, secret_parts};
use detect::{FoundBy, KeyLine, Level, MatchScope, Span, Text, pieces};

/// Anything shorter turns up in innocent text.
pub const MIN_SECRET: usize = 8;
/// The same for a value that someone has declared to be a secret.
pub const MIN_DECLARED: usize = 4;

#[derive(Default)]
pub struct Part {
    pub text: String,
    /// The spans of which a piece is enough to match. All else matches only with the whole.
    pub random: Vec<Span>,
    /// Whether it is made of words. A piece of it then matches only in base64 or hex.
    pub is_phrase: bool,
    /// Whether it is a line of a private key that the public key has too, inside a longer line.
    pub is_public_line: bool,
    /// For a line of a private key, the line that stands for all of that key.
    pub key: Option<String>,
    pub scope: MatchScope,
}

impl Part {
    /// For a value from a source or a login, or one that was handed over.
    pub fn new(text: &str) -> Self {
        match strength::match_scope(text, true) {
            MatchScope::Everywhere => Self::with_pieces(text),
            _ if is_dense_with_symbols(text) => Self::with_pieces(text),
            scope => Self { is_phrase: true, scope, ..Self::whole(text) },
        }
    }

    fn with_pieces(text: &str) -> Self {
        let start = public_length(text);
        let rest = text.get(start..).unwrap_or_default();
        let share = strength::word_share(rest);
        let opaque = opaque::spans(rest);
        let is_all_random = share < 1.0 / 3.0
            || (opaque.is_empty() && share < 2.0 / 3.0)
            || literal::has_many_symbols(rest)
            || is_dense_with_symbols(rest);
        let random: Vec<Span> = if is_all_random {
            Vec::from_iter(Some(start..text.len()))
        } else {
            opaque.iter().map(|span| start + span.start..start + span.end).collect()
        };
        // A piece such as `abcdefghijkl` would match the alphabet wherever it is written out.
        let outside_sequences = |span: &Span| {
            let (offset, random) = (span.start, text.get(span.clone()).unwrap_or_default());
            let pieces = literal::outside_sequences(random).into_iter();
            let kept = pieces.filter(move |it| it.len() == random.len() || it.len() >= 12);
            kept.map(move |piece| offset + piece.start..offset + piece.end)
        };
        let random: Vec<Span> = random.iter().flat_map(outside_sequences).collect();
        Self { is_phrase: random.is_empty(), random, ..Self::whole(text) }
    }

    /// A short line with nothing private in it is not learned, as a certificate may have it whole.
    pub fn of_key(line: &str, KeyLine { private, key }: KeyLine) -> Option<Self> {
        let is_public_line = private.is_empty();
        if is_public_line && line.len() < 64 {
            return None;
        }
        Some(Self { random: vec![private], is_public_line, key: Some(key), ..Self::whole(line) })
    }

    pub fn whole(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Whether `text` has the symbols of a password generated from all of printable ASCII. Its runs
/// of letters are too short to measure their randomness.
fn is_dense_with_symbols(text: &str) -> bool {
    const MIN_DISTINCT_SYMBOLS: u32 = 5;

    let symbols = || text.bytes().filter(u8::is_ascii_punctuation);
    let distinct_symbols = symbols().fold(0u128, |set, byte| set | 1 << byte);
    distinct_symbols.count_ones() >= MIN_DISTINCT_SYMBOLS
        && symbols().count() * 4 >= text.len()
        && strength::word_share(text) < 2.0 / 3.0
}

/// The parts of a value that someone has declared to be a secret, whatever it looks like.
pub fn of_declared(value: &str) -> Vec<Part> {
    let widened =
        |it: Part| if it.scope == MatchScope::AsWord { Part::with_pieces(&it.text) } else { it };
    of_handed_over(value).into_iter().map(widened).collect()
}

/// The same for a value that the user typed or fetched, where `postgres` would mangle every output.
pub fn of_typed(value: &str) -> Vec<Part> {
    let is_one_word = value.len() <= 12
        && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && literal::is_plain_words(value);
    if is_one_word || (value.len() < 20 && literal::is_default(value)) {
        return Vec::new();
    }
    let mut parts = of_handed_over(value);
    for part in parts.iter_mut().filter(|part| part.key.is_none()) {
        part.scope = strength::match_scope(&part.text, true);
    }
    parts
}

fn of_handed_over(value: &str) -> Vec<Part> {
    let value = value.trim();
    let mut parts = of_variable(None, value);
    let is_learned = |line: &str| line.is_empty() || parts.iter().any(|part| part.text == line);
    let is_covered = !key_lines(value).is_empty() || value.lines().map(str::trim).all(is_learned);
    if !is_covered && value.chars().count() >= MIN_DECLARED {
        parts.push(Part { is_phrase: value.len() >= MIN_SECRET, ..Part::whole(value) });
    }
    parts
}

/// The parts of a secret that its format or context gave away.
pub fn of_discovered(text: &str, is_vouched_for: bool) -> Vec<Part> {
    if text.len() < MIN_SECRET {
        return Vec::new();
    }
    if literal::is_plain_words(text)
        || strength::match_scope(text, is_vouched_for) == MatchScope::InPlace
    {
        return vec![Part { scope: MatchScope::InPlace, ..Part::whole(text) }];
    }
    let Some(decoded) = literal::decoded(text) else { return vec![Part::new(text)] };
    // What base64 holds is masked too. Its public parts, such as a user's name, are not.
    let mut inner = of_variable(Some(""), &decoded);
    if inner.is_empty() {
        let password = decoded.split_once(':').map_or(&*decoded, |(_, password)| password);
        inner.extend(long_lines(password).take(1).map(Part::new));
    }
    let outer = if inner.is_empty() { Part::new(text) } else { Part::whole(text) };
    [outer].into_iter().chain(inner).collect()
}

/// The parts of a variable's value. Without a `name`, it is treated as under a credential's name.
pub fn of_variable(name: Option<&str>, value: &str) -> Vec<Part> {
    let value = value.trim();
    let is_credential = name.is_none_or(|name| CREDENTIAL_NAME.check(name, value).is_some());
    let name = name.unwrap_or_default();

    // In base64, every PEM file starts alike. Only a key's own bytes count, and the value as a whole.
    let pem = value.starts_with("LS0tLS1C").then(|| literal::decoded(value)).flatten();
    if let Some(lines) = pem.map(|text| key_lines(&text)) {
        let whole = (is_credential || !lines.is_empty()).then(|| Part::whole(value));
        let private = lines.into_iter().filter(|line| !line.is_public_line);
        return whole.into_iter().chain(private).collect();
    }
    let mut parts = key_lines(value);
    if parts.is_empty() && is_credential {
        return of_credential(name, value);
    }
    if parts.is_empty() {
        return inner_secrets(name, value);
    }

    // A key may come in a whole file, with other secrets and with settings that are public.
    for text in private_key::outside_armour(value) {
        parts.extend(inner_secrets(name, text));
        if is_credential {
            let random = opaque::spans(text).into_iter().filter_map(|span| text.get(span));
            parts.extend(random.flat_map(long_lines).map(Part::new));
        }
    }
    parts
}

/// The parts of a value that is secret as a whole, and has no private key.
fn of_credential(name: &str, value: &str) -> Vec<Part> {
    let mut parts = inner_secrets(name, value);
    // Around the secret parts of a URL or a header stands text that is public. A generated key has
    // an `@`, an `=`, a quote or a space only by chance.
    let is_one_secret =
        parts.is_empty() || literal::has_many_symbols(value) || !has_public_text(value, &parts);
    let new_part = if is_one_secret { Part::new } else { Part::whole };
    parts.extend(long_lines(value).map(new_part));

    let is_password = kind_of_word(last_word(name), Certainty::Likely) == Some(Kind::Password);
    if is_password && is_passphrase(value) {
        parts.push(Part::new(value));
    }
    parts
}

/// Whether `value` has a URL scheme or a readable word outside its secret `parts`.
fn has_public_text(value: &str, parts: &[Part]) -> bool {
    /// A value with more parts than this is a document or a list.
    const MAX_PARTS: usize = 8;

    if value.contains("://") || value.contains('\n') || parts.len() > MAX_PARTS {
        return true;
    }
    let rest = parts.iter().fold(value.to_owned(), |rest, part| rest.replace(&part.text, " "));
    let mut words = pieces(&rest, |byte| byte.is_ascii_alphanumeric()).map(|(_, word)| word);
    words.any(|word| word.len() >= 3 && !Level::NO_CLEAR_WORD.is_met_by(word))
        && !Level::GENERATED.is_met_by(&rest)
}

fn is_passphrase(value: &str) -> bool {
    value.len() >= 12
        && value.contains(' ')
        && literal::is_plain_words(value)
        && !literal::is_default(value)
}

fn inner_secrets(name: &str, text: &str) -> Vec<Part> {
    let secrets = secret_parts(name, text);
    secrets.iter().flat_map(|secret| long_lines(secret)).map(Part::new).collect()
}

fn key_lines(value: &str) -> Vec<Part> {
    if !value.contains(private_key::MARK) {
        return Vec::new();
    }
    let found = private_keys(Text::whole(value)).into_iter();
    let lines = found.filter_map(|(_, found)| match found.found_by {
        FoundBy::PrivateKey(line) => Part::of_key(value.get(found.span)?, line),
        _ => None,
    });
    lines.collect()
}

/// Output is cut and numbered by line, so each line of a secret is one of its own.
fn long_lines(text: &str) -> impl Iterator<Item = &str> {
    // A whole file, such as a kubeconfig, has lines that every file of its kind has.
    let is_document = text.contains('\n');
    let is_fixed = move |line: &str| {
        is_document && (line.contains(": ") || line.ends_with(':')) && no_secret::is_plain(line)
    };
    let lines = text.lines().map(str::trim);
    lines.filter(move |line| !is_ordinary(line) && !line.starts_with("-----") && !is_fixed(line))
}

/// Short texts, numbers, paths, and a plain word or two: masking those would mangle other text.
fn is_ordinary(text: &str) -> bool {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit() || b".-: ".contains(&byte));
    text.len() < MIN_SECRET || is_number || literal::is_plain_words(text) || path::is_path(text)
}
