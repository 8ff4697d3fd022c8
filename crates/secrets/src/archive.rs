//! The kind of an archive, by its first bytes.

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Archive {
    Gzip,
    Tar,
    Zip,
    Bzip2,
    Rar,
    #[strum(serialize = "7z")]
    SevenZip,
    Xz,
    Zstd,
}

pub fn archive_of(head: &[u8]) -> Option<Archive> {
    let has = |at: usize, mark: &[u8]| head.get(at..at + mark.len()) == Some(mark);
    match head {
        [0x1f, 0x8b, 8, ..] => Some(Archive::Gzip),
        [b'P', b'K', 3, 4, ..] => Some(Archive::Zip),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Archive::Xz),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Archive::Zstd),
        // pzstd starts its output with a skippable frame.
        [0x50, 0x2a, 0x4d, 0x18, ..] => Some(Archive::Zstd),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some(Archive::SevenZip),
        _ if has(0, b"Rar!\x1a\x07") => Some(Archive::Rar),
        _ if has(0, b"BZh") && has(4, b"1AY&SY") => Some(Archive::Bzip2),
        _ => (has(257, b"ustar\0") || has(257, b"ustar  \0")).then_some(Archive::Tar),
    }
}
