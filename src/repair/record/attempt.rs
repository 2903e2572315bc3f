//! One attempt, as the record keeps it.

use super::lazy::LazyValue;
use crate::check::damage::Damage;
use crate::check::evidence::{FieldDoubt, Source, TokenOdds};
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::cleanup::Edit;
use crate::json::outline::StandIns;
use crate::repair::{
    Ask, CutBy, Finish, Message, Reply, Request, Retry, Slip, ToolTurn, Trace, Usage, Verdict, Wire,
};
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Assumed when a reply is cut by a limit that neither the user nor the provider stated.
const UNKNOWN_LIMIT: u32 = 2048;

/// One call and the verdict on its reply.
// The fields are those of the stored JSON, in its order. An attempt is made whole, from a
// `Request`, a `Trace`, a `Reply` and a `Verdict`, whose fields say what these mean. Only the
// feedback comes later, once it is sent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Attempt {
    /// The body as sent.
    pub request: Value,
    /// The reply, byte for byte.
    pub raw: String,
    pub(crate) cleanups: Vec<Edit>,
    pub issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<Issue>,
    pub(crate) damage: Vec<Damage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Source>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) doubts: Vec<FieldDoubt>,
    /// The user's own program, if it has judged this value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) validator: Option<String>,
    /// The text sent back after this attempt.
    pub feedback: Option<String>,
    /// What reask had written, if the user edited the feedback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) feedback_before_edit: Option<String>,
    pub(crate) ask: Ask,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) messages: Vec<Message>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) examples: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) patch_paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) continued_at: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) relaxed: Vec<Phrase>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) null_means_absent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) maps_as_pairs: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) schema_warnings: Vec<Phrase>,
    pub(crate) finish: Finish,
    #[serde(skip_serializing_if = "CutBy::is_default")]
    pub(crate) cut_by: CutBy,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) stop_reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) reasoning: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tool_turn: Option<ToolTurn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) slip: Option<Slip>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) logprobs: Vec<TokenOdds>,
    /// The reply is that of another variant's identical call, which paid for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) shared: bool,
    #[serde(skip_serializing_if = "LazyValue::is_absent")]
    pub(crate) parsed: LazyValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cost: Option<f64>,
    pub(crate) ms: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) retries: Vec<Retry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wire: Option<Wire>,
}

impl Attempt {
    pub(crate) fn new(request: Request, trace: Trace, reply: Reply, verdict: Verdict) -> Self {
        Self {
            ask: request.ask,
            model: request.model,
            mode: Some(request.mode),
            max_tokens: request.max_tokens.or(trace.default_limit),
            messages: trace.messages.unwrap_or(request.messages),
            examples: request.examples,
            patch_paths: request.patch_paths,

            request: trace.body,
            relaxed: trace.relaxed,
            null_means_absent: trace.stand_ins.null_means_absent,
            maps_as_pairs: trace.stand_ins.maps_as_pairs,
            schema_warnings: trace.schema_warnings,
            retries: trace.retries,
            wire: trace.wire,
            ms: trace.ms,
            cost: trace.cost,

            raw: reply.text,
            finish: reply.finish,
            cut_by: reply.cut_by,
            stop_reason: reply.stop_reason,
            reasoning: reply.reasoning,
            tool_turn: reply.tool_turn,
            slip: reply.slip,
            logprobs: reply.logprobs,
            shared: false,
            usage: reply.usage,
            continued_at: reply.continued_at,

            cleanups: verdict.cleanups,
            issues: verdict.issues,
            warnings: verdict.warnings,
            damage: verdict.damage,
            sources: verdict.sources,
            doubts: verdict.doubts,
            parsed: verdict.value.into(),
            validator: None,

            feedback: None,
            feedback_before_edit: None,
        }
    }

    /// A call that is still out, or that ended with nothing to judge.
    pub(crate) fn unfinished(request: Request, mut trace: Trace) -> Self {
        let reply = Reply {
            finish: Finish::Unfinished,
            ..std::mem::take(&mut trace.received)
        };
        Self::new(request, trace, reply, Verdict::default())
    }

