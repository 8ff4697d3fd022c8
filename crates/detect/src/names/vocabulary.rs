//! The one vocabulary of credentials' names. A caller says how certain a word must be.

use std::sync::LazyLock;

use self::Certainty::{Faint, Likely, Plain, Possible};
use self::Kind::{Key, Password, Token};
use crate::names::words::{ends_among, has_word, is_among, last_word, singular, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// People choose these too, so one may be short and hold any symbol.
    Password,
    /// Most keys are no credential, so in a text one needs a word that qualifies it.
    Key,
    /// A program made it, so it is long.
    Token,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    /// Enough as the last word of a setting inside a variable's value.
    Faint,
    /// Enough to withhold a variable, where a wrong guess costs little.
    Possible,
    /// Enough to mask the value in a text.
    Likely,
    /// Enough in a sentence.
    Plain,
}

/// Words that name one kind of credential. Their plurals count too.
pub struct CredentialWords {
    pub words: &'static [&'static str],
    pub kind: Kind,
    /// How certain each is by itself.
    pub alone: Certainty,
    /// How certain each is as the end of a longer word, such as `PGPASSWORD`.
    pub as_ending: Option<Certainty>,
}

pub const CREDENTIALS: &[CredentialWords] = &[
    CredentialWords {
        words: &["PASSPHRASE", "PASSWORD", "SECRET"],
        kind: Password,
        alone: Plain,
        as_ending: Some(Plain),
    },
    CredentialWords { words: &["PASSWD"], kind: Password, alone: Likely, as_ending: Some(Likely) },
    CredentialWords {
        words: &[
            "AUTHTOK",
            "BINDPW",
            "REQUIREPASS",
            "KEYPASS",
            "PSK",
            "PW",
            "ROOTPW",
            "SMTPPASS",
            "SSHPASS",
            "STOREPASS",
        ],
        kind: Password,
        alone: Likely,
        as_ending: None,
    },
    CredentialWords {
        words: &["PASS", "PWD"],
        kind: Password,
        alone: Likely,
        as_ending: Some(Possible),
    },
    CredentialWords {
        words: &["PASSCODE"],
        kind: Password,
        alone: Possible,
        as_ending: Some(Possible),
    },
    CredentialWords {
        words: &["MNEMONIC", "OTP", "PIN"],
        kind: Password,
        alone: Possible,
        as_ending: None,
    },
    CredentialWords { words: &["KEY"], kind: Key, alone: Plain, as_ending: Some(Plain) },
    CredentialWords {
        words: &["CREDENTIAL", "TOKEN"],
        kind: Token,
        alone: Plain,
        as_ending: Some(Plain),
    },
    CredentialWords {
        words: &["AUTH", "AUTHORIZATION", "BEARER"],
        kind: Token,
        alone: Likely,
        as_ending: Some(Likely),
    },
    CredentialWords {
        words: &["COOKIE", "CRED", "DSN", "JWT", "PAT", "PEPPER", "SALT", "SAS", "TOTP", "WEBHOOK"],
        kind: Token,
        alone: Possible,
        as_ending: None,
    },
    CredentialWords { words: &["SIG", "SIGNATURE"], kind: Token, alone: Faint, as_ending: None },
];

/// These have such an ending by chance.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "ASKPASS", "BYPASS", "COMPASS", "DONKEY", "HOCKEY", "HOTKEY", "MONKEY", "TURKEY", "VALKEY",
    "WHISKEY",
];

/// A last word that says where a credential is kept, how it is used, or whose it is.
#[rustfmt::skip]
const DESCRIPTORS: &[&str] = &[
    "ALIAS", "ARN", "DIR", "DIRECTORY", "FILE", "HOME", "LOCATION", "PATH", "STORE", "VAULT",
    "BACKEND", "HELPER", "HOST", "PORT", "PROVIDER", "SERVER", "SOURCE", "ENDPOINT", "URL",
    "ALGORITHM", "FORMAT", "MECHANISM", "METHOD", "MODE", "POLICY", "PREFERENCE", "SCHEME", "STRATEGY", "TYPE", "VERSION",
    "AGE", "COUNT", "EXPIRATION", "EXPIRY", "LENGTH", "LIFETIME", "LIMIT", "ROUND", "SIZE", "TIMEOUT", "TTL",
    "DISABLED", "ENABLED", "REQUIRED",
    "ACCOUNT", "AUDIENCE", "DOMAIN", "EMAIL", "ISSUER", "NAME", "PROFILE", "REALM", "REGION", "ROLE",
    "SCOPE", "USER", "USERNAME",
];

