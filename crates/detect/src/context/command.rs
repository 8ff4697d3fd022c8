//! A password on the command line of a client.

use self::Position::{AfterUser, Last, Next};
use super::login::{password, value_at};
use super::name::Name;
use super::rules::Takes;
use super::{Found, MAX_PASSWORD, Outcome, contains, require, value};
use crate::{Incomplete, Span, Text};

/// Where the password stands, after a mark such as a flag.
#[derive(Clone, Copy)]
pub enum Position {
    Next,
    /// In the next word, after the user's name and this sign.
    AfterUser(char),
    /// In the last word of the line.
    Last,
}

/// Commands that read a password from a pipe.
const READERS: &[&str] = &["chpasswd", "password-stdin", "passwd --stdin", "sudo -S "];

/// `clients` are those for which the mark means a password. With none, the mark is enough.
pub fn after_flag(mark: Span, position: Position, clients: &[&str], found: &mut Found) -> Outcome {
    let text = found.text;
    let line = text.get(mark.start - text.line_before(mark.start).len()..mark.end);
    require(clients.is_empty() || clients.iter().any(|client| contains(line, client)))?;
    let at = text.skip(mark.end, 1, |byte| b" =".contains(&byte))?;
    match position {
        // After a space, MySQL takes the name of a database.
        Next if at > mark.end && clients.contains(&"mysql") => {
            let name = Name::of_password("password");
            found.judge_as(Takes::RandomValue, &name, &value::at(text, at)?);
            Ok(())
        }
        Next => value_at(text, at, found),
        AfterUser(sign) => after_user(value::at(text, at)?.span, sign, found),
        Last => {
            let end = text.run_end(at, MAX_PASSWORD, |byte| byte >= b' ')?;
            let last = text.get(at..end).iter().rposition(|&byte| byte == b' ');
            last.map_or(Ok(()), |space| value_at(text, at + space + 1, found))
        }
    }
}

/// `echo PASSWORD | docker login --password-stdin`, and the like.
pub fn after_echo(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let value = value::at(text, keyword.end)?;
    let hold = |_| Incomplete { hold_from: value.span.start };
    require(text.has(value.end, " | ").map_err(hold)?)?;
    let end = text.run_end(value.end, MAX_PASSWORD, |byte| byte >= b' ').map_err(hold)?;
    match READERS.iter().find(|reader| text.str(value.end..end).contains(**reader)) {
        Some(&"chpasswd") => after_user(value.span, ':', found),
        Some(_) => value_at(text, keyword.end, found),
        None => Ok(()),
    }
}

fn after_user(login: Span, sign: char, found: &mut Found) -> Outcome {
    let Some((user, rest)) = found.text.str(login.clone()).split_once(sign) else { return Ok(()) };
    let secret = match sign {
        // Oracle writes `user/password@host`, and `@host/service` with no login.
        '/' if user.contains('@') => "",
        '/' => rest.rsplit_once('@').map_or("", |(secret, _)| secret),
        _ => rest,
    };
    let start = login.start + user.len() + 1;
    password(start..start + secret.len(), "password", found)
}
