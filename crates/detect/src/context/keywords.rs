//! Starts the rules at their keywords.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::rules::{self, RULES, Rule, Syntax};
use super::{Found, Outcome, assignment, command, ignoring_no_match, is_in_use};
use crate::names::vocabulary;
use crate::{Discovery, Search, Span, Text};

pub struct Keyword {
    pub text: String,
    /// The rules that start at it. With none, it is part of a credential's name.
    rules: Vec<&'static Rule>,
}

impl Keyword {
    fn is_of_name(&self) -> bool {
        self.rules.is_empty()
    }
}

/// One search through the text. No keyword of a pass may start with another of the same pass, as
/// only one is found at each place.
pub struct Pass {
    automaton: AhoCorasick,
    pub keywords: Vec<Keyword>,
}

impl Pass {
    #[allow(clippy::expect_used, reason = "the words are constants, far below any limit")]
    fn new(keywords: Vec<Keyword>) -> Self {
        let automaton = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::DFA))
            .build(keywords.iter().map(|keyword| &keyword.text))
            .expect("few words");
        Self { automaton, keywords }
    }
}

fn all_keywords() -> Vec<Keyword> {
    let mut texts = BTreeSet::from_iter(vocabulary::keywords());
    texts.extend(RULES.iter().flat_map(Rule::keywords).map(|&text| String::from(text)));
    let with_rules = |text: String| {
        let rules = RULES.iter().filter(|rule| rule.keywords().contains(&&*text)).collect();
        Keyword { text, rules }
    };
    texts.into_iter().map(with_rules).collect()
}

/// A vector search stops at every place where the first few bytes could be a keyword's, and its
/// shortest keyword decides how many. It also takes few words. So several passes are quicker than one.
pub static PASSES: LazyLock<[Pass; 3]> = LazyLock::new(|| {
    let (short, long): (Vec<_>, Vec<_>) =
        all_keywords().into_iter().partition(|keyword| keyword.text.len() <= 3);
    let (of_names, of_rules) = long.into_iter().partition(Keyword::is_of_name);
    [short, of_rules, of_names].map(Pass::new)
});

/// Tries the rules at each keyword from `from` on, in no order. `take` gets that keyword's place,
/// whether the rules must see more of the text, and what they have found for certain.
pub fn search(
    text: Text,
    from: usize,
    mut take: impl FnMut(usize, Search<()>, &mut Vec<Discovery>),
) {
    let mut found = Found { text, rule: &rules::SETTING, secrets: Vec::new() };
    for pass in &*PASSES {
        let mut next = from;
        while let Some(hit) = pass.automaton.find(Input::new(text.bytes).range(next..)) {
            // Keywords may overlap.
            next = hit.start() + 1;
            let Some(keyword) = pass.keywords.get(hit.pattern().as_usize()) else { continue };
            if keyword.is_of_name() {
                let outcome = assignment::at(text, hit.range(), &mut found);
                take(hit.start(), ignoring_no_match(outcome), &mut found.secrets);
                continue;
            }
            for rule in keyword.rules.iter().filter(|rule| is_in_use(rule.id)) {
                let outcome = apply(rule, hit.range(), &mut found);
                take(hit.start(), ignoring_no_match(outcome), &mut found.secrets);
            }
        }
    }
}

fn apply(rule: &'static Rule, keyword: Span, found: &mut Found) -> Outcome {
    found.rule = rule;
    match rule.syntax {
        Syntax::AtKeyword { read, .. } => read(found.text, keyword, found),
        Syntax::OnCommandLine { clients, position, .. } => {
            command::after_flag(keyword, position, clients, found)
        }
        Syntax::AfterName { .. } | Syntax::NearName { .. } | Syntax::Selected => Ok(()),
    }
}
