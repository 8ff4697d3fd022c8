//! Where a secret may go. [`permission`] is the table of docs/masking.md.

use std::path::PathBuf;

use crate::files::{self, FileKind};
use crate::location::{Location, LocationKind};
use crate::mask::Masker;
use crate::registry::Registry;
use crate::tagged_text::{Description, TaggedText};

pub enum Destination {
    /// A file that holds the secret, or that the model's own edit took it from.
    Holder,
    /// Outside a repository a file counts as ignored. `is_committed` says that the last commit has the secret.
    File { path: PathBuf, is_in_project: bool, is_ignored: bool, is_committed: bool },
    /// With the variables that the policy or a grant passes.
    Shell { passed: Vec<String> },
    /// One of Pi's own MCP servers.
    McpServer { name: String },
    /// Such as a subagent, or another extension's shell.
    OtherTool,
}

pub struct Facts {
    pub to: Destination,
    pub can_ask: bool,
    pub is_policy_broken: bool,
    /// The variables that `deny` covers, with their values, and the secret's own names if it does.
    pub denied: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Permission {
    Yes,
    Ask,
    /// The policy denies the variable of this name.
    Denied(String),
    /// What the policy denies is not known.
    PolicyBroken,
    /// It would need a question, and there is no screen.
    NobodyToAsk,
    /// No secret goes to such a tool.
    Never,
}

pub fn permission(moving: &TaggedText, facts: &Facts) -> Permission {
    let is_free = match &facts.to {
        Destination::Holder => return Permission::Yes,
        Destination::Shell { passed } => moving.secrets.iter().all(|it| is_passed(it, passed)),
        Destination::File { path, is_in_project, is_ignored, is_committed } => {
            let is_env_file = *is_in_project && files::kind_of(path) == Some(FileKind::Env);
            let needs_consent = moving.locations().any(|location| location.kind.needs_consent());
            !needs_consent && ((is_env_file && *is_ignored) || *is_committed)
        }
        Destination::McpServer { name } => moving.comes_only_from(LocationKind::McpServer, name),
        Destination::OtherTool => false,
    };
    if facts.is_policy_broken {
        return Permission::PolicyBroken;
    }
    if let Some(name) = moving.denied_name(&facts.denied) {
        return Permission::Denied(name.into());
    }
    if is_free {
        return Permission::Yes;
    }
    if matches!(facts.to, Destination::OtherTool) {
        return Permission::Never;
    }
    if facts.can_ask {
        return Permission::Ask;
    }
    // With nobody to ask, pasting a secret was the user's yes.
    if moving.comes_only_from(LocationKind::Message, "") {
        return Permission::Yes;
    }
    Permission::NobodyToAsk
}

/// Whether the shell has a secret anyway, or could fetch it by itself.
fn is_passed(Description { locations, .. }: &Description, passed: &[String]) -> bool {
    let is_file = |kind| matches!(kind, LocationKind::PiFile | LocationKind::ProjectFile);
    !locations.iter().any(|location| location.kind.needs_consent())
        || locations.iter().any(|it| !is_file(it.kind) && passed.contains(&it.name))
}

impl TaggedText {
    fn locations(&self) -> impl Iterator<Item = &Location> {
        self.secrets.iter().flat_map(|secret| &secret.locations)
    }

    fn comes_only_from(&self, kind: LocationKind, place: &str) -> bool {
        !self.secrets.is_empty() && self.locations().all(|it| it.kind == kind && it.place == place)
    }

