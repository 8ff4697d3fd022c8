//! Long runs that look random: base64, hex, a UUID. Words, numbers, hosts and paths are plain.

use crate::values::path::{is_host, is_path};
use crate::values::randomness::of_run;
use crate::{Level, Span, pieces};

/// The shortest run of letters and digits that can be opaque.
pub const MIN_LENGTH: usize = 16;
/// The same for several runs with symbols between them, as base64 has.
const MIN_JOINED_LENGTH: usize = 19;
const MAX_JOINED: usize = 8;
/// A symbol counts against randomness, since names have many more symbols than base64 does.
const SYMBOL: f32 = -1.5;

struct Run {
    span: Span,
    evidence: f32,
}

pub fn spans(value: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    if !pieces(value, is_joined).any(|(_, joined)| joined.len() >= MIN_LENGTH) {
        return spans;
    }
    let is_separator = |byte: u8| byte.is_ascii_whitespace() || b":;,=\"'".contains(&byte);
    let mut path_end = None;
    for (start, item) in pieces(value, |byte| !is_separator(byte)) {
        let follows_path = path_end.is_some_and(|end| value.get(end..start) == Some(" "));
        // `-I/usr/include`, or what follows the space in `/Library/Application Support/x`.
        let unflagged = item.strip_prefix('-').and_then(|rest| rest.get(1..)).unwrap_or(item);
        if is_path(unflagged)
            || (follows_path && item.contains(['/', '\\']) && !item.starts_with('-'))
        {
            path_end = Some(start + item.len());
        } else if item.len() >= MIN_LENGTH {
            let rest = after_host(item);
            let offset = start + item.len() - rest.len();
            for (start, joined) in pieces(rest, is_joined) {
                let moved = |span: Span| offset + start + span.start..offset + start + span.end;
                spans.extend(in_joined(joined).into_iter().map(moved));
            }
        }
    }
    spans
}

fn is_joined(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || matches!(
            byte,
            b'!' | b'#' | b'$' | b'%' | b'&' | b'*' | b'+' | b'-' | b'/' | b'^' | b'_'
        )
}

fn after_host(item: &str) -> &str {
    let item = item.strip_prefix("//").unwrap_or(item);
    let (host, rest) = item.split_once('/').unwrap_or((item, ""));
    if is_host(host) { rest } else { item }
}

/// Whether an opaque text has the shape of a digest or a UUID, which are seldom secret.
pub fn is_hash(text: &str) -> bool {
    is_uuid(text) || (is_hex(text) && [16, 32, 40, 56, 64, 96, 128].contains(&text.len()))
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex)
}

/// The random spans of a text that is runs of letters and digits, joined by single symbols.
fn in_joined(text: &str) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    if text.len() < MIN_LENGTH {
        return spans;
    }
    let mut runs = Vec::new();
    for (start, run) in pieces(text, |byte| byte.is_ascii_alphanumeric()) {
        if spans.last().is_some_and(|hash| start < hash.end) {
            continue;
        }
        let is_long_hex = run.len() >= MIN_LENGTH
            && is_hex(run)
            && !run.bytes().all(|byte| byte.is_ascii_digit());
        let uuid = text.get(start..start + 36).filter(|text| is_uuid(text));
        match uuid.or(is_long_hex.then_some(run)) {
            Some(hash) => {
                spans.extend(random_stretches(&std::mem::take(&mut runs)));
                spans.push(start..start + hash.len());
            }
            None => runs.push(Run { span: start..start + run.len(), evidence: of_run(run) }),
        }
    }
    spans.extend(random_stretches(&runs));
    spans
}

/// Stretches of a few neighbouring runs that are long enough, and random enough, taken together.
fn random_stretches(runs: &[Run]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (index, first) in runs.iter().enumerate() {
        let mut total = -SYMBOL;
        for (joined, last) in runs.iter().skip(index).take(MAX_JOINED).enumerate() {
            total += SYMBOL + last.evidence;
            let length = last.span.end - first.span.start;
            let (min_length, level) = match joined {
                0 => (MIN_LENGTH, Level::OPAQUE),
                _ => (MIN_JOINED_LENGTH, Level::OPAQUE_JOINED),
            };
            if length < min_length
                || total < level.needed(length)
                || is_word(first)
                || is_word(last)
            {
                continue;
            }
            match spans.last_mut() {
                Some(span) if span.end > first.span.start => span.end = span.end.max(last.span.end),
                _ => spans.push(first.span.start..last.span.end),
            }
        }
    }
    spans
}

/// A stretch does not begin or end with a word, so that it spans no more than the secret.
fn is_word(run: &Run) -> bool {
    run.span.len() >= 5 && run.evidence < Level::NO_CLEAR_WORD.needed(run.span.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn opaque() {
        let stops = &[
            "A=«{S}»",
            "A=«{HEX}»",
            "A=«{UUID}»",
            "A=«qzkvjxwbtmfhrpydgcnl»",
            "A=«q7Vx2+LmZ9/Rk4Tb+W8nYc»==",
            "A=/«q7Vx2LmZ9Rk4TbW8nYc3J»",
            "A=production-«{S}»",
            "A=https://a.example:8443/release/«{HEX}»/index",
            "A=/usr/bin/tool --id «{S}»",
            "A=«{S}».json",
            "A=/«q7Vx2/LmZ9Rk4TbW8nYc3J»",
            "A=«{S}-{S}»",
            "A=«{S}»-production-database-primary-replica-service-account-backup-«{S}»",
            "A=«{S}».v2.JSON",
        ];
        let passes = &[
            "A=correct-horse-battery-staple",
            "A=12345678901234567890123",
            "A=2026-01-01T00:00:00Z",
            "A=-XX:+HeapDumpOnOutOfMemoryError -XX:MaxRAMPercentage=75",
            "A=x86_64-unknown-linux-gnu",
            "A=arn:aws:eks:eu-west-1:123456789012:cluster/k8s-test2",
            "A=ECDHE-RSA-AES128-GCM-SHA256",
            "A=https://{HEX}.storage.example.com/bucket",
            "A=/nix/store/{HEX}-gcc/bin:/Users/me/Application Support/{S}",
            "A=-isystem /nix/store/{S}/include -L/nix/store/{S}/lib",
            r"A=C:\Users\me\{UUID}",
            "A=unix:///run/{S}",
        ];
        check_guard(|_, value| spans(value), stops, passes);
    }
}
