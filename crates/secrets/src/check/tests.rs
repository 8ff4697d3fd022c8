use std::io::{Cursor, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use super::contents::{OVERLAP, Reader, WINDOW};
use super::*;
use crate::classification::Purpose;
use crate::location::LocationKind;
use crate::mask::Masker;
use crate::registry::Registry;

const SECRET: &str = "Zq7mK2xV9pLw4RtY8cBn3H";

fn check(mut stream: impl Read) -> Report {
    let mut masker = Masker::new(Registry::default(), false);
    masker.registry.learn_variable(LocationKind::Environment, "API_KEY", SECRET).unwrap();
    let check = Check::new(masker.finder(Purpose::Check));
    let mut reader = Reader::new(&check);
    reader.file("file", |reader| reader.read_stream(&mut stream));
    reader.report
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_secret_is_found_once_on_its_line_wherever_a_window_ends() {
    for before in [WINDOW - OVERLAP - 11, WINDOW - OVERLAP, WINDOW - 11] {
        let text = "\n".repeat(before) + SECRET + &"\n".repeat(OVERLAP);
        let lines = Vec::from_iter(check(text.as_bytes()).findings.iter().map(|found| found.line));
        assert_eq!(lines, [before as u64 + 1]);
    }
}

#[test]
fn a_broken_entry_is_named_and_the_others_are_read() {
    let packed = gzip(format!("a\n{SECRET}").as_bytes());
    let report = check(&*zip(&[("cut.gz", &packed[..12]), ("log.gz", &packed)]));
    let (found, skipped) = (&report.findings[0], &report.skipped[0]);
    assert_eq!((&*found.place.inside[0], found.line), ("log.gz", 2));
    assert_eq!((&*skipped.place.inside[0], skipped.is_unchecked), ("cut.gz", true));
}

#[test]
fn six_archives_deep_is_read_and_seven_is_unchecked() {
    let six = (0..6).fold(SECRET.as_bytes().to_vec(), |bytes, _| gzip(&bytes));
    assert_eq!(check(&*six).findings.len(), 1);
    assert!(check(&*gzip(&six)).skipped[0].cause.contains("limit of 6 archives"));
}
