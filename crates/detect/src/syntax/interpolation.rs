//! Variable interpolation in `.env`, as dotenv-expand, python-dotenv, Compose and shells perform it.

/// Maximum nesting of references and default values. It also ends a reference cycle.
const MAX_DEPTH: usize = 8;

/// Expands `$NAME`, `${NAME}`, `${NAME:-default}`, `${NAME:=default}` and `${NAME:+alternative}`,
/// each also without its colon.
pub struct Interpolator<Lookup> {
    /// Returns the unexpanded value of a variable.
    lookup: Lookup,
    /// How many more input bytes may be expanded, since references can grow a value exponentially.
    remaining_bytes: usize,
    /// Whether a reference without a default named an unset variable, and so expanded to nothing.
    pub has_unset_variable: bool,
}

impl<'a, Lookup: Fn(&str) -> Option<&'a str>> Interpolator<Lookup> {
    pub fn new(lookup: Lookup, max_bytes: usize) -> Self {
        Self { lookup, remaining_bytes: max_bytes, has_unset_variable: false }
    }

    /// Returns `None` if `text` has a malformed reference, or exceeds `MAX_DEPTH` or `max_bytes`.
    pub fn expand(&mut self, text: &str) -> Option<String> {
        self.expand_at_depth(text, 0)
    }

    fn expand_at_depth(&mut self, mut text: &str, depth: usize) -> Option<String> {
        self.remaining_bytes = self.remaining_bytes.checked_sub(text.len())?;
        if depth > MAX_DEPTH {
            return None;
        }
        let mut output = String::new();
        while let Some((before, after)) = text.split_once('$') {
            output += before;
            let (reference, rest) = match after.strip_prefix('{') {
                Some(inner) => split_at_closing_brace(inner)?,
                None => split_name(after),
            };
            if reference.is_empty() {
                output.push('$');
            } else {
                output += &self.expand_reference(reference, depth)?;
            }
            text = rest;
        }
        Some(output + text)
    }

    /// `reference` is a name, optionally followed by an operator and its operand.
    fn expand_reference(&mut self, reference: &str, depth: usize) -> Option<String> {
        let (name, modifier) = split_name(reference);
        let value = (self.lookup)(name).filter(|value| !value.is_empty());
        let replacement = match (modifier.trim_start_matches(':').split_at_checked(1), value) {
            (Some(("+", alternative)), _) => alternative,
            (None | Some(("-" | "=" | "?", _)), Some(value)) => value,
            (Some(("-" | "=", default)), None) => default,
            (None | Some(("?", _)), None) => {
                self.has_unset_variable = true;
                ""
            }
            _ => return None,
        };
        self.expand_at_depth(replacement, depth + 1)
    }
}

/// Splits `text` after its leading variable name, which may be empty.
pub fn split_name(text: &str) -> (&str, &str) {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.split_at(text.bytes().take_while(is_name_byte).count())
}

/// `text` follows an opening brace. Returns what precedes and what follows the matching one.
fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    text.get(..end).zip(text.get(end + 1..))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_references_and_stops_at_its_limits() {
        let lookup = |name: &str| match name {
            "A" => Some("one"),
            "B" => Some("${A}2"),
            "CYCLE" => Some("$CYCLE$CYCLE"),
            _ => None,
        };
        for (text, expected) in [
            ("$A-${B}$", Some("one-one2$")),
            ("${A:-x}${X-y}${X:=${Y:-$A}}", Some("oneyone")),
            ("${A:+x}${X}", Some("x")),
            ("${A", None),
            ("${A%e}", None),
            ("$CYCLE", None),
            (&"$B".repeat(20), None),
        ] {
            assert_eq!(Interpolator::new(lookup, 100).expand(text).as_deref(), expected, "{text}");
        }
    }
}
