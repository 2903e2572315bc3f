//! The templates that give every request of one prompt, and the values that fill them.

use super::edges::{Edges, GapKind};
use super::pattern;
use super::sentences::{Sentence, Wording, is_substantial, sentences, wording};
use crate::prompt::template::literal;
use crate::task::Case;

const INPUT: &str = "input";
/// A shorter value is a date or a name, and not what the task is about.
const SHORTEST_INPUT: usize = 40;
const MOST_ANCHORS: usize = 200;

pattern!(
    INPUT_LABEL,
    r"(?i)(^|\n)(question|query|input|質問|入力)[:：]\s*$"
);

/// Is shown every request twice: first to [`Self::find_anchors`], then to [`Self::find_edges`].
#[derive(Default)]
pub struct Framing {
    texts: Vec<TextFraming>,
}

struct TextFraming {
    /// Sentences that every text has, in this order. Something may vary between any two.
    anchors: Vec<String>,
    /// Of the stretches that the anchors cut a text into. Each but the first begins with one.
    stretches: Vec<Edges>,
}

impl Framing {
    pub fn find_anchors(&mut self, texts: &[String]) {
        if self.texts.is_empty() {
            for (place, text) in texts.iter().enumerate() {
                let kind = gap_kind_at(place, texts.len());
                let anchors = sentences(text).filter(|sentence| may_anchor(sentence, kind));
                self.texts.push(TextFraming {
                    anchors: anchors.take(MOST_ANCHORS).map(|s| s.text.into()).collect(),
                    stretches: Vec::new(),
                });
            }
        }
        for (framing, text) in self.texts.iter_mut().zip(texts) {
            let mut rest = text.as_str();
            framing.anchors.retain(|anchor| {
                let split = rest.split_once(anchor.as_str());
                rest = split.map_or(rest, |(_, after)| after);
                split.is_some()
            });
        }
    }

    pub fn find_edges(&mut self, texts: &[String]) {
        for (framing, text) in self.texts.iter_mut().zip(texts) {
            let stretches = stretches(text, &framing.anchors);
            if framing.stretches.is_empty() {
                framing.stretches = stretches.iter().copied().map(Edges::of).collect();
            }
            for (edges, stretch) in framing.stretches.iter_mut().zip(stretches) {
                edges.see(stretch);
            }
        }
    }

    pub fn finish(self, beside: Beside) -> PromptFrame {
        let count = self.texts.len();
        let mut frame = PromptFrame { texts: Vec::new() };
        for (place, framing) in self.texts.into_iter().enumerate() {
            let kind = gap_kind_at(place, count);
            let pieces = framing.stretches.iter().map(|edges| piece(edges, kind));
            frame.texts.push(TextFrame {
                pieces: pieces.collect(),
                anchors: framing.anchors,
            });
        }
        frame.choose_input(beside);
        frame.name_vars();
        frame
    }
}

/// What tells a task's requests apart, beside their texts.
#[derive(Clone, Copy, PartialEq)]
pub enum Beside {
    Nothing,
    Attachments,
}

fn gap_kind_at(place: usize, count: usize) -> GapKind {
    if place + 1 == count {
        GapKind::Input
    } else {
        GapKind::Value
    }
}

/// In the user's turn, what the inputs have in common by their nature must not cut them up.
fn may_anchor(sentence: &Sentence<'_>, kind: GapKind) -> bool {
    match kind {
        GapKind::Value => {
            is_substantial(sentence.text) || (sentence.is_label() && sentence.begins_line())
        }
        GapKind::Input => {
            wording(sentence.text) == Wording::ForAModel
                || (sentence.begins_line() && INPUT_LABEL.is_match(sentence.text))
        }
    }
}

/// `text` cut before each anchor.
fn stretches<'t>(text: &'t str, anchors: &[String]) -> Vec<&'t str> {
    let mut stretches = Vec::new();
    let mut rest = text;
    let mut passed = 0;
    for anchor in anchors {
        let (_, ahead) = rest.split_at(passed);
        let found = ahead.find(anchor.as_str());
        let (stretch, from_anchor) = rest.split_at(passed + found.unwrap_or(ahead.len()));
        stretches.push(stretch);
        rest = from_anchor;
        passed = found.map_or(0, |_| anchor.len());
    }
    stretches.push(rest);
    stretches
}

pub struct PromptFrame {
    texts: Vec<TextFrame>,
}

struct TextFrame {
    anchors: Vec<String>,
    /// One for each stretch.
    pieces: Vec<FramePiece>,
}

#[derive(Default)]
struct FramePiece {
    before: String,
    gap: Option<Gap>,
    after: String,
}

#[derive(Default)]
struct Gap {
    /// Empty until one is chosen.
    name: String,
    longest: usize,
}

