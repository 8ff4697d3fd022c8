//! Whether a value is a real secret, or only stands where one would: a reference, a well-known
//! default, or a sample from a manual.

use data_encoding::BASE64_NOPAD;

use crate::values::{expression, opaque};
use crate::{Level, Span, pieces};

/// The words that defaults and samples are made of.
#[rustfmt::skip]
const DEFAULT_WORDS: &[&str] = &[
    "a", "abc", "access", "admin", "api", "app", "auth", "bar", "baz", "be", "change", "changed",
    "client", "code", "database", "db", "default", "demo", "dev", "development", "do", "dummy",
    "example", "fake", "foo", "for", "goes", "guest", "here", "in", "insecure", "insert", "is", "it",
    "jwt", "key", "least", "local", "long", "me", "mock", "my", "name", "new", "none", "not", "old",
    "only", "pass", "passwd", "password", "phrase", "placeholder", "please", "prod", "production",
    "put", "pw", "pwd", "qwerty", "random", "real", "redacted", "replace", "root", "salt", "sample",
    "secret", "secure", "session", "set", "some", "string", "strong", "super", "test", "testing",
    "the", "this", "to", "todo", "token", "top", "unsafe", "use", "user", "value", "very", "with",
    "word", "x", "your", "at", "characters", "chars", "ci", "tests", "unit", "should", "must",
    // Servers whose manuals use their own name as the password.
    "clickhouse", "elastic", "grafana", "influxdb", "keycloak", "mariadb", "minio", "mongo",
    "mongodb", "mssql", "mysql", "neo4j", "pg", "postgres", "postgresql", "rabbitmq", "redis",
];

/// The prefix of the secret key that `django-admin startproject` generates.
pub const DJANGO_PREFIX: &str = "django-insecure-";

/// The shortest run such as `abcdef` or `000000` that is taken to be no accident.
const MIN_SEQUENCE: usize = 6;

/// Whether a value names a secret that is kept elsewhere, or is a template for one.
pub fn is_reference(value: &str) -> bool {
    const STORES: [&str; 5] = ["op://", "vault:", "ref+", "arn:", "secretsmanager:"];
    const BRACKETS: [(&str, &str); 7] =
        [("$(", ")"), ("`", "`"), ("<", ">"), ("{", "}"), ("[", "]"), ("%", "%"), ("%(", ")s")];

    // `Bearer $TOKEN` is one too.
    let last_word = value.rsplit(' ').next().unwrap_or(value);
    let is_variable = last_word.strip_prefix('$').is_some_and(|name| {
        let name = name.strip_prefix("env:").unwrap_or(name);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && is_name(name)
    });
    let is_bracketed = BRACKETS.iter().any(|(open, close)| {
        value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).is_some_and(is_name)
    });
    let has_template = ["${", "{{", "#{", " $("].iter().any(|open| {
        let inner = value.split_once(open).and_then(|(_, rest)| rest.split_once(['}', ')']));
        inner.is_some_and(|(name, _)| is_name(name))
    });
    let is_expression =
        ["#{", "{{"].iter().any(|open| value.starts_with(open)) && value.ends_with('}');
    let is_in_store = STORES.iter().any(|at| value.starts_with(at));
    is_variable
        || is_expression
        || is_bracketed
        || has_template
        || is_in_store
        || expression::is_code(value)
}

/// Whether a text reads as a name or a command, where a random password has brackets by chance.
fn is_name(text: &str) -> bool {
    let is_constant = !text.contains(|c: char| c.is_ascii_lowercase()) && text.contains('_');
    let is_plain = |c: char| c.is_alphanumeric() || "_-.:/ ?".contains(c);
    text.contains(' ')
        || (text.chars().all(is_plain) && (is_constant || !Level::GENERATED.is_met_by(text)))
}

/// Whether a value is a well-known default or a sample, such as `Password123!` or `your-key-here`.
pub fn is_default(value: &str) -> bool {
    // In lower case and before a dot, the word is part of a host's name.
    if value.contains("EXAMPLE")
        || value == "p4ssw0rd"
        || (value.to_lowercase().contains("example") && !value.contains('.'))
        || says_it_is_a_sample(value)
    {
        return true;
    }
    let rest: Vec<_> =
        outside_sequences(value).into_iter().filter_map(|at| value.get(at)).collect();
    let rest = rest.join(" ").to_ascii_lowercase().replace("e2e", "dev");
    let is_cut = rest.len() < value.len();
    let unleet = rest.replace('0', "o").replace('3', "e").replace('@', "a").replace('$', "s");
    (is_cut && rest.len() < 12) || has_only_default_words(&rest) || has_only_default_words(&unleet)
}

/// Such as `only-for-local-runs-change-before-release`, or a wallet's `test test … junk`.
fn says_it_is_a_sample(value: &str) -> bool {
    const TELLING_WORDS: [&str; 6] =
        ["change", "dummy", "fake", "insecure", "placeholder", "replace"];

    if !value.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_ ".contains(&byte)) {
        return false;
    }
    let words = Vec::from_iter(value.split(['-', '_', ' ']));
    let usual = words.iter().filter(|word| DEFAULT_WORDS.contains(word)).count();
    let repeats = words.iter().filter(|word| Some(*word) == words.first()).count();
    let is_telling = words.iter().any(|word| TELLING_WORDS.contains(word));
    (is_telling && usual >= 3 && usual * 2 >= words.len()) || repeats > 10
}

