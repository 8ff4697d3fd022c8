//! The stand-in for a `key=value` connection string, as libpq, ADO.NET, ODBC and PDO read it.
//!
//! It always has a host and a user. A driver defaults to the local server, and to the operating
//! system's user, whom that server may trust as a superuser.

use detect::names::words::is_among;
use detect::variables::no_secret::is_plain;

/// Keys that select the server, directly or through a named configuration.
#[rustfmt::skip]
const HOST_KEYS: &[&str] = &[
    "ADDR", "ADDRESS", "DATA SOURCE", "DATASOURCE", "DSN", "HOST", "HOSTADDR", "HOSTNAME",
    "NETWORK ADDRESS", "SERVER", "SERVERNAME", "SERVICE", "UNIX_SOCKET",
];
const DATABASE_KEYS: &[&str] = &["DATABASE", "DATABASENAME", "DBNAME", "INITIAL CATALOG", "PORT"];
const DRIVER_KEYS: &[&str] = &["DRIVER", "PROVIDER"];
const USER_KEYS: &[&str] = &["UID", "USER", "USER ID", "USER NAME", "USERID", "USERNAME"];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `host=db password='a b'`
    Libpq,
    /// `Server=db;Password="a;b"`
    Semicolons,
}

struct Setting<'a> {
    key: &'a str,
    /// With its quotes.
    value: &'a str,
}

/// Returns `None` if `text` has no key that shows it to be a database's connection string.
pub fn build_stand_in(text: &str) -> Option<String> {
    if text.contains("://") {
        return None;
    }
    let (pdo_prefix, body) = split_pdo_prefix(text.trim());
    let syntax = detect_syntax(body);
    let settings = parse_settings(body, syntax);
    let find_key = |keys| settings.iter().map(|it| it.key).find(|key| is_among(key, keys));
    let user_key = find_key(USER_KEYS);
    find_key(HOST_KEYS).or(find_key(DATABASE_KEYS)).or(user_key)?;

    let (default_host_key, default_user_key) = match syntax {
        Syntax::Semicolons if find_key(&["DRIVER", "DSN"]).is_some() => ("Server", "UID"),
        Syntax::Semicolons if pdo_prefix.is_empty() => ("Server", "User Id"),
        _ => ("host", "user"),
    };
    let mut kept = Vec::new();
    let mut has_host = false;
    for Setting { key, value } in &settings {
        let setting = format!("{key}={value}");
        let is_host = is_among(key, HOST_KEYS);
        let is_location = is_host || is_among(key, DATABASE_KEYS) || is_among(key, DRIVER_KEYS);
        if is_location && !value.is_empty() && is_plain(&setting) {
            has_host |= is_host;
            kept.push(setting);
        }
    }
    if !has_host {
        kept.push(format!("{default_host_key}=withheld.invalid"));
    }
    kept.push(format!("{}=withheld", user_key.unwrap_or(default_user_key)));
    kept.push("password=withheld".into());
    Some(format!("{pdo_prefix}{}", kept.join(if syntax == Syntax::Libpq { " " } else { ";" })))
}

/// Splits `pgsql:host=db` after the colon. The prefix is empty if there is none.
fn split_pdo_prefix(text: &str) -> (&str, &str) {
    let driver = text.split_once(':').map(|(driver, _)| driver);
    let driver = driver.filter(|it| it.bytes().all(|b| b.is_ascii_lowercase()) && is_plain(it));
    text.split_at(driver.map_or(0, |driver| driver.len() + 1))
}

/// The syntax is libpq's if whitespace, and no semicolon, separates the first two settings.
fn detect_syntax(text: &str) -> Syntax {
    let is_libpq_key = |key: &str| key.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let settings = parse_settings(text, Syntax::Libpq);
    let [first, second, ..] = settings.as_slice() else { return Syntax::Semicolons };
    let has_bare_semicolon = first.value.contains(';') && !first.value.starts_with('\'');
    if is_libpq_key(first.key) && is_libpq_key(second.key) && !has_bare_semicolon {
        Syntax::Libpq
    } else {
        Syntax::Semicolons
    }
}

