//! A task, compiled once for any number of inputs.

use super::key::KeyMaker;
use super::{Attempt, Outcome, Run, Verdict};
use crate::check::{Checker, Facts, Report};
use crate::error::{Error, Part, Result};
use crate::issue::Span;
use crate::limits;
use crate::prompt::feedback::Feedback;
use crate::prompt::{self, Opening};
use crate::task::settings::OnExhausted;
use crate::task::{Case, Shown, TaskSpec, Vars};
use crate::wording::{Phrase, phrase};
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub struct Job {
    pub task: Arc<TaskSpec>,
    pub checker: Checker,
    pub(super) opening: Opening,
    pub(super) feedback: Feedback,
    pub(super) keys: KeyMaker,
    /// Whether each label in the pool fits the schema, once that has been asked.
    pub(super) fit_examples: Vec<OnceLock<bool>>,
}

impl Job {
    pub fn new(task: TaskSpec) -> Result<Arc<Self>> {
        let in_settings = |error: Error| error.within(Part::Settings);
        task.settings.validate().map_err(in_settings)?;
        if let Some(validator) = &task.validator {
            validator.validate()?;
        }
        let checker = Checker::new(&task)?;
        if task.settings.on_exhausted == OnExhausted::Default && task.default.is_none() {
            return Err(in_settings(Error::new(phrase!(
                "on_exhausted is \"default\", but none is declared; add `default = …` under \
                 [repair]"
            ))));
        }
        let labelled = task
            .examples
            .as_ref()
            .map_or(0, |examples| examples.pool.cases().len());
        Ok(Arc::new(Self {
            opening: Opening::new(&task, &checker.schema.value)?,
            feedback: Feedback::new(task.feedback.as_deref())?,
            keys: KeyMaker::new(&task),
            fit_examples: vec![OnceLock::new(); labelled],
            checker,
            task: Arc::new(task),
        }))
    }

    /// The same for the same task, settings, input and vars. `sample` tells repeats apart.
    pub fn key(&self, case: &Case, shown: &Shown, sample: usize) -> String {
        self.keys.key(case, shown, sample)
    }

    /// The sentences before the schema's shape: the task's own, or else the standard ones.
    pub fn output_rules(&self) -> String {
        prompt::output_rules(&self.checker.schema.value, &self.task)
    }

    /// A warning, for a task whose input the model would never see.
    pub fn unsent_input(&self) -> Option<Phrase> {
        let warning = phrase!(
            "the input is not sent, since a task with [request] has nothing appended; put {{{{ \
             input }}}} in the prompt"
        );
        (!self.opening.sends_input()).then_some(warning)
    }

    /// The task's vars overlaid by the case's, which must cover all that the rules name.
    pub(super) fn vars(&self, case: &Case) -> Result<Vars> {
        let mut vars = self.task.vars.clone();
        vars.extend(case.vars.clone());
        match self.checker.rules.undefined(&vars).into_iter().next() {
            Some(error) => Err(self.blank_in_rules(case, &vars).unwrap_or(error)),
            None => Ok(vars),
        }
    }

    pub(super) fn require_input_fits(&self, input: &str) -> Result<()> {
        let refuse = |message: Phrase| Err(Error::new(message).within(Part::Input));
        let characters = input.chars().count();
        if let Some(limit) = self.task.max_input_chars
            && characters > limit
        {
            return refuse(phrase!(
                "the input has {characters} characters, and max_input_chars is {limit}; shorten \
                 or split it, or raise the limit",
                characters,
                limit
            ));
        }
        if input.len() > limits::TEXT_BYTES {
            return refuse(phrase!(
                "the input is larger than the limit of {limit} MB; split it",
                limit = limits::TEXT_BYTES >> 20
            ));
        }
        Ok(())
    }

    pub fn require_valid_default(&self, input: &str, vars: &Vars) -> Result<()> {
        let Some(default) = &self.task.default else {
            return Ok(());
        };
        let facts = Facts { input, vars };
        let issues = self
            .checker
            .check_value(default, facts, &mut |_, _| Span::default())?;
        if let Some(issue) = issues.first() {
            let message = phrase!(
                "the default under [repair] is not valid; mend {issue}",
                issue
            );
            return Err(Error::new(message).within(Part::Settings));
        }
        Ok(())
    }

    /// Cleans and checks a reply that came from elsewhere, as a run of one attempt.
    pub fn check(&self, case: Case, raw: String) -> Result<Run> {
        let vars = self.vars(&case)?;
        let facts = Facts {
            input: &case.input,
            vars: &vars,
        };
        let report = self.checker.check(&raw, facts)?;
        Ok(self.run_of_one(case, &vars, raw, report))
    }

    /// The same, for a reply that must be plain JSON as it stands.
    pub fn check_without_cleanup(&self, case: Case, raw: String) -> Result<Run> {
        let vars = self.vars(&case)?;
        let facts = Facts {
            input: &case.input,
            vars: &vars,
        };
        let report = self.checker.check_without_cleanup(&raw, facts)?;
        Ok(self.run_of_one(case, &vars, raw, report))
    }

    fn run_of_one(&self, case: Case, vars: &Vars, raw: String, report: Report) -> Run {
        let mut verdict = Verdict::from(report);
        let input = &case.input;
        verdict.trace(&self.checker, Facts { input, vars }, &case.attachments);
        let mut run = Run::begin(Arc::clone(&self.task), case);
        // A validator has yet to run.
        if verdict.issues.is_empty() && self.task.validator.is_none() {
            run.outcome = Outcome::Valid;
            // A value may be huge, so it is moved and not copied.
            run.value = verdict.value.take();
        } else {
            run.outcome = Outcome::Invalid;
        }
        run.attempts.push(Attempt::without_call(raw, verdict));
        run
    }
}