/// Takes a text in lower case.
pub fn has_only_default_words(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let words = || pieces(text, |byte| byte.is_ascii_alphabetic()).map(|(_, word)| word);
    text.is_ascii()
        && text.len() <= 100
        && digits <= 5
        && words().any(|word| word.len() >= 3)
        && words().all(is_made_of_default_words)
}

fn is_made_of_default_words(word: &str) -> bool {
    // Each place that a row of such words reaches.
    let mut reached = vec![0];
    for start in 0..word.len() {
        if reached.contains(&start) {
            let rest = word.get(start..).unwrap_or_default();
            let fitting = DEFAULT_WORDS.iter().filter(|known| rest.starts_with(**known));
            reached.extend(fitting.map(|known| start + known.len()));
        }
    }
    reached.contains(&word.len())
}

/// What is left of a text without its runs such as `1234567890`, `abcdef` and `xxxxxx`.
pub fn outside_sequences(text: &str) -> Vec<Span> {
    let follows = |a: &u8, b: &u8| {
        let (a, b) = (a.to_ascii_lowercase(), b.to_ascii_lowercase());
        a.is_ascii_graphic()
            && (b == a || b == a + 1 || matches!((a, b), (b'9', b'0' | b'a') | (b'0', b'a')))
    };
    let mut spans = Vec::new();
    let (mut start, mut at) = (0, 0);
    for run in text.as_bytes().chunk_by(follows) {
        if run.len() >= MIN_SEQUENCE {
            spans.push(start..at);
            start = at + run.len();
        }
        at += run.len();
    }
    spans.push(start..text.len());
    spans.retain(|span| !span.is_empty());
    spans
}

/// Whether a text has a long random run, and is no sample such as `ghp_xxxx…` or `AKIA…EXAMPLE`.
pub fn is_random(text: &str) -> bool {
    let has_random_run = |piece: &str| {
        let kinds = piece.bytes().fold(0u128, |kinds, byte| kinds | 1 << (byte & 127));
        kinds.count_ones() >= 8 && !opaque::spans(piece).is_empty()
    };
    !text.contains("EXAMPLE")
        && outside_sequences(text).into_iter().filter_map(|at| text.get(at)).any(has_random_run)
}

/// Whether a text is random as a whole, as a generated password is. It may be short.
pub fn is_random_password(text: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| usize::from(text.as_bytes().iter().any(kind));
    let kinds = has(u8::is_ascii_lowercase) + has(u8::is_ascii_uppercase) + has(u8::is_ascii_digit);
    let is_pattern = ["a-z", "A-Z", "0-9"].iter().any(|class| text.contains(class));
    text.len() >= 8 && kinds >= 2 && !is_pattern && Level::GENERATED.is_met_by(text)
}

/// Whether a text is random in any of these senses, and so no word of a sentence.
pub fn is_one_random_word(text: &str) -> bool {
    !text.contains(char::is_whitespace)
        && (is_random_password(text) || is_random(text) || has_many_symbols(text))
}

/// Whether a text has the many different symbols of a generated key, such as Django's.
pub fn has_many_symbols(text: &str) -> bool {
    text.len() >= 20
        && !text.contains(|c: char| c.is_whitespace() || "\"':;,".contains(c))
        && "!@#$%^&*()=+".chars().filter(|&symbol| text.contains(symbol)).count() >= 3
        && Level::ODD.is_met_by(text.strip_prefix(DJANGO_PREFIX).unwrap_or(text))
}

pub const MIN_SYMBOL_KEY_LENGTH: usize = 32;

/// Whether `byte` is a letter, a digit, or one of the symbols of Django's keys.
pub fn is_symbol_key_byte(byte: u8) -> bool {
    let is_symbol =
        matches!(byte, b'!' | b'#'..=b'&' | b'('..=b'+' | b'-' | b'=' | b'@' | b'^' | b'_');
    byte.is_ascii_alphanumeric() | is_symbol
}

/// Whether `text` is a long generated key with symbols. With few symbols, it must be more random.
pub fn is_symbol_key(text: &str) -> bool {
    // A form body has only the other symbols, and a call ends in a parenthesis.
    let has_symbol = text.trim_end_matches(')').contains(['!', '@', '#', '$', '^', '*', '(', ')']);
    text.len() >= MIN_SYMBOL_KEY_LENGTH
        && has_symbol
        && text.bytes().all(is_symbol_key_byte)
        && (has_many_symbols(text) || Level::OPAQUE.is_met_by(text))
}

/// For a place that can only hold a password, as in a URL: whether this is a real one.
pub fn is_password(text: &str) -> bool {
    text.len() >= 6
        && text.contains(char::is_alphabetic)
        && !is_plain_words(text)
        && !text.contains(crate::placeholder::START)
        && !is_reference(text)
        && !is_default(text)
}

/// Whether a text has only letters and what joins words, and could be a name in code or prose.
pub fn is_words(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"- ".contains(&byte))
        && !Level::UNREADABLE.is_met_by(text)
}

/// A word or two. Masking those would mangle other text.
pub fn is_plain_words(text: &str) -> bool {
    text.len() < 20
        && text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_. ".contains(&byte))
        && !Level::UNREADABLE.is_met_by(text)
}

/// The text that a value is the base64 of, if it is.
pub fn decoded(value: &str) -> Option<String> {
    let bytes = BASE64_NOPAD.decode(value.trim_end_matches('=').as_bytes()).ok()?;
    let is_text = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    String::from_utf8(bytes).ok().filter(|_| is_text)
}
