//! What to ask next, and the request that asks it.

use super::judge::Baseline;
use super::{Ask, Attempt, Call, CutBy, Finish, Loop, Message, Outcome, Request, Role, patch};
use crate::error::Result;
use crate::json::Path;
use crate::prompt::feedback::{self, Demand};
use crate::task::settings::{Mode, OnTruncation, Strategy};
use crate::wording::{Phrase, for_model, phrase};
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    Ask(Plan),
    /// With the reason, unless the outcome is valid.
    Stop(Outcome, Phrase),
}

/// A call that has not been made yet.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub ask: Ask,
    pub feedback: Option<String>,
    /// The user's version of the feedback, which is sent in its place.
    pub edited: Option<String>,
    max_tokens: Option<u32>,
    patch_paths: Vec<String>,
}

impl Plan {
    fn new(ask: Ask, max_tokens: Option<u32>) -> Self {
        Self {
            ask,
            feedback: None,
            edited: None,
            max_tokens,
            patch_paths: Vec::new(),
        }
    }

    /// The feedback as it would be sent. An edit counts only where the plan has any.
    pub fn feedback_to_send(&self) -> Option<&str> {
        let own = self.feedback.as_deref()?;
        Some(self.edited.as_deref().unwrap_or(own))
    }

    /// What will happen, in a few words.
    pub fn summary(&self) -> Phrase {
        match self.ask {
            Ask::First => phrase!("the first call"),
            Ask::Append => phrase!("append: the reply and its errors join the conversation"),
            Ask::Regenerate => phrase!("regenerate: the original request plus the errors"),
            Ask::Patch => phrase!("patch: only the failing paths are asked for"),
            Ask::Resample => phrase!("resample: the same request again, with no feedback"),
            Ask::Grow => {
                let limit = self.max_tokens.unwrap_or_default();
                phrase!("the same request with max_tokens {limit}", limit)
            }
            Ask::Continue => phrase!("continue: the rest is asked for"),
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

    /// The next call, whether or not the loop would stop here.
    pub fn plan(&self) -> Result<Plan> {
        let _speaking = self.job.task.language.speak();

        let Some(last) = self.run.attempts.last() else {
            return Ok(Plan::new(Ask::First, self.settings.max_tokens));
        };
        // A limit that has grown stays grown.
        let max_tokens = last.max_tokens.max(self.settings.max_tokens);
        if last.finish == Finish::Truncated && last.runaway().is_none() {
            Ok(self.plan_after_cut(last, max_tokens))
        } else {
            self.plan_repair(last, max_tokens)
        }
    }

    /// Half a tool call cannot be sent back, and neither can no text at all.
    pub(super) fn continues(&self, cut: &Attempt) -> bool {
        self.settings.on_truncation == OnTruncation::Continue
            && cut.mode != Some(Mode::Tool)
            && cut.patch_paths.is_empty()
            && !cut.raw.trim().is_empty()
    }

    fn plan_after_cut(&self, cut: &Attempt, max_tokens: Option<u32>) -> Plan {
        if self.continues(cut) {
            return Plan {
                feedback: Some(feedback::request_for_rest()),
                ..Plan::new(Ask::Continue, max_tokens)
            };
        }
        let doubled = cut.limit_that_cut().saturating_mul(2);
        let grown = doubled.min(self.settings.max_tokens_ceiling);
        Plan {
            patch_paths: cut.patch_paths.clone(),
            ..Plan::new(Ask::Grow, max_tokens.max(Some(grown)))
        }
    }

    /// A reply that ran on stays out of the conversation, where the model would take it up again.
    fn strategy_after(&self, last: &Attempt) -> Strategy {
        let strategy = self.settings.strategy;
        if last.runaway().is_some() && strategy != Strategy::Resample {
            Strategy::Regenerate
        } else {
            strategy
        }
    }

    fn plan_repair(&self, last: &Attempt, max_tokens: Option<u32>) -> Result<Plan> {
        let strategy = self.strategy_after(last);
        let paths = if strategy == Strategy::Patch {
            patch::paths(last)
        } else {
            Vec::new()
        };
        let places: Vec<String> = paths.iter().map(Path::to_string).collect();
        let (ask, demand) = match strategy {
            Strategy::Resample => return Ok(Plan::new(Ask::Resample, max_tokens)),
            Strategy::Regenerate => (Ask::Regenerate, Demand::Avoid),
            Strategy::Patch if !paths.is_empty() => (Ask::Patch, Demand::Patch(&places)),
            Strategy::Append | Strategy::Patch => (Ask::Append, Demand::Correct),
        };
        // A user may branch from a reply that passed.
        let feedback = if last.issues.is_empty() {
            for_model!("Check your reply again, and reply with the whole JSON only.")
        } else {
            let number = self.run.attempts.len();
            let template = &self.job.feedback;
            template.render(&last.issues, &last.raw, demand, number, &self.vars)?
        };
        Ok(Plan {
            feedback: Some(feedback),
            patch_paths: paths.iter().map(Path::pointer).collect(),
            ..Plan::new(ask, max_tokens)
        })
    }

    /// Commits to a plan: its feedback goes on the record, and the request is built.
    pub fn call(&mut self, plan: Plan) -> Call {
        let _speaking = self.job.task.language.speak();

        let feedback = plan.feedback_to_send().map(String::from);
        let mut messages = self.conversation(plan.ask, feedback.as_deref().unwrap_or_default());
        self.restore_attachments(&mut messages);
        if let Some(last) = self.run.attempts.last_mut() {
            let was_edited = feedback != plan.feedback;
            last.feedback_before_edit = if was_edited { plan.feedback } else { None };
            last.feedback = feedback;
        }
        let mode = match plan.ask {
            // The rest of a value is not itself JSON, so nothing may force it to be.
            Ask::Continue => Mode::Prompt,
            _ => self.settings.mode,
        };
        let mut schema = Arc::clone(&self.job.checker.schema.value);
        if !plan.patch_paths.is_empty()
            && matches!(mode, Mode::Strict | Mode::Tool)
            && let Some(baseline) = Baseline::among(&self.run.attempts)
        {
            schema = Arc::new(patch::schema(&schema, baseline, &plan.patch_paths, mode));
        }
        Call {
            request: Request {
                ask: plan.ask,
                model: self.settings.model.clone(),
                mode,
                max_tokens: plan.max_tokens,
                messages,
                examples: self.run.examples.iter().map(|one| one.id.clone()).collect(),
                patch_paths: plan.patch_paths,
            },
            number: self.run.attempts.len(),
            schema,
            settings: self.settings.clone(),
            task: Arc::clone(&self.job.task),
            logged: self.logged.clone(),
        }
    }

    fn conversation(&self, ask: Ask, feedback: &str) -> Vec<Message> {
        let Some(last) = self.run.attempts.last() else {
            return self.opening();
        };
        match ask {
            Ask::First | Ask::Resample => self.opening(),
            Ask::Regenerate => {
                let mut messages = self.opening();
                if let Some(user) = messages.last_mut() {
                    user.text += &format!("\n\n{feedback}");
                }
                messages
            }
            Ask::Grow => self.fit_to_model(last, asked_before(last)),
            Ask::Append | Ask::Patch | Ask::Continue => {
                let mut messages = asked_before(last);
                messages.push(as_turn(last));
                messages.push(Message::new(Role::User, feedback));
                self.fit_to_model(last, messages)
            }
        }
    }

    /// The turns of an attempt that was read from a record have lost their attachments' bytes.
    fn restore_attachments(&self, messages: &mut [Message]) {
        for sent in messages.iter_mut().flat_map(|turn| &mut turn.attachments) {
            let mut own = self.run.attachments.iter();
            if let Some(own) = own.find(|own| own.sha256 == sent.sha256) {
                sent.whereabouts = own.whereabouts.clone();
            }
        }
    }

    /// A tool call goes back as one only to the model that made it, and only in `tool` mode.
    fn fit_to_model(&self, last: &Attempt, mut messages: Vec<Message>) -> Vec<Message> {
        if self.settings.mode != Mode::Tool || last.model != self.settings.model {
            for message in &mut messages {
                message.tool_turn = None;
            }
        }
        messages
    }
}

/// The conversation that an attempt's whole reply answers.
fn asked_before(attempt: &Attempt) -> Vec<Message> {
    let mut messages = attempt.messages.clone();
    if attempt.ask == Ask::Continue {
        // The pieces go back as the one reply that they make.
        messages.truncate(messages.len().saturating_sub(2));
    }
    messages
}

fn as_turn(attempt: &Attempt) -> Message {
    // Providers refuse an empty turn.
    let text = if attempt.raw.trim().is_empty() {
        for_model!("(no reply)")
    } else if attempt.cut_by == CutBy::Runaway {
        attempt.raw.trim_end().into()
    } else {
        attempt.raw.clone()
    };
    Message {
        tool_turn: attempt.tool_turn.clone(),
        ..Message::new(Role::Assistant, text)
    }
}
