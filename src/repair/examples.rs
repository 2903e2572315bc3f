//! The labelled cases that are shown before a prompt, as turns.

use super::{Job, Message, Role};
use crate::error::{Error, Part, Result};
use crate::issue::Span;
use crate::json::{self, outline::StandIns};
use crate::task::{Case, Vars};
use crate::wording::{Phrase, phrase};
use serde_json::Value;

impl Job {
    pub fn examples_for(&self, case: &Case) -> Vec<Case> {
        match &self.task.examples {
            Some(examples) if examples.count > 0 => {
                let picked = examples.pick_for(case, |one| self.is_fit_example(one));
                picked.into_iter().cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_fit_example(&self, example: &Case) -> bool {
        let label = example.expect.as_ref();
        label.is_some_and(|label| self.checker.schema.fits(label))
    }

    /// A warning, if some labels break the schema and so are never shown.
    pub fn unfit_examples(&self) -> Option<Phrase> {
        let examples = self.task.examples.as_ref()?;
        let cases = examples.pool.cases().iter();
        let mut unfit = cases.filter(|example| !self.is_fit_example(example));
        let first = unfit.next()?;
        let issues = self
            .checker
            .schema
            .check(first.expect.as_ref()?, &mut |_, _| Span::default());
        let fault = issues.ok()?.first()?.to_string();
        let mut warning = phrase!(
            "case `{id}` is not shown as an example, since its `expect` breaks the schema \
             ({fault}); mend it",
            id = first.id,
            fault
        );
        let more = unfit.count();
        if more > 0 {
            warning += phrase!(", and {more} more like it", more);
        }
        Some(warning)
    }

    /// The conversation of a first call, with the prompt last.
    pub(super) fn first_turns(
        &self,
        input: &str,
        vars: &Vars,
        examples: &[Case],
    ) -> Result<Vec<Message>> {
        let rendered = if examples.is_empty() {
            self.opening.render(input, vars)?
        } else {
            self.opening.render_around_examples(input, vars)?
        };
        let turns = rendered.into_iter();
        let mut turns: Vec<Message> = turns.map(|(role, text)| Message::new(role, text)).collect();
        if !examples.is_empty() {
            let prompt = turns.pop();
            turns.extend(self.example_turns(examples, vars)?);
            turns.extend(prompt);
        }
        Ok(turns)
    }

    fn example_turns(&self, examples: &[Case], case_vars: &Vars) -> Result<Vec<Message>> {
        let schema = &self.checker.schema.value;
        let labels: Vec<&Value> = examples.iter().flat_map(|one| &one.expect).collect();
        let answers = StandIns::default().write(schema, schema, &labels);
        let mut turns = Vec::new();
        for (example, answer) in examples.iter().zip(answers) {
            let vars = self.vars_of_example(example, case_vars);
            let question = self
                .opening
                .render_example(&example.input, &vars)
                .map_err(|error| {
                    let message = phrase!("in the example `{id}`, {error}", id = example.id, error);
                    Error::new(message).within(Part::Prompt).at(error.span)
                })?;
            turns.push(Message {
                example: Some(example.id.clone()),
                attachments: example.attachments.clone(),
                ..Message::new(Role::User, question)
            });
            turns.push(Message {
                example: Some(example.id.clone()),
                ..Message::new(Role::Assistant, json::one_line(&answer))
            });
        }
        Ok(turns)
    }

    /// Its own, then the task's, and only then the case's, which a flag may have given.
    fn vars_of_example(&self, example: &Case, case_vars: &Vars) -> Vars {
        let mut vars = case_vars.clone();
        for name in &example.blank {
            vars.insert(name.clone(), "".into());
        }
        vars.extend(self.task.vars.clone());
        vars.extend(example.vars.clone());
        vars
    }
}
