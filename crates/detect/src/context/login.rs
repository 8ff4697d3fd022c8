//! The password of a login: in a URL, in `.pgpass`, in SQL, or in a call.
//!
//! These places can hold nothing else, so the password need not look random.

use percent_encoding::percent_decode_str;

use super::assignment::{Opening, opening_after};
use super::name::{MAX_NAME, Name};
use super::rules::Takes;
use super::{
    Found, MAX_PASSWORD, MAX_SPACES, Outcome, contains, is_quote, is_space, require, value,
};
use crate::formats::private_key;
use crate::names::vocabulary::{IDS, NOT_SECRET, PUBLIC_ATTRIBUTES, only_describes};
use crate::names::words::{has_word, is_key_character};
use crate::placeholder;
use crate::syntax::url;
use crate::values::{literal, strength};
use crate::variables::no_secret;
use crate::{Level, Span, Text};

pub fn password(span: Span, label: &str, found: &mut Found) -> Outcome {
    let written = found.text.str(span.clone());
    let takes_words = found.rule.takes == Takes::AnyText && written.len() >= 8;
    require(literal::is_password(written) || (takes_words && literal::is_words(written)))?;
    require(written.is_ascii() || strength::is_chosen(written))?;
    require(!literal::is_default(&percent_decode_str(written).decode_utf8_lossy()))?;
    found.add(span, label);
    Ok(())
}

pub fn value_at(text: Text, at: usize, found: &mut Found) -> Outcome {
    found.judge(&Name::of_password("password"), &value::at(text, at)?);
    Ok(())
}

/// `scheme://user:password@host`, or `scheme://token@host`.
pub fn in_url(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let belongs = |byte: u8| byte > b' ' && !is_quote(byte) && !b"<>\\".contains(&byte);
    let end = text.run_end(keyword.end, 2 * MAX_PASSWORD, belongs)?;
    let rest = text.str(keyword.start..end);
    let login = url::logins(rest).into_iter().next().filter(|login| login.span.start == 3);
    let Some(login) = login else { return Ok(()) };

    // A variable is withheld on suspicion. Text is changed only if nothing else is likely.
    let written = rest.get(login.span.clone()).unwrap_or_default();
    let (user, secret) = written.split_once(':').unwrap_or((written, ""));
    // A comma or a bracket before the colon means that the URL ended, and this is other text.
    let has_ended = user.contains([',', '(', ')', '[', ']', '?', '#']);
    require(!has_ended && !written.contains(placeholder::START))?;
    if secret.len() < 16 && !user.contains('%') && literal::is_random(user) {
        require(!no_secret::is_no_secret("", rest))?;
        return password(keyword.end..keyword.end + user.len(), "url-token", found);
    }
    // `host:8080?to=me@corp.example` has a port, and `host:$PORT/users/me@corp.example` a path.
    let first = secret.split(['?', '#', ',', '/']).next().unwrap_or_default();
    let is_doubtful = first.parse::<u16>().is_ok() || secret.contains('/');
    let is_base64 = secret.bytes().all(private_key::is_base64);
    let is_random =
        literal::is_random_password(secret) || (is_base64 && Level::OPAQUE.is_met_by(secret));
    let end = keyword.end + written.len();
    require((!is_doubtful || is_random) && !url::names_its_owner(rest, secret))?;
    password(end - secret.len()..end, "url-password", found)
}

/// `user:password@tcp(host)/database`.
pub fn in_go_dsn(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let length = go_password(text, keyword.start).len();
    require(length <= 100 && !text.before(keyword.start, length).contains(&b'%'))?;
    password(keyword.start - length..keyword.start, "password", found)
}

/// What follows the first colon of the word that ends at a place, unless that word is a URL.
pub fn go_password<'a>(text: Text<'a>, end: usize) -> &'a [u8] {
    let word = text.before(end, 120).rsplit(|&byte| byte <= b' ' || is_quote(byte)).next();
    let rest = word.and_then(|word| word.splitn(2, |&byte| byte == b':').nth(1));
    rest.filter(|rest| !rest.starts_with(b"//")).unwrap_or_default()
}

/// `host:port:database:user:password`, on a line of its own.
pub fn in_pgpass(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let end = value::word(text, keyword.end)?.end;
    let fields: Vec<_> = text.str(keyword.end..end).split(':').collect();
    let ends_line = matches!(text.after(end), [] | [b'\r' | b'\n', ..]);
    require(ends_line)?;
    let ([_, last] | [_, _, last]) = &fields[..] else { return Ok(()) };
    // The ARN of an AWS resource has wildcards between colons too.
    let is_arn = contains(text.line_before(keyword.start), "arn:");
    require(!is_arn && !last.contains('/') && !fields.contains(&""))?;
    password(end - last.len()..end, "pgpass", found)
}

