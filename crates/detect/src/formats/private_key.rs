//! Private keys in PEM's armour, as a file, a JSON string or `grep -n` shows them.

use data_encoding::BASE64_NOPAD;

use crate::whole_if;
use crate::{Discovery, FoundBy, Incomplete, KeyLine, Search, Span, Text};

pub fn in_value(_: &str, value: &str) -> Vec<Span> {
    let holds = |text| value.contains('K') && value.contains(text);
    whole_if(holds(MARK) || holds("PuTTY-User-Key-File"), value)
}

pub const LABEL: &str = "private-key";

/// What the line that begins a key has, as does its footer.
pub const MARK: &str = "PRIVATE KEY";
/// How those lines end.
const HEADERS: [&str; 2] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];

/// Room for what stands before that in a footer, of which `-END ENCRYPTED ` is the longest.
const MAX_LABEL: usize = 15;

const MIN_LINE: usize = 40;
/// The most that stands between two lines: a break, and a file's name and line number.
const MAX_GAP: usize = 200;
const MAX_BLOCK: usize = 16 << 10;

/// Whether the text before one of [`HEADERS`] makes it the end of a key.
fn is_footer(before: &[u8]) -> bool {
    let near = before.get(before.len().saturating_sub(MAX_LABEL)..).unwrap_or_default();
    near.rsplit(|&byte| byte == b'-').next().is_some_and(|label| label.starts_with(b"END "))
}

/// The pieces of a value around its keys and certificates. A block that never ends is one too.
pub fn outside_armour(value: &str) -> impl Iterator<Item = &str> {
    let mut pieces = value.split("-----BEGIN ");
    let before_all = pieces.next();
    let after_footer = |block| Some(str::split_once(block, "-----END ")?.1.split_once("-----")?.1);
    before_all.into_iter().chain(pieces.map(move |block| after_footer(block).unwrap_or(block)))
}

/// The lines of the key that follows a place where the text has [`MARK`].
pub fn at(text: Text, start: usize) -> Search<Vec<Discovery>> {
    for header in HEADERS {
        if text.has(start, header).map_err(|_| text.hold_nothing())? {
            return lines_after(text, start..start + header.len());
        }
    }
    Ok(None)
}

fn lines_after(whole: Text, header: Span) -> Search<Vec<Discovery>> {
    if is_footer(whole.before(header.start, MAX_LABEL)) {
        return Ok(None);
    }
    let text = whole.after(header.end);
    let is_complete = whole.is_complete || text.len() >= MAX_BLOCK;
    let text = text.get(..MAX_BLOCK).unwrap_or(text);
    let mut lines: Vec<Span> = Vec::new();
    let mut short_runs: Vec<Span> = Vec::new();
    let mut at = 0;
    while at <= lines.last().map_or(0, |line| line.end) + MAX_GAP {
        let rest = text.get(at..).unwrap_or_default();
        let length = rest.iter().take_while(|&&byte| is_base64(byte)).count();
        if !is_complete && (length == rest.len() || b"----".starts_with(rest)) {
            return Err(Incomplete { hold_from: header.end });
        }
        if rest.is_empty() || rest.starts_with(b"-----") {
            lines.extend(last_line(text, &lines, &short_runs, at));
            break;
        }
        if length >= MIN_LINE {
            lines.push(at..at + length);
            short_runs.clear();
        } else if length > 0 {
            short_runs.push(at..at + length);
        }
        // The `n` of an escaped line break is no part of the next line.
        at += if matches!(rest, [b'\\', b'n' | b'r', ..]) { 2 } else { length.max(1) };
    }
    Ok(starts_a_key(text, &lines).then(|| mark_private(text, lines, header.end)))
}

/// The most lines that are read back from a footer. A key of 8,192 bits has about 100.
const MAX_LINES: usize = 128;

/// The lines of base64 that end at a place, the last first. Only the last may be a short one.
/// There are none if a header stands before them.
pub fn lines_before(text: Text, end: usize) -> Vec<Span> {
    let (mut lines, mut end) = (Vec::<Span>::new(), end);
    let earlier = text.before(end, MAX_BLOCK).rsplit(|&byte| byte == b'\n');
    for (index, line) in earlier.take(MAX_LINES).enumerate() {
        let content = line.trim_ascii_end();
        let length = content.iter().rev().take_while(|&&byte| is_base64(byte)).count();
        let run_end = end - (line.len() - content.len());
        end = end.saturating_sub(line.len() + 1);
        match length {
            // A diff may put `+` before a line.
            64 | 65 | 70 | 71 => lines.push(run_end - length / 2 * 2..run_end),
            _ if memchr::memmem::find(line, b"-----BEGIN").is_some() => return Vec::new(),
            1..70 if index == 1 => lines.push(run_end - length..run_end),
            // This is the start of the line on which the place is.
            _ if index == 0 => {}
            _ => break,
        }
    }
    lines
}

