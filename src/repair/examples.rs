//! The labelled cases that are shown before a prompt, as turns.

use super::{Job, Message, Role};
use crate::error::{Error, Part, Result};
use crate::issue::Span;
use crate::json::{self, outline::StandIns};
use crate::task::{Case, Shown, Vars};
use crate::wording::{Phrase, for_model, phrase};
use serde_json::Value;

impl Job {
    pub fn examples_for(&self, case: &Case) -> Shown {
        let Some(examples) = &self.task.examples else {
            return Shown::default();
        };
        let is_fit = |number: usize| {
            let check = || self.is_fit_example(&examples.pool.cases()[number]);
            *self.fit_examples[number].get_or_init(check)
        };
        examples.pick_for(case, is_fit)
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
        shown: &Shown,
    ) -> Result<Vec<Message>> {
        let examples = &shown.examples;
        let rendered = if examples.is_empty() {
            self.opening.render(input, vars)?
        } else {
            self.opening.render_around_examples(input, vars)?
        };
        let turns = rendered.into_iter();
        let mut turns: Vec<Message> = turns.map(|(role, text)| Message::new(role, text)).collect();
        if !examples.is_empty() {
            let prompt = turns.pop();
            turns.extend(self.example_turns(shown, vars)?);
            if let Some(mut prompt) = prompt {
                prompt.text += &self.hint_line(&shown.hints.input);
                turns.push(prompt);
            }
        }
        Ok(turns)
    }

    /// The paragraph that follows a prompt whose input has known terms.
    pub(super) fn hint_line(&self, terms: &str) -> String {
        if terms.is_empty() {
            return String::new();
        }
        let _speaking = self.task.language.speak();
        format!("\n\n{}", for_model!("Known terms: {terms}", terms))
    }

    fn example_turns(&self, shown: &Shown, case_vars: &Vars) -> Result<Vec<Message>> {
        let examples = &shown.examples;
        let mut hints = shown.hints.examples.iter();
        let schema = &self.checker.schema.value;
        let labels: Vec<&Value> = examples.iter().flat_map(|one| &one.expect).collect();
        let answers = StandIns::default().write(schema, schema, &labels);
        let mut turns = Vec::new();
        for (example, answer) in examples.iter().zip(answers) {
            let vars = self.vars_of_example(example, case_vars);
            let mut question =
                self.opening
                    .render_example(&example.input, &vars)
                    .map_err(|error| {
                        let message =
                            phrase!("in the example `{id}`, {error}", id = example.id, error);
                        Error::new(message).within(Part::Prompt).at(error.span)
                    })?;
            if let Some(terms) = hints.next() {
                question += &self.hint_line(terms);
            }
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
