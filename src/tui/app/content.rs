//! Fills the read-only tabs from the selected attempt, and lights up the selected error.

use super::{App, Stale, diff};
use crate::error::Part;
use crate::files::task_text;
use crate::issue::{Issue, Span};
use crate::repair::transcript;
use crate::repair::{Attempt, Finish, Loop};
use crate::report::{diagnostics, wire};
use crate::text::{self, clip};
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::Mark;
use crate::{json, prompt};
use std::sync::Arc;

const EDITS_LISTED: usize = 200;

impl App {
    pub fn shows_scratch(&self) -> bool {
        self.front[Pane::Output as usize] == Tab::Scratch
    }

    fn reply_tab(&self) -> Tab {
        if self.shows_scratch() {
            Tab::Scratch
        } else {
            Tab::Raw
        }
    }

    /// The attempt whose errors are on screen.
    pub fn subject(&self) -> Option<&Attempt> {
        if self.shows_scratch() {
            self.scratch.as_ref()
        } else {
            self.runs.attempt()
        }
    }

    pub fn selected_issue(&self) -> Option<&Issue> {
        self.subject()?.issues.get(self.runs.issue)
    }

    /// Whether the schema or rules on screen differ from those that judged the selected run.
    pub fn can_recheck(&self) -> bool {
        self.workspace
            .job
            .as_ref()
            .zip(self.runs.branch())
            .is_some_and(|(job, branch)| {
                let (now, then) = (&job.task, &branch.state.job.task);
                (
                    &now.schema,
                    &now.schema_files,
                    &now.rules,
                    &now.vars,
                    now.assert_formats,
                ) != (
                    &then.schema,
                    &then.schema_files,
                    &then.rules,
                    &then.vars,
                    then.assert_formats,
                )
            })
    }

    pub fn toggle_recheck(&mut self) {
        self.runs.prefers_record = !self.runs.prefers_record;
        self.touch(Stale::Content);
    }

    /// The task as edited, on the selected run's input.
    fn judge(&self) -> Option<Loop> {
        Loop::new(
            Arc::clone(self.workspace.job.as_ref()?),
            self.runs.branch()?.state.run.case(),
        )
        .ok()
    }

    fn recheck(&mut self) {
        let wanted = self.can_recheck() && !self.runs.prefers_record;
        let rechecked = self
            .runs
            .branch()
            .filter(|_| wanted)
            .and_then(|branch| Some(self.judge()?.recheck(&branch.state.run.attempts)));
        let copy = self.shows_scratch().then(|| Attempt {
            raw: self.buffers[Tab::Scratch].text().into(),
            ..Attempt::default()
        });
        let scratch = copy.and_then(|copy| {
            Some(
                self.judge()
                    .or(self.runs.branch().map(|branch| branch.state.clone()))?
                    .recheck(&[copy]),
            )
        });
        let mut keep = |result: Option<crate::error::Result<Vec<Attempt>>>| {
            result?.map_err(|error| self.complain(error)).ok()
        };
        let (rechecked, scratch) = (keep(rechecked), keep(scratch));
        self.runs.rechecked = rechecked;
        if self.shows_scratch() {
            self.scratch = Some(
                scratch
                    .and_then(|mut judged| judged.pop())
                    .unwrap_or(Attempt {
                        finish: Finish::Unfinished,
                        ..Attempt::default()
                    }),
            );
        }
    }

    pub(super) fn fill_panes(&mut self) {
        self.recheck();
        for tab in self
            .front
            .into_iter()
            .filter(|tab| *tab != Tab::Feedback || !self.is_editing || self.focus != Pane::Feedback)
            .collect::<Vec<_>>()
        {
            if let Some(text) = self.text_of(tab) {
                self.buffers[tab].show(&text);
            }
        }
        let marks = self.subject().map(reply_marks).unwrap_or_default();
        let reply_tab = self.reply_tab();
        self.buffers[reply_tab].marks = marks;
        if self.runs.is_live() {
            let end = self.buffers[Tab::Raw].text().len();
            self.buffers[Tab::Raw].reveal(Span::new(end, end));
        }
        for tab in Tab::SAVED {
            let problems = self
                .workspace
                .problems
                .iter()
                .filter(|problem| problem.tab == tab);
            let mark = |span: Span, is_fatal: bool| {
                if is_fatal {
                    Mark::signed(span, theme::SELECTED_ERROR, '✗')
                } else {
                    Mark::signed(
                        first_line(self.buffers[tab].text(), span),
                        theme::MENDED,
                        '⚠',
                    )
                }
            };
            self.buffers[tab].marks = problems
                .filter_map(|problem| Some(mark(problem.span?, problem.is_fatal)))
                .collect();
        }
        self.runs.issue = self.runs.issue.min(
            self.subject()
                .map_or(0, |attempt| attempt.issues.len().saturating_sub(1)),
        );
        self.fill_cases();
    }

