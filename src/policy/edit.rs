//! Changes `child-env.json`: whole or not at all, one writer at a time, and nothing else in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::file::{self, Folder, RealPath};
use crate::error::{Code, Result};
use crate::source::Case;

/// A `project` is a real path.
pub enum Edit {
    /// Allows names for the model's shell, in one project or everywhere.
    Allow { names: Vec<String>, project: Option<String> },
    /// Takes a name out of `allow`, for the model's shell and for each project that holds this one.
    Revoke { name: String, project: String },
    /// Says that the text with this tag is no secret.
    NeverMask { tag: String },
}

/// Returns the file's new text.
pub fn apply(path: &Path, edit: &Edit, case: Case) -> Result<String> {
    let unwritable = |error: io::Error| {
        Code::PolicyUnwritable.because(format!("cannot write the file: {error}"))
    };
    // Writing to the link's target keeps the link.
    let path = path.canonicalize().unwrap_or(path.into());
    let _lock = lock(&path).map_err(unwritable)?;

    let old = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => "{}".into(),
        read => file::decode(read.map_err(unwritable)?)?,
    };
    let real_path = |path: &Path| path.canonicalize().ok().filter(|_| path.is_absolute());
    let new = edited(&old, edit, case, &real_path)?;
    if new != old {
        replace(&path, &new).map_err(unwritable)?;
    }
    Ok(new)
}

/// A file's text after the edit. If that changes nothing, it keeps its layout too.
pub fn edited(old: &str, edit: &Edit, case: Case, real_path: RealPath) -> Result<String> {
    file::parse(old)?;
    let parsed: Value = serde_json::from_str(old).unwrap_or_default();
    let mut changed = parsed.clone();
    change(&mut changed, edit, case, real_path);
    let new = if changed == parsed { old.into() } else { format!("{changed:#}\n") };
    file::check_size(new.len())?;
    file::parse(&new).map(|_| new)
}

/// `file` is a valid policy, so each field on a path is an object or absent, and indexing makes it.
#[allow(clippy::indexing_slicing)]
fn change(file: &mut Value, edit: &Edit, case: Case, real_path: RealPath) {
    match edit {
        Edit::Allow { names, project } => {
            let lists = match project {
                Some(project) => &mut file["projects"][project],
                None => &mut file["profiles"]["bash"],
            };
            names.iter().for_each(|name| add(&mut lists["allow"], name));
        }
        Edit::Revoke { name, project } => {
            remove(file.pointer_mut("/profiles/bash/allow"), name, case);
            let projects = file.get_mut("projects").and_then(Value::as_object_mut);
            for (folder, lists) in projects.into_iter().flatten() {
                let project = real_path(Path::new(project)).unwrap_or(project.into());
                if Folder(folder.into()).holds(&project, real_path) {
                    remove(lists.get_mut("allow"), name, case);
                }
            }
        }
        Edit::NeverMask { tag } => add(&mut file["never_mask"], tag),
    }
}

fn add(list: &mut Value, item: &str) {
    match list.as_array_mut() {
        Some(items) if items.iter().any(|other| other == item) => {}
        Some(items) => items.push(item.into()),
        None => *list = json!([item]),
    }
}

fn remove(list: Option<&mut Value>, name: &str, case: Case) {
    let Some(items) = list.and_then(Value::as_array_mut) else { return };
    items.retain_mut(|item| {
        let parts = item.as_str().unwrap_or_default().split(',');
        let others = Vec::from_iter(parts.filter(|part| case.fold(part.trim()) != case.fold(name)));
        let is_left = !others.is_empty();
        *item = others.join(",").into();
        is_left
    });
}

/// Waits up to five seconds for other writers. The system frees the lock if its holder dies.
fn lock(path: &Path) -> io::Result<File> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // The file itself is about to be replaced, and Windows cannot lock a folder.
    let lock = if cfg!(windows) {
        File::create(path.with_added_extension("lock"))?
    } else {
        File::open(folder)?
    };
    for _ in 0..500 {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::other("another program has it locked"))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let draft = path.with_added_extension("draft");
    // A writer that died may have left one.
    let _ = fs::remove_file(&draft);
    let outcome = write_new(&draft, text, permissions).and_then(|()| fs::rename(&draft, path));
    if outcome.is_err() {
        let _ = fs::remove_file(&draft);
    }
    outcome
}

