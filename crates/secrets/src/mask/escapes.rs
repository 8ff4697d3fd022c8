//! A secret as JSON, URLs, shells and XML escape it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// The text itself, and each way to escape it. Some may be equal. `is_as_written` says that the text
/// has the escapes of the string that it was read from.
pub fn escapes(text: &str, is_as_written: bool) -> Vec<String> {
    let mut all = vec![text.to_owned()];
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return all;
    }
    all.extend(in_json(text));
    all.extend(in_urls(text));
    all.extend(with_backslashes(text));
    all.extend(in_single_quotes(text, is_as_written));
    all.extend(in_xml(text));
    all
}

fn in_json(text: &str) -> [String; 4] {
    let usual = json(text, |_| false);
    let as_php = usual.replace('/', "\\/");
    let as_python = json(text, |c| !c.is_ascii());
    let as_go = json(text, |c| "&<>".contains(c));
    [usual, as_php, as_python, as_go]
}

/// `is_written_as_code` says which characters get a `\u`, besides the control characters.
fn json(text: &str, is_written_as_code: fn(char) -> bool) -> String {
    let mut json = String::new();
    for c in text.chars() {
        match c {
            '"' | '\\' => json.extend(['\\', c]),
            '\t' => json += "\\t",
            _ if c.is_control() || is_written_as_code(c) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    json += &format!("\\u{unit:04x}");
                }
            }
            _ => json.push(c),
        }
    }
    json
}

fn in_urls(text: &str) -> [String; 5] {
    const STRICT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    const COMPONENT: &AsciiSet =
        &STRICT.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

    let strict = utf8_percent_encode(text, STRICT).to_string();
    let as_javascript = utf8_percent_encode(text, COMPONENT).to_string();
    let in_path = strict.replace("%2F", "/");
    let in_form = strict.replace("%20", "+");
    let as_curl = utf8_percent_encode(text, STRICT).map(|piece| match piece {
        "%20" => "+".into(),
        _ if piece.starts_with('%') => piece.to_lowercase(),
        _ => piece.to_owned(),
    });
    [strict, as_javascript, in_path, in_form, as_curl.collect()]
}

fn with_backslashes(text: &str) -> [String; 4] {
    let octal = |byte: u8| match byte {
        ..128 => String::from(char::from(byte)),
        _ => format!("\\{byte:o}"),
    };
    [
        backslashed(text, "\"$\\`"),                   // export -p
        backslashed(text, " !\"$&'()*,;<>?[\\]^`{|}"), // printf %q
        backslashed(text, "\\'"),                      // JavaScript and Python
        text.bytes().map(octal).collect(),             // $'…'
    ]
}

fn backslashed(text: &str, special: &str) -> String {
    let mut result = String::new();
    for c in text.chars() {
        if special.contains(c) {
            result.push('\\');
        }
        result.push(c);
    }
    result
}

/// As `set -x` writes it, and as YAML and SQL do.
fn in_single_quotes(text: &str, is_as_written: bool) -> [String; 2] {
    // A text that ends in an escaped quote would take the closing quote of its own string with it.
    let ends_escaped = is_as_written && (text.ends_with("\\'") || text.ends_with("''"));
    let quotes_as = |quote| if ends_escaped { text.into() } else { text.replace('\'', quote) };
    // Likewise `\'` at the start would take the opening quote of a YAML string.
    let traced = quotes_as("'\\''");
    let traced = traced.strip_prefix("\\'").unwrap_or(&traced);
    [traced.into(), quotes_as("''")]
}

fn in_xml(text: &str) -> Vec<String> {
    let content = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let attribute = content.replace('"', "&quot;");
    let apostrophes = ["&apos;", "&#39;", "&#x27;", "'"];
    let attributes = apostrophes.map(|apostrophe| attribute.replace('\'', apostrophe));
    attributes.into_iter().chain([content]).collect()
}
