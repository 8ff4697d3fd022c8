//! Whether the value in a rule's place is a secret: it has one of [`SHAPES`], and none of [`LOOK_ALIKES`].

use super::is_token_byte;
use super::name::Name;
use super::rules::Takes;
use crate::names::vocabulary::Kind;
use crate::placeholder;
use crate::syntax::quoting;
use crate::values::{literal, opaque, path, strength};
use crate::variables::no_secret;
use crate::{Level, Span};

/// A shorter value is never a secret.
pub const MIN_LENGTH: usize = 8;

pub struct Candidate<'a> {
    pub value: &'a str,
    pub name: &'a Name<'a>,
    /// Whether it cannot be code, as a value in quotes cannot.
    pub is_text: bool,
    pub takes: Takes,
}

pub struct Shape {
    pub id: &'static str,
    /// One line for the table in `docs/rules.md`.
    #[cfg_attr(not(test), allow(dead_code))]
    pub description: &'static str,
    pub test: fn(&Candidate) -> bool,
    /// An example that has a secret, with `«` and `»` around it.
    #[cfg_attr(not(test), allow(dead_code))]
    pub matches: &'static str,
    /// A similar text that has none. This row makes the difference.
    #[cfg_attr(not(test), allow(dead_code))]
    pub leaves: &'static str,
}

pub static SHAPES: &[Shape] = &[
    Shape {
        id: "generated",
        description: "A random password of at least 8 characters, under a password name",
        test: |it| it.is_generated(),
        matches: "secret: «{base62:12}»",
        leaves: "token: {base62:12}",
    },
    Shape {
        id: "escaped",
        description: "A random password that contains escape sequences",
        test: |it| it.is_escaped_password(),
        matches: r#"password: "«k7Qx\u00269Zr2Vb»""#,
        leaves: r#"password: "Contrase\u00f1a""#,
    },
    Shape {
        id: "chosen",
        description: "Words with a digit or a symbol, under a password name",
        test: |it| it.is_chosen(),
        matches: "password: «Harbour#Lane42»",
        leaves: "secret: Harbour#Lane42",
    },
    Shape {
        id: "token",
        description: "A value that consists mostly of long random runs, such as hex or base64",
        test: |it| it.is_token() && is_mostly_random(it.value),
        matches: "token: «{hex:32}»",
        leaves: "token: the-name-of-a-setting",
    },
    Shape {
        id: "symbols",
        description: "A random key with many different symbols, such as Django's",
        test: |it| it.is_key_with_symbols(),
        matches: "API_KEY='«{base36:9}#{base36:7}=({base36:9}@»'",
        leaves: "API_KEY='(a+b)*(c+d)=(e+f)*(g+h)'",
    },
    Shape {
        id: "encoded-login",
        description: "`user:password` in base64",
        test: |it| literal::decoded(it.value).is_some_and(|login| login.contains(':')),
        matches: "auth: «bWU6T3R0ZXItNjY=»",
        leaves: "auth: bWUgYW5kIHlvdQ==",
    },
    Shape {
        id: "words",
        description: "Plain words, where the syntax can only mean a password",
        test: |it| it.is_words(),
        matches: "Host=db;Password=«marmalade»",
        leaves: "password=marmalade",
    },
];

#[rustfmt::skip]
const HASH_STARTS: &[&str] = &[
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$argon2", "pbkdf2", "PBKDF2", "sha1-", "sha256",
    "sha512", "md5$", "sha1$", "{SSHA}", "{SHA}",
];

