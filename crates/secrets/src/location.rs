//! Where a secret came from. That decides where it may go, and whose budget it counts against.

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum LocationKind {
    Environment,
    /// Named as a secret by a program that uses the library.
    Caller,
    PiFile,
    /// Printed by a command in the policy's `secrets`.
    Command,
    /// Typed at the hidden prompt.
    Typed,
    ProjectFile,
    Output,
    McpServer,
    /// The user's message; or, with a place, other instructions such as the system prompt.
    Message,
}

/// What kind of text is being read. It becomes the location of the secrets that are found in it.
#[derive(Clone)]
pub struct TextLocation {
    pub kind: LocationKind,
    pub place: String,
}

impl TextLocation {
    pub const USERS_MESSAGE: Self = Self { kind: LocationKind::Message, place: String::new() };

    pub fn under(&self, name: &str) -> Location {
        Location { kind: self.kind, name: name.into(), place: self.place.clone() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub kind: LocationKind,
    /// The variable or setting that held it, or the label of its format.
    pub name: String,
    /// The file, tool or MCP server. It is empty for the other kinds.
    pub place: String,
}

/// How many bytes of secrets one kind of source may add, with all their pieces and encodings.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Budget {
    pub of: &'static str,
    pub bytes: usize,
}

impl Location {
    pub fn is_users_message(&self) -> bool {
        self.kind == LocationKind::Message && self.place.is_empty()
    }
}

impl LocationKind {
    /// Whether the model's shell could not fetch it by itself, so that a question protects it.
    pub fn needs_consent(self) -> bool {
        !self.is_passing_text() && self != Self::ProjectFile
    }

    /// Whether it is text that passes by, and no place where secrets are kept.
    pub fn is_passing_text(self) -> bool {
        matches!(self, Self::Output | Self::McpServer | Self::Message)
    }

    pub fn budget(self) -> Budget {
        let (of, kib) = match self {
            Self::Environment | Self::Caller => ("the environment", 256),
            Self::PiFile => ("Pi's files", 256),
            Self::Command | Self::Typed | Self::Message => ("what you hand over", 128),
            Self::ProjectFile => ("the project's files", 128),
            Self::Output | Self::McpServer => ("output", 64),
        };
        Budget { of, bytes: kib << 10 }
    }
}
