//! Reads objects from `git cat-file --batch`, each as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use super::contents::Reader;
use super::{Check, Report};

const MAX_POINTER: u64 = 1024;

impl Check {
    /// Each line of `list` is an object's id, a space, and the name to report it under.
    /// `lfs` is the folder in which Git LFS keeps the files that its pointers stand for.
    pub fn objects(&self, mut cat_file: Command, list: &[u8], lfs: &Path) -> io::Result<Report> {
        let mut child =
            cat_file.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
        // An id has two hexadecimal digits for each byte of the repository's hash.
        let hash_length = list.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() / 2;
        let report = thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(list)));
            stdout.map(|stdout| self.read_objects(BufReader::new(stdout), lfs, hash_length))
        });
        match (child.wait()?.success(), report) {
            (true, Some(report)) => report,
            _ => Err(io::Error::other("git could not read its objects")),
        }
    }

    /// An object's header is its type, its size and its name.
    fn read_objects(
        &self,
        mut output: impl BufRead,
        lfs: &Path,
        hash_length: usize,
    ) -> io::Result<Report> {
        let (mut reader, mut header) = (Reader::new(self), Vec::new());
        while output.read_until(b'\n', &mut header)? > 0 {
            self.go_on()?;
            let text = String::from_utf8_lossy(header.strip_suffix(b"\n").unwrap_or(&header));
            let [kind, size, name] = text.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return Err(io::Error::other("git lacks one of its objects"));
            };
            let mut object = output.by_ref().take(size.parse().map_err(io::Error::other)?);
            let message = format!("a {kind}'s message");
            let name = if matches!(kind, "commit" | "tag") { &message } else { name };
            if kind == "tree" {
                // A rename adds a name to a tree, and no blob.
                let names = read_tree_names(&mut object, hash_length)?;
                reader.file("a file's name", |reader| {
                    reader.search_name(&names);
                    Ok(())
                });
            } else {
                read_object(&mut reader, name, &mut object, lfs)?;
            }
            io::copy(&mut object, &mut io::sink())?;
            output.read_exact(&mut [0])?;
            header.clear();
        }
        Ok(reader.report)
    }
}

/// Returns the names in a tree object, one on each line. An entry is `MODE NAME\0HASH`.
fn read_tree_names(mut tree: impl BufRead, hash_length: usize) -> io::Result<String> {
    let (mut names, mut hash) = (Vec::new(), vec![0; hash_length]);
    while tree.skip_until(b' ')? > 0 {
        tree.read_until(0, &mut names)?;
        names.pop();
        names.push(b'\n');
        tree.read_exact(&mut hash)?;
    }
    Ok(String::from_utf8_lossy(&names).into_owned())
}

/// Searches an object, and the large file that it stands for if it is a pointer of LFS.
fn read_object(
    reader: &mut Reader,
    name: &str,
    mut object: impl Read,
    lfs: &Path,
) -> io::Result<()> {
    let mut head = Vec::new();
    object.by_ref().take(MAX_POINTER).read_to_end(&mut head)?;
    // A file that LFS has not fetched cannot be sent from here.
    let large_file = lfs_path(&head).map(|path| lfs.join(path)).filter(|path| path.exists());
    reader.file(name, |reader| {
        reader.read_stream(&mut head.as_slice().chain(object))?;
        match large_file {
            Some(path) => reader.read(File::open(path)?),
            None => Ok(()),
        }
    });
    Ok(())
}

fn lfs_path(pointer: &[u8]) -> Option<String> {
    let rest = str::from_utf8(pointer.strip_prefix(b"version https://git-lfs")?).ok()?;
    let id = rest.split_once("\noid sha256:")?.1.get(..64)?;
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then_some(format!("objects/{}/{}/{id}", id.get(..2)?, id.get(2..4)?))
}