fn parse_settings(text: &str, syntax: Syntax) -> Vec<Setting<'_>> {
    let mut settings = Vec::new();
    let mut rest = text;
    while let Some((key, after_key)) = rest.split_once('=') {
        let after_key = after_key.trim_start();
        let (value, after_value) = after_key.split_at(measure_value(after_key, syntax));
        let key = key.rsplit(';').next().unwrap_or(key).trim();
        settings.push(Setting { key, value: value.trim_end() });
        rest = after_value;
    }
    settings
}

/// Returns the length in bytes of the value at the start of `text`. An unclosed quote takes it all.
fn measure_value(text: &str, syntax: Syntax) -> usize {
    let closing_quote = match (text.bytes().next(), syntax) {
        (Some(b'\''), _) => Some(b'\''),
        (Some(b'"'), Syntax::Semicolons) => Some(b'"'),
        (Some(b'{'), Syntax::Semicolons) => Some(b'}'),
        _ => None,
    };
    let mut is_quoted = closing_quote.is_some();
    let mut bytes = text.bytes().enumerate().skip(is_quoted.into()).peekable();
    while let Some((offset, byte)) = bytes.next() {
        if syntax == Syntax::Libpq && byte == b'\\' {
            bytes.next();
        } else if is_quoted && Some(byte) == closing_quote {
            // A doubled quote is an escaped one.
            is_quoted = bytes.next_if(|&(_, next)| next == byte).is_some();
        } else if !is_quoted && is_separator(byte, syntax) {
            return offset;
        }
    }
    text.len()
}

fn is_separator(byte: u8, syntax: Syntax) -> bool {
    match syntax {
        Syntax::Libpq => byte.is_ascii_whitespace(),
        Syntax::Semicolons => byte == b';',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_a_host_and_a_user_and_no_part_of_the_password() {
        #[rustfmt::skip]
        let rows = [
            ("host=db user=readonly password=p", "host=db user=withheld"),
            ("host = db password = p dbname = app", "host=db dbname=app user=withheld"),
            ("hostaddr=10.0.0.5 port=6543 password=p", "hostaddr=10.0.0.5 port=6543 user=withheld"),
            ("service=prod password=p;q", "service=prod user=withheld"),
            (r"password='p\' host=q;' host=db", "host=db user=withheld"),
            ("dbname=app user=u password=p", "dbname=app host=withheld.invalid user=withheld"),
            ("Server=db;User Id=u;Password='p;Server=q'", "Server=db;User Id=withheld"),
            ("server=db; user=u; password=p", "server=db;user=withheld"),
            ("server=db;user id=u;password=p", "server=db;user id=withheld"),
            ("Address=prod;Password=\"p\"\";Port=1\"", "Address=prod;User Id=withheld"),
            ("Data Source=tcp:db,1433;Password=p", "Data Source=tcp:db,1433;User Id=withheld"),
            ("Host=db;Username=u;Password=p", "Host=db;Username=withheld"),
            ("Machine=db;Uid=u;Pwd=p", "Server=withheld.invalid;Uid=withheld"),
            ("Driver={SQL Server};Server=db;PWD={p}};Port=1}", "Driver={SQL Server};Server=db;UID=withheld"),
            ("pgsql:password=p;host=db", "pgsql:host=db;user=withheld"),
        ];
        for (text, expected) in rows {
            let stand_in = build_stand_in(text).unwrap();
            let without_password = stand_in.strip_suffix("password=withheld").unwrap();
            assert_eq!(without_password.trim_end_matches([' ', ';']), expected, "{text}");
        }
    }

    #[test]
    fn other_settings_are_no_connection_string() {
        for text in ["", "=", "AccountName=a;AccountKey=p", "-Dhost=a -Dpassword=p", "token=é\\é"]
        {
            assert_eq!(build_stand_in(text), None, "{text}");
        }
    }
}