/// What makes a key a label, and no secret: `projectKey`, `CACHE_KEY`.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "CACHE", "FOREIGN", "IDEMPOTENCY", "ISSUE", "MODULE", "PARTITION", "PROJECT", "PUBLIC",
    "ROUTING", "SORT",
];

/// What a switch is set to.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "", "0", "1", "always", "auto", "disabled", "enabled", "false", "never", "no", "none", "off",
    "on", "true", "yes",
];

/// A last word that says in which form, or for which stage, a credential is.
#[rustfmt::skip]
pub const SUFFIXES: &[&str] = &[
    "B", "BASE", "DATA", "DEV", "HEX", "LIVE", "NEW", "OLD", "PROD", "PRODUCTION", "STAGING", "STR",
    "STRING", "TEST", "V", "VALUE",
];

/// What makes a key a credential.
#[rustfmt::skip]
pub const KEY_QUALIFIERS: &[&str] = &[
    "ACCESS", "ACCOUNT", "ADMIN", "API", "APP", "APPLICATION", "AUTH", "CLIENT", "CONSUMER", "DEPLOY",
    "ENCRYPTION", "FUNCTIONS", "HMAC", "JWT", "LICENSE", "MASTER", "PRESHARED", "PRIMARY", "PRIVATE",
    "RECOVERY", "SECONDARY", "ROLE",
    "SECRET", "SERVER", "SERVICE", "SHARED", "SIGNING", "SUBSCRIPTION", "UNSEAL", "WRITE",
];

/// Services whose name makes a key a credential, as in `wandb_key`.
#[rustfmt::skip]
const VENDORS: &[&str] = &[
    "ANTHROPIC", "ASSEMBLYAI", "AZURE", "COHERE", "DATADOG", "DEEPGRAM", "DEEPL", "DEEPSEEK",
    "ELEVENLABS", "GEMINI", "GROQ", "MAILCHIMP", "MAILGUN", "MISTRAL", "OPENAI", "OPENWEATHER",
    "PINECONE", "POSTMARK", "SENDGRID", "SERPER", "STRIPE", "TWILIO", "WANDB",
];

/// A key after one of these is a public key, or identifies a stored object. `S` is from `s3`.
#[rustfmt::skip]
pub const PUBLIC_KEY_QUALIFIERS: &[&str] = &[
    "ASSET", "BLOB", "DEDUP", "DEDUPE", "DOCUMENT", "ENTITY", "EVALUATED", "FILE", "HOST", "IDENTITY",
    "IMAGE", "ITEM", "MESSAGE", "NODE", "OWNER", "PARENT", "PEER", "RECORD", "RESOURCE", "S", "SOCKET",
    "SSH", "START", "STORAGE", "UPLOAD", "VERIFICATION", "VERIFY",
];

/// Words for data that is derived from a credential or identifies one, and is not secret.
#[rustfmt::skip]
pub const PUBLIC_ATTRIBUTES: &[&str] = &[
    "ACCESSOR", "ADDRESS", "CHALLENGE", "CHECKSUM", "CIPHERTEXT", "CONTRACT", "DIGEST", "ENCRYPTED",
    "ETAG", "FINGERPRINT", "HINT", "IDENTIFIER", "IV", "MINT", "NONCE", "PREFIX", "PROGRAM", "REF",
    "SALT", "SID", "SIGNATURE", "THUMBPRINT", "UID", "WRAPPED",
];