/// The places where the footer of a private key starts.
pub fn footers(text: Text, from: usize) -> impl Iterator<Item = usize> {
    text.offsets_of(MARK, from).filter(move |&at| is_footer(text.before(at, MAX_LABEL)))
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// A key's short last line: the last run before the break that precedes the footer.
fn last_line(text: &[u8], lines: &[Span], short_runs: &[Span], footer: usize) -> Option<Span> {
    let start = lines.last()?.end;
    let gap = text.get(start..footer)?;
    let last_break = gap.iter().rposition(|byte| b"\n\\".contains(byte)).unwrap_or(gap.len());
    short_runs.iter().rfind(|run| run.end <= start + last_break).cloned()
}

/// Source code mentions the header too, and then goes on to something else.
fn starts_a_key(text: &[u8], lines: &[Span]) -> bool {
    let parts = lines.first().and_then(|line| text.split_at_checked(line.start));
    let Some((before, key)) = parts else { return false };
    // DER, OpenSSH's own format, and the packets of OpenPGP. A diff puts `+` before each line.
    let key = key.strip_prefix(b"+").unwrap_or(key);
    let is_known = ["M", "b3Bl", "l", "x"].iter().any(|start| key.starts_with(start.as_bytes()));
    is_known || before.windows(8).any(|window| window == b"DEK-Info")
}

/// A private key holds its public key and the names of algorithms, and so do certificates.
fn mark_private(text: &[u8], lines: Vec<Span>, start: usize) -> Vec<Discovery> {
    let total: usize = lines.iter().map(Span::len).sum();
    let key = lines.first().and_then(|line| text.get(line.clone())).unwrap_or_default();
    let private = private_span(key, total);

    // Each line, with the span of it that is private.
    let mut marked = Vec::with_capacity(lines.len());
    let mut first_private = None;
    let mut offset = 0;
    for span in lines {
        let within = |at: usize| at.saturating_sub(offset).min(span.len());
        marked.push((span.clone(), within(private.start)..within(private.end)));
        offset += span.len();
        if first_private.is_none() && offset > private.start {
            first_private = text.get(span);
        }
    }

    let key = String::from_utf8_lossy(first_private.unwrap_or(key));
    let discovery = |(span, private): (Span, Span)| {
        line_at(start + span.start..start + span.end, KeyLine { private, key: key.to_string() })
    };
    marked.into_iter().map(discovery).collect()
}

/// Which of a key's `total` characters of base64 are private. Its first line tells its kind.
fn private_span(first_line: &[u8], total: usize) -> Span {
    let starts_with = |start: &str| first_line.starts_with(start.as_bytes());
    if starts_with("b3") {
        // OpenSSH's format names its cipher here, and this is "none".
        let has_passphrase = first_line.get(20..30) != Some(b"AAAABG5vbm");
        // With a passphrase, only the first half shows the public key.
        if has_passphrase { total / 2..total } else { openssh_private(first_line, total) }
    } else if starts_with("MII") {
        total * 26 / 100..total // RSA
    } else if starts_with("MIGH") {
        48..91 // P-256, in PKCS #8
    } else if starts_with("MH") {
        9..53 // P-256, in SEC 1
    } else if starts_with("MC") {
        21..total // Ed25519
    } else {
        0..total
    }
}

pub fn line_at(span: Span, line: KeyLine) -> Discovery {
    Discovery { span, label: LABEL.into(), found_by: FoundBy::PrivateKey(line), rule: LABEL }
}

/// OpenSSH's format has the public key twice, then the private numbers, and at last a comment.
fn openssh_private(first_line: &[u8], total: usize) -> Span {
    let start = BASE64_NOPAD.decode(first_line.get(..60).unwrap_or_default()).unwrap_or_default();
    let Some(&[high, low]) = start.get(41..43) else { return 0..total };
    let public_length = usize::from(u16::from_be_bytes([high, low]));
    let start = (59 + 2 * public_length) * 4 / 3;
    start..total.saturating_sub(200).max(start + 44)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn private_key() {
        let stops = &["A=«-----BEGIN PRIVATE KEY-----\n{S}»", "A=«PuTTY-User-Key-File-3: ssh-rsa»"];
        let passes = &["A=-----BEGIN CERTIFICATE-----", "A=-----BEGIN PUBLIC KEY-----"];
        check_guard(in_value, stops, passes);
    }
}