    /// Nothing for a tab that the user writes.
    fn text_of(&self, tab: Tab) -> Option<String> {
        let attempt = self.runs.attempt();
        let of_attempt =
            |describe: &dyn Fn(&Attempt) -> String| attempt.map(describe).unwrap_or_default();
        Some(match tab {
            Tab::Sent => match (attempt, &self.workspace.unsent) {
                (Some(attempt), _) => transcript(&attempt.messages),
                (None, unsent) => unsent
                    .as_ref()
                    .map(|state| transcript(&state.opening()))
                    .unwrap_or_default(),
            },
            Tab::Sketch => self
                .workspace
                .job
                .as_ref()
                .map(|job| prompt::describe(&job.checker.schema.value, job.task.schema_style))
                .unwrap_or_default(),
            Tab::Raw => of_attempt(&|attempt| attempt.raw.clone()),
            Tab::Cleaned => of_attempt(&cleaned),
            Tab::Diff => diff::of_selected_attempt(&self.runs),
            Tab::Wire => of_attempt(&wire::describe),
            Tab::Errors => self.subject().map_or_else(
                || "F5 runs the task. F6 runs one attempt, and pauses.".into(),
                |attempt| self.errors(attempt),
            ),
            Tab::Feedback => match self.runs.plan() {
                Some(plan) => plan
                    .feedback
                    .as_ref()
                    .map(|own| plan.edited.as_ref().unwrap_or(own).clone())
                    .unwrap_or_default(),
                None => of_attempt(&|attempt| attempt.feedback.clone().unwrap_or_default()),
            },
            _ => return None,
        })
    }

    /// One line for each issue, in order, and then anything else worth knowing.
    fn errors(&self, attempt: &Attempt) -> String {
        let mut lines: Vec<String> = attempt
            .issues
            .iter()
            .zip(1..)
            .map(|(issue, number): (_, usize)| {
                format!("{number} {}  {}", issue.place, issue.message).replace('\n', " ")
            })
            .collect();
        let run = self
            .runs
            .branch()
            .map(|branch| &branch.state.run)
            .filter(|_| !self.shows_scratch());
        lines.extend(match attempt.finish {
            Finish::Complete => attempt
                .issues
                .is_empty()
                .then(|| "✓ Passed every check.".into()),
            Finish::Truncated => Some(
                "✗ Cut off by the token limit, so it is not checked and never accepted.".into(),
            ),
            Finish::Refused => Some(format!("✗ Refused ({}).", attempt.stop_reason)),
            Finish::Unfinished => run
                .filter(|_| !self.runs.is_live())
                .map(|run| format!("✗ {}", run.reason)),
        });
        lines.extend(
            attempt
                .damage
                .iter()
                .map(|damage| format!("⚠ Damage: {} {}", damage.place, damage.message)),
        );
        if let Some(run) = run.filter(|run| {
            run.value.is_some() && self.runs.index + 1 == run.attempts.len() && run.expect.is_some()
        }) {
            lines.push(
                crate::score::tally::failure(run)
                    .map_or("✓ It equals the case's expect.".into(), |difference| {
                        format!("⚠ Valid, but not the case's expect. {difference}")
                    }),
            );
        }
        lines.extend(
            (!attempt.cleanups.is_empty())
                .then(|| format!("~ Cleanup: {}", attempt.cleanup_summary())),
        );
        lines.extend(
            attempt
                .retries
                .iter()
                .map(|retry| format!("~ {}", diagnostics::retry(retry))),
        );
        lines.extend((!attempt.relaxed.is_empty()).then(|| {
            format!(
                "~ Strict mode relaxed {}; see Wire.",
                text::count(attempt.relaxed.len(), "keyword")
            )
        }));
        lines.join("\n")
    }

    /// The tab that holds what the selected error broke, and the place in it.
    pub(super) fn source_of_issue(&self) -> Option<(Tab, Span)> {
        let issue = self.selected_issue()?;
        match issue.rule {
            Some(rule) => Some((
                Tab::Rules,
                task_text::span_of(self.buffers[Tab::Rules].text(), Part::Rule(rule), None)?,
            )),
            None => Some((
                Tab::Schema,
                first_line(
                    self.buffers[Tab::Schema].text(),
                    self.workspace
                        .job
                        .as_ref()?
                        .checker
                        .schema
                        .locate(issue.schema_path.as_ref()?),
                ),
            )),
        }
    }

