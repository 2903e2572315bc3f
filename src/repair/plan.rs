//! The decision after each attempt: accept, ask again and how, or stop and why.

use super::{Ask, Attempt, Call, Finish, Loop, Message, Outcome, Role, patch};
use crate::error::Result;
use crate::json::Path;
use crate::prompt::feedback::{self, Demand};
use crate::task::settings::{Mode, OnTruncation, Strategy};
use crate::text::{clip, count};
use std::sync::Arc;

/// Assumed when a reply is cut by a limit that neither the user nor the provider stated.
const UNKNOWN_LIMIT: u32 = 2048;

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    Ask(Plan),
    /// With the reason, unless the outcome is valid.
    Stop(Outcome, String),
}

/// A call that has not been made yet.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub ask: Ask,
    pub feedback: Option<String>,
    /// The user's version of the feedback, which is sent in its place.
    pub edited: Option<String>,
    pub max_tokens: Option<u32>,
    patch_paths: Vec<Path>,
}

impl Plan {
    /// What will happen, in a few words.
    pub fn summary(&self) -> String {
        match self.ask {
            Ask::First => "the first call".into(),
            Ask::Append => "append: the reply and its errors join the conversation".into(),
            Ask::Regenerate => "regenerate: the original request plus the errors".into(),
            Ask::Patch => "patch: only the failing paths are asked for".into(),
            Ask::Resample => "resample: the same request again, with no feedback".into(),
            Ask::Grow => {
                format!(
                    "the same request with max_tokens {}",
                    self.max_tokens.unwrap_or_default()
                )
            }
            Ask::Continue => "continue: the rest is asked for".into(),
        }
    }
}

impl Loop {
    pub fn next(&self) -> Result<Next> {
        match self.reason_to_stop() {
            Some((outcome, reason)) => Ok(Next::Stop(outcome, reason)),
            None => self.plan().map(Next::Ask),
        }
    }

    fn reason_to_stop(&self) -> Option<(Outcome, String)> {
        let (attempts, settings) = (&self.run.attempts, &self.settings);
        let last = attempts.last()?;
        if last.is_valid() {
            return Some((Outcome::Valid, String::new()));
        }
        if last.finish == Finish::Refused {
            let words = if last.raw.is_empty() {
                String::new()
            } else {
                format!(": {}", clip(&last.raw, 200))
            };
            return Some((
                Outcome::Refused,
                format!(
                    "the model or its filter refused ({}){words}. Asking again will not help; change the prompt or \
                     the input",
                    last.stop_reason
                ),
            ));
        }
        let is_last = attempts.len() >= settings.max_attempts as usize;
        if last.finish == Finish::Truncated {
            let cause = if last.raw.trim().is_empty() {
                "reasoning used the whole token limit and left no answer"
            } else {
                "the reply was cut off by the token limit"
            };
            let advice = match settings.on_truncation {
                OnTruncation::Stop => "ask for less, or raise max_tokens",
                _ if is_last => "no attempts are left; raise max_tokens, or ask for less",
                _ if !self.continues(last) && limit_of(last) >= settings.max_tokens_ceiling => {
                    "the limit has reached max_tokens_ceiling; raise that, or ask for less"
                }
                _ => return self.spent_budget(),
            };
            return Some((Outcome::Truncated, format!("{cause}; {advice}")));
        }
        if matches!(attempts.as_slice(), [.., before, _] if before.raw == last.raw && before.finish == Finish::Complete)
        {
            let reason = "the model gave the same reply twice running, so the loop stopped; \
                          change the prompt, the strategy or the temperature";
            return Some((Outcome::Invalid, reason.into()));
        }
        if is_last {
            return Some((
                Outcome::Invalid,
                format!(
                    "no valid reply in {}; mend the prompt or the schema where the errors point, or raise max_attempts",
                    count(attempts.len(), "attempt")
                ),
            ));
        }
        self.spent_budget()
    }

    fn spent_budget(&self) -> Option<(Outcome, String)> {
        // A server that reports no usage must not lift the cap.
        let estimate = |attempt: &Attempt| {
            (attempt
                .messages
                .iter()
                .map(|message| message.text.len())
                .sum::<usize>()
                + attempt.raw.len()) as u64
                / 4
        };
        let attempts = || self.run.attempts.iter();
        let tokens: f64 = attempts()
            .map(|attempt| if attempt.usage.is_some() { attempt.tokens() } else { estimate(attempt) } as f64)
            .sum();
        let budgets = [
            (
                "max_total_tokens",
                self.settings.max_total_tokens.map(|cap| cap as f64),
                tokens,
            ),
            (
                "max_seconds",
                self.settings.max_seconds,
                self.run.ms() as f64 / 1000.0,
            ),
            (
                "max_cost",
                self.settings.max_cost,
                attempts().filter_map(|attempt| attempt.cost).sum(),
            ),
        ];
        budgets.into_iter().find_map(|(name, cap, spent)| {
            let cap = cap.filter(|cap| spent >= *cap)?;
            Some((
                Outcome::OverBudget,
                format!(
                    "{name} is {cap}, and {} is spent; raise it, or ask for less",
                    (spent * 1e6).round() / 1e6
                ),
            ))
        })
    }

    /// Half a tool call cannot be sent back, and neither can no text at all.
    fn continues(&self, cut: &Attempt) -> bool {
        self.settings.on_truncation == OnTruncation::Continue
            && cut.mode != Some(Mode::Tool)
            && cut.patch_paths.is_empty()
            && !cut.raw.trim().is_empty()
    }

