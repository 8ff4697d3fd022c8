//! Reads names and values from a file of secrets, tolerantly.
//!
//! A parser drops comments, repeated names and broken lines. A reader still sees those, so a secret
//! in one is still a secret. Where programs disagree on what a line means, each reading is given.

use detect::names::words::is_key_character;
use detect::syntax::dotenv::Loader;
use detect::syntax::quoting::Quoting;
use detect::values::{opaque, path};
use strum::VariantArray;

use crate::classification::EXEMPTION;
use crate::files::{FileKind, kind_of};

/// What a shell's script may have before a name.
const DECLARATIONS: &[&str] = &["export ", "set ", "declare -x ", "$env:"];

/// A text in backticks is a command if it starts with one of these.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "aws", "az", "bw", "cat", "curl", "date", "doppler", "echo", "gcloud", "gh", "git", "gopass", "gpg",
    "head", "heroku", "kubectl", "node", "op", "openssl", "pass", "printf", "python", "security", "sops",
    "terraform", "vault",
];

#[derive(Clone, Default)]
pub struct Entry {
    pub label: String,
    /// What says whether the value is a secret. There is none if it is known to be one.
    pub name: Option<String>,
    pub value: String,
    /// Whether a comment on its line exempts it from `check`.
    pub is_exempt: bool,
    pub is_single_quoted: bool,
}

pub fn of(path: &str, text: &str) -> Vec<Entry> {
    match path.rsplit('.').next() {
        Some("json") => of_json(text),
        Some("key") => vec![of_whole(path, text)],
        _ => of_lines(text),
    }
}