    pub(super) fn highlight_selection(&mut self) {
        let (issue, number) = (self.selected_issue().cloned(), self.runs.issue);
        let reply_tab = self.reply_tab();
        let in_feedback = |issue: &Issue| {
            let feedback = self.buffers[Tab::Feedback].text();
            let at = feedback
                .find(&issue.to_string())
                .or_else(|| feedback.find(&issue.place))?;
            Some(line_around(feedback, at))
        };
        let errors = self.buffers[Tab::Errors].text();
        let row = issue.as_ref().map(|_| {
            line_around(
                errors,
                errors
                    .split_inclusive('\n')
                    .take(number)
                    .map(str::len)
                    .sum(),
            )
        });
        let source = self.source_of_issue();
        let in_tab = |tab: Tab| {
            source
                .filter(|(other, _)| *other == tab)
                .map(|(_, span)| span)
        };
        let highlights = [
            (
                reply_tab,
                issue
                    .as_ref()
                    .map(|issue| narrowed(self.buffers[reply_tab].text(), issue)),
                theme::SELECTED_ERROR,
            ),
            (Tab::Errors, row, theme::SELECTED),
            (
                Tab::Feedback,
                issue
                    .as_ref()
                    .filter(|_| reply_tab == Tab::Raw)
                    .and_then(in_feedback),
                theme::SELECTED,
            ),
            (Tab::Schema, in_tab(Tab::Schema), theme::SELECTED),
            (Tab::Rules, in_tab(Tab::Rules), theme::SELECTED),
        ];
        for (tab, span, style) in highlights {
            let mark = span.map(|span| Mark::signed(span, style, '▶'));
            if self.is_editing && self.tab() == tab {
                // The view follows the cursor there, and a bar over the text would be in the way.
                self.buffers[tab].highlight = mark
                    .map(|mark| Mark {
                        style: theme::PLAIN,
                        ..mark
                    })
                    .filter(|_| tab != Tab::Feedback);
            } else {
                self.buffers[tab].set_highlight(mark);
            }
        }
        self.buffers[Tab::Raw].caret_label = issue.map(|_| (number + 1).to_string());
        let contract = &mut self.front[Pane::Contract as usize];
        if let Some((tab, _)) = source.filter(|_| {
            self.focus != Pane::Contract && matches!(*contract, Tab::Schema | Tab::Rules)
        }) {
            *contract = tab;
        }
    }
}

fn line_around(text: &str, at: usize) -> Span {
    let at = text.floor_char_boundary(at);
    Span::new(
        text[..at].rfind('\n').map_or(0, |end| end + 1),
        text[at..].find('\n').map_or(text.len(), |end| at + end),
    )
}

fn first_line(text: &str, span: Span) -> Span {
    Span::new(
        span.start,
        span.start + span.of(text).lines().next().map_or(0, str::len),
    )
}

/// A missing key is shown at the brace that it should have come before, not over its whole object.
fn narrowed(raw: &str, issue: &Issue) -> Span {
    let last = issue
        .span
        .of(raw)
        .chars()
        .next_back()
        .map_or(0, char::len_utf8);
    if issue.is(crate::issue::IssueKind::Required) {
        Span::new(issue.span.end - last, issue.span.end)
    } else {
        issue.span
    }
}

fn reply_marks(attempt: &Attempt) -> Vec<Mark> {
    let edits = attempt.cleanups.iter().map(|edit| {
        Mark::signed(
            edit.span,
            if edit.kind.removes() {
                theme::REMOVED
            } else {
                theme::MENDED
            },
            '~',
        )
    });
    edits
        .chain(
            attempt
                .issues
                .iter()
                .map(|issue| Mark::signed(narrowed(&attempt.raw, issue), theme::ERROR_SPAN, '✗')),
        )
        .collect()
}

/// The value that was checked, under the edits that led to it from the raw reply.
fn cleaned(attempt: &Attempt) -> String {
    let Some(value) = &attempt.parsed else {
        return "No value could be read from this reply.".into();
    };
    let mut text = String::new();
    let (mut line, mut counted) = (1, 0);
    for edit in attempt.cleanups.iter().take(EDITS_LISTED) {
        line += Span::new(counted, edit.span.start)
            .of(&attempt.raw)
            .matches('\n')
            .count();
        counted = counted.max(edit.span.start);
        let verb = if edit.kind.removes() {
            "removed"
        } else {
            "mended"
        };
        text += &format!(
            "line {line}: {verb} {}  {}\n",
            edit.kind.name(),
            clip(edit.span.of(&attempt.raw), 40).replace('\n', "⏎")
        );
    }
    if attempt.cleanups.len() > EDITS_LISTED {
        text += &format!("and {} more edits\n", attempt.cleanups.len() - EDITS_LISTED);
    }
    if !attempt.patch_paths.is_empty() {
        text += "the patch, merged into the attempt before:\n";
    }
    format!(
        "{text}{}{}",
        if text.is_empty() { "" } else { "\n" },
        json::pretty(value)
    )
}
