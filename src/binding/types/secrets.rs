//! What the masker finds, what it knows of each secret, and where a secret may go.

use napi_derive::napi;
use secrets::{classification, destination, location, tagged_text, traits};

use super::{Variable, each, string_enum};

string_enum!(MatchScope mirrors detect::MatchScope { InPlace, AsWord, Everywhere });
string_enum!(Form mirrors traits::Form { Whole, Piece, #[napi(value = "base64")] Base64, PercentEncoded, Escaped, OtherEncoding, KeyLine });
string_enum!(LocationKind mirrors location::LocationKind {
    Environment, Caller, PiFile, Command, Typed, ProjectFile, Output, McpServer, Message,
});

/// A piece of a string to replace. Its offsets count code units, as JavaScript does.
#[napi(object)]
pub struct Replacement {
    pub start: u32,
    pub end: u32,
    /// The placeholder, and then any colour codes that stood inside the secret.
    pub text: String,
}

/// What kind of text is being read. It becomes the location of the secrets that are found in it.
#[napi(object)]
pub struct TextLocation {
    pub kind: LocationKind,
    pub place: String,
}

impl From<TextLocation> for location::TextLocation {
    fn from(TextLocation { kind, place }: TextLocation) -> Self {
        Self { kind: kind.into(), place }
    }
}

#[napi(object)]
pub struct Location {
    pub kind: LocationKind,
    /// The variable or setting that held the secret, or the label of its format.
    pub name: String,
    /// The file, tool or MCP server. It is empty for the other kinds.
    pub place: String,
}

impl From<location::Location> for Location {
    fn from(location::Location { kind, name, place }: location::Location) -> Self {
        Self { kind: kind.into(), name, place }
    }
}

#[napi(string_enum = "snake_case")]
pub enum Classification {
    Yours,
    Sure,
    Doubtful,
    #[napi(value = "no secret")]
    NoSecret,
}

impl From<classification::Classification> for Classification {
    fn from(value: classification::Classification) -> Self {
        match value {
            classification::Classification::Yours => Self::Yours,
            classification::Classification::Sure(_) => Self::Sure,
            classification::Classification::Doubtful => Self::Doubtful,
            classification::Classification::NoSecret => Self::NoSecret,
        }
    }
}

/// A known secret, without its text.
#[napi(object, object_from_js = false)]
pub struct Description {
    pub tag: String,
    /// Its tag; or for a line of a private key, the tag that all its lines share.
    pub id: String,
    pub label: String,
    /// Every name that it goes by.
    pub names: Vec<String>,
    pub scope: MatchScope,
    pub rule: &'static str,
    pub classification: Classification,
    pub locations: Vec<Location>,
}

impl From<tagged_text::Description> for Description {
    fn from(secret: tagged_text::Description) -> Self {
        Self {
            tag: secret.tag.into(),
            id: secret.id.into(),
            label: secret.label,
            names: secret.names,
            scope: secret.scope.into(),
            rule: secret.rule,
            classification: secret.classification.into(),
            locations: each(secret.locations),
        }
    }
}

/// What a tag stands for.
#[napi(object, object_from_js = false)]
pub struct TaggedText {
    pub tag: String,
    /// That of its secret, for whose sake a piece or an encoding is masked.
    pub id: String,
    pub text: String,
    /// What the text meant where it was first shown, without escapes or percent-encoding.
    pub value: String,
    pub label: String,
    pub traits: Traits,
    /// The secrets of which the text is the whole, a piece or an encoding.
    pub secrets: Vec<Description>,
}

impl From<tagged_text::TaggedText> for TaggedText {
    fn from(tagged: tagged_text::TaggedText) -> Self {
        let traits::Traits { form, format, expires, needs_quoting } = tagged.traits;
        Self {
            tag: tagged.tag.into(),
            id: tagged.id.into(),
            text: tagged.text,
            value: tagged.value,
            label: tagged.label,
            traits: Traits { form: form.into(), format, expires, needs_quoting },
            secrets: each(tagged.secrets),
        }
    }
}

/// What can be said of a placeholder without helping to guess its text.
#[napi(object)]
pub struct Traits {
    pub form: Form,
    /// The label of its vendor's format, and `live` or `test` if its prefix says.
    pub format: Option<String>,
    /// When a JSON Web Token expires, in seconds since 1970.
    pub expires: Option<u32>,
    #[napi(js_name = "needs_quoting")]
    pub needs_quoting: bool,
}

/// `crates/secrets/src/destination.rs` describes each kind.
#[napi(discriminant = "kind", discriminant_case = "snake_case")]
pub enum Destination {
    Holder,
    File {
        path: String,
        #[napi(js_name = "is_in_project")]
        is_in_project: bool,
        #[napi(js_name = "is_ignored")]
        is_ignored: bool,
        #[napi(js_name = "is_committed")]
        is_committed: bool,
    },
    Shell {
        passed: Vec<String>,
    },
    McpServer {
        name: String,
    },
    OtherTool,
}

impl From<Destination> for destination::Destination {
    fn from(to: Destination) -> Self {
        match to {
            Destination::Holder => Self::Holder,
            Destination::File { path, is_in_project, is_ignored, is_committed } => {
                Self::File { path: path.into(), is_in_project, is_ignored, is_committed }
            }
            Destination::Shell { passed } => Self::Shell { passed },
            Destination::McpServer { name } => Self::McpServer { name },
            Destination::OtherTool => Self::OtherTool,
        }
    }
}

/// What JavaScript knows about a move of a secret.
#[napi(object)]
pub struct Facts {
    pub to: Destination,
    #[napi(js_name = "can_ask")]
    pub can_ask: bool,
    #[napi(js_name = "is_policy_broken")]
    pub is_policy_broken: bool,
    /// The variables that `deny` covers, and the secret's own names if it does.
    pub denied: Vec<Variable>,
}

impl From<Facts> for destination::Facts {
    fn from(Facts { to, can_ask, is_policy_broken, denied }: Facts) -> Self {
        Self { to: to.into(), can_ask, is_policy_broken, denied: each(denied) }
    }
}

#[napi(discriminant = "kind", discriminant_case = "snake_case")]
pub enum Permission {
    Yes,
    Ask,
    Denied { name: String },
    PolicyBroken,
    NobodyToAsk,
    Never,
}

impl From<destination::Permission> for Permission {
    fn from(permission: destination::Permission) -> Self {
        match permission {
            destination::Permission::Yes => Self::Yes,
            destination::Permission::Ask => Self::Ask,
            destination::Permission::Denied(name) => Self::Denied { name },
            destination::Permission::PolicyBroken => Self::PolicyBroken,
            destination::Permission::NobodyToAsk => Self::NobodyToAsk,
            destination::Permission::Never => Self::Never,
        }
    }
}
