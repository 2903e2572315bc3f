//! The repair loop as a pure state machine: it plans a call, is handed the reply, and judges it.
//! Every front end drives this one type, so they cannot disagree.

mod blanks;
mod call;
mod continuation;
mod examples;
mod job;
mod judge;
mod key;
mod logged;
mod message;
mod patch;
mod plan;
mod record;
mod replay;
mod runaway;
mod slip;
mod stop;
#[cfg(test)]
mod tests;
mod validation;

pub use crate::task::{Role, TOOL_NAME};
pub use call::{Ask, Call, CutBy, Finish, Reply, Request, Retry, Trace, Usage, Wire};
pub use job::Job;
pub use judge::Verdict;
pub use message::{Message, ToolTurn, transcript};
pub use patch::is_plain_tool_key;
pub use plan::{Next, Plan};
pub use record::{Attempt, Origin, Outcome, Run};
pub use runaway::{Brief, Repetition, Runaway};
pub use slip::Slip;

use crate::check::Facts;
use crate::error::Result;
use crate::json::outline::StandIns;
use crate::task::settings::{Mode, OnExhausted, Settings};
use crate::task::{Case, Shown, Vars};
use crate::wording::{Phrase, for_model};
use judge::Subject;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Loop {
    pub job: Arc<Job>,
    /// May be changed between calls.
    pub settings: Settings,
    pub run: Run,
    /// The task's vars, overlaid by the case's.
    vars: Vars,
    /// The opening as rendered, with the prompt last.
    turns: Vec<Message>,
    logged: Option<Reply>,
}

impl Loop {
    /// Finds every mistake that can be found without spending a call.
    pub fn new(job: Arc<Job>, case: Case) -> Result<Self> {
        let shown = job.examples_for(&case);
        Self::with_examples(job, case, shown)
    }

    pub fn with_examples(job: Arc<Job>, mut case: Case, shown: Shown) -> Result<Self> {
        job.require_input_fits(&case.input)?;
        let key = job.key(&case, &shown, 0);
        let mut vars = job.vars(&case)?;
        job.fill_blanks(&mut case, &mut vars)?;
        job.feedback.require(&vars)?;
        let turns = job.first_turns(&case.input, &vars, &shown)?;
        job.require_valid_default(&case.input, &vars)?;
        let logged = logged::reply_of(&case);
        let run = Run {
            key,
            examples: shown.examples,
            hints: shown.hints,
            ..Run::begin(Arc::clone(&job.task), case)
        };
        Ok(Self {
            settings: job.task.settings.clone(),
            job,
            run,
            vars,
            turns,
            logged,
        })
    }

    /// The loop as it stood at the end of `run`, to be looked at or branched from.
    pub fn reopen(job: Arc<Job>, run: Run) -> Result<Self> {
        let shown = Shown {
            examples: run.examples.clone(),
            hints: run.hints.clone(),
        };
        let fresh = Self::with_examples(job, run.case(), shown)?;
        Ok(Self { run, ..fresh })
    }

    /// Goes on under other settings. The room for attempts never shrinks, since a branch adds some.
    pub fn adopt(&mut self, settings: &Settings) {
        self.settings = Settings {
            max_attempts: settings.max_attempts.max(self.settings.max_attempts),
            ..settings.clone()
        };
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts {
            input: &self.run.input,
            vars: &self.vars,
        }
    }

    /// The conversation of a first call.
    pub fn opening(&self) -> Vec<Message> {
        let mut messages = self.turns.clone();
        if let Some(prompt) = messages.last_mut() {
            prompt.text += &self.line_for_mode().unwrap_or_default();
            prompt.attachments = self.run.attachments.clone();
        }
        messages
    }

    /// All that reask adds to a first request, and that the task's templates do not show.
    pub fn added_text(&self) -> String {
        let schema = self.job.opening.appended_schema();
        let hint = self.job.hint_line(&self.run.hints.input);
        let mode_line = self.line_for_mode().unwrap_or_default();
        format!("{schema}{hint}{mode_line}").trim_start().into()
    }

    /// What the mode adds to the prompt. An app's request is sent as the app wrote it.
    fn line_for_mode(&self) -> Option<String> {
        let task = &self.job.task;
        if task.request.is_some() {
            return None;
        }
        let _speaking = task.language.speak();
        let line = match self.settings.mode {
            // Not every provider can force the call.
            Mode::Tool => {
                let tool = task.tool_name();
                for_model!("Give the JSON by calling the `{tool}` tool.", tool)
            }
            // This mode forces the form, and only the prompt can tell the model of it.
            Mode::Json if !self.mentions_json() => for_model!("Reply with JSON only."),
            Mode::Json | Mode::Prompt | Mode::Strict => return None,
        };
        Some(format!("\n{line}"))
    }

