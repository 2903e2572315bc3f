//! The issues of one reply. A short reply can break a schema in millions of ways, so past a limit
//! they are only counted.

use super::context::Locate;
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::Path;
use crate::limits;
use crate::wording::for_model;

#[derive(Default)]
pub struct Findings {
    kept: Vec<Issue>,
    kept_bytes: usize,
    left_out: usize,
    may_remove_left_out: bool,
}

impl Findings {
    pub fn total(&self) -> usize {
        self.kept.len() + self.left_out
    }

    pub fn is_full(&self) -> bool {
        self.kept.len() >= limits::ERRORS || self.kept_bytes >= limits::ERROR_BYTES
    }

    pub fn push(&mut self, issue: Issue) {
        if self.is_full() {
            self.leave_out(1, issue.may_remove);
            return;
        }
        self.kept_bytes += issue.path.len() + issue.place.len() + issue.message.len();
        self.kept.push(issue);
    }

    pub fn leave_out(&mut self, count: usize, may_remove: bool) {
        self.left_out += count;
        self.may_remove_left_out |= may_remove && count > 0;
    }

    /// Those left out become one last issue. It is at the root, so that mending them is no damage.
    pub fn into_issues(mut self, stage: Stage, locate: &mut Locate<'_>) -> Vec<Issue> {
        if self.left_out == 0 {
            return self.kept;
        }
        let root = Path::default();
        let end = locate(&root, false).end;
        let message = for_model!(
            "has {left_out} more errors, past the limit of {limit} errors or {megabytes} MB of \
             them",
            left_out = self.left_out,
            limit = limits::ERRORS,
            megabytes = limits::ERROR_BYTES >> 20
        );
        self.kept.push(Issue {
            left_out: Some(self.left_out),
            may_remove: self.may_remove_left_out,
            ..root.issue(stage, IssueKind::MoreErrors, Span::new(end, end), message)
        });
        self.kept
    }
}