    /// The next call, whether or not the loop would stop here.
    pub fn plan(&self) -> Result<Plan> {
        let Some(last) = self.run.attempts.last() else {
            return Ok(Plan {
                max_tokens: self.settings.max_tokens,
                ..Plan::default()
            });
        };
        let plan = Plan {
            max_tokens: last.max_tokens.max(self.settings.max_tokens),
            ..Plan::default()
        };
        if last.finish == Finish::Truncated {
            if self.continues(last) {
                return Ok(Plan {
                    ask: Ask::Continue,
                    feedback: Some(feedback::CONTINUE.into()),
                    ..plan
                });
            }
            let grown = limit_of(last)
                .saturating_mul(2)
                .min(self.settings.max_tokens_ceiling);
            return Ok(Plan {
                ask: Ask::Grow,
                max_tokens: plan.max_tokens.max(Some(grown)),
                ..plan
            });
        }
        let patch_paths = if self.settings.strategy == Strategy::Patch {
            patch::paths(last)
        } else {
            Vec::new()
        };
        let places: Vec<String> = patch_paths.iter().map(Path::to_string).collect();
        let (ask, request) = match self.settings.strategy {
            Strategy::Resample => {
                return Ok(Plan {
                    ask: Ask::Resample,
                    ..plan
                });
            }
            Strategy::Regenerate => (Ask::Regenerate, Demand::Avoid),
            Strategy::Patch if !places.is_empty() => (Ask::Patch, Demand::Patch(&places)),
            Strategy::Append | Strategy::Patch => (Ask::Append, Demand::Correct),
        };
        let feedback = match last.issues.as_slice() {
            [] => "Check your reply again, and reply with the whole JSON only.".into(),
            issues => self.job.feedback.render(
                issues,
                &last.raw,
                request,
                self.run.attempts.len(),
                &self.vars,
            )?,
        };
        Ok(Plan {
            ask,
            feedback: Some(feedback),
            patch_paths,
            ..plan
        })
    }

    /// Commits to a plan: its feedback goes on the record, and the request is built.
    pub fn call(&mut self, plan: Plan) -> Call {
        let edited = plan.edited.filter(|edited| {
            plan.feedback
                .as_ref()
                .is_some_and(|original| original != edited)
        });
        let before_edit = edited.as_ref().and(plan.feedback.clone());
        let feedback = edited.or(plan.feedback);
        let messages = self.conversation(plan.ask, feedback.as_deref().unwrap_or_default());
        let mut patch_paths = plan.patch_paths;
        if let Some(last) = self.run.attempts.last_mut() {
            (last.feedback, last.feedback_before_edit) = (feedback, before_edit);
            if plan.ask == Ask::Grow {
                patch_paths = last
                    .patch_paths
                    .iter()
                    .map(|pointer| Path::from_pointer(pointer, &serde_json::Value::Null))
                    .collect();
            }
        }
        let patch_paths: Vec<String> = patch_paths.iter().map(Path::pointer).collect();
        let (mut mode, mut schema) = (
            self.settings.mode,
            Arc::clone(&self.job.checker.schema.value),
        );
        if plan.ask == Ask::Continue {
            // The rest of a value is not itself JSON, so nothing may force it to be.
            mode = Mode::Prompt;
        } else if !patch_paths.is_empty() && matches!(mode, Mode::Strict | Mode::Tool) {
            schema = Arc::new(patch::schema(&schema, &self.run.attempts, &patch_paths));
        }
        let model = self.settings.model.clone();
        let attempt = Attempt {
            ask: plan.ask,
            model,
            mode: Some(mode),
            max_tokens: plan.max_tokens,
            messages,
            patch_paths,
            ..Attempt::default()
        };
        Call {
            attempt,
            number: self.run.attempts.len(),
            schema,
            settings: self.settings.clone(),
        }
    }

    fn conversation(&self, ask: Ask, feedback: &str) -> Vec<Message> {
        let last = self
            .run
            .attempts
            .last()
            .filter(|_| !matches!(ask, Ask::Resample | Ask::Regenerate));
        let Some(last) = last else {
            let mut messages = self.opening();
            if let Some(user) = messages.last_mut().filter(|_| ask == Ask::Regenerate) {
                user.text += &format!("\n\n{feedback}");
            }
            return messages;
        };
        let mut messages = last.messages.clone();
        if last.ask == Ask::Continue {
            // The pieces go back as the one reply that they make.
            messages.truncate(messages.len().saturating_sub(2));
        }
        if ask != Ask::Grow {
            // Providers refuse an empty turn.
            let reply = if last.raw.trim().is_empty() {
                "(no reply)"
            } else {
                &last.raw
            };
            messages.push(Message {
                tool_turn: last.tool_turn.clone(),
                ..Message::new(Role::Assistant, reply)
            });
            messages.push(Message::new(Role::User, feedback));
        }
        if self.settings.mode != Mode::Tool || last.model != self.settings.model {
            messages
                .iter_mut()
                .for_each(|message| message.tool_turn = None);
        }
        messages
    }
}

/// The token limit that cut a reply.
fn limit_of(cut: &Attempt) -> u32 {
    let written = cut
        .usage
        .and_then(|usage| u32::try_from(usage.output).ok())
        .filter(|tokens| *tokens > 0);
    cut.max_tokens.or(written).unwrap_or(UNKNOWN_LIMIT)
}