    /// A reply that the user brought, so there is no request to record.
    pub(crate) fn without_call(raw: String, verdict: Verdict) -> Self {
        Self {
            raw,
            ..Self::default()
        }
        .with_verdict(verdict)
    }

    pub(crate) fn with_verdict(self, verdict: Verdict) -> Self {
        Self {
            cleanups: verdict.cleanups,
            issues: verdict.issues,
            warnings: verdict.warnings,
            damage: verdict.damage,
            sources: verdict.sources,
            doubts: verdict.doubts,
            parsed: verdict.value.into(),
            validator: None,
            ..self
        }
    }

    /// The reply as this one call gave it, without the cut-off text that it continued.
    pub(crate) fn own_reply(&self) -> Reply {
        let start = self.continued_at.unwrap_or(0);
        let mut logprobs = self.logprobs.clone();
        for TokenOdds { span, .. } in &mut logprobs {
            *span = Span::new(
                span.start.saturating_sub(start),
                span.end.saturating_sub(start),
            );
        }
        Reply {
            text: self.raw.get(start..).unwrap_or_default().into(),
            finish: self.finish,
            cut_by: self.cut_by,
            stop_reason: self.stop_reason.clone(),
            reasoning: self.reasoning.clone(),
            tool_turn: self.tool_turn.clone(),
            slip: self.slip.clone(),
            logprobs,
            usage: self.usage,
            continued_at: None,
        }
    }

    pub(crate) fn stand_ins(&self) -> StandIns {
        StandIns {
            null_means_absent: self.null_means_absent,
            maps_as_pairs: self.maps_as_pairs,
        }
    }

    /// The value that was checked, valid or not.
    pub(crate) fn value(&self) -> Option<&Value> {
        self.parsed.get()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.finish == Finish::Complete && self.issues.is_empty() && self.value().is_some()
    }

    /// The issue of a reply that ran on in blanks or in a loop.
    pub(crate) fn runaway(&self) -> Option<&Issue> {
        self.issues
            .first()
            .filter(|issue| issue.is(IssueKind::Runaway))
    }

    pub(crate) fn failed_stage(&self) -> Option<Stage> {
        self.issues.iter().map(|issue| issue.stage).min()
    }

    pub(crate) fn tokens(&self) -> u64 {
        self.usage
            .map_or(0, |usage| usage.input.saturating_add(usage.output))
    }

    /// The token limit that this reply ran into.
    pub(crate) fn limit_that_cut(&self) -> u32 {
        if let Some(limit) = self.max_tokens {
            return limit;
        }
        match self.usage.map(|usage| u32::try_from(usage.output)) {
            Some(Ok(written)) if written > 0 => written,
            _ => UNKNOWN_LIMIT,
        }
    }

    /// `✓ valid`, `✗ schema ×2`, `✗ truncated`.
    pub(crate) fn label(&self) -> Phrase {
        match (self.finish, self.failed_stage()) {
            (Finish::Truncated, _) if self.runaway().is_some() => phrase!("✗ runaway"),
            (Finish::Truncated, _) => phrase!("✗ truncated"),
            (Finish::Refused, _) => phrase!("✗ refused"),
            (Finish::Unfinished, _) => phrase!("– unfinished"),
            (Finish::Complete, None) => phrase!("✓ valid"),
            (Finish::Complete, Some(stage)) => {
                let errors = times(stage.name().into(), Issue::count(&self.issues));
                format!("✗ {errors}").into()
            }
        }
    }

    /// The kinds of cleanup edit, each with its count: `code fence ×2, prose`.
    pub(crate) fn cleanup_summary(&self) -> Phrase {
        let mut counts = BTreeMap::new();
        for edit in &self.cleanups {
            *counts.entry(edit.kind).or_insert(0) += 1;
        }
        let names: Vec<Phrase> = counts
            .into_iter()
            .map(|(kind, count)| times(Phrase::of_marked(kind.name()), count))
            .collect();
        Phrase::join(&names, ", ")
    }
}

fn times(mut name: Phrase, count: usize) -> Phrase {
    if count != 1 {
        name += format_args!(" ×{count}");
    }
    name
}
