//! Whether a request is the app's answer to an earlier call, and how sure that is.

use super::demand;
use super::fingerprint::{self, Stem};
use super::seen::SeenCall;
use crate::repair::{Ask, Message, Role};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use std::sync::LazyLock;

/// A retry that shows nothing of the reply counts only if it comes this soon after.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(2);
const MOST_IDS: usize = 32;
/// A shorter id, such as `1`, may be in any feedback.
const SHORTEST_QUOTED_ID: usize = 6;

static ID: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#""(?:call_)?id" ?: ?"([^"\\]{1,200})""#).ok());

/// A call that the app may yet answer with another.
pub struct LooseEnd {
    pub result: CallResult,
    /// The key of its whole request.
    pub key: u64,
    /// How many attempts the run had after it.
    pub attempts: usize,
    pub ended: Timestamp,
    /// When the same request came again. That may yet prove to be a run of its own.
    pub overtaken: Option<Timestamp>,
    model: String,
    schema: Option<u64>,
    text: String,
    text_key: u64,
    call_ids: Vec<String>,
    /// Those of the response and of all that is in it.
    pub ids: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallResult {
    Passed,
    PassedAfterCleanup,
    Failed,
    CutOff,
    /// The model called another of the app's tools.
    Detour,
    Outage,
}

/// What shows that two calls belong together, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    SameRequest,
    Feedback,
    PartOfReply,
    WholeReply,
    CallId,
    CallIdAndReply,
    SameRequestAfterOutage,
}

pub struct Link {
    pub evidence: Evidence,
    /// None for a transport retry.
    pub ask: Option<Ask>,
    pub feedback: Option<String>,
}

/// A stem, with what follows it read once for all the calls that it is held against.
pub struct Sequel<'c> {
    call: &'c SeenCall,
    key: u64,
    echoes: Vec<(&'c Message, u64)>,
    feedback: Option<String>,
    is_inside_turn: bool,
    is_rejection: bool,
    schema: Option<u64>,
}

impl<'c> Sequel<'c> {
    /// Nothing, unless the stem is followed by at most one reply, and then by the app's words.
    pub fn of(call: &'c SeenCall, stem: &Stem<'c>) -> Option<Self> {
        let is_reply = |turn: &Message| turn.role == Role::Assistant;
        let count = stem.added_turns.iter().take_while(|turn| is_reply(turn));
        let (echoes, mut rest) = stem.added_turns.split_at(count.count());
        // An app may write the start of the reply itself.
        if let [before @ .., last] = rest
            && is_reply(last)
        {
            rest = before;
        }
        if rest.iter().any(is_reply) || (rest.is_empty() && !echoes.is_empty()) {
            return None;
        }
        let mut texts: Vec<&str> = rest.iter().map(|turn| turn.text.as_str()).collect();
        let is_inside_turn = !stem.added_text.is_empty();
        if is_inside_turn {
            texts.push(stem.added_text.trim());
        }
        let answers_tool = echoes.iter().any(|turn| turn.tool_turn.is_some());
        let is_rejection = texts.iter().any(|text| demand::is_rejection(text))
            || (answers_tool && matches!(texts[..], [result] if demand::is_tool_error(result)))
            || call.request.ends_in_tool_error();
        let with_key = |turn: &'c Message| (turn, fingerprint::of_reply(&turn.text));
        Some(Self {
            call,
            key: stem.key,
            echoes: echoes.iter().map(with_key).collect(),
            feedback: (!texts.is_empty()).then(|| texts.join("\n\n")),
            is_inside_turn,
            is_rejection,
            schema: schema_key(call),
        })
    }
}

impl LooseEnd {
    pub fn new(call: &SeenCall, key: u64, result: CallResult, attempts: usize) -> Self {
        let text = call.reply().map_or("", |reply| reply.text.trim());
        let turn = call.reply().and_then(|reply| reply.tool_turn.as_ref());
        let call_ids = turn.iter().flat_map(|turn| turn.call_ids.iter().flatten());
        let response = call.trace.wire.as_ref().map_or("", |wire| &wire.body);
        Self {
            result,
            key,
            attempts,
            ended: call.ended,
            overtaken: None,
            model: call.request.settings.model.clone(),
            schema: schema_key(call),
            text: text.into(),
            text_key: fingerprint::of_reply(text),
            call_ids: call_ids.cloned().collect(),
            ids: ids_in(response),
        }
    }

    pub fn link(&self, sequel: &Sequel<'_>) -> Option<Link> {
        let Some(feedback) = &sequel.feedback else {
            return self.repeated(sequel);
        };
        if sequel.schema.is_some() && sequel.schema != self.schema {
            return None;
        }
        let evidence = self.evidence(sequel, feedback)?;
        let is_retry = match self.result {
            CallResult::Passed => sequel.is_rejection,
            CallResult::PassedAfterCleanup => {
                sequel.is_rejection || (evidence > Evidence::Feedback && is_about_syntax(feedback))
            }
            CallResult::Failed | CallResult::CutOff => {
                // One input may simply begin with another.
                !sequel.is_inside_turn || sequel.is_rejection || demand::is_complaint(feedback)
            }
            CallResult::Detour => true,
            CallResult::Outage => false,
        };
        is_retry.then(|| Link {
            evidence,
            ask: Some(self.ask(sequel, feedback)),
            feedback: Some(feedback.clone()),
        })
    }