pub static LOOK_ALIKES: &[Shape] = &[
    Shape {
        id: "no-secret",
        description: "A public key, ciphertext, or another value that is public by design",
        test: |it| no_secret::is_no_secret(it.name.text, it.value),
        matches: "APP_API_KEY=«{hex:32}»",
        leaves: "VITE_API_KEY={hex:32}",
    },
    Shape {
        id: "sample",
        description: "A well-known default or a documentation sample",
        test: |it| literal::is_default(it.value),
        matches: "token: «{base62:40}»",
        leaves: "token: {base62:40}EXAMPLE",
    },
    Shape {
        id: "encoded-sample",
        description: "A sample or plain words in base64",
        test: is_encoded_sample,
        matches: "auth: «bWU6T3R0ZXItNjY=»",
        leaves: "auth: dXNlcjpwYXNzd29yZA==",
    },
    Shape {
        id: "reference",
        description: "A variable reference, a template or an expression",
        test: |it| literal::is_reference(it.value),
        matches: "secret: '«{base62:40}»'",
        leaves: "secret: '${A}{base62:40}'",
    },
    Shape {
        id: "placeholder",
        description: "A value that contains a placeholder",
        test: |it| it.value.contains(placeholder::START),
        matches: "token: «{base62:40}»",
        leaves: "password: '{base62:40}[secret:A]'",
    },
    Shape {
        id: "cut-short",
        description: "A value that is truncated with `...`",
        test: |it| it.value.ends_with("..."),
        matches: "token: '«{base62:24}»'",
        leaves: "token: '{base62:24}...'",
    },
    Shape {
        id: "password-hash",
        description: "A password hash, such as bcrypt's",
        test: is_password_hash,
        matches: "password: '«$x${base62:40}»'",
        leaves: "password: '$6${base62:40}'",
    },
    Shape {
        id: "row-id",
        description: "A hash or UUID that identifies a row, a cache entry or a signing key",
        test: is_id,
        matches: "API_KEY: «{uuid}»",
        leaves: "primary_key: {uuid}",
    },
    Shape {
        id: "identifier",
        description: "A hash, a UUID or another id, where the name alone is weak evidence",
        test: |it| it.takes == Takes::MixedCaseToken && !is_mixed_case_token(it.value),
        matches: "acme_key: «{base62:30}»",
        leaves: "acme_key: {hex:32}",
    },
    Shape {
        id: "type-name",
        description: "The name of a type with a size, such as `Uint8Array`",
        test: |it| !it.is_text && is_type_name(it.value),
        matches: "login(password: «Harbour8Lane»)",
        leaves: "login(password: Uint8Array)",
    },
    Shape {
        id: "public-key",
        description: "A value with the prefix of a publishable key or an SSH public key",
        test: |it| ["pk_", "pk-", "AAAA"].iter().any(|start| it.value.starts_with(start)),
        matches: "API_KEY=«ak_{base62:30}»",
        leaves: "API_KEY=pk_{base62:30}",
    },
    Shape {
        id: "wallet",
        description: "An Ethereum address",
        test: |it| it.value.len() == 42 && it.value.starts_with("0x"),
        matches: "token: «0x{hex:64}»",
        leaves: "token: 0x{hex:40}",
    },
    Shape {
        id: "version",
        description: "A version number",
        test: |it| is_version(it.value),
        matches: "token «v0-{hex:24}»",
        leaves: "token v0.0.0-{hex:24}",
    },
    Shape {
        id: "bytes",
        description: "A string with escaped binary data",
        test: |it| it.value.contains("\\x") || it.value.contains("\\ud"),
        matches: "password: '«{base62:20}»'",
        leaves: r"password: '\x00{base62:20}'",
    },
    Shape {
        id: "json",
        description: "A fragment of JSON",
        test: |it| it.value.contains("\":"),
        matches: "password: '«{base62:20}»'",
        leaves: r#"password: 'a":{base62:20}'"#,
    },
    Shape {
        id: "address",
        description: "A URL or a host name",
        test: |it| is_address(it.value),
        matches: "password: «Harbour.Lane42»",
        leaves: "('password', 'proxy.example.com:3128')",
    },
    Shape {
        id: "path",
        description: "A file path",
        test: |it| path::is_path(it.value),
        matches: "token: «a/{base62:30}»",
        leaves: "token: /run/{base62:30}",
    },
];

impl Candidate<'_> {
    pub fn is_secret(&self) -> bool {
        let fits = |shape: &Shape| super::is_in_use(shape.id) && (shape.test)(self);
        let has = |shapes: &[Shape]| shapes.iter().any(fits);
        self.value.len() >= MIN_LENGTH && has(SHAPES) && !has(LOOK_ALIKES)
    }

    fn is_token(&self) -> bool {
        self.value.bytes().all(|byte| is_token_byte(byte) || b"\\%:|".contains(&byte))
    }

    /// Without quotes, brackets and operators are code, unless this is a line of a settings file.
    fn may_have_symbols(&self) -> bool {
        let is_setting = self.name.starts_setting() || self.takes >= Takes::Login;
        self.takes > Takes::RandomToken && (self.is_text || (is_setting && !is_code(self.value)))
    }

    fn may_be_password(&self) -> bool {
        self.name.kind == Kind::Password
            && self.takes > Takes::RandomToken
            && (self.is_text || self.takes >= Takes::Login || !is_code(self.value))
    }

    /// The words of some languages look random, but a sentence has no digits.
    fn is_phrase(&self) -> bool {
        let is_in_sentence = |c: char| c.is_alphabetic() || " ?!.,'".contains(c);
        let is_jumbled = |word: &str| word.chars().skip(1).any(char::is_uppercase);
        self.value.contains(' ')
            && ((self.value.chars().all(is_in_sentence) && !self.value.split(' ').all(is_jumbled))
                || self.value.split(' ').filter(|word| !Level::ODD.is_met_by(word)).count() > 1)
    }

    fn is_generated(&self) -> bool {
        self.may_be_password()
            && (self.is_token() || self.may_have_symbols())
            && self.value.is_ascii()
            && !self.value.contains("\\u0")
            && literal::is_random_password(self.value)
            && !self.is_phrase()
    }

    fn is_escaped_password(&self) -> bool {
        let plain = || quoting::unescaped(self.value, '\0').unwrap_or_default();
        self.is_text
            && self.may_be_password()
            && self.value.contains('\\')
            && literal::is_random_password(&plain().replace(|c: char| !c.is_ascii(), "e"))
            && !self.is_phrase()
    }

    fn is_chosen(&self) -> bool {
        let needed = if self.value.contains(' ') { Takes::Login } else { Takes::Chosen };
        self.name.takes_chosen
            && self.takes >= needed
            && self.may_be_password()
            && strength::is_chosen(self.value)
    }

    /// Django's and WordPress's. Only the salts of the second have spaces and colons.
    fn is_key_with_symbols(&self) -> bool {
        let gap = if self.name.is_salt() { "" } else { " " };
        self.may_have_symbols()
            && self.value.bytes().filter(u8::is_ascii_alphanumeric).count() * 5
                > self.value.len() * 2
            && (literal::is_symbol_key(self.value)
                || literal::has_many_symbols(&self.value.replace([' ', ':', ';', ','], gap)))
            && !self.is_phrase()
    }

    fn is_words(&self) -> bool {
        self.takes == Takes::AnyText
            && self.name.takes_chosen
            && literal::is_words(self.value)
            && !self.value.contains("password")
    }
}