    /// A denied variable that the text is named after, or of whose value it is a piece or an encoding.
    fn denied_name<'d>(&self, denied: &'d [(String, String)]) -> Option<&'d str> {
        let names = || self.locations().map(|location| &location.name).chain([&self.label]);
        let by_name = denied.iter().find(|(name, _)| names().any(|own| own == name));
        let by_value = || denied.iter().find(|(name, value)| self.may_be_from(name, value));
        by_name.or_else(by_value).map(|(name, _)| name.as_str())
    }

    /// A denied value that does not look secret is in no registry, though its context may mask it.
    /// So this asks a masker that knows only that value.
    fn may_be_from(&self, name: &str, value: &str) -> bool {
        let mut masker = Masker::new(Registry::default(), false);
        let start = value.get(..value.floor_char_boundary(16_000)).unwrap_or_default();
        let is_learned = masker.registry.learn_variable(LocationKind::Caller, name, start).is_ok();
        !is_learned || !masker.secrets_in(&self.text).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::Permission::{Ask, Denied, Never, NobodyToAsk, PolicyBroken, Yes};
    use super::*;
    use crate::parts::Part;
    use crate::registry::FROM_SOURCE;

    const TEXT: &str = "made-up-7f3a-text";

    fn ask(found_in: &[(LocationKind, &str)], facts: &Facts) -> Permission {
        let mut registry = Registry::default();
        for (index, &(kind, place)) in found_in.iter().enumerate() {
            let location = Location { kind, name: format!("N{index}"), place: place.into() };
            registry.add(Part::whole(&format!("{TEXT}{index}")), FROM_SOURCE, location).unwrap();
        }
        let secrets = registry.secrets.iter().map(|secret| registry.describe(secret)).collect();
        let tagged =
            TaggedText { text: TEXT.into(), label: "A".into(), secrets, ..TaggedText::default() };
        permission(&tagged, facts)
    }

    fn facts(to: Destination) -> Facts {
        Facts { to, can_ask: true, is_policy_broken: false, denied: Vec::new() }
    }

    fn file(path: &str, is_ignored: bool, is_committed: bool) -> Facts {
        facts(Destination::File {
            path: path.into(),
            is_in_project: true,
            is_ignored,
            is_committed,
        })
    }

    const FROM_SERVER: (LocationKind, &str) = (LocationKind::McpServer, "a");

    #[test]
    fn each_row_of_the_table() {
        let shell = |name: &str| facts(Destination::Shell { passed: vec![name.into()] });
        let server = |name: &str| facts(Destination::McpServer { name: name.into() });
        let rows = [
            (facts(Destination::Holder), Yes, Yes),
            (shell("N1"), Yes, Yes),
            (shell("other"), Ask, Yes),
            (file("/a/.env", true, false), Ask, Yes),
            (file("/a/b", true, false), Ask, Ask),
            (file("/a/b", false, true), Ask, Yes),
            (server("a"), Ask, Yes),
            (server("b"), Ask, Ask),
            (file("/a/.env", false, false), Ask, Ask),
            (facts(Destination::OtherTool), Never, Never),
        ];
        for (row, (mut facts, if_typed, if_from_server)) in rows.into_iter().enumerate() {
            assert_eq!(ask(&[FROM_SERVER, (LocationKind::Typed, "")], &facts), if_typed, "{row}");
            assert_eq!(ask(&[FROM_SERVER], &facts), if_from_server, "{row}");
            for (name, value) in [("A", ""), ("N0", ""), ("OTHER", "up-7f3a")] {
                facts.denied = vec![(name.into(), value.into())];
                assert_eq!(
                    ask(&[FROM_SERVER], &facts),
                    if row == 0 { Yes } else { Denied(name.into()) }
                );
            }
            facts.is_policy_broken = true;
            assert_eq!(ask(&[FROM_SERVER], &facts), if row == 0 { Yes } else { PolicyBroken });
        }
    }

    #[test]
    fn denying_one_variable_does_not_stop_the_secret_of_another() {
        let denied = vec![("OTHER".into(), "an-unrelated-value".into())];
        let to = Facts { denied, ..file("/a/.env", true, false) };
        assert_eq!(ask(&[FROM_SERVER], &to), Yes);
    }

    #[test]
    fn with_nobody_to_ask_only_what_the_user_pasted_may_go() {
        let (pasted, output) = ((LocationKind::Message, ""), (LocationKind::Output, "bash"));
        let to = Facts { can_ask: false, ..file("/a/b", false, false) };
        assert_eq!(ask(&[pasted], &to), Yes);
        assert_eq!(ask(&[pasted, output], &to), NobodyToAsk);
        assert_eq!(ask(&[], &to), NobodyToAsk);
        assert_eq!(ask(&[pasted], &Facts { to: Destination::OtherTool, ..to }), Never);
    }
}
