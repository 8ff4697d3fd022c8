//! The cases are in `cases/`, one on a line, with `⏎` for a line break. They are model-labelled.

use std::cell::Cell;

use super::rules::RULES;
use super::shapes::{LOOK_ALIKES, SHAPES, Shape};
use crate::formats::table::FORMATS;
use crate::names::vocabulary::{self, CREDENTIALS, Certainty};
use crate::testing::{Random, marked};
use crate::{Text, discover};

thread_local! {
    /// The row that this thread's test has taken away.
    static REMOVED: Cell<&'static str> = const { Cell::new("") };
}

pub fn is_in_use(row: &str) -> bool {
    REMOVED.get() != row
}

fn rows() -> impl Iterator<Item = (&'static str, [&'static str; 2])> {
    let of_values = SHAPES.iter().chain(LOOK_ALIKES).map(|it| (it.id, [it.matches, it.leaves]));
    RULES.iter().map(|rule| (rule.id, [rule.matches, rule.leaves])).chain(of_values)
}

#[test]
fn each_row_has_true_examples_which_fail_without_it() {
    let mut faults = Vec::new();
    for (id, examples) in rows() {
        assert!(examples[0].contains('«') && !examples[1].contains('«'), "{id}");
        let cases = examples.map(|example| example.replace('\n', "⏎")).join("\n");
        faults.extend(wrong(&cases).into_iter().map(|text| format!("{id}: {text}")));
        REMOVED.set(id);
        faults.extend(wrong(&cases).is_empty().then(|| format!("{id} is not needed\n")));
        REMOVED.set("");
    }
    assert!(faults.is_empty(), "{}", faults.concat());
}

/// Asserts that the table under `heading` in `docs/rules.md` has exactly the rows in `expected`.
fn assert_documented(heading: &str, expected: impl Iterator<Item = String>) {
    let manual = include_str!("../../../../docs/rules.md");
    let section = manual.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let actual = Vec::from_iter(section.lines().filter(|line| line.starts_with("| `")));
    let expected = Vec::from_iter(expected);
    assert!(actual == expected, "expected these rows under {heading}:\n{}\n", expected.join("\n"));
}

#[test]
fn the_manual_describes_each_context_rule() {
    let rows = RULES.iter().map(|rule| format!("| `{}` | {} |", rule.id, rule.description));
    assert_documented("Context rules", rows);
}

#[test]
fn the_manual_describes_each_value_shape() {
    let format_row = |shape: &Shape| format!("| `{}` | {} |", shape.id, shape.description);
    assert_documented("Accepted values", SHAPES.iter().map(format_row));
    assert_documented("Rejected values", LOOK_ALIKES.iter().map(format_row));
}

#[test]
fn the_manual_describes_each_token_format() {
    let rows = FORMATS.iter().map(|format| {
        let prefixes = format.prefixes.replace(' ', "`, `");
        format!("| `{}` | {} | `{prefixes}` |", format.label, format.description)
    });
    assert_documented("Token formats", rows);
}

#[test]
fn a_find_names_its_rule() {
    for rule in RULES {
        let text = Random(1).fill(rule.matches).replace(['«', '»'], "");
        let found = discover(Text::whole(&text), 0, true).secrets;
        assert_eq!(found.last().map(|(_, found)| found.rule), Some(rule.id));
    }
}

#[test]
fn no_keyword_starts_with_another_and_each_name_has_one() {
    for pass in &*super::keywords::PASSES {
        for keyword in &pass.keywords {
            let starts = pass.keywords.iter().filter(|other| keyword.text.starts_with(&other.text));
            assert_eq!(starts.count(), 1, "{}", keyword.text);
        }
    }
    // A rule's keyword would take the place of a name's that is the same.
    for keyword in vocabulary::keywords() {
        assert!(!RULES.iter().any(|rule| rule.keywords().contains(&&*keyword)), "{keyword}");
    }
    let of_variables = CREDENTIALS.iter().filter(|row| row.alone >= Certainty::Possible);
    for word in of_variables.flat_map(|row| row.words) {
        assert_eq!(wrong(&format!("DB_{word}=«{{base62:30}}»")), [""; 0]);
    }
}

/// The cases whose marks are not just those that the rules give.
fn wrong(cases: &str) -> Vec<String> {
    let mut random = Random(1);
    // Colour codes are the masker's matter.
    let cases = cases.lines().filter(|line| !line.is_empty() && !line.contains('␛'));
    let results =
        cases.map(|line| random.fill(line).replace('⏎', "\n") + "\n").filter_map(|expected| {
            let found = marked(&expected.replace(['«', '»'], ""), true);
            (found != expected).then_some(found)
        });
    results.collect()
}

#[test]
fn only_the_secret_is_found_in_each_syntax() {
    let wrong = wrong(include_str!("../../cases/secrets.txt"));
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn a_chunk_that_ends_anywhere_holds_back_each_secret_that_it_has_not_found() {
    let mut random = Random(1);
    let cases = include_str!("../../cases/secrets.txt").lines().filter(|line| !line.contains('␛'));
    let mut failures = Vec::new();
    for case in cases.chain(RULES.iter().map(|rule| rule.matches)) {
        let text = random.fill(case).replace('⏎', "\n").replace(['«', '»'], "");
        let expected = discover(Text::whole(&text), 0, true).secrets;
        let releases_secret = |&length: &usize| {
            let bytes = Text::whole(&text).get(0..length);
            let partial = discover(Text { bytes, is_complete: false }, 0, true);
            expected.iter().any(|(_, secret)| {
                let is_found = partial.secrets.iter().any(|(_, it)| it.span == secret.span);
                !is_found && secret.span.start < partial.hold_from
            })
        };
        failures
            .extend((1..text.len().min(300)).find(releases_secret).map(|length| (length, case)));
    }
    assert_eq!(failures, []);
}

#[test]
fn look_alikes_stay() {
    let wrong = wrong(include_str!("../../cases/look-alikes.txt"));
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn an_unquoted_django_key_is_found_whole() {
    const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)";
    let mut random = Random(1);
    for start in ["SECRET_KEY=«", "SECRET_KEY=«django-insecure-", "  DJANGO_SECRET_KEY: «"] {
        let cases = (0..1000).map(|_| format!("{start}{}»\n", random.of(ALPHABET, 50)));
        assert_eq!(wrong(&String::from_iter(cases)), [""; 0]);
    }
}

#[test]
fn a_base64_password_in_a_url_is_found_whatever_its_slashes() {
    let cases = "postgres://app:«{base64:24}»@db.example.com/app\n".repeat(1000);
    assert_eq!(wrong(&cases), [""; 0]);
    assert_eq!(
        wrong("http://host:8080/users/me@corp.example\nhttp://host:$PORT/a/me@b.example"),
        [""; 0]
    );
}
