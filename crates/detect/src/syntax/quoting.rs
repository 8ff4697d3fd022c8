//! What a text means where it stands: in quotes, in a shell's line, or in a URL.

use percent_encoding::percent_decode_str;

use super::dotenv::Loader;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// Source code and JSON, where a backslash escapes.
    Code,
    Shell,
    /// As Node reads `.env`, with no escapes.
    DotEnv,
    Yaml,
}

impl Syntax {
    /// Goes by a file's name if that says, and otherwise by the line before the text.
    pub fn guess(path: &str, before: &str, text: &str) -> Self {
        let start =
            before.trim_end_matches(|c| !"'\"`".contains(c)).trim_end_matches(['\'', '"', '`']);
        let last_word = start.rsplit(' ').next().unwrap_or_default();
        match path.rsplit('.').next().unwrap_or_default() {
            "yml" | "yaml" => Self::Yaml,
            "sh" | "bash" | "envrc" => Self::Shell,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "tsx" | "py" | "json" => Self::Code,
            _ if last_word.ends_with('=') && !last_word.contains('(') => Self::DotEnv,
            _ if start.ends_with(": ") && !text.contains("\\'") => Self::Yaml,
            _ => Self::Code,
        }
    }
}

/// How a string in quotes is written.
#[derive(Clone, Copy)]
pub struct Quoting {
    pub quote: u8,
    /// How many backslashes stand before the closing quote: none, but in a string within a string.
    /// With no depth, a backslash escapes nothing.
    pub depth: Option<usize>,
    /// YAML and SQL write a single quote twice.
    pub doubles: bool,
    pub is_one_line: bool,
}

impl Quoting {
    pub fn of_code(quote: u8) -> Self {
        Self { quote, depth: Some(0), doubles: false, is_one_line: true }
    }

    /// One that may go on for several lines.
    pub fn of_lines(quote: u8, depth: Option<usize>) -> Self {
        Self { quote, depth, doubles: false, is_one_line: false }
    }

    /// Takes what follows the opening quote. Gives the place of the closing one, or else the place
    /// where the line or the bytes ended.
    pub fn close(self, bytes: &[u8]) -> Result<usize, usize> {
        let (mut at, mut backslashes) = (0, 0);
        while let Some(&byte) = bytes.get(at) {
            let is_escaped = self.depth.is_some_and(|depth| backslashes % (2 * depth + 2) != depth);
            let is_doubled =
                self.doubles && at > 0 && backslashes % 2 == 0 && bytes.get(at + 1) == Some(&byte);
            match byte {
                b'\n' | b'\r' if self.is_one_line => break,
                _ if byte == self.quote && is_doubled => at += 1,
                _ if byte == self.quote && !is_escaped => return Ok(at),
                _ => {}
            }
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
            at += 1;
        }
        Err(at)
    }
}

/// The quote that is open at the end of the start of a line.
pub fn open_quote(before: &str) -> Option<char> {
    let (earlier, rest) = before.split_at(before.rfind(['"', '\'', '`'])?);
    let opens = rest.len() == 1
        || earlier.is_empty()
        || earlier.ends_with([' ', '\t', '=', ':', '(', ',', '[', '{']);
    rest.chars().next().filter(|_| opens)
}

/// What a reader gets of a text that follows `before` on its line. It gets nothing if the text
/// would end its quotes, or be expanded.
pub fn unquoted(syntax: Syntax, before: &str, text: &str) -> Option<String> {
    let in_single_quotes = |escaped_quote: &str| {
        (!text.replace(escaped_quote, "").contains('\'')).then(|| text.replace(escaped_quote, "'"))
    };
    match (syntax, open_quote(before)) {
        (Syntax::Shell, quote) => {
            let quote = String::from_iter(quote);
            let word = format!("{quote}{text}{quote}");
            // The dot shows that the word went on to its end.
            Loader::Shell.read(&(word + "."))?.strip_suffix('.').map(String::from)
        }
        (Syntax::Yaml, Some('\'')) => in_single_quotes("''"),
        (Syntax::DotEnv, _) | (_, None) => Some(text.into()),
        (_, Some(quote)) => unescaped(text, quote).filter(|_| quote != '`' || !text.contains("${")),
    }
}

/// A string literal's value. There is none if the text ends the literal, or has an escape on which
/// languages disagree.
pub fn unescaped(text: &str, quote: char) -> Option<String> {
    let mut json = String::from('"');
    let mut characters = text.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next()? {
                // JSON has no escape for these.
                next @ ('\'' | '`' | '$') => json.push(next),
                next => json.extend(['\\', next]),
            },
            _ if c == quote => return None,
            '"' => json += "\\\"",
            '\t' => json += "\\t",
            _ => json.push(c),
        }
    }
    serde_json::from_str(&(json + "\"")).ok()
}

pub fn is_in_url(before: &str) -> bool {
    before.rsplit([' ', '\t', '"', '\'', '`']).next().is_some_and(|word| word.contains("://"))
}

/// The value that a text stands for, where it was found.
pub fn value_of(path: &str, before: &str, text: &str) -> String {
    let value =
        unquoted(Syntax::guess(path, before, text), before, text).unwrap_or_else(|| text.into());
    let decoded = percent_decode_str(&value).decode_utf8().ok().filter(|_| is_in_url(before));
    decoded.map_or_else(|| value.clone(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_means_what_its_reader_makes_of_it() {
        for (path, before, text, value) in [
            ("a.js", "connect('", r"a\'b\\c", r"a'b\c"),
            ("a.json", r#"{"a": ""#, r#"a\"\u0026\/"#, "a\"&/"),
            ("", "export A='", r"a\\b", r"a\\b"),
            ("", "  a: '", r"a''\b", r"a'\b"),
            ("a.yml", "a: \"x://u:", "p%40s", "p@s"),
            ("", "A=", "p%40s", "p%40s"),
            ("a.py", "f(\"x\", y=", r"a\\b", r"a\\b"),
        ] {
            assert_eq!(value_of(path, before, text), value);
        }
    }

    #[test]
    fn a_text_that_breaks_out_means_nothing() {
        for (syntax, before, text) in [
            (Syntax::Shell, "A=", "a$b"),
            (Syntax::Shell, "A=\"", "a$b"),
            (Syntax::Shell, "A='", "a'b"),
            (Syntax::Code, "a = '", "a'b"),
            (Syntax::Code, "a = '", "ab\\"),
            (Syntax::Code, "a = `", "${b}"),
        ] {
            assert_eq!(unquoted(syntax, before, text), None, "{before}{text}");
        }
    }
}
