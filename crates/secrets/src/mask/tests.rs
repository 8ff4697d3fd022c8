use data_encoding::{BASE64, HEXLOWER};
use detect::testing::Random;

use super::stream::Stream;
use super::*;
use crate::location::LocationKind;

fn output() -> TextLocation {
    TextLocation { kind: LocationKind::Output, place: String::new() }
}

fn knowing(variables: &[(&str, &str)]) -> Masker {
    let mut masker = Masker::new(Registry::default(), false);
    for (name, value) in variables {
        masker.registry.learn_variable(LocationKind::Environment, name, value).unwrap();
    }
    masker
}

fn mask(masker: &mut Masker, text: &str) -> String {
    String::from_utf8(Stream::new(output()).push(masker, text.as_bytes(), true)).unwrap()
}

/// With one secret, named `A_KEY`.
fn masked(secret: &str, text: &str) -> String {
    mask(&mut knowing(&[("A_KEY", secret)]), text).replace("[secret:A_KEY]", "■")
}

fn draw(template: &str) -> String {
    Random(7).fill(template)
}

fn piece(text: &str, span: Span) -> &str {
    text.get(span).unwrap()
}

#[test]
fn a_piece_needs_four_different_bytes_and_each_high_one_counts() {
    // The two bytes of `ñ` are `C` and `1` with their high bit set.
    for (piece, expected) in [("C1ñC1ñC1ñ", "■"), ("C1xC1xC1xC1x", "C1xC1xC1xC1x")] {
        assert_eq!(masked(&draw(&format!("{{base62:30}}{piece}{{base62:30}}")), piece), expected);
    }
}

#[test]
fn a_run_of_twelve_matches_and_one_of_eleven_does_not() {
    let secret = draw("{base62:22}");
    for start in 0..=10 {
        for padding in (0..5).map(|count| " ".repeat(count)) {
            let run = |length| format!("{padding}{}", piece(&secret, start..start + length));
            assert_eq!(masked(&secret, &run(12)), format!("{padding}■"));
            assert_eq!(masked(&secret, &run(11)), run(11));
        }
    }
}

#[test]
fn a_vendors_prefix_and_a_passphrase_match_only_with_the_whole() {
    let (key, phrase) = (draw("sk-ant-api03-{base64url:60}"), "correct horse battery staple");
    for (secret, start) in [(&*key, 20), (phrase, 27)] {
        assert_eq!(masked(secret, secret), "■");
        assert_eq!(masked(secret, piece(secret, 0..start)), piece(secret, 0..start));
    }
    assert_eq!(masked(phrase, piece(&BASE64.encode(phrase.as_bytes()), 0..20)), "■");
}

#[test]
fn the_random_part_of_a_value_matches_and_its_words_do_not() {
    let random = draw("{base62:22}");
    let text = format!("production-database-primary {}", piece(&random, 5..22));
    let secret = format!("production-database-primary-{random}");
    assert_eq!(masked(&secret, &text), "production-database-primary ■");
}

#[test]
fn a_tokens_own_start_is_not_taken_for_a_vendors_label() {
    for start in ["k7q2x9w4m1z8-", "K7q2x9w-"] {
        let body = format!("{start}{}", draw("{base62:30}"));
        assert_eq!(masked(&format!("sk-{body}"), piece(&body, 0..13)), "■");
    }
}

#[test]
fn a_password_matches_in_each_way_that_it_gets_escaped() {
    for form in [
        r#"k7\"x\\9\tQ é&2\u0001z"#,
        r#"k7\"x\\9\tQ \u00e9&2\u0001z"#,
        r#"k7\"x\\9\tQ é\u00262\u0001z"#,
        "k7%22x%5C9%09Q%20%C3%A9%262%01z",
        "k7%22x%5C9%09Q+%C3%A9%262%01z",
        "k7%22x%5c9%09Q+%c3%a9%262%01z",
    ] {
        assert_eq!(masked("k7\"x\\9\tQ é&2\x01z", &format!("({form})")), "(■)");
    }
}

#[test]
fn a_password_may_start_with_a_backslash() {
    let secret = draw("\\{base62:20}");
    assert_eq!(masked(&secret, &secret), "■");
}

#[test]
fn no_number_path_word_or_short_value_matches_and_no_run_of_one_letter() {
    for value in ["2026-01-15 10:30:07.123456", "/var/run/keys/x7Kq9zR2", "x7!Kq9z", "postgres"] {
        assert_eq!(masked(value, value), value);
    }
    let padding = "A".repeat(16);
    assert_eq!(masked(&draw(&format!("{{base62:22}}{padding}{{base62:22}}")), &padding), padding);
}

#[test]
fn the_text_column_of_a_dump_goes_with_its_hex() {
    let secret = draw("{base62:22}");
    let groups: Vec<_> =
        secret.as_bytes()[..16].chunks(2).map(|two| HEXLOWER.encode(two)).collect();
    let dump = format!("10: {}  {}\n20:", groups.join(" "), piece(&secret, 0..9));
    assert_eq!(masked(&secret, &dump), "10: ■\n20:");
}