/// Words of page cursors, ids, hashes and public keys.
#[rustfmt::skip]
pub const NOT_SECRET: &[&str] = &[
    "BACKWARD", "CACHE", "CANCEL", "CHANGE", "CONTINUATION", "CSRF", "CURSOR", "DELTA", "FORWARD",
    "GPG", "HASH", "HASHED", "IDEMPOTENCY", "LIFECYCLE", "LOCK", "MARKER", "NEXT", "PAGE", "PAGINATION", "PAGING",
    "PARTITION", "PREV", "PREVIOUS", "PUB", "PUBLIC", "PUBLISHABLE", "PURCHASE", "REQUEST", "RESUME", "SEQUENCE",
    "SITE", "SKIP", "SORT", "STARTING", "SYNC", "XSRF",
];

/// After one of these, a `pass` is a stage of a renderer, a filter or a ticket.
#[rustfmt::skip]
pub const OTHER_PASSES: &[&str] = &[
    "BAND", "BOARDING", "COMPUTE", "DEPTH", "DRAW", "FIRST", "HIGH", "LOW", "RENDER", "SECOND",
    "SHADOW",
];

/// In a sentence, a random word after one of these is an id or a public key.
#[rustfmt::skip]
pub const IDS: &[&str] = &[
    "CACHE", "COMMIT", "CURSOR", "ED", "FINGERPRINT", "GPG", "HASH", "ID", "PAGE", "PGP", "PUBLIC", "RSA",
    "SESSION", "SHA", "UUID",
];

/// In a sentence, a key or a token after one of these belongs to a database, a program or a keyboard.
#[rustfmt::skip]
pub const OTHER_KEYS: &[&str] = &[
    "COMPOSITE", "DICT", "DUPLICATE", "FOREIGN", "JSON", "LOOKUP", "MAP", "MISSING", "OBJECT", "PRIMARY", "QUERY",
    "REACT", "REDIS", "ROUTING", "ROW", "SAME", "TRANSLATION", "UNEXPECTED", "UNIQUE",
];

/// "Password" in other languages, in lower case, for the user's own sentences.
#[rustfmt::skip]
pub const PASSWORD_ELSEWHERE: &[&str] = &[
    "passwort", "kennwort", "mot de passe", "mdp", "contraseña", "clave", "senha", "palavra-passe", "wachtwoord",
    "lösenord", "passord", "adgangskode", "salasana", "hasło", "heslo", "jelsz", "parol", "şifre", "парол",
    "κωδικ", "סיסמ", "كلمة المرور", "كلمة السر", "पासवर्ड", "mật khẩu", "kata sandi", "密码", "密碼", "パスワード", "비밀번호",
];

/// What the name of a session's cookie may hold.
#[rustfmt::skip]
const SESSION_HINTS: &[&str] = &[
    "__host-", "__secure-", "auth", "identity", "jwt", "logged_in", "login", "remember", "sess", "token",
];

/// The pieces of text at which a search must stop to meet every credential's name.
pub fn keywords() -> Vec<String> {
    // The first four are in the names of sessions' cookies.
    let mut all = Vec::from_iter(["sess", "SESS", "sid=", ".sid", "OTP_SEED"].map(String::from));
    for row in CREDENTIALS.iter().filter(|row| row.alone >= Possible) {
        all.extend(row.words.iter().flat_map(|word| keywords_for(word, row.alone)));
    }
    let is_covered = |word: &String| all.iter().any(|other| other != word && word.contains(other));
    all.iter().filter(|word| !is_covered(word)).cloned().collect()
}

/// The spellings of one word, which is given in capitals.
fn keywords_for(word: &str, certainty: Certainty) -> Vec<String> {
    let lower = word.to_lowercase();
    let (initial, rest) = word.split_at(1);
    match word.len() {
        // These count only as the last word of a variable.
        _ if certainty == Possible => vec![format!("_{word}")],
        // Two letters alone would stop the search everywhere.
        2 => vec![format!("_{word}"), format!("_{lower}")],
        3 | 4 => vec![word.into(), format!("{initial}{}", rest.to_lowercase()), lower],
        // Without its first letter, one keyword serves for both `token` and `Token`.
        _ => vec![rest.into(), rest.to_lowercase()],
    }
}

