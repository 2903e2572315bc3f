//! Labelling, renaming and deleting cases, in the user's own file.

use super::mending::{self, MendStage};
use super::{cases, refresh, task};
use crate::files::amend::{Amendment, Revision};
use crate::issue::Span;
use crate::json;
use crate::task::Case;
use crate::tui::action::{Action, CaseFilter, LabelAction, LabelDraft, Question};
use crate::tui::app::App;
use crate::tui::content::diff;
use crate::tui::effect::{CaseEdit, DiskJob};
use crate::tui::parts::{Choice, Deed, Dialog, ReadBack};
use crate::wording::{interface, shown, tr};
use serde_json::Value;
use std::sync::Arc;

pub fn perform(app: &mut App, action: LabelAction) {
    refresh(app);
    app.update_board();
    match action {
        LabelAction::Accept => accept(app),
        LabelAction::Skip => go_on(app),
        LabelAction::Mend => mend(app),
        LabelAction::AskField(draft) => mending::ask_field(app, draft, MendStage::Begun),
        LabelAction::AskValue(draft, path) => mending::ask_value(app, draft, path),
        LabelAction::RemoveField(draft, path, row) => mending::remove(app, &draft, &path, row),
        LabelAction::Save(draft) => save(app, Arc::unwrap_or_clone(draft)),
        LabelAction::AskId => ask_id(app),
        LabelAction::Delete => delete(app),
        LabelAction::Undo => undo(app),
    }
}

/// If there is none, the user is told.
fn case_at_hand(app: &mut App) -> Option<Case> {
    let Some(index) = app.case_at_hand() else {
        app.complain(tr!(
            "This is none of the task's cases. In the panes, + saves the input as one."
        ));
        return None;
    };
    app.workspace.cases().get(index).cloned()
}

/// The value on screen for that case, valid or not.
fn value_at_hand(app: &App) -> Option<&Value> {
    if app.focus.shows_cases() {
        let run = app.cases.run(app.case_at_hand()?)?;
        return run.value.as_ref().or(run.attempts.last()?.value());
    }
    if !app.shows_own_run() {
        return None;
    }
    app.shown_attempt()?.value()
}

fn accept(app: &mut App) {
    let Some(case) = case_at_hand(app) else {
        return;
    };
    let Some(value) = value_at_hand(app).cloned() else {
        return app.complain(tr!(
            "There is no value to accept. F5 runs the task, and = writes a label."
        ));
    };
    let mut changes = Vec::new();
    if let Some(old) = &case.expect {
        if json::same(old, &value) {
            return app.say(tr!("{id} has this label already.", id = case.id));
        }
        changes = diff::changed_values(old, &value, &[]);
    }
    let draft = LabelDraft { case, value };
    if changes.is_empty() {
        return save(app, draft);
    }
    let title = tr!("{id} has another label. Replace it?", id = draft.case.id);
    let changes = changes.join("\n");
    let replace = Action::Label(LabelAction::Save(Arc::new(draft)));
    let yes = Choice::new(tr!("Yes, take this value"), replace);
    let dialog = Dialog::confirmation(&title, tr!("No, keep the label"), yes, &changes);
    app.overlay.open(dialog);
}

/// It starts from the label, so that no mend can bring in the rest of a wrong reply.
fn mend(app: &mut App) {
    let Some(case) = case_at_hand(app) else {
        return;
    };
    let start = case.expect.as_ref().or(value_at_hand(app));
    let value = start.cloned().unwrap_or(Value::Object(Default::default()));
    mending::ask_field(app, Arc::new(LabelDraft { case, value }), MendStage::Begun);
}

/// What keeps a value from being a label, a line each.
pub fn objections(app: &App, value: &Value) -> Vec<String> {
    let Some(job) = app.workspace.job() else {
        return vec![tr!(
            "the task has a mistake, so no label can be checked; F5 shows it"
        )];
    };
    // These errors are for a person, not for a model.
    let _speaking = interface().speak();
    match job.checker.schema.check(value, &mut |_, _| Span::default()) {
        Ok(issues) => issues.iter().map(ToString::to_string).collect(),
        Err(error) => vec![shown(error)],
    }
}