fn piece(edges: &Edges, kind: GapKind) -> FramePiece {
    if let Some(text) = edges.constant() {
        return FramePiece {
            before: text.into(),
            ..FramePiece::default()
        };
    }
    // A passage in the system text is cut like an input.
    let (before, after) = edges.cut(GapKind::Value);
    let is_value = edges.longest - before.len() - after.len() < SHORTEST_INPUT;
    let (before, after) = edges.cut(if is_value { kind } else { GapKind::Input });
    FramePiece {
        before: before.into(),
        after: after.into(),
        gap: Some(Gap {
            name: String::new(),
            longest: edges.longest - before.len() - after.len(),
        }),
    }
}

impl PromptFrame {
    fn choose_input(&mut self, beside: Beside) {
        let Some((last, fixed)) = self.texts.split_last_mut() else {
            return;
        };
        let elsewhere = likeliest_input(fixed.iter_mut().flat_map(|text| &mut text.pieces));
        let elsewhere = elsewhere.filter(|gap| gap.longest >= SHORTEST_INPUT);
        if let Some(gap) = likeliest_input(last.pieces.iter_mut()).or(elsewhere) {
            gap.name = INPUT.into();
            return;
        }
        // The user's text never varies. It is the input, unless it asks about a file that does.
        let mut whole = FramePiece {
            gap: Some(Gap {
                name: INPUT.into(),
                longest: 0,
            }),
            ..FramePiece::default()
        };
        if beside == Beside::Attachments {
            whole.before = last.pieces.iter().map(|piece| &*piece.before).collect();
        }
        last.anchors.clear();
        last.pieces = vec![whole];
    }

    fn name_vars(&mut self) {
        let mut taken = vec![INPUT.to_owned()];
        for piece in self.texts.iter_mut().flat_map(|text| &mut text.pieces) {
            let Some(gap) = piece.gap.as_mut().filter(|gap| gap.name.is_empty()) else {
                continue;
            };
            let word = var_word(&piece.before);
            gap.name = word.clone();
            let mut number = 1;
            while taken.contains(&gap.name) {
                number += 1;
                gap.name = format!("{word}_{number}");
            }
            taken.push(gap.name.clone());
        }
    }

    /// One for each text.
    pub fn templates(&self) -> Vec<String> {
        let template = |text: &TextFrame| {
            let mut source = String::new();
            let mut plain = String::new();
            for piece in &text.pieces {
                plain += &piece.before;
                if let Some(gap) = &piece.gap {
                    source += &literal(&std::mem::take(&mut plain));
                    source += &format!("{{{{ {} }}}}", gap.name);
                }
                plain += &piece.after;
            }
            source + &literal(&plain)
        };
        self.texts.iter().map(template).collect()
    }

    /// The input and the vars with which the templates give these texts.
    pub fn case(&self, texts: &[String]) -> Case {
        let mut case = Case::default();
        for (frame, text) in self.texts.iter().zip(texts) {
            for (piece, stretch) in frame.pieces.iter().zip(stretches(text, &frame.anchors)) {
                let Some(gap) = &piece.gap else {
                    continue;
                };
                let value = stretch.strip_prefix(&piece.before).unwrap_or(stretch);
                let value = value.strip_suffix(&piece.after).unwrap_or(value);
                if gap.name == INPUT {
                    case.input = value.into();
                } else {
                    case.vars.insert(gap.name.clone(), value.into());
                }
            }
        }
        case
    }
}

/// The gap that is labelled as the input, or else the longest.
fn likeliest_input<'p>(pieces: impl Iterator<Item = &'p mut FramePiece>) -> Option<&'p mut Gap> {
    let rank = |piece: &&mut FramePiece| {
        let gap = piece.gap.as_ref()?;
        Some((INPUT_LABEL.is_match(&piece.before), gap.longest))
    };
    pieces.max_by_key(rank)?.gap.as_mut()
}

/// A name for what follows `before`. They are listed, so that none is a word of the template
/// language.
fn var_word(before: &str) -> String {
    pattern!(
        SUBJECT,
        "(?i)(?-u:\\b)(?<word>date|time|name|user|customer|context|document|passage|source|\
         question|language|locale|id|title|topic|history|example|text|company|currency)s?(?-u:\\b)|\
         (?<date>today|今日|本日|日付)|(?<name>名前|ユーザー)|(?<context>資料|参考|文脈)"
    );
    let last = sentences(before).last().map_or("", |last| last.text);
    let Some(found) = SUBJECT.captures_iter(last).last() else {
        return "value".into();
    };
    if let Some(word) = found.name("word") {
        return word.as_str().to_lowercase();
    }
    let mut meanings = ["date", "name", "context"].into_iter();
    let meaning = meanings.find(|meaning| found.name(meaning).is_some());
    meaning.unwrap_or("value").into()
}