/// A framework's name for the cookie of a session is likely one anywhere, and others in a header.
pub fn is_session_cookie(name: &str, needed: Certainty) -> bool {
    let is_known = ["sessionid", "JSESSIONID", "PHPSESSID", "connect.sid"].contains(&name);
    if is_known || needed > Possible {
        return is_known;
    }
    let name = name.to_ascii_lowercase();
    let has_hint = SESSION_HINTS.iter().any(|hint| name.contains(hint));
    (name.ends_with("sid") || has_hint) && !name.contains("srf")
}

/// The kind of credential that a word names, if it does so with this certainty.
pub fn kind_of_word(word: &str, needed: Certainty) -> Option<Kind> {
    if !(may_be_listed(word) || may_be_listed(singular(word))) || is_among(word, HARMLESS) {
        return None;
    }
    let fits = |row: &&CredentialWords| {
        (row.alone >= needed && is_among(word, row.words))
            || (row.as_ending >= Some(needed) && ends_among(word, row.words))
    };
    CREDENTIALS.iter().find(fits).map(|row| row.kind)
}

/// Whether `name` ends in the name of a service that issues secret keys.
pub fn is_vendor(name: &str) -> bool {
    ends_among(name, VENDORS)
}

pub fn is_credential_word(word: &str, needed: Certainty) -> bool {
    kind_of_word(word, needed).is_some()
}

/// Goes by the last two letters, on which nearly any other word fails at once.
fn may_be_listed(word: &str) -> bool {
    /// For each letter, one bit for each letter that follows it at the end of a listed word.
    static LAST_PAIRS: LazyLock<[u32; 32]> = LazyLock::new(|| {
        let mut table = [0; 32];
        let words = CREDENTIALS.iter().flat_map(|row| row.words);
        for (index, bit) in words.filter_map(|word| last_pair(word)) {
            if let Some(bits) = table.get_mut(index) {
                *bits |= bit;
            }
        }
        table
    });
    let Some((index, bit)) = last_pair(word) else { return false };
    LAST_PAIRS.get(index).is_some_and(|bits| bits & bit != 0)
}

/// A word's index and bit in that table. A letter's low five bits are the same in either case.
fn last_pair(word: &str) -> Option<(usize, u32)> {
    let [first, second] = word.as_bytes().last_chunk()?;
    Some((usize::from(first & 31), 1 << (second & 31)))
}

/// The last word of a setting's key decides: `keyStorePassword` is a secret, and `keyStore` a file.
/// A password or a secret is one wherever its word stands.
pub fn is_credential_key(key: &str) -> bool {
    let key = key.strip_prefix("-D").unwrap_or(key);
    let is_marked = is_credential_word(last_word(key), Faint)
        || words(key).any(|(_, word)| kind_of_word(word, Plain) == Some(Password));
    is_marked && !only_describes(key)
}

/// Whether a name may hold the path of a key's file.
pub fn may_name_a_file(name: &str) -> bool {
    ends_among(last_word(name), &["KEY", "CREDENTIAL"])
}

/// Whether a name says something about a credential, or names a key that is a label.
pub fn only_describes(name: &str) -> bool {
    // `CREDENTIAL_FILE_OVERRIDE` names a file, as `CREDENTIAL_FILE` does.
    let last = last_word(name.strip_suffix("_OVERRIDE").unwrap_or(name));
    // For these the URL is the credential.
    let is_secret_url =
        has_word(name, &["DSN", "SAS", "WEBHOOK"]) && is_among(last, &["URL", "ENDPOINT"]);
    (is_among(last, DESCRIPTORS) && !is_secret_url) || is_label(name)
}

fn is_label(name: &str) -> bool {
    let qualifier = name.trim_end_matches(['s', 'S']).to_ascii_uppercase();
    let qualifier =
        qualifier.strip_suffix("KEY").map(|rest| rest.trim_end_matches(['_', '-', '.']));
    // git's `user.signingkey` names a key. A service's signing key is one.
    qualifier.is_some_and(|rest| ends_among(rest, LABELS) || rest.ends_with("USER.SIGNING"))
}

pub fn is_switch(value: &str) -> bool {
    SWITCHES.iter().any(|switch| switch.eq_ignore_ascii_case(value))
}