fn save(app: &mut App, draft: LabelDraft) {
    if let Some(objection) = objections(app, &draft.value).first() {
        app.complain(tr!("Not saved as a label: {objection}", objection));
        return mending::ask_field(app, Arc::new(draft), MendStage::Begun);
    }
    let deed = tr!("Labelled {id}", id = draft.case.id);
    amend(app, draft.case, Amendment::Label(draft.value), deed);
}

/// Leaves this case for the most doubtful one that has no label.
fn go_on(app: &mut App) {
    if let Some(content) = app.case_at_hand().and_then(|case| app.cases.content(case)) {
        app.labelling.pass(content);
    }
    let board = &app.cases;
    let is_ahead = |case: &usize| {
        let content = board.content(*case);
        content.is_some_and(|content| !app.labelling.has_passed(content))
    };
    let unlabelled = board.passing(&CaseFilter::Unlabelled);
    if let Some(next) = unlabelled.iter().copied().find(is_ahead) {
        return cases::go_to(app, next);
    }
    app.labelling.start_round();
    match unlabelled.first() {
        Some(skipped) => {
            cases::go_to(app, *skipped);
            app.say(tr!("Only cases that you skipped are left to label."));
        }
        None => app.say(tr!("Every case has a label.")),
    }
}

fn ask_id(app: &mut App) {
    if let Some(case) = case_at_hand(app) {
        let old = case.id.clone();
        let question = Question::IdOfCase(Box::new(case));
        app.overlay
            .open(Dialog::text(&tr!("A new id for this case"), &old, question));
    }
}

pub fn rename(app: &mut App, case: Case, id: String) {
    if id != case.id {
        let deed = tr!("Renamed {old} to {id}", old = case.id, id);
        amend(app, case, Amendment::Rename(id), deed);
    }
}

fn delete(app: &mut App) {
    if let Some(case) = case_at_hand(app) {
        let deed = tr!("Deleted {id}", id = case.id);
        amend(app, case, Amendment::Delete, deed);
    }
}

fn amend(app: &mut App, case: Case, amendment: Amendment, words: String) {
    let deed = Deed {
        words,
        case: app.case_at_hand(),
        is_first_label: case.expect.is_none() && matches!(amendment, Amendment::Label(_)),
    };
    app.labelling.await_write();
    app.outbox.push_disk(DiskJob::Amend(Box::new(CaseEdit {
        file: app.workspace.file().clone(),
        case,
        amendment,
        deed,
    })));
}

pub fn report(app: &mut App, revision: Revision, deed: Deed) {
    app.labelling.await_reading(ReadBack {
        notice: tr!("{deed}. u undoes it.", deed = deed.words),
        goes_on: deed.is_first_label,
    });
    app.labelling.note(revision, deed);
    task::reload(app);
}

/// The cases have been read again. If that was after a change of ours, the change is now done.
pub fn conclude(app: &mut App) {
    let Some(read_back) = app.labelling.take_read_back() else {
        return;
    };
    app.say(read_back.notice);
    if read_back.goes_on {
        refresh(app);
        app.update_board();
        go_on(app);
    }
}

fn undo(app: &mut App) {
    let Some((revision, deed)) = app.labelling.take_last() else {
        return app.say(tr!("No change to the cases is left to undo."));
    };
    if let Some(case) = deed.case
        && app.case_at_hand() != Some(case)
        && case < app.cases.cases().len()
    {
        cases::go_to(app, case);
    }
    app.labelling.await_write();
    app.outbox.push_disk(DiskJob::Unamend(revision, deed.words));
}

pub fn report_undo(app: &mut App, deed: &str) {
    app.labelling.await_reading(ReadBack {
        notice: tr!("Undone: {deed}.", deed),
        goes_on: false,
    });
    app.labelling.start_round();
    task::reload(app);
}
