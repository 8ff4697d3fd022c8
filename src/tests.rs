//! The contract, without Node. `__test__/drop-in` has what only a JavaScript object can show.

use super::error::Code;
use super::*;

pub fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}

fn get_names(source: &[(&str, &str)], options: &Options) -> Vec<Name> {
    let source = source.to_vec();
    let reader = Reader::new(&source, options.platform.case()).unwrap();
    list_allowed_names(&reader, options).unwrap().into_iter().map(|(name, _)| name).collect()
}

#[test]
fn the_baseline_comes_first_then_locale_extra_and_listed_names() {
    let source = [
        ("LC_X", ""),
        ("KEY", ""),
        ("MY_PI_CHILD_ENV_ALLOWLIST", "A, ,B,PATH,__proto__"),
        ("MY_PI_LSP_ENV_ALLOWLIST", "C,A"),
        ("L", "D"),
    ];
    let options = Options {
        profile: Some("lsp".into()),
        extra_allowed_keys: strings(&[" E,F "]),
        extra_allowlist_env_keys: strings(&["L", " L"]),
        ..Options::default()
    };
    let expected = [&BASELINE[..], &["LC_X", "E,F", "A", "B", "C", "D"]].concat();
    assert_eq!(get_names(&source, &options), expected);
}

#[test]
fn windows_allows_each_name_once() {
    let options = Options {
        platform: Platform::Windows,
        extra_allowed_keys: strings(&["path", "Editor"]),
        ..Options::default()
    };
    let source = [("lc_all", "C"), ("my_pi_child_env_allowlist", "EDITOR,pager")];
    let expected = [&BASELINE[..], &["lc_all", "Editor", "pager"]].concat();
    assert_eq!(get_names(&source, &options), expected);
}

#[test]
fn windows_prefers_the_exact_spelling_and_then_sorted_order() {
    let spellings = source::Spellings::new(strings(&["path", "HOME", "Path", "pATH"]));
    assert_eq!(spellings.list_candidates("pATH").collect::<Vec<_>>(), ["pATH", "Path", "path"]);
}

#[test]
fn an_explicit_name_takes_its_first_spelling_only_on_windows() {
    let (inherited, explicit) = (["PATH".into()], ["pATH", "Home", "HOME"].map(Name::from));
    assert_eq!(get_explicit_keys(&inherited, &explicit, Case::Ignored), ["PATH", "Home", "Home"]);
    assert_eq!(get_explicit_keys(&inherited, &explicit, Case::Matters), explicit);
}

#[test]
fn the_types_and_the_manual_have_the_names_of_the_core() {
    use strum::VariantNames;

    let union = |name: &str| -> Vec<&str> {
        let (_, rest) =
            include_str!("../index.d.ts").split_once(&format!("export type {name} =")).unwrap();
        rest.split(';').next().unwrap().split('\'').skip(1).step_by(2).collect()
    };
    let manual = concat!(include_str!("../docs/api.md"), include_str!("../docs/policy.md"));
    // `Kept` and `Withheld` go by the name of their rule or their guard.
    let mut reasons =
        [verdict::Verdict::VARIANTS, AllowedBy::VARIANTS, verdict::Guard::VARIANTS].concat();
    reasons.retain(|name| !["kept", "withheld"].contains(name));
    let mut reasons_in_types = [union("KeptReason"), union("DroppedReason")].concat();
    reasons.sort();
    reasons_in_types.sort();
    for (in_types, in_core) in [
        (
            union("ChildEnvPreset"),
            &policy::presets::PRESETS.each_ref().map(|preset| preset.name)[..],
        ),
        (union("ChildEnvProfile"), &PROFILES.map(|(name, _)| name)),
        ([union("ChildEnvProfile"), vec!["bash"]].concat(), policy::Profile::VARIANTS),
        (union("ChildEnvOrigin"), verdict::Origin::VARIANTS),
        (reasons_in_types, &reasons),
        (union("WarningCode"), explain::warnings::WarningCode::VARIANTS),
        (union("ChildEnvErrorCode"), Code::VARIANTS),
    ] {
        assert_eq!(in_types, in_core);
        assert!(in_core.iter().all(|name| manual.contains(&format!("`{name}`"))), "{in_core:?}");
    }
}
