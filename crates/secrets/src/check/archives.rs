//! Opens an archive, within limits, and has each of its entries searched as a file is.
//!
//! Whatever cannot be read is an error, which the report shows as unchecked. It is never passed over.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use memchr::memmem;
use rustc_hash::FxHashSet;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::contents::{Outcome, Reader};
use super::raw::Raw;
use crate::archive::Archive;

const MAX_DEPTH: usize = 6;
const MAX_UNPACKED: u64 = 1 << 30;
const TOO_LARGE: &str = "it unpacks to more than the limit of 1 GiB";
/// Each entry of an archive counts as this much at least, so that there cannot be millions.
const MIN_ENTRY: u64 = 4 << 10;
/// A zip is read from its end, so one that is no file of its own must fit in memory.
const MAX_HELD_ZIP: u64 = 128 << 20;
/// The most that stands between the data of one entry of a zip and the next entry.
const MAX_DESCRIPTOR: u64 = 24;
/// Memory limit of the xz decoder. The highest preset, `xz -9`, needs 65 MiB.
const MAX_XZ_MEMORY_KIB: u32 = 256 << 10;

impl Reader<'_> {
    pub fn archive(&mut self, kind: Archive, stream: &mut dyn Read) -> Outcome {
        let mut raw = Raw::new(stream, &self.check.finder);
        let outcome = self.deeper(|reader| match kind {
            Archive::Gzip => reader.read_unpacked(MultiGzDecoder::new(&mut raw)),
            Archive::Bzip2 => reader.read_unpacked(MultiBzDecoder::new(&mut raw)),
            Archive::Xz => reader.read_unpacked(XzReader::new_mem_limit(
                BufReader::new(&mut raw),
                true,
                MAX_XZ_MEMORY_KIB,
            )),
            Archive::Zstd => reader.read_unpacked(MultiZstdDecoder {
                source: BufReader::new(&mut raw),
                frame: FrameDecoder::new(),
            }),
            Archive::Tar => reader.tar(&mut raw),
            Archive::Zip => reader.packed_zip(&mut raw),
            other => unchecked(&format!("it is packed with {}", <&str>::from(other))),
        });
        outcome.and(self.list_raw(raw))
    }

    /// A zip that is a file of its own need not fit in memory.
    pub fn zip_file(&mut self, mut file: File) -> Outcome {
        let outcome = self.deeper(|reader| reader.zip(BufReader::new(&file)));
        file.rewind()?;
        self.list_raw(Raw::new(file, &self.check.finder)).and(outcome)
    }

    /// A zip may follow a script or a program. Its last record says so.
    pub fn zip_at_end(&mut self, is_all_in_window: bool) -> Outcome {
        match self.window.last_chunk::<22>() {
            Some([b'P', b'K', 5, 6, ..]) if is_all_in_window => {
                self.deeper(|reader| reader.zip(Cursor::new(reader.window.clone())))
            }
            Some([b'P', b'K', 5, 6, ..]) => {
                unchecked("it has a zip after other data, and is over 4 MiB")
            }
            _ => Ok(()),
        }
    }

    /// Lists the secrets that are in none of an archive's entries.
    fn list_raw(&mut self, raw: Raw<impl Read>) -> Outcome {
        for found in raw.finish()? {
            if !self.listed.contains_key(&found.id) {
                self.list(0, found, false);
            }
        }
        Ok(())
    }

    fn packed_zip(&mut self, stream: impl Read) -> Outcome {
        let mut bytes = Vec::new();
        stream.take(MAX_HELD_ZIP + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_HELD_ZIP {
            return unchecked("it is over the limit of 128 MiB for a packed zip");
        }
        self.zip(Cursor::new(bytes))
    }

    fn read_unpacked(&mut self, inner: impl Read) -> Outcome {
        self.read_stream(&mut Counting { inner, unpacked: self.unpacked.clone() })
    }

    fn tar(&mut self, bytes: impl Read) -> Outcome {
        let mut archive = tar::Archive::new(bytes);
        // Another tar may follow the end of this one.
        archive.set_ignore_zeros(true);
        archive.entries()?.try_for_each(|entry| {
            let mut entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            // A sparse entry can be far larger than its archive.
            if entry.header().entry_type().is_gnu_sparse() {
                self.unpacked.add(entry.size())?;
            }
            self.entry(name, |reader| reader.read_stream(&mut entry))
        })
    }

    fn zip(&mut self, file: impl Read + Seek) -> Outcome {
        let mut archive = zip::ZipArchive::new(file)?;
        if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED.into()) {
            return unchecked(TOO_LARGE);
        }
        let (mut starts, mut ends) = (FxHashSet::default(), vec![0]);
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            starts.insert(entry.header_start());
            ends.extend(entry.data_start().map(|start| start + entry.compressed_size()));
            drop(entry);
            self.entry(name, |reader| reader.read_unpacked(archive.by_index(index)?))?;
        }
        refuse_hidden_entries(archive.into_inner(), &starts, &ends)
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth >= MAX_DEPTH {
            return unchecked("it is over the limit of 6 archives inside each other");
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// One entry that cannot be read does not stop the others, unless the limit is reached.
    fn entry(&mut self, name: String, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.unpacked.add(MIN_ENTRY)?;
        self.place.inside.push(name.clone());
        self.search_name(&name);
        let outcome = read(self);
        let may_go_on = self.unpacked.add(0).and(self.check.go_on());
        if let (Err(error), Ok(())) = (outcome, &may_go_on) {
            self.skip(&error.to_string(), true);
        }
        self.place.inside.pop();
        may_go_on
    }
}

/// The library lists one entry for each name, and none of a zip that stands before this one. So
/// whatever entry follows the end of a listed one must be listed too.
fn refuse_hidden_entries(
    mut zip: impl Read + Seek,
    starts: &FxHashSet<u64>,
    ends: &[u64],
) -> Outcome {
    let mut next = Vec::new();
    for &end in ends {
        next.clear();
        zip.seek(SeekFrom::Start(end))?;
        zip.by_ref().take(MAX_DESCRIPTOR + 4).read_to_end(&mut next)?;
        let header = memmem::find(&next, b"PK\x03\x04").map(|at| end + at as u64);
        if header.is_some_and(|start| !starts.contains(&start)) {
            return unchecked("it has an entry that its own list hides or repeats");
        }
    }
    Ok(())
}

/// Decodes every frame of a zstd stream. The library's own reader stops after the first.
struct MultiZstdDecoder<R> {
    source: R,
    frame: FrameDecoder,
}

impl<R: BufRead> MultiZstdDecoder<R> {
    /// Reads the next frame's header, or discards that frame if it is skippable.
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.source) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => io::copy(&mut (&mut self.source).take(length.into()), &mut io::sink()).map(drop),
            result => result.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for MultiZstdDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.frame
                    .decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}

fn unchecked(cause: &str) -> Outcome {
    Err(io::Error::other(cause))
}

/// How much one file has unpacked to, at all depths together.
#[derive(Clone, Default)]
pub struct Unpacked(Rc<Cell<u64>>);

impl Unpacked {
    fn add(&self, bytes: u64) -> Outcome {
        self.0.set(self.0.get().saturating_add(bytes));
        if self.0.get() > MAX_UNPACKED { unchecked(TOO_LARGE) } else { Ok(()) }
    }
}

/// Adds all that is read through it to the total.
struct Counting<R> {
    inner: R,
    unpacked: Unpacked,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.unpacked.add(count as u64)?;
        Ok(count)
    }
}
