//! The value of a line of `.env`, as each real loader reads it. No two agree.

use self::Loader::{Bun, Compose, Dotenv, DotenvExpand, Node, Php, Python, Shell, Vite};
use super::quoting::Quoting;

#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Loader {
    /// `--env-file` and `util.parseEnv`.
    Node,
    Dotenv,
    /// dotenv and then dotenv-expand, as in Next.js.
    DotenvExpand,
    /// Node's parser and then dotenv-expand.
    Vite,
    Bun,
    Python,
    /// phpdotenv, as in Laravel.
    Php,
    Compose,
    /// `source .env`.
    Shell,
}

impl Loader {
    /// Takes all of the file after a line's `=`. There is no value if the line is broken, or if it
    /// depends on a variable or a command.
    pub fn read(self, rest: &str) -> Option<String> {
        if self == Shell {
            return shell_word(rest);
        }
        let rest = rest.trim_start_matches([' ', '\t']);
        let quotes = if matches!(self, Python | Php | Compose) { "\"'" } else { "\"'`" };
        match rest.chars().next().filter(|c| quotes.contains(*c)) {
            Some(quote) => self.read_quoted(rest, quote),
            None => self.read_bare(rest),
        }
    }

    fn read_bare(self, rest: &str) -> Option<String> {
        let line = rest.split(['\n', '\r']).next()?;
        let comments: &[&str] = match self {
            Python => &[" #", "\t#"],
            Compose => &[" #"],
            _ => &["#"],
        };
        let end = comments.iter().filter_map(|mark| line.find(mark)).min();
        let value = line.get(..end.unwrap_or(line.len()))?.trim_end();
        if self == Php && value.contains([' ', '\t']) {
            return None;
        }
        self.expanded(value, None)
    }

    fn read_quoted(self, rest: &str, quote: char) -> Option<String> {
        let has_no_escapes = matches!((self, quote), (Node | Vite, _) | (Php, '\''));
        let depth = (!has_no_escapes).then_some(0);
        let (inside, after) = quoted(rest, depth)?;
        let after = after.trim_start_matches([' ', '\t']);
        // dotenv takes any quote after a backslash for an escaped one, even after two.
        let is_unclear = matches!(self, Dotenv | DotenvExpand) && inside.ends_with('\\');
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '#']);
        self.expanded(inside, Some(quote)).filter(|_| ends_line && !is_unclear)
    }

    /// What a backslash and the character after it stand for, if that is not just the two.
    fn escape(self, quote: Option<char>, c: char) -> Option<char> {
        let escaped = match (self, quote) {
            (Node | Vite, Some('"')) => "n",
            (Dotenv | DotenvExpand | Bun, Some('"')) => "nr",
            (Python, Some('"')) => "\\'\"abfnrtv",
            (Python, Some('\'')) => "\\'",
            (Php, Some('"')) => "\\\"$fnrtv",
            (Compose, Some('"')) => "\\\"$abfnrtv",
            (Compose, Some('\'')) => "'",
            _ => "",
        };
        let is_dollar = c == '$' && matches!(self, DotenvExpand | Vite | Bun);
        if !is_dollar && !escaped.contains(c) {
            return None;
        }
        Some(match c {
            'a' => '\x07',
            'b' => '\x08',
            't' => '\t',
            'n' => '\n',
            'v' => '\x0b',
            'f' => '\x0c',
            'r' => '\r',
            other => other,
        })
    }

    fn expanded(self, text: &str, quote: Option<char>) -> Option<String> {
        let (mut value, mut characters) = (String::new(), text.chars().peekable());
        while let Some(c) = characters.next() {
            let next = characters.peek().copied();
            let escaped = next.filter(|_| c == '\\').and_then(|next| self.escape(quote, next));
            match (c, self) {
                // Bun never looks at the last character, and reads two backslashes as a pair.
                ('\\', Bun) if next == Some('\\') || characters.clone().eq(['$']) => return None,
                ('\\', Compose) if next == Some('0') && quote == Some('"') => return None,
                _ if escaped.is_some() => value.extend(characters.next().and(escaped)),
                ('\\', Php) if quote == Some('"') => return None,
                ('$', Php) if next == Some('{') && quote != Some('\'') => return None,
                ('$', Compose) if quote != Some('\'') => value.push(characters.next_if_eq(&'$')?),
                ('$', DotenvExpand | Vite | Bun) if next.is_some() => return None,
                ('$', Python) if next == Some('{') => return None,
                _ => value.push(c),
            }
        }
        Some(value)
    }
}

/// Takes a text from its opening quote on. Gives what is inside the quotes, and what follows them.
fn quoted(text: &str, depth: Option<usize>) -> Option<(&str, &str)> {
    let (quote, inside) = (text.bytes().next()?, text.get(1..)?);
    let close = Quoting::of_lines(quote, depth).close(inside.as_bytes()).ok()?;
    inside.get(..close).zip(inside.get(close + 1..))
}

/// The one word that a shell assigns.
fn shell_word(mut rest: &str) -> Option<String> {
    let mut value = String::new();
    loop {
        let mut characters = rest.chars();
        match characters.next() {
            Some('\'') => {
                let (inside, after) = quoted(rest, None)?;
                value += inside;
                characters = after.chars();
            }
            Some('"') => {
                let (inside, after) = quoted(rest, Some(0))?;
                value += &in_double_quotes(inside)?;
                characters = after.chars();
            }
            Some('\\') => match strip_line_break(characters.as_str()) {
                Some(next_line) => characters = next_line.chars(),
                None => value.push(characters.next()?),
            },
            Some(c) if "$`&|;<>()~".contains(c) => return None,
            Some(c) if !" \t\r\n".contains(c) => value.push(c),
            _ => {
                let after = rest.trim_start_matches([' ', '\t']);
                return (after.is_empty() || after.starts_with(['\n', '\r', '#'])).then_some(value);
            }
        }
        rest = characters.as_str();
    }
}

/// Returns what follows the LF or CRLF at the start of `text`. After a backslash, it continues the line.
fn strip_line_break(text: &str) -> Option<&str> {
    text.strip_prefix('\r').unwrap_or(text).strip_prefix('\n')
}

/// What a shell makes of a text in double quotes. There is nothing if it would expand something.
fn in_double_quotes(text: &str) -> Option<String> {
    let mut value = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '$' | '`' => return None,
            '\\' if characters.next_if_eq(&'\n').is_some() => {}
            '\\' => {
                let escaped = characters.next_if(|next| "$`\"\\".contains(*next));
                value.push(escaped.unwrap_or(c));
            }
            _ => value.push(c),
        }
    }
    Some(value)
}
