//! What `mask --in-place` needs from the system, to put a draft in a file's place in one step.

#![allow(unsafe_code)]

use std::io;

use napi_derive::napi;

/// Gives a draft the owner, the mode and the access list of a file, or fails.
#[napi(catch_unwind, js_name = "copy_access")]
pub fn copy_access(file: String, draft: String) -> napi::Result<()> {
    Ok(system::copy_access(&file, &draft)?)
}

#[napi(catch_unwind, js_name = "replace_file")]
pub fn replace_file(file: String, draft: String) -> napi::Result<()> {
    Ok(system::replace(&file, &draft)?)
}

/// Whether any process has the file open for writing that this descriptor reads. Only Linux can tell.
#[napi(catch_unwind, js_name = "has_writer")]
pub fn has_writer(descriptor: i32) -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: these calls take integers only. The signal of a broken lease would end the process,
    // and ignoring it runs no code of ours.
    unsafe {
        libc::signal(libc::SIGIO, libc::SIG_IGN);
        // The system grants a lease for reading only while nobody writes.
        if libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0 {
            return io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
        }
        libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_UNLCK);
    }
    let _ = descriptor;
    false
}

#[cfg(unix)]
mod system {
    use std::fs::{self, File};
    use std::os::unix::fs::{MetadataExt, fchown};

    use super::io;

    pub fn copy_access(file: &str, draft: &str) -> io::Result<()> {
        let (from, to) = (File::open(file)?, File::open(draft)?);
        let metadata = from.metadata()?;
        fchown(&to, Some(metadata.uid()), Some(metadata.gid()))?;
        copy_attributes(&from, &to)?;
        to.set_permissions(metadata.permissions())
    }

    /// An access list and a security label are extended attributes.
    #[cfg(not(target_os = "macos"))]
    fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
        use xattr::FileExt;

        let names_of = |file: &File| match file.list_xattr() {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
            names => names.map(Vec::from_iter),
        };
        // The draft may have inherited a list from its folder.
        for name in [names_of(from)?, names_of(to)?].concat() {
            match (from.get_xattr(&name)?, to.get_xattr(&name)?) {
                (wanted, present) if wanted == present => {}
                (Some(wanted), _) => to.set_xattr(&name, &wanted)?,
                (None, _) => to.remove_xattr(&name)?,
            }
        }
        Ok(())
    }

    #[cfg(target_os = "macos")]
    fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
        use std::os::fd::AsRawFd;

        let parts = libc::COPYFILE_ACL | libc::COPYFILE_XATTR;
        // SAFETY: both descriptors are open, and the call takes null for its state.
        let status = unsafe {
            libc::fcopyfile(from.as_raw_fd(), to.as_raw_fd(), std::ptr::null_mut(), parts)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub fn replace(file: &str, draft: &str) -> io::Result<()> {
        fs::rename(draft, file)
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::c_void;
    use std::ptr::null;

    use super::io;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn ReplaceFileW(
            replaced: *const u16,
            replacement: *const u16,
            backup: *const u16,
            flags: u32,
            exclude: *const c_void,
            reserved: *const c_void,
        ) -> i32;
    }

    /// `ReplaceFileW` keeps the access list itself, or fails.
    pub fn copy_access(_: &str, _: &str) -> io::Result<()> {
        Ok(())
    }

    pub fn replace(file: &str, draft: &str) -> io::Result<()> {
        let [file, draft] =
            [file, draft].map(|path| Vec::from_iter(path.encode_utf16().chain([0])));
        // SAFETY: both paths end in a NUL and outlive the call, which takes null for the rest.
        let status =
            unsafe { ReplaceFileW(file.as_ptr(), draft.as_ptr(), null(), 0, null(), null()) };
        if status != 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
