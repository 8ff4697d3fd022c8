//! Tells paths and host names from base64, which has slashes too.

use crate::Level;

/// Folders at the root of a file system. What starts with one is a path, however random the rest.
#[rustfmt::skip]
const ROOTS: &[&str] = &[
    "Users", "Volumes", "app", "data", "dev", "etc", "home", "mnt", "nix", "opt", "private", "root",
    "run", "srv", "tmp", "usr", "var",
];

/// Whether a text starts as a path does.
pub fn is_path(text: &str) -> bool {
    let after_letter = text.strip_prefix(|c: char| c.is_ascii_alphabetic());
    let after_drive = after_letter.and_then(|rest| rest.strip_prefix(':'));
    let has_drive = after_drive.is_some_and(|rest| {
        let first = rest.split(['\\', '/']).find(|part| !part.is_empty()).unwrap_or_default();
        rest.starts_with(['\\', '/'])
            && !rest.starts_with("//")
            && !(first.len() >= 16 && Level::OPAQUE.is_met_by(first))
    });
    // `///` is what follows `file:` and `unix:`.
    let has_marker = ["~/", "./", "../", "///"].iter().any(|start| text.starts_with(start));
    let has_root = || text.strip_prefix('/').is_some_and(starts_with_folder);
    has_drive || has_marker || is_windows_path(text) || has_root()
}

/// `\\server\share` or `\Users\me`. A password may start with a backslash too.
fn is_windows_path(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('\\') else { return false };
    let Some((first, _)) = rest.trim_start_matches('\\').split_once('\\') else {
        return rest.starts_with('\\') && !Level::UNREADABLE.is_met_by(rest);
    };
    let is_name = starts_with_folder(first) && first.len() >= 3 && !Level::ODD.is_met_by(first)
        || first == "Program Files";
    let is_of_server = |it: u8| b"?$".contains(&it) || is_host_character(it.to_ascii_lowercase());
    let is_share = rest.starts_with('\\') && first.bytes().all(is_of_server);
    (is_name || (is_share && !Level::OPAQUE.is_met_by(first)))
        && !text.contains(['"', '*', '<', '>', '|', '^', '!'])
}

/// A first folder is a short word: `usr`, `Users`, `opt2`.
fn starts_with_folder(text: &str) -> bool {
    let folder = text.split('/').next().unwrap_or_default();
    let rest = folder.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or(folder);
    (1..16).contains(&folder.len())
        && rest.bytes().all(is_host_character)
        && (ROOTS.contains(&folder) || !is_base64(text, folder))
}

/// One base64 value in 64 starts with a slash, and some have a second one soon after.
fn is_base64(text: &str, folder: &str) -> bool {
    text.len() >= 20
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && text.contains(|c: char| c.is_ascii_uppercase())
        && (folder.len() < 5 || Level::ODD.is_met_by(folder))
        && Level::DENSE.is_met_by(text)
}

/// Whether a text is a name such as `db.example.com`.
pub fn is_host(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(rest, last)| {
        let is_domain =
            (2..12).contains(&last.len()) && last.bytes().all(|byte| byte.is_ascii_lowercase());
        is_domain
            && rest.contains('.')
            && rest.bytes().all(|byte| is_host_character(byte.to_ascii_lowercase()))
    })
}

fn is_host_character(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_starts_a_path_only_before_a_folder() {
        for path in [r"\\NAS01\keys\a", r"\Users\me", r"\\.\pipe\agent", r"\\?\C:\a", r"\\server"] {
            assert!(is_path(path), "{path}");
        }
        for password in [r"\k7Vx2LmZ9Rk4", r"\k7\Vx2LmZ9Rk4", r"\Harbour#Lane42", r"\\k7Vx2LmZ9"] {
            assert!(!is_path(password), "{password}");
        }
    }
}
