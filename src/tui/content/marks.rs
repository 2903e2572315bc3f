//! Where errors, edits and mistakes lie in the text of the tabs.

use crate::error::Part;
use crate::files::task_text;
use crate::issue::{Issue, IssueKind, Span};
use crate::tui::app::App;
use crate::tui::tabs::Tab;
use crate::tui::theme;
use crate::tui::widget::Mark;

/// The tabs in which a selected error can be lit, beside the reply's own.
const LIT_TABS: [Tab; 4] = [Tab::Errors, Tab::Feedback, Tab::Schema, Tab::Rules];

pub fn of_reply(app: &App) -> Vec<Mark> {
    let Some(attempt) = app.shown_attempt() else {
        return Vec::new();
    };
    let mut marks = super::evidence::shading(attempt);
    for edit in &attempt.cleanups {
        let style = if edit.kind.removes() {
            theme::REMOVED
        } else {
            theme::MENDED
        };
        marks.push(Mark::signed(edit.span, style, '~'));
    }
    let sign = if attempt.issues.is_empty() {
        '⚠'
    } else {
        '✗'
    };
    for issue in app.issues() {
        let span = in_reply(&attempt.raw, issue);
        marks.push(Mark::signed(span, theme::ERROR_SPAN, sign));
    }
    marks
}

pub fn of_problems(app: &App, tab: Tab) -> Vec<Mark> {
    let mut marks = Vec::new();
    for problem in app.workspace.problems_in(tab) {
        let Some(span) = problem.span else {
            continue;
        };
        if problem.is_fatal() {
            marks.push(Mark::signed(span, theme::SELECTED_ERROR, '✗'));
        } else {
            let line = first_line(app.buffers[tab].text(), span);
            marks.push(Mark::signed(line, theme::MENDED, '⚠'));
        }
    }
    marks
}

/// Each tab that can light the selected error, with its mark if it does.
pub fn of_selected_issue(app: &App) -> Vec<(Tab, Option<Mark>)> {
    let reply_tab = app.focus.reply_tab();
    let in_reply = app.selected_issue().map(|issue| {
        let span = in_reply(app.buffers[reply_tab].text(), issue);
        Mark::signed(span, theme::SELECTED_ERROR, '▶')
    });
    let mut marks = vec![(reply_tab, in_reply)];
    let source = source_of_issue(app);
    for tab in LIT_TABS {
        let span = match (tab, source) {
            (Tab::Errors, _) => in_list(app),
            (Tab::Feedback, _) => in_feedback(app),
            (_, Some((holder, span))) if holder == tab => Some(span),
            _ => None,
        };
        let mark = span.map(|span| Mark::signed(span, theme::SELECTED, '▶'));
        marks.push((tab, mark));
    }
    marks
}

/// The tab that holds what the selected error broke, and the place in it.
pub fn source_of_issue(app: &App) -> Option<(Tab, Span)> {
    let issue = app.selected_issue()?;
    if let Some(rule) = issue.rule {
        let span = task_text::span_of(app.buffers[Tab::Rules].text(), Part::Rule(rule), None)?;
        return Some((Tab::Rules, span));
    }
    let schema = &app.workspace.job()?.checker.schema;
    let keyword = schema.locate(issue.schema_path.as_ref()?);
    let line = first_line(app.buffers[Tab::Schema].text(), keyword);
    Some((Tab::Schema, line))
}

/// A missing key is shown at the brace that it should have come before, not over its whole object.
fn in_reply(reply: &str, issue: &Issue) -> Span {
    if !issue.is(IssueKind::Required) {
        return issue.span;
    }
    let brace = issue.span.of(reply).chars().next_back();
    let end = issue.span.end;
    Span::new(end - brace.map_or(0, char::len_utf8), end)
}

fn in_list(app: &App) -> Option<Span> {
    app.selected_issue()?;
    let list = app.buffers[Tab::Errors].text();
    Some(Span::of_line(list, app.runs.issue_index()))
}

fn in_feedback(app: &App) -> Option<Span> {
    // Nothing was sent back about a scratch copy.
    if app.focus.is_in_front(Tab::Scratch) {
        return None;
    }
    let issue = app.selected_issue()?;
    let feedback = app.buffers[Tab::Feedback].text();
    let offset = feedback
        .find(&issue.to_string())
        .or_else(|| feedback.find(&issue.place))?;
    Some(Span::of_line_at(feedback, offset))
}

fn first_line(text: &str, span: Span) -> Span {
    let line = span.of(text).lines().next().unwrap_or_default();
    Span::new(span.start, span.start + line.len())
}
