use tempfile::{TempDir, tempdir};

use super::*;

const NAMES: [&str; 4] = ["API_KEY", "API_KEY_2", "STRIPE_API_KEY", "TF_VAR_db_password"];

fn write_file(root: &TempDir, path: &str, contents: impl AsRef<[u8]>) -> String {
    let path = root.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    path.display().to_string()
}

fn create_index(root: &TempDir) -> ReferenceIndex {
    let mut index = ReferenceIndex::new(root.path().into(), NAMES.map(Into::into).into()).unwrap();
    index.update_all(&["dist/".into()]);
    index
}

fn list_names(index: &ReferenceIndex) -> String {
    Vec::from_iter(index.references().into_iter().map(|reference| reference.name)).join(" ")
}

fn find_names(path: &str, contents: impl AsRef<[u8]>) -> String {
    let root = tempdir().unwrap();
    write_file(&root, path, contents);
    list_names(&create_index(&root))
}

#[test]
fn matches_whole_names_and_implied_names() {
    for (path, contents, expected) in [
        ("a.js", "process.env.STRIPE_API_KEY", "STRIPE_API_KEY"),
        ("a.sh", "${API_KEY_2:-$API_KEY}", "API_KEY API_KEY_2"),
        ("a.js", "MY_API_KEY API_KEY_23 api_key", ""),
        ("a.tf", "\u{feff}variable \"db_password\" {\r\n}", "TF_VAR_db_password"),
        ("a.tofu", "  variable db_password{}", "TF_VAR_db_password"),
        ("a.tf", "variable \"db_password_2\" {}\noutput \"db_password\" {}", ""),
        ("a.py", "class Config(BaseSettings):\n    api_key: str", "API_KEY"),
        ("a.py", "class Config:\n    api_key: str", ""),
        ("a.bin", "\0 API_KEY", ""),
    ] {
        assert_eq!(find_names(path, contents), expected, "{contents}");
    }
}

#[test]
fn reads_utf16_and_latin1() {
    let utf16 = "\u{feff}$env:API_KEY".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(find_names("a.ps1", Vec::from_iter(utf16)), "API_KEY");
    assert_eq!(find_names("a.sh", b"# caf\xe9\n$API_KEY"), "API_KEY");
}

#[test]
fn excludes_documents_ci_and_dependencies() {
    let included = ".env .env.example .npmrc Makefile requirements/dev.txt src/mcp.ts compose.yml";
    for path in included.split(' ') {
        assert_eq!(find_names(path, "API_KEY"), "API_KEY", "{path}");
    }
    let excluded = "README docs/a.MD notes.txt .github/workflows/a.yml .gitlab-ci.yml Jenkinsfile \
                    .mcp.json node_modules/a/a.js dist/a.js";
    for path in excluded.split(' ') {
        assert_eq!(find_names(path, "API_KEY"), "", "{path}");
    }
}

#[test]
fn updates_follow_changed_and_deleted_files() {
    let root = tempdir().unwrap();
    write_file(&root, "a/deep.js", "API_KEY");
    let top_level = write_file(&root, "top.js", "API_KEY");
    let mut index = create_index(&root);
    assert_eq!(index.references(), [Reference { name: "API_KEY".into(), path: "top.js".into() }]);

    fs::remove_file(top_level).unwrap();
    write_file(&root, "a/deep.js", "API_KEY_2");
    index.update_all(&[]);
    assert_eq!(list_names(&index), "API_KEY_2");

    let other_root = tempdir().unwrap();
    index.update_files(&[
        write_file(&root, "dist/a.js", "STRIPE_API_KEY"),
        write_file(&root, "node_modules/a.js", "API_KEY"),
        write_file(&other_root, "a.js", "API_KEY"),
    ]);
    assert_eq!(list_names(&index), "API_KEY_2 STRIPE_API_KEY");
}

#[test]
fn an_unchanged_file_is_not_read_again() {
    let root = tempdir().unwrap();
    let path = write_file(&root, "a.js", "API_KEY");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    let mut index = create_index(&root);
    write_file(&root, "a.js", "nothing");
    File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    index.update_all(&[]);
    assert_eq!(list_names(&index), "API_KEY");
}