    fn ask(&self, sequel: &Sequel<'_>, feedback: &str) -> Ask {
        if sequel.echoes.is_empty() && !self.is_named_by(sequel) {
            return Ask::Regenerate;
        }
        let is_cut_text = self.result == CallResult::CutOff && self.call_ids.is_empty();
        if is_cut_text && demand::asks_to_continue(feedback) {
            Ask::Continue
        } else {
            Ask::Append
        }
    }

    fn repeated(&self, sequel: &Sequel<'_>) -> Option<Link> {
        let call = sequel.call;
        let is_same = sequel.key == self.key && call.request.settings.model == self.model;
        if !is_same || self.overtaken.is_some() || !self.is_just_before(call) {
            return None;
        }
        let (evidence, ask) = match self.result {
            // The SDK says that this is another call, which happens to be alike.
            CallResult::Outage if call.is_first_try && self.attempts == 0 => return None,
            CallResult::Outage => (Evidence::SameRequestAfterOutage, None),
            CallResult::Failed | CallResult::CutOff => (Evidence::SameRequest, Some(Ask::Resample)),
            _ => return None,
        };
        Some(Link {
            evidence,
            ask,
            feedback: None,
        })
    }

    fn evidence(&self, sequel: &Sequel<'_>, feedback: &str) -> Option<Evidence> {
        if self.is_named_by(sequel) {
            return Some(Evidence::CallIdAndReply);
        }
        if !sequel.echoes.is_empty() {
            let echoes = sequel.echoes.iter();
            return echoes
                .filter_map(|(turn, key)| self.echoed(turn, *key))
                .max();
        }
        let mut long_ids = self
            .call_ids
            .iter()
            .filter(|id| id.len() >= SHORTEST_QUOTED_ID);
        let quotes_id = long_ids.any(|id| quotes(feedback, id));
        let quotes_text = !self.text.is_empty() && feedback.contains(&self.text);
        match (quotes_id, quotes_text) {
            (true, true) => Some(Evidence::CallIdAndReply),
            (true, false) => Some(Evidence::CallId),
            (false, true) => Some(Evidence::WholeReply),
            (false, false) if self.is_just_before(sequel.call) => Some(Evidence::Feedback),
            (false, false) => None,
        }
    }

    fn echoed(&self, turn: &Message, text_key: u64) -> Option<Evidence> {
        let calls = turn.tool_turn.iter();
        let ids: Vec<&String> = calls
            .flat_map(|call| call.call_ids.iter().flatten())
            .collect();
        let has_id = ids
            .iter()
            .any(|id| self.call_ids.contains(id) || self.ids.contains(id));
        let text = turn.text.trim();
        match (has_id, text_key == self.text_key) {
            (true, true) => Some(Evidence::CallIdAndReply),
            (true, false) => Some(Evidence::CallId),
            (false, _) if !ids.is_empty() && !self.call_ids.is_empty() => None,
            (false, true) => Some(Evidence::WholeReply),
            // An app may strip a fence or cut a long reply, and cannot send back an empty one.
            (false, false) if self.text.contains(text) || text.contains(&self.text) => {
                Some(Evidence::PartOfReply)
            }
            (false, false) => None,
        }
    }

    fn is_named_by(&self, sequel: &Sequel<'_>) -> bool {
        let id = sequel.call.request.continues_response();
        id.is_some_and(|id| self.ids.iter().any(|own| own == id))
    }

    pub fn is_just_before(&self, call: &SeenCall) -> bool {
        let wait = call.started.duration_since(self.ended);
        (SignedDuration::ZERO..=LONGEST_WAIT).contains(&wait)
    }

    pub fn has_passed(&self) -> bool {
        matches!(
            self.result,
            CallResult::Passed | CallResult::PassedAfterCleanup
        )
    }
}

fn is_about_syntax(feedback: &str) -> bool {
    demand::mentions_json(feedback) && demand::is_complaint(feedback)
}

/// `call_1` is not quoted by `call_12`.
fn quotes(feedback: &str, id: &str) -> bool {
    let mut after = feedback.split(id).skip(1);
    after.any(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

fn schema_key(call: &SeenCall) -> Option<u64> {
    let schema = call.request.schema.as_ref()?;
    Some(fingerprint::of_id(&crate::json::canonical(schema)))
}

fn ids_in(response: &str) -> Vec<String> {
    let mut ids: Vec<String> = Vec::new();
    for found in ID.iter().flat_map(|regex| regex.captures_iter(response)) {
        let (_, [id]) = found.extract();
        if ids.len() < MOST_IDS && !ids.iter().any(|known| known == id) {
            ids.push(id.into());
        }
    }
    ids
}
