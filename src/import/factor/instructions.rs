//! Tells prompts apart by the instructions that stand in the same text as their data.

use super::sentences::{Sentence, Wording, is_substantial, sentences, without_names, wording};
use super::{Drawn, Sorter, draw, fingerprint};
use crate::task::Role;
use std::collections::{BTreeSet, HashMap};

/// Instructions stand within this many sentences of a text's start or end.
const NEAR_EDGE: usize = 12;
/// More instructions than this that are each used once are data.
const MOST_SINGLES: usize = 8;

/// A sentence that may be an instruction.
#[derive(Clone, Copy)]
struct Cue {
    key: u64,
    wording: Wording,
    /// Whether it is an instruction by its form alone.
    is_sure: bool,
    is_in_user_turn: bool,
}

#[derive(Default)]
pub struct InstructionSorter {
    drawn: Drawn<Vec<Cue>>,
    /// Requests belong together if they have the same of these.
    marks: BTreeSet<u64>,
}

impl Sorter for InstructionSorter {
    fn see(&mut self, texts: &[String]) {
        draw(&mut self.drawn, texts, || cues(texts));
    }

    fn settle(&mut self) {
        let count = CueCount::of(std::mem::take(&mut self.drawn).into_values().collect());
        self.marks = &count.sure_marks() | &count.alternatives();
    }

    fn key(&self, texts: &[String]) -> u64 {
        if self.marks.is_empty() {
            return 0;
        }
        let mut keys: BTreeSet<u64> = cues(texts).iter().map(|cue| cue.key).collect();
        keys.retain(|key| self.marks.contains(key));
        fingerprint(&keys)
    }
}

/// The cues of the requests that were drawn, and how many requests have each.
struct CueCount {
    requests: Vec<Vec<Cue>>,
    uses: HashMap<u64, usize>,
}

impl CueCount {
    fn of(requests: Vec<Vec<Cue>>) -> Self {
        let mut uses = HashMap::new();
        for cue in requests.iter().flatten() {
            *uses.entry(cue.key).or_default() += 1;
        }
        Self { requests, uses }
    }

    fn uses(&self, cue: &Cue) -> usize {
        self.uses.get(&cue.key).copied().unwrap_or_default()
    }

    /// A sure instruction marks a prompt if a fair share of the requests have it. If all do, it
    /// sets apart a rare prompt that was not drawn.
    fn sure_marks(&self) -> BTreeSet<u64> {
        let least = (self.requests.len() / 10).max(2);
        let cues = self.requests.iter().flatten();
        let sure = cues.filter(|cue| cue.is_sure && self.uses(cue) >= least);
        sure.map(|cue| cue.key).collect()
    }

    /// Other cues count only as alternatives, of which nearly every request has one.
    fn alternatives(&self) -> BTreeSet<u64> {
        let total = self.requests.len();
        let is_shared = |cue: &Cue| cue.is_sure && cue.is_in_user_turn && self.uses(cue) == total;
        let has_instruction = self.requests.iter().flatten().any(is_shared);
        let may_tell = |cue: &&Cue| {
            let uses = self.uses(cue);
            let is_common = uses > 1 && uses * 50 >= total;
            // Under an instruction that all share, inputs that begin alike are still inputs.
            let is_likely = is_common && !has_instruction;
            uses < total && (is_likely || cue.is_sure || cue.wording == Wording::ForAModel)
        };
        let mut best = Vec::new();
        for cues in &self.requests {
            let cues = cues.iter().filter(may_tell);
            best.extend(cues.max_by_key(|cue| (self.uses(cue), cue.is_sure)));
        }
        let singles = best.iter().filter(|cue| self.uses(cue) == 1).count();
        if singles > MOST_SINGLES || best.len() < total {
            best.retain(|cue| self.uses(cue) > 1);
        }
        if best.len() * 10 < total * 9 {
            return BTreeSet::new();
        }
        best.iter().map(|cue| cue.key).collect()
    }
}

/// Those of the system text and of the user's last turn.
fn cues(texts: &[String]) -> Vec<Cue> {
    let mut cues = Vec::new();
    for (text, role) in [(texts.first(), Role::System), (texts.last(), Role::User)] {
        let all: Vec<Sentence<'_>> = text.into_iter().flat_map(|text| sentences(text)).collect();
        // A sentence that is all of its text has no data beside it, so it is the data.
        if all.len() == 1 {
            continue;
        }
        for (index, sentence) in all.iter().enumerate() {
            if index < NEAR_EDGE || all.len() - index <= NEAR_EDGE {
                cues.extend(cue(role, sentence));
            }
        }
    }
    cues.sort_by_key(|cue| cue.key);
    cues.dedup_by_key(|cue| cue.key);
    cues
}

fn cue(role: Role, sentence: &Sentence<'_>) -> Option<Cue> {
    let wording = wording(sentence.text);
    let is_sure = match wording {
        Wording::ForAModel => sentence.is_set_off(),
        // Not `Return address:` in an invoice.
        Wording::Imperative if sentence.is_label() && !is_substantial(sentence.text) => {
            return None;
        }
        Wording::Imperative => sentence.is_label() && leads_in(sentence),
        Wording::Plain if leads_in(sentence) => false,
        Wording::Plain => return None,
    };
    Some(Cue {
        key: fingerprint(&(role as u8, without_names(sentence.text))),
        wording,
        is_sure,
        is_in_user_turn: role == Role::User,
    })
}

/// In any language, an instruction tends to come first, with a colon or an empty line after it.
fn leads_in(sentence: &Sentence<'_>) -> bool {
    let is_paragraph = sentence.after.starts_with("\n\n") || sentence.after.starts_with("\r\n\r\n");
    let is_greeting = sentence.text.ends_with([',', '、', '様']);
    sentence.before.trim().is_empty()
        && is_substantial(sentence.text)
        && !is_greeting
        && (sentence.is_label() || is_paragraph)
}
