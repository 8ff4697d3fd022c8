use super::*;
use crate::formats::token;
use crate::testing::{BASE62, Random, marked};
use crate::text::Text;

#[test]
fn each_example_is_found_whole_under_its_label_and_is_withheld() {
    let mut random = Random(1);
    for format in FORMATS {
        let example = random.fill(format.example);
        let prefix = format.prefixes.split(' ').find(|prefix| example.starts_with(prefix));
        let shown = if prefix.unwrap().ends_with('/') { prefix.unwrap() } else { "" };
        let expected = format!("see {shown}«{}». And", example.strip_prefix(shown).unwrap());
        assert_eq!(marked(&format!("see {example}. And"), false), expected);
        assert_eq!(token::at(Text::whole(&example), 0).unwrap().unwrap().label, format.label);
        assert!(
            crate::variables::in_value("A", &example).is_some() && !format.source.is_empty(),
            "{example}"
        );
    }
}

/// A row has one example, and a vendor may have many kinds of token.
#[test]
fn other_kinds_of_a_vendors_token_are_found_whole() {
    let jwt = "eyJhbGciOiJFZERTQSJ9.eyJ{base64url:400}.{base64url:86}";
    let shapes = [
        ("hf_oauth_ hf_jwt_ glcbt- bkaj_ bkjat_", jwt),
        ("fpk_", "{base62:30}"),
        ("cfast_", "{base62:48}"),
        ("nfc_ nfo_ nfu_ nfb_", "{base62:36}"),
        ("glrtr- glwt-", "{base64url:40}.01.{base36:9}"),
        ("ATCTT3", "{base64url:177}={hex:8}"),
        ("bkua_ bkaa_ bkar_ bkct_ bkpat_ bkps_", "{base62:8}.{base62:64}"),
        ("pypi-AgEIcHlwaS5vcmc", "{base64url:1500}"),
        ("sbp_v0_", "{hex:40}"),
        ("pckey_", "{base62:7}_{base62:63}"),
        ("sk_org_live_ sk_org_test_", "{base62:99}"),
        ("xwfp-", "8251940736-4410938275561-{hex:32}"),
        ("lin_oauth_ sntrya_ sntryi_", "{hex:64}"),
        ("dt0s01. dt0s16.", "{base32:24}.{base32:64}"),
        ("phs_ pha_ phr_", "{base62:44}"),
        ("AGE-SECRET-KEY-PQ-", "1{base32:58}"),
    ];
    let mut random = Random(3);
    let mut missed = Vec::new();
    for (prefixes, body) in shapes {
        for prefix in prefixes.split(' ') {
            let token = format!("{prefix}{}", random.fill(body));
            if marked(&format!("see {token} and"), false) != format!("see «{token}» and") {
                missed.push(prefix);
            }
        }
    }
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn tokens_drawn_from_the_whole_alphabet_are_found() {
    let mut random = Random(2);
    for (prefix, format) in
        prefixes().filter(|(_, format)| ![JWT, DISCORD, AIRTABLE, ENCODED].contains(&format.label))
    {
        let alphabet = BASE62.to_owned() + &format.symbols.replace(['=', '%'], "");
        let lengths = [*format.length.start(), *format.length.end().min(&300)];
        let missed = (0..200).filter(|draw| {
            let token = format!("{prefix}{}z", random.of(&alphabet, lengths[draw % 2] - 1));
            !marked(&format!(" {token} "), false).ends_with("z» ")
        });
        // A short body may read as words by chance.
        assert!(missed.count() <= if lengths[0] < 24 { 6 } else { 1 }, "{prefix}");
    }
}

#[test]
fn a_sample_with_one_letter_for_a_body_stays() {
    for (prefix, format) in prefixes() {
        let sample = format!("{prefix}{}", "x".repeat(*format.length.start()));
        let has_encoded_prefix = prefix.len() > 16;
        assert!(has_encoded_prefix || marked(&sample, true) == sample, "{sample}");
    }
}