/// The lines of a `.env` that give a variable a value: its name, and each reading of that value.
pub fn settings(text: &str) -> impl Iterator<Item = (String, Vec<String>)> {
    text.lines().filter(|line| !is_comment(line)).filter_map(|line| {
        let entries = of_lines(line);
        let name = entries.first()?.label.clone();
        let readings: Vec<String> = entries.into_iter().map(|entry| entry.value).collect();
        readings.iter().any(|value| !value.is_empty()).then_some((name, readings))
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', ';', '/'])
}

/// All of the file is the secret.
pub fn of_whole(path: &str, text: &str) -> Entry {
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    Entry { label: file_name.into(), name: None, value: text.into(), ..Entry::default() }
}

/// Whether a file without entries is in a form that we cannot read. A script may well have none.
pub fn should_have_entries(path: &str, text: &str) -> bool {
    let has_content =
        text.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    has_content && kind_of(path.as_ref()) == Some(FileKind::Env) && !path.ends_with(".envrc")
}

/// `NAME=value` and `NAME: value`, each line by itself.
fn of_lines(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        offset += line.len();
        let content = line.trim_start_matches([' ', '\t', '\u{a0}', '#', ';', '/', '\u{feff}']);
        let declared = DECLARATIONS.iter().find_map(|keyword| content.strip_prefix(keyword));
        let content = declared.map_or(content, str::trim_start);
        let is_name_character =
            |c: char| c.is_alphabetic() || u8::try_from(c).is_ok_and(is_key_character);
        let (name, rest) =
            content.split_at(content.find(|c| !is_name_character(c)).unwrap_or(content.len()));
        let rest = rest.trim_start();
        let Some(value) = rest.strip_prefix(['=', ':']).filter(|_| !name.is_empty()) else {
            continue;
        };

        let value = value.trim_start_matches([' ', '\t', '\u{a0}']);
        let mut values = readings(value, text.get(offset - value.len()..).unwrap_or_default());
        // A comment such as `# Token: see the wiki` is a sentence.
        if is_comment(line) {
            let is_setting = rest.starts_with('=');
            values.retain(|value| {
                (is_setting && !value.contains(' ')) || !opaque::spans(value).is_empty()
            });
        }
        let is_exempt = line.contains(EXEMPTION);
        let is_single_quoted = value.starts_with('\'');
        let entry = |value| Entry {
            label: name.into(),
            name: Some(name.into()),
            value,
            is_exempt,
            is_single_quoted,
        };
        entries.extend(values.into_iter().map(entry));
    }
    entries
}

/// What a value may mean: as it is written, and to each loader. `line` is the rest of its line, and
/// `file` the rest of the file.
fn readings(line: &str, file: &str) -> Vec<String> {
    let line = line.trim_end();
    let written = as_written(line);
    if line.starts_with('`') && written.is_some_and(is_command) {
        return Vec::new();
    }
    let mut readings = Vec::from_iter(written.map(String::from));
    if line.ends_with('\\') {
        readings.extend(list_continued_lines(file));
    }
    for reading in Loader::VARIANTS.iter().filter_map(|loader| loader.read(file)) {
        // Python and Compose take backticks as text.
        if !readings.contains(&reading) && !reading.starts_with('`') {
            readings.push(reading);
        }
    }
    // A document in quotes, such as a kubeconfig, is judged whole, and not by its first line.
    if let Some(first_line) = written.filter(|text| text.contains(": "))
        && readings.iter().any(|reading| reading.starts_with(&format!("{first_line}\n")))
    {
        readings.retain(|reading| reading != first_line);
    }
    readings
}

/// A shell runs the text in backticks, whereas dotenv and Node treat them as quotes.
fn is_command(text: &str) -> bool {
    let mut words = text.split(' ');
    let program = words.next().unwrap_or_default();
    COMMANDS.contains(&program)
        || path::is_path(program)
        || words.any(|word| word.starts_with('-') || word == "|" || path::is_path(word))
}

/// Returns each line of a value that backslashes continue, since output may show one alone.
fn list_continued_lines(rest_of_file: &str) -> Vec<String> {
    const MAX_LINES: usize = 64;

    let mut lines = Vec::new();
    for line in rest_of_file.lines().take(MAX_LINES).map(str::trim) {
        lines.push(line.trim_matches(['\\', '"', '\'']).to_owned());
        if !line.ends_with('\\') {
            break;
        }
    }
    lines
}

/// A line's value without its quotes and its comment, and with its escapes as they are.
fn as_written(line: &str) -> Option<&str> {
    let Some(quote @ (b'"' | b'\'' | b'`')) = line.bytes().next() else {
        let before_comment = line.split(" #").next()?.split("\t#").next()?;
        return Some(before_comment.trim());
    };
    let inside = line.get(1..)?;
    let is_before_comment = |close: &usize| {
        inside.get(close + 1..).is_some_and(|rest| rest.trim_start().starts_with('#'))
    };
    let close = Quoting::of_code(quote).close(inside.as_bytes()).ok().filter(is_before_comment);
    // A quote that is never closed must not swallow the lines that follow.
    let end = close.or(inside.rfind(char::from(quote))).unwrap_or(inside.len());
    inside.get(..end)
}

/// Each string under its own key. Comments, trailing commas and missing brackets do no harm.
fn of_json(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    // The key of each open object or list, and the key that was read last.
    let (mut parents, mut key) = (Vec::<String>::new(), String::new());
    let mut arguments: Vec<String> = Vec::new();
    let mut rest = text;
    while let Some(at) = rest.find(['"', '{', '[', '}', ']']) {
        let (mark, after) = rest.get(at..).unwrap_or_default().split_at(1);
        rest = after;
        let parent = parents.last().map_or("", String::as_str);
        match mark {
            "{" | "[" => parents.push(std::mem::take(&mut key)),
            "}" | "]" => {
                // As a command line, so that `--token` stands before its value.
                let owner = parents.iter().nth_back(1).map_or("", String::as_str);
                entries.extend(json_entry(owner, "args", std::mem::take(&mut arguments).join(" ")));
                parents.pop();
                key.clear();
            }
            _ => {
                let (string, after) = json_string(after);
                rest = after;
                if after.trim_start().starts_with(':') {
                    key = string;
                } else if parent == "args" && key.is_empty() {
                    arguments.push(string);
                } else if key.is_empty() {
                    entries.extend(json_entry("", parent, string));
                } else {
                    entries.extend(json_entry(parent, &std::mem::take(&mut key), string));
                }
            }
        }
    }
    entries
}

/// Takes the text after an opening quote. A string that is not closed ends with its line.
fn json_string(text: &str) -> (String, &str) {
    let (Ok(end) | Err(end)) = Quoting::of_code(b'"').close(text.as_bytes());
    let (raw, after) = text.split_at(end);
    let string = serde_json::from_str(&format!("\"{raw}\"")).unwrap_or_else(|_| raw.to_owned());
    (string, after.get(1..).unwrap_or_default())
}

fn json_entry(parent: &str, key: &str, value: String) -> Option<Entry> {
    // Pi runs a value that starts with `!` as a command.
    if value.is_empty() || value.starts_with('!') {
        return None;
    }
    // No label is longer, and a huge key must not be copied for each of its values.
    let [parent, key] =
        [parent, key].map(|text| text.get(..text.floor_char_boundary(200)).unwrap_or(text));
    let is_variable = !key.contains(|c: char| c.is_ascii_lowercase());
    let label =
        if is_variable || parent.is_empty() { key.into() } else { format!("{parent}.{key}") };
    // Pi's `auth.json` keeps OAuth's two tokens under these keys.
    let name = (key != "access" && key != "refresh").then(|| key.into());
    Some(Entry { label, name, value, ..Entry::default() })
}
