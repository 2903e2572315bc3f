//! Tells prompts apart by the instructions that stand in the same text as their data.

use super::sentences::{Sentence, Wording, is_substantial, sentences, without_names, wording};
use super::{Drawn, Sorter, draw, fingerprint};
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
    is_set_off: bool,
    is_label: bool,
}

impl Cue {
    /// Whether it is an instruction by its form alone.
    fn is_sure(self) -> bool {
        match self.wording {
            Wording::ForAModel => self.is_set_off,
            Wording::Imperative => self.is_label,
            Wording::Plain => false,
        }
    }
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
        let drawn: Vec<Vec<Cue>> = std::mem::take(&mut self.drawn).into_values().collect();
        self.marks = marks(&drawn);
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

fn marks(requests: &[Vec<Cue>]) -> BTreeSet<u64> {
    let mut uses: HashMap<u64, usize> = HashMap::new();
    for cue in requests.iter().flatten() {
        *uses.entry(cue.key).or_default() += 1;
    }
    let total = requests.len();
    let count = |cue: &Cue| uses.get(&cue.key).copied().unwrap_or_default();
    let pick = |test: &dyn Fn(&Cue) -> bool| -> BTreeSet<u64> {
        let cues = requests.iter().flatten();
        cues.filter(|cue| test(cue)).map(|cue| cue.key).collect()
    };
    let having = |keys: &BTreeSet<u64>| {
        let has = |cues: &&Vec<Cue>| cues.iter().any(|cue| keys.contains(&cue.key));
        requests.iter().filter(has).count()
    };

    // What all that were drawn share sets apart a rare prompt that was not drawn.
    let mut marks = pick(&|cue| count(cue) == total && cue.is_sure());
    let is_reused = |cue: &Cue| (2..total).contains(&count(cue));
    let sure = pick(&|cue| is_reused(cue) && cue.is_sure() && count(cue) * 10 >= total);

    // Other sentences count only as alternatives, of which nearly every request has one.
    // Under an instruction that all share, inputs that begin alike are still inputs.
    let is_bare = marks.is_empty();
    let likely = pick(&|cue| {
        let is_common = count(cue) * 50 >= total || cue.is_sure();
        is_reused(cue) && is_common && (is_bare || cue.wording == Wording::ForAModel)
    });
    let singles = pick(&|cue| {
        count(cue) == 1 && (cue.is_sure() || cue.wording == Wording::ForAModel) && total > 1
    });
    if singles.len() <= MOST_SINGLES && having(&(&likely | &singles)) == total {
        // One that shares an instruction with others is not set apart by a sentence of its data.
        for cues in requests {
            if !cues.iter().any(|cue| likely.contains(&cue.key)) {
                marks.extend(cues.iter().map(|c| c.key).filter(|k| singles.contains(k)));
            }
        }
        marks.extend(likely);
    } else if having(&likely) * 10 >= total * 9 {
        marks.extend(likely);
    }
    marks.extend(sure);
    marks
}

/// Those of the system text and of the user's last turn.
fn cues(texts: &[String]) -> Vec<Cue> {
    let mut cues = Vec::new();
    for (place, text) in [texts.first(), texts.last()].iter().flatten().enumerate() {
        let all: Vec<Sentence<'_>> = sentences(text).collect();
        // A sentence that is all of its text has no data beside it, so it is the data.
        if all.len() == 1 {
            continue;
        }
        for (index, sentence) in all.iter().enumerate() {
            if index < NEAR_EDGE || all.len() - index <= NEAR_EDGE {
                cues.extend(cue(place, sentence));
            }
        }
    }
    cues.sort_by_key(|cue| cue.key);
    cues.dedup_by_key(|cue| cue.key);
    cues
}

fn cue(place: usize, sentence: &Sentence<'_>) -> Option<Cue> {
    let wording = wording(sentence.text);
    if wording == Wording::Plain && !leads_in(sentence) {
        return None;
    }
    Some(Cue {
        key: fingerprint(&(place, without_names(sentence.text))),
        wording,
        is_set_off: sentence.is_set_off(),
        is_label: sentence.is_label(),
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