#[test]
fn a_token_is_masked_everywhere_in_its_text_and_in_later_texts() {
    let (token, masker) = (draw("ghp_{base62:36}"), &mut knowing(&[]));
    let part = piece(&token, 10..30);
    let expected = "[secret:github-token] \\n[secret:github-token] [secret:github-token]";
    assert_eq!(mask(masker, &format!("{part} \\n{token} {part}")), expected);
    assert!(mask(masker, &BASE64.encode(token.as_bytes())).contains("[secret:github-token]"));
}

#[test]
fn a_token_may_begin_inside_another_however_the_stream_is_cut() {
    let text = draw("ghp_{base62:33}ghp_{base62:36}");
    let (mut stream, masker) = (Stream::new(output()), &mut knowing(&[]));
    let mut bytes: Vec<_> =
        text.bytes().flat_map(|byte| stream.push(masker, &[byte], false)).collect();
    bytes.extend(stream.push(masker, b"", true));
    assert_eq!(String::from_utf8(bytes).unwrap(), "[secret:github-token]".repeat(2));
    assert_eq!(mask(&mut knowing(&[]), &text), "[secret:github-token]".repeat(2));
}

#[test]
fn a_prefix_inside_base64_is_no_token() {
    let text = draw("xAKIA{base32:16} +AIza{base62:35}");
    assert_eq!(mask(&mut knowing(&[]), &text), text);
}

#[test]
fn past_the_budget_tokens_are_masked_and_their_pieces_are_not() {
    let (text, masker) = (draw(&"ghp_{base62:36} ".repeat(2000)), &mut knowing(&[]));
    assert_eq!(mask(masker, &text), "[secret:github-token] ".repeat(2000));
    let part = |index: usize| piece(&text, 41 * index + 10..41 * index + 30);
    assert_eq!(mask(masker, part(1600)), "[secret:github-token]");
    assert_eq!(mask(masker, part(1700)), part(1700));
}

#[test]
fn a_piece_is_found_among_many_secrets_that_share_its_bytes() {
    let mut random = Random(3);
    let holder = random.fill("{base62:20}sk-ant-api03-{base62:20}");
    let masker = &mut knowing(&[("A_KEY", &holder)]);
    mask(masker, &random.fill(&"sk-ant-api03-{base62:60} ".repeat(200)));
    for padding in (0..5).map(|count| " ".repeat(count)) {
        assert_eq!(mask(masker, &format!("{padding}sk-ant-api03-z")).trim(), "[secret:A_KEY]z");
    }
}

#[test]
fn a_weak_secret_matches_only_as_a_whole_word() {
    let secret = "Maple-Street-1987";
    for (text, expected) in [
        ("a=@;", "a=■;"),
        ("\\n@ -p@", "\\n■ -p■"),
        ("x@ @0 é@", "x@ @0 é@"),
        ("Maple-Street-198", "Maple-Street-198"),
    ] {
        assert_eq!(masked(secret, &text.replace('@', secret)), expected.replace('@', secret));
    }
}

#[test]
fn a_weak_find_spreads_to_other_texts_only_from_a_login_or_once_it_is_placed() {
    let masker = &mut Masker::new(Registry::default(), true);
    let (text, bare) = ("db_password: Harbour#Lane42\nHarbour#Lane42\n", "Harbour#Lane42");
    assert_eq!(mask(masker, text), "db_password: [secret:db_password]\n[secret:db_password]\n");
    assert_eq!(mask(masker, bare), bare);
    masker.registry.mark_placed(0);
    assert_eq!(mask(masker, bare), "[secret:db_password]");

    let text =
        "password: Otter-Slide-6\nOtter-Slide-6\nsshpass -p Otter-Slide-6 ssh\nOtter-Slide-6\n";
    let expected = "password: ■\n■\nsshpass -p ■ ssh\n■\n";
    assert_eq!(mask(masker, text).replace("[secret:password]", "■"), expected);
    assert_eq!(mask(masker, "Otter-Slide-6"), "[secret:password]");
}

#[test]
fn a_source_gives_a_passphrase_and_a_typed_word_is_not_masked() {
    let masker =
        &mut knowing(&[("ADMIN_PASSWORD", "three plain words"), ("SORT_KEY", "two other words")]);
    assert_eq!(
        mask(masker, "three plain words, two other words"),
        "[secret:ADMIN_PASSWORD], two other words"
    );
    for (kind, value, is_masked) in [
        (LocationKind::Typed, "postgres", false),
        (LocationKind::Command, "test", false),
        (LocationKind::Typed, "hunter-two", true),
        (LocationKind::Caller, "marmalade", true),
    ] {
        assert_eq!(masker.registry.learn_variable(kind, "A", value), Ok(is_masked));
    }
    assert_eq!(
        mask(masker, "test hunter-twos hunter-two xmarmalade"),
        "test hunter-twos [secret:A] x[secret:A]"
    );
}

#[test]
fn every_password_in_json_is_masked_whole() {
    let mut random = Random(5);
    let printable: String = (' '..='~').collect();
    let shown = (0..300).filter(|_| {
        let password =
            random.fill("{base62:8}") + &random.of(&printable, 4) + &random.fill("{base62:8}");
        let json = serde_json::json!({ "password": password }).to_string().replace('&', "\\u0026");
        let result = mask(&mut Masker::new(Registry::default(), true), &json);
        assert!(result == json || result == r#"{"password":"[secret:password]"}"#, "{result}");
        result == json
    });
    assert!(shown.count() <= 3);
}