fn write_new(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use tempfile::{TempDir, tempdir};

    use super::*;
    use crate::error::Error;

    const FORMAT_1: &str = include_str!("../../__test__/fixtures/child-env.json");

    fn saved(text: impl ToString) -> (TempDir, PathBuf) {
        let folder = tempdir().unwrap();
        let path = folder.path().join("child-env.json");
        fs::write(&path, text.to_string()).unwrap();
        (folder, path)
    }

    fn allow(path: &Path, name: &str, project: Option<&str>) -> Result<String> {
        apply(
            path,
            &Edit::Allow { names: vec![name.into()], project: project.map(Into::into) },
            Case::Matters,
        )
    }

    fn stored(path: &Path) -> Value {
        serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
    }

    #[test]
    fn a_grant_keeps_the_other_fields_and_their_order() {
        let (_folder, path) = saved(format!("\u{feff}{FORMAT_1}"));
        for (name, project) in [("A", None), ("A", None), ("B", Some("/some/app"))] {
            allow(&path, name, project).unwrap();
        }
        let mut expected: Value = serde_json::from_str(FORMAT_1).unwrap();
        expected["profiles"]["bash"]["allow"].as_array_mut().unwrap().push("A".into());
        expected["projects"] = json!({ "/some/app": { "allow": ["B"] } });
        assert_eq!(fs::read_to_string(path).unwrap(), format!("{expected:#}\n"));
    }

    #[test]
    fn revoking_reaches_the_shell_and_the_projects_that_hold_this_one() {
        let projects = tempdir().unwrap();
        let [outer, inner, other] = ["a", "a/b", "c"].map(|name| {
            fs::create_dir_all(projects.path().join(name)).unwrap();
            projects.path().join(name).display().to_string()
        });
        let policy = |for_shell: Value, for_outer: Value| {
            json!({
                "allow": ["A"],
                "profiles": { "bash": { "allow": for_shell }, "mcp": { "allow": ["A"] } },
                "projects": { &outer: { "allow": for_outer }, &other: { "allow": ["A"] } },
            })
        };
        let (_folder, path) = saved(policy(json!(["X,A, Y", "A"]), json!(["A"])));
        apply(&path, &Edit::Revoke { name: "A".into(), project: inner }, Case::Matters).unwrap();
        assert_eq!(stored(&path), policy(json!(["X, Y"]), json!([])));
    }

    #[test]
    fn a_missing_file_and_its_folder_are_made() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("new/child-env.json");
        allow(&path, "A", None).unwrap();
        assert_eq!(stored(&path), json!({ "profiles": { "bash": { "allow": ["A"] } } }));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let (folder, target) = saved("{}");
        let link = folder.path().join("link.json");
        fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&target, &link).unwrap();
        allow(&link, "A", None).unwrap();
        assert!(link.is_symlink() && stored(&target)["profiles"].is_object());
        assert_eq!(fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_file_that_is_broken_read_only_or_full_is_left_as_it_is() {
        let full = json!({ "deny": vec!["A"; 200_000] }).to_string();
        for (text, expected, cause) in [
            (r#"{"deny": ["A",]}"#, Code::PolicyInvalid, "trailing comma"),
            (r#"{"denny": ["A"]}"#, Code::PolicyInvalid, "unknown field"),
            ("{}", Code::PolicyUnwritable, "it is read-only"),
            (&full, Code::OverLimit, "1 MiB"),
        ] {
            let (_folder, path) = saved(text);
            let mut permissions = fs::metadata(&path).unwrap().permissions();
            permissions.set_readonly(expected == Code::PolicyUnwritable);
            fs::set_permissions(&path, permissions).unwrap();
            let Err(Error::Refused(code, message)) = allow(&path, "A", None) else { panic!() };
            assert!(code == expected && message.contains(cause), "{message}");
            assert_eq!(fs::read_to_string(path).unwrap(), text);
        }
    }
}