fn is_mostly_random(value: &str) -> bool {
    let random: usize = opaque::spans(value).iter().map(Span::len).sum();
    (random * 2 >= value.len() && literal::is_random(value))
        || (value.len() >= 20 && literal::is_random_password(value))
}

/// Whether `value` is a random token that has none of the usual forms of an id. Hashes, UUIDs and
/// ULIDs have one case, Nano IDs and KSUIDs are shorter, and an API's object ids have a type prefix.
fn is_mixed_case_token(value: &str) -> bool {
    let has_type_prefix = value.split_once(['_', '-', '/']).is_some_and(|(prefix, _)| {
        prefix.len() >= 2 && prefix.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    (28..=128).contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte))
        && value.contains(|c: char| ('g'..='z').contains(&c))
        && value.contains(|c: char| c.is_ascii_uppercase())
        && !has_type_prefix
        && Level::GENERATED.is_met_by(value)
        && literal::decoded(value).is_none()
}

/// Whether `value` is an identifier whose only digits belong to a sized type or an encoding.
fn is_type_name(value: &str) -> bool {
    #[rustfmt::skip]
    const SIZED: &[&str] = &[
        "Base64", "Bytes32", "Int8", "Int16", "Int32", "Int64", "Uint8", "Uint16", "Uint32", "Utf8",
        "Utf16",
    ];
    let is_alphabetic = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphabetic());
    let mut splits = SIZED.iter().filter_map(|word| value.split_once(word));
    splits.any(|(before, after)| is_alphabetic(before) && is_alphabetic(after))
}

/// A call, an index or a member, such as `sha256(x)` or `cfg.x509Pw`.
fn is_code(value: &str) -> bool {
    let end = value.find(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c));
    let (first, rest) = value.split_at(end.unwrap_or(value.len()));
    let has_access =
        ["(", "[", ".", "->", "::", "<", "?.", "!("].iter().any(|at| rest.starts_with(at));
    (has_access && (first.len() < 4 || !Level::DENSE.is_met_by(first)))
        || rest.contains("()")
        || (first.is_empty() && rest.starts_with(['{', '/']))
}

fn is_encoded_sample(it: &Candidate) -> bool {
    literal::decoded(it.value).is_some_and(|text| {
        let password = text.split_once(':').map_or(text.as_str(), |(_, password)| password);
        !literal::is_password(password.trim())
    })
}

/// As crypt, htpasswd and MySQL write them.
fn is_password_hash(&Candidate { value, .. }: &Candidate) -> bool {
    HASH_STARTS.iter().any(|start| value.starts_with(start))
        || value.contains(":$2")
        || value.strip_prefix('*').is_some_and(opaque::is_hash)
}

fn is_id(&Candidate { value, name, .. }: &Candidate) -> bool {
    // A cache's key is words and then a hash.
    let hash = value.rsplit('-').next().filter(|last| last.len() >= 32).unwrap_or(value);
    // Consul's is a token and a UUID. Docker's only says which secret is meant.
    let is_docker_id = name.text == "SecretID" && !value.contains('-');
    is_docker_id || (opaque::is_hash(hash) && name.may_hold_a_hash(hash))
}

/// `go.sum` has `golang.org/x/oauth2 v0.0.0-20200902213428-5d25da1a8d43`.
fn is_version(value: &str) -> bool {
    let mut numbers = value.trim_start_matches(['v', '^', '~']).split('.').take(2);
    value.contains('.') && numbers.all(|number| number.parse::<u16>().is_ok())
}

fn is_address(value: &str) -> bool {
    let with_port = value.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    value.contains("://") || path::is_host(with_port.map_or(value, |(host, _)| host))
}
