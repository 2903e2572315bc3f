//! Sorts calls by their prompts: first by all but their texts, then by the fixed texts, and then
//! by the instructions among their data.

use super::call::ImportedCall;
use super::exact::{Texts, task_for};
use super::factor::{Beside, Framing, InstructionSorter, PromptFrame, Sorter, VariantSorter};
use super::factor::{fingerprint, pattern};
use super::fields::FieldCensus;
use super::remarks::Remarks;
use super::spool::Spool;
use crate::error::Result;
use crate::provider::api::logged::LoggedRequest;
use crate::wording::phrase;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::{HashMap, HashSet};

/// Requests that differ in more than their texts.
const MOST_SHAPES: usize = 500;

/// What is needed of a call to sort it.
#[derive(Serialize, Deserialize)]
pub struct CallCard {
    /// The call's place in its spool.
    pub place: u64,
    pub group: u64,
    /// The system text, each fixed turn, and the user's last turn.
    pub texts: Vec<String>,
    /// A hash of the attachments.
    files: u64,
    /// The fields that change from call to call somewhere in the log.
    changing: Map<String, Value>,
}

pub struct SortedCalls {
    pub cards: Spool<CallCard>,
    /// In the order of their first calls.
    pub prompts: Vec<FoundPrompt>,
}

pub struct FoundPrompt {
    pub first: CallCard,
    pub frame: PromptFrame,
    /// The first call's fields that others of this prompt do not share.
    pub unshared: Vec<String>,
}

pub fn sort(
    calls: &mut Spool<ImportedCall>,
    census: &FieldCensus,
    remarks: &mut Remarks,
) -> Result<SortedCalls> {
    let cards = by_shape(calls, census, remarks)?;
    let cards = divide::<VariantSorter>(cards)?;
    let mut cards = divide::<InstructionSorter>(cards)?;
    let prompts = frame(&mut cards)?;
    Ok(SortedCalls { cards, prompts })
}

fn by_shape(
    calls: &mut Spool<ImportedCall>,
    census: &FieldCensus,
    remarks: &mut Remarks,
) -> Result<Spool<CallCard>> {
    let mut cards = Spool::new()?;
    let mut shapes = HashSet::new();
    for call in calls.placed()? {
        let (place, mut call) = call?;
        let changing = census.take_changing(&mut call.body);
        let request = call.request()?;
        let group = shape(&call, &request);
        if shapes.len() == MOST_SHAPES && !shapes.contains(&group) {
            let remark = phrase!(
                "skipped: the log has more than {most_shapes} different schemas and settings; \
                 import these lines apart",
                most_shapes = MOST_SHAPES
            );
            remarks.add(call.whence, remark);
            continue;
        }
        shapes.insert(group);
        let (system, turns, last) = request.opening();
        let mut texts = vec![system.to_owned()];
        texts.extend(turns.iter().chain(last).map(|turn| turn.text.clone()));
        let files = last.iter().flat_map(|turn| &turn.attachments);
        cards.push(&CallCard {
            place,
            group,
            texts,
            files: fingerprint(&files.map(|file| &file.sha256).collect::<Vec<_>>()),
            changing,
        })?;
    }
    Ok(cards)
}

/// A hash of all that a task must hold to send this request, but for the texts.
fn shape(call: &ImportedCall, request: &LoggedRequest) -> u64 {
    pattern!(BLANK, r#""<[^"]*>""#);
    let mut task = task_for(request, Texts::default());
    task.settings.stream = true;
    // A blank may say how many lines its part of a text has, which is the text's affair.
    let form = task
        .request
        .as_mut()
        .map(|app| std::mem::take(&mut app.body));
    let form = BLANK.replace_all(form.as_deref().unwrap_or_default(), "0");
    let form = serde_json::from_str(&form).unwrap_or_else(|_| Value::from(form));
    let schema = serde_json::from_str(&std::mem::take(&mut task.schema)).unwrap_or(Value::Null);
    let roles: Vec<_> = request.messages.iter().map(|turn| turn.role).collect();
    let all = json!([task, form, schema, roles, call.base_url, call.schema]);
    fingerprint(&crate::json::canonical(&all))
}

/// The same cards, with each group divided as its own sorter sees fit.
fn divide<S: Sorter>(mut cards: Spool<CallCard>) -> Result<Spool<CallCard>> {
    let mut sorters: HashMap<u64, S> = HashMap::new();
    for card in cards.all()? {
        let card = card?;
        sorters.entry(card.group).or_default().see(&card.texts);
    }
    for sorter in sorters.values_mut() {
        sorter.settle();
    }
    let mut divided = Spool::new()?;
    for card in cards.all()? {
        let mut card = card?;
        let key = sorters.entry(card.group).or_default().key(&card.texts);
        card.group = fingerprint(&(card.group, key));
        divided.push(&card)?;
    }
    Ok(divided)
}

struct PromptSurvey {
    first: CallCard,
    framing: Framing,
    beside: Beside,
    unshared: Vec<String>,
}

fn frame(cards: &mut Spool<CallCard>) -> Result<Vec<FoundPrompt>> {
    let mut groups: HashMap<u64, PromptSurvey> = HashMap::new();
    for card in cards.all()? {
        let card = card?;
        if let Some(group) = groups.get_mut(&card.group) {
            group.see(&card);
        } else {
            groups.insert(card.group, PromptSurvey::of(card));
        }
    }
    for card in cards.all()? {
        let card = card?;
        if let Some(group) = groups.get_mut(&card.group) {
            group.framing.find_edges(&card.texts);
        }
    }
    let mut prompts: Vec<FoundPrompt> = groups.into_values().map(PromptSurvey::finish).collect();
    prompts.sort_by_key(|prompt| prompt.first.place);
    Ok(prompts)
}

impl PromptSurvey {
    fn of(first: CallCard) -> Self {
        let mut framing = Framing::default();
        framing.find_anchors(&first.texts);
        Self {
            first,
            framing,
            beside: Beside::Nothing,
            unshared: Vec::new(),
        }
    }

    fn see(&mut self, card: &CallCard) {
        self.framing.find_anchors(&card.texts);
        if card.files != self.first.files {
            self.beside = Beside::Attachments;
        }
        for (name, value) in &self.first.changing {
            if card.changing.get(name) != Some(value) && !self.unshared.contains(name) {
                self.unshared.push(name.clone());
            }
        }
    }

    fn finish(self) -> FoundPrompt {
        FoundPrompt {
            first: self.first,
            frame: self.framing.finish(self.beside),
            unshared: self.unshared,
        }
    }
}