    fn mentions_json(&self) -> bool {
        let mut texts = self.turns.iter().map(|turn| turn.text.to_lowercase());
        texts.any(|text| text.contains("json"))
    }

    /// Judges a reply and adds it to the run. An error is the user's, and the reply is kept.
    pub fn receive(&mut self, request: Request, trace: Trace, mut reply: Reply) -> Result<()> {
        if request.ask == Ask::Continue
            && let Some(cut) = self.run.attempts.last()
        {
            continuation::join(&cut.raw, &mut reply);
        }
        self.keep_whole_value(&mut reply, request.mode);
        let subject = Subject {
            text: &reply.text,
            reasoning: &reply.reasoning,
            logprobs: &reply.logprobs,
            finish: reply.finish,
            slip: reply.slip.as_ref(),
            cut_by: reply.cut_by,
            patch_paths: &request.patch_paths,
            stand_ins: trace.stand_ins,
            missed_tool: self.missed_tool(Some(request.mode), reply.tool_turn.as_ref()),
        };
        match self.judge(&self.run.attempts, subject) {
            Ok(verdict) => {
                let attempt = Attempt::new(request, trace, reply, verdict);
                self.run.attempts.push(attempt);
                Ok(())
            }
            Err(error) => {
                let trace = Trace {
                    received: reply,
                    ..trace
                };
                self.abandon(request, trace, Outcome::Invalid, error.message.clone());
                Err(error)
            }
        }
    }

    /// Ends the run on a call that gave nothing to judge.
    pub fn abandon(
        &mut self,
        request: Request,
        trace: Trace,
        outcome: Outcome,
        reason: impl Into<Phrase>,
    ) {
        self.run.unfinished = Some(Attempt::unfinished(request, trace));
        self.end(outcome, reason);
    }

    pub fn end(&mut self, outcome: Outcome, reason: impl Into<Phrase>) {
        let (outcome, reason) = self.unless_unvalidated(outcome, reason.into());
        self.run.outcome = outcome;
        self.run.set_reason(reason);
        self.run.value = None;
        self.run.default = None;
        if outcome == Outcome::Valid
            && let Some(last) = self.run.attempts.last()
            && last.is_valid()
        {
            self.run.value = last.value().cloned();
        }
        if self.settings.on_exhausted == OnExhausted::Default && self.run.is_exhausted() {
            self.run.default = self.job.task.default.clone();
        }
    }

    /// A new run that shares the first `kept` attempts, with room for at least one more.
    pub fn branch(&self, kept: usize) -> Self {
        let mut branch = self.clone();
        branch.run.attempts.truncate(kept);
        if let Some(last) = branch.run.attempts.last_mut() {
            last.feedback = None;
            last.feedback_before_edit = None;
        }
        branch.run.unfinished = None;
        branch.run.branched_after = Some(kept);
        branch.run.origin = self.run.origin.of_branch();
        let one_more = u32::try_from(kept + 1).unwrap_or(u32::MAX);
        branch.settings.max_attempts = self.settings.max_attempts.max(one_more);
        branch.end(Outcome::Cancelled, String::new());
        branch
    }

    /// Another run's attempts, with the verdicts that this loop's schema and rules give them.
    pub fn recheck(&self, attempts: &[Attempt]) -> Result<Vec<Attempt>> {
        let mut rechecked = Vec::new();
        for attempt in attempts {
            let verdict = self.judge(&rechecked, self.subject_of(attempt))?;
            let mut again = attempt.clone().with_verdict(verdict);
            self.job.keep_ruling(attempt, &mut again);
            rechecked.push(again);
        }
        Ok(rechecked)
    }

    /// Judges a text as if it were a first reply. The run is left as it is.
    pub fn try_out(&self, text: &str) -> Result<Attempt> {
        let subject = Subject {
            text,
            reasoning: "",
            logprobs: &[],
            finish: Finish::Complete,
            slip: None,
            cut_by: CutBy::default(),
            patch_paths: &[],
            stand_ins: StandIns::default(),
            missed_tool: None,
        };
        let verdict = self.judge(&[], subject)?;
        Ok(Attempt::without_call(text.into(), verdict))
    }
}