/// SQL's `IDENTIFIED BY '…'`, and `IDENTIFIED WITH plugin BY '…'`.
pub fn in_sql(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let end =
        text.skip(keyword.end, 48, |byte| byte.is_ascii_alphanumeric() || b" _".contains(&byte))?;
    require(text.before(end, 4).eq_ignore_ascii_case(b" by ") && is_quote(text.byte(end)?))?;
    // In lower case and with no user before it, this may as well be a sentence.
    let is_statement = text.get(keyword.clone()) == b"IDENTIFIED"
        || contains(text.line_before(keyword.start), "user ");
    let takes = if is_statement { Takes::AnyText } else { Takes::Login };
    found.judge_as(takes, &Name::of_password("password"), &value::at(text, end)?);
    Ok(())
}

/// The argument of a call that stands after so many others.
pub fn in_argument<const EARLIER: usize>(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let mut at = keyword.end;
    for _ in 0..EARLIER {
        let comma = text.skip(at, 160, |byte| !b",()\n".contains(&byte))?;
        require(text.byte(comma)? == b',')?;
        at = text.skip(comma + 1, 1, |byte| byte == b' ')?;
    }
    if is_quote(text.byte(at)?) { value_at(text, at, found) } else { Ok(()) }
}

/// A variable such as `BASIC_AUTH` that holds `user:password`, or Neo4j's `user/password`.
pub fn in_variable(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    require(name.text.ends_with("_AUTH") && [":", "="].contains(&opening.separator))?;
    let span = value::at(text, opening.at)?.span;
    let secret = text.str(span.clone()).split_once([':', '/']).map_or("", |(_, rest)| rest);
    require(strength::is_chosen(secret))?;
    password(span.end - secret.len()..span.end, name.label, found)
}

/// A server's "your API key is …", or "password is generated for root: …".
pub fn in_sentence(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    require(opening.separator.is_empty())?;
    let is_password = name.text.eq_ignore_ascii_case("password");
    let goes_on = |word| text.has_mark(opening.at, word);
    if goes_on("is ")? && is_password {
        value_at(text, opening.at + 3, found)?;
    } else if goes_on("is ")? {
        found.judge_as(Takes::RandomToken, name, &value::at(text, opening.at + 3)?);
    }
    require(is_password && (goes_on("is ")? || goes_on("for ")? || goes_on("to ")?))?;
    let colon = text.skip(opening.at, 100, |byte| !b":\n.=".contains(&byte))?;
    require(text.byte(colon)? == b':')?;
    let at = text.skip(colon + 1, 8, |byte| byte.is_ascii_whitespace())?;
    let span = value::word(text, at)?;
    require(at > colon + 1 && matches!(text.after(span.end), [] | [b'\r' | b'\n', ..]))?;
    let value = value::Value { end: span.end, span, is_quoted: true };
    found.judge_as(Takes::RandomValue, name, &value);
    Ok(())
}

/// Reads the token after a remark on a name, as in `API key for staging: …` or `NAME --value …`.
pub fn read_after_remark(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    const MAX_WORDS: usize = 4;

    let is_parenthesis = opening.separator == "(" && text.byte(opening.name_end)? == b' ';
    require(opening.separator.is_empty() || is_parenthesis)?;
    let (mut start, mut previous) = (opening.at, &b""[..]);
    for _ in 0..MAX_WORDS {
        let end = text.skip(start, MAX_NAME, |byte| byte > b' ')?;
        let word = text.get(start..end);
        require(!matches!(word, [] | [.., b'.' | b',' | b';']))?;
        start = text.skip(end, MAX_SPACES, is_space)?;
        let introduces_value = matches!(
            (previous, word),
            (_, [.., b':'] | b"--body" | b"--value" | b"<<<" | b"REG_SZ")
                | (b"changed" | b"reset" | b"set", b"to")
        );
        if introduces_value {
            let word = str::from_utf8(word).unwrap_or_default();
            // In `token for user: …` and `token id: …`, the value is an attribute.
            let is_attribute =
                [IDS, NOT_SECRET, PUBLIC_ATTRIBUTES].iter().any(|list| has_word(word, list));
            require(!is_attribute && !only_describes(word))?;
            found.judge(name, &value::at(text, start)?);
            break;
        }
        previous = word;
    }
    Ok(())
}

/// `user:password@host` with no scheme, as Python shows a URL's parts.
pub fn in_netloc(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let span = value::at(text, keyword.end)?.span;
    let login = text.str(span.clone()).rsplit_once('@').map_or("", |(login, _)| login);
    let secret = login.split_once(':').map_or("", |(_, secret)| secret);
    let end = span.start + login.len();
    password(end - secret.len()..end, "url-password", found)
}

/// Bundler keeps `user:password` under the name of a host, as in `BUNDLE_GEMS__EXAMPLE__COM`.
pub fn in_bundler_setting(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let name_end = text.skip(keyword.end, MAX_NAME, is_key_character)?;
    require(contains(text.get(keyword.end..name_end), "__"))?;
    let Some(Opening { separator: ":" | "=", at, .. }) = opening_after(text, name_end)? else {
        return Ok(());
    };
    let span = value::at(text, at)?.span;
    let secret = text.str(span.clone()).split_once(':').map_or("", |(_, secret)| secret);
    require(literal::is_random_password(secret) && !secret.contains('/'))?;
    password(span.end - secret.len()..span.end, "password", found)
}
