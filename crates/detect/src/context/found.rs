//! Collects what the rules find in a text.

use super::name::Name;
use super::rules::{Rule, Takes};
use super::shapes::{Candidate, MIN_LENGTH};
use super::value::Value;
use super::{Outcome, is_in_use, require};
use crate::values::literal;
use crate::{Discovery, FoundBy, Span, Text};

pub struct Found<'a> {
    pub text: Text<'a>,
    /// The rule that is being tried.
    pub rule: &'static Rule,
    pub secrets: Vec<Discovery>,
}

impl Found<'_> {
    /// Makes `rule` the current rule. Fails if a test has disabled it.
    pub fn select_rule(&mut self, rule: &'static Rule) -> Outcome {
        self.rule = rule;
        require(is_in_use(rule.id))
    }

    pub fn add(&mut self, span: Span, label: &str) {
        self.add_as(self.rule.takes, span, label);
    }

    fn add_as(&mut self, takes: Takes, span: Span, label: &str) {
        let written = self.text.str(span.clone());
        let found_by = match takes {
            Takes::Format => FoundBy::Format,
            // Plain words are a password here, and ordinary text anywhere else.
            _ if takes >= Takes::Login && !literal::is_words(written) => FoundBy::Login,
            _ => FoundBy::Context,
        };
        self.secrets.push(Discovery { span, label: label.into(), found_by, rule: self.rule.id });
    }

    /// Adds the secrets in a value: mostly none, or all of it.
    pub fn judge(&mut self, name: &Name, value: &Value) {
        self.judge_as(self.rule.takes, name, value);
    }

    /// The same for a place that takes less than its rule does.
    pub fn judge_as(&mut self, takes: Takes, name: &Name, value: &Value) {
        let text = self.text;
        let whole = text.str(value.span.clone());
        if whole.len() < MIN_LENGTH || whole == name.text {
            return;
        }
        let next = text.after(value.end);
        // `Granite.Falls44` is no member in code, if nothing follows it on a line of settings.
        let is_text = value.is_quoted
            || (whole.split('.').all(is_capitalised) && matches!(next, [] | [b'\r' | b'\n', ..]));
        let is_code = !value.is_quoted
            && is_identifier(whole)
            && text.before(value.span.start, 1) == b" "
            && !next.starts_with(b"\n")
            && name.is_in_code_style();
        let is_secret = |value: &str, takes| Candidate { value, name, is_text, takes }.is_secret();
        let is_variable = is_code && takes == Takes::Chosen;
        if is_secret(whole, if is_variable { Takes::RandomValue } else { takes }) {
            return self.add_as(takes, value.span.clone(), name.label);
        }
        // A list of tokens, or a token with a remark after it.
        let is_item = |item: &&str| {
            item.len() < whole.len() && is_secret(item, takes.min(Takes::RandomToken))
        };
        let mut start = value.span.start;
        for item in whole.split([',', ' ']).take_while(is_item) {
            self.add_as(takes, start..start + item.len(), name.label);
            start += item.len() + 1;
        }
    }
}

/// Whether all of a file is a secret, where the file's name is a credential's.
pub fn is_secret_file(value: &str) -> bool {
    let name = &Name::of_password("");
    !value.contains(char::is_whitespace)
        && Candidate { value, name, is_text: true, takes: Takes::Chosen }.is_secret()
}

fn is_capitalised(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', rest @ ..] if rest.iter().all(u8::is_ascii_alphanumeric))
}

/// A variable in code, such as `user2` or `form.value1`.
fn is_identifier(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_lowercase() || "_$@".contains(c))
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$@.".contains(&byte))
}
