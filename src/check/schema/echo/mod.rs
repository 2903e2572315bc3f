//! Names the places where a reply copies the sketch in the prompt, and says what belongs there.
//!
//! It only words a verdict: no reply is accepted or refused because of it, and no value is chosen.
//! `suspects` finds the suspect places in a text that cleanup refused, `quoted` those in a value,
//! `expected` asks the schema about one place, and `diagnosis` says what was copied there.

mod diagnosis;
mod expected;
mod quoted;
mod suspects;

pub(super) use quoted::Vocabulary;

use super::Schema;
use crate::check::context::Locate;
use crate::issue::{FaultKind, Issue, IssueKind, Span, Stage};
use crate::prompt::sketch;
use diagnosis::{Certainty, Echo};
use serde_json::Value;
use suspects::Stretch;

/// Each suspect place costs a search of the schema and of the input.
const MOST_SUSPECTS: usize = 500;
/// Nothing is sought under a longer key, since each suspect holds a copy of its path.
const LONGEST_KEY: usize = 256;

impl Schema {
    /// The issues of the reply `raw`, which cleanup refused for `fault`: one for each echo, and
    /// the fault itself unless an echo explains it.
    pub fn name_echoes(&self, raw: &str, fault: Issue, input: &str) -> Vec<Issue> {
        let Some(stretch) = self.stretch_to_blame(raw, &fault) else {
            return vec![fault];
        };
        let mut echoes = Vec::new();
        for suspect in &stretch.suspects {
            if let Some(echo) = diagnosis::of_suspect(&self.value, suspect, input) {
                echoes.push((suspect.span, echo));
            }
        }
        if !echoes.iter().any(|(_, echo)| echo.is_sure()) {
            return vec![fault];
        }

        let at = fault.span.start;
        let is_in_echo = echoes.iter().any(|(span, echo)| {
            echo.certainty != Certainty::MayBeData && (span.start..span.end).contains(&at)
        });
        let is_explained = is_in_echo || !stretch.holds(at) || finds_no_answer(&fault);
        let mut issues = Vec::new();
        if !is_explained {
            issues.push(fault);
        }
        for (span, echo) in echoes {
            issues.push(echo.into_issue(Stage::Syntax, span));
        }
        issues.sort_by_key(|issue| issue.span.start);
        issues
    }

    /// The value in which `fault` lies, or the first one if the whole reply is a sketch.
    fn stretch_to_blame<'t>(&self, raw: &'t str, fault: &Issue) -> Option<Stretch<'t>> {
        let is = |kind| fault.is(IssueKind::Syntax(kind));
        if is(FaultKind::TooLarge) || is(FaultKind::TooDeep) || is(FaultKind::ReasoningOnly) {
            return None;
        }
        let at = fault.span.start;
        let line = Span::of_line_at(raw, at).of(raw);
        let is_below_sketch = sketch::is_line_below(line);
        let mut stretches = suspects::stretches(raw, &self.vocabulary);
        let stretch = if is_below_sketch || is(FaultKind::NoJson) {
            stretches.next().filter(|first| first.opens_line(raw))?
        } else {
            stretches.find(|stretch| stretch.holds(at))?
        };
        (stretch.is_closed || !is(FaultKind::CutOff)).then_some(stretch)
    }

    /// Rewords the `issues` that are about a copy in quotes. With one such, the copies that the
    /// schema lets pass are listed too, or the model would keep them.
    pub fn name_copies(
        &self,
        value: &Value,
        input: &str,
        issues: &mut Vec<Issue>,
        locate: &mut Locate<'_>,
    ) {
        if issues.is_empty() {
            return;
        }
        let copies = self.copies(value, input, locate);
        let count = copies.len();
        let mut passed = Vec::new();
        for copy in copies {
            let is_about_it = |issue: &&mut Issue| {
                issue.stage == Stage::Schema && issue.path == copy.path && issue.left_out.is_none()
            };
            let mut has_failed = false;
            for issue in issues.iter_mut().filter(is_about_it) {
                issue.message = copy.message.clone();
                has_failed = true;
            }
            if !has_failed {
                passed.push(copy);
            }
        }
        if passed.len() < count {
            issues.dedup_by(|a, b| a.path == b.path && a.message == b.message);
            issues.append(&mut passed);
        }
    }

    /// The strings and keys in `value` that are the sketch's words, and are not in the `input`.
    pub fn copies(&self, value: &Value, input: &str, locate: &mut Locate<'_>) -> Vec<Issue> {
        let mut issues = Vec::new();
        for echo in quoted::find(&self.value, &self.vocabulary, value, input) {
            let span = locate(&echo.path, echo.is_key);
            let echo = Echo {
                kind: FaultKind::Placeholder,
                ..echo
            };
            issues.push(Issue {
                may_remove: true,
                ..echo.into_issue(Stage::Schema, span)
            });
        }
        issues
    }
}

fn finds_no_answer(fault: &Issue) -> bool {
    let kinds = [FaultKind::NoJson, FaultKind::Fragment, FaultKind::CutOff];
    kinds.iter().any(|kind| fault.is(IssueKind::Syntax(*kind)))
}
