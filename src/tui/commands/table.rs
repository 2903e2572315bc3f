//! Every command, in the order of the help.

use super::conditions::*;
use super::{Command, HelpSection};
use crate::export::Target;
use crate::tui::action::Action::{
    Attach, Batch, Browse, Cases, Choose, Edit, Feed, Improve, Label, Navigate, Probe, Review, Run,
    Save, Share,
};
use crate::tui::action::Direction::{Back, Forward};
use crate::tui::action::{
    Attaching, BatchAction, Browsing, CaseAction, Choosing, Departure, Editing, ExportFormat,
    FeedAction, HistoryView, ImproveAction, LabelAction, Navigation, Pace, Probing, Reviewing,
    Running, Saving, Sharing,
};
use crate::tui::app::App;
use crate::tui::key::Key::{self, Char, Ctrl, F};
use crate::tui::tabs::Tab;
use crate::wording::marked;

pub(super) static SECTIONS: &[HelpSection] = &[
    HelpSection {
        title: marked!("Run"),
        commands: RUN,
    },
    HelpSection {
        title: marked!("Review and gallery"),
        commands: REVIEW,
    },
    HelpSection {
        title: marked!("Your app's runs"),
        commands: FEED,
    },
    HelpSection {
        title: marked!("Labels"),
        commands: LABELS,
    },
    HelpSection {
        title: marked!("The cases screen"),
        commands: CASES,
    },
    HelpSection {
        title: marked!("Panes"),
        commands: PANES,
    },
    HelpSection {
        title: marked!("Debug"),
        commands: DEBUG,
    },
    HelpSection {
        title: marked!("Iterate"),
        commands: ITERATE,
    },
    HelpSection {
        title: marked!("Share"),
        commands: SHARE,
    },
];

static RUN: &[Command] = &[
    Command::new(marked!("Cancel the call"), Run(Running::Cancel))
        .keys(&[Key::Esc, Ctrl('C')])
        .when(can_cancel)
        .hint(marked!("cancel")),
    Command::new(marked!("Stop editing"), Edit(Editing::Stop))
        .keys(&[Key::Esc])
        .when(is_editing)
        .hint(marked!("done")),
    Command::new(
        marked!("Submit the pasted reply"),
        Run(Running::SubmitPaste),
    )
    .keys(&[F(5), F(6), Ctrl('R')])
    .when(awaits_paste)
    .hint(marked!("submit reply")),
    Command::new(
        marked!("Run the listed cases, or the rest of them"),
        Batch(BatchAction::Run),
    )
    .keys(&[F(5), Ctrl('R')])
    .when(can_run_all)
    .hint(marked!("run")),
    Command::new(
        marked!("Continue the paused run"),
        Run(Running::Go(Pace::ToTheEnd)),
    )
    .keys(&[F(5), Ctrl('R')])
    .when(can_continue)
    .hint(marked!("continue")),
    Command::new(marked!("Run"), Run(Running::Go(Pace::ToTheEnd)))
        .keys(&[F(5), Ctrl('R')])
        .when(can_begin)
        .hint_when(marked!("run"), off_feed),
    Command::new(
        marked!("Step: one attempt, then pause"),
        Run(Running::Go(Pace::OneAttempt)),
    )
    .keys(&[F(6), Ctrl('T')])
    .when(can_step)
    .hint_when(marked!("step"), off_feed),
    Command::new(
        marked!("Previous attempt"),
        Navigate(Navigation::Attempt(Back)),
    )
    .keys(&[F(7), Char('[')])
    .when(has_run),
    Command::new(
        marked!("Next attempt"),
        Navigate(Navigation::Attempt(Forward)),
    )
    .keys(&[F(8), Char(']')])
    .when(has_run)
    .hint(marked!("attempt")),
];

static REVIEW: &[Command] = &[
    Command::new(marked!("Approve this result"), Review(Reviewing::Approve))
        .keys(&[Char('A')])
        .when(in_review)
        .hint(marked!("approve")),
    Command::new(
        marked!("Correct this result, from Scratch"),
        Review(Reviewing::Correct),
    )
    .keys(&[Char('C')])
    .when(in_review)
    .hint(marked!("correct")),
    Command::new(marked!("Reject this result"), Review(Reviewing::Reject))
        .keys(&[Char('R')])
        .when(in_review)
        .hint(marked!("reject")),
    Command::new(
        marked!("Next attempt, or next gallery entry"),
        Browse(Browsing::StepGallery(Forward)),
    )
    .keys(&[Char('>')])
    .when(in_gallery)
    .hint(marked!("go on")),
    Command::new(
        marked!("Previous attempt, or previous gallery entry"),
        Browse(Browsing::StepGallery(Back)),
    )
    .keys(&[Char('<')])
    .when(in_gallery),
];

static FEED: &[Command] = &[
    Command::new(
        marked!("Take this tapped run as a task"),
        Feed(FeedAction::TakeAsTask),
    )
    .keys(&[Char('T')])
    .when(can_take_as_task)
    .hint_when(marked!("take as task"), is_untaken),
    Command::new(marked!("List the tapped runs"), Feed(FeedAction::AskRun))
        .keys(&[Char('L')])
        .when(has_feed)
        .hint(marked!("runs")),
    Command::new(marked!("Previous tapped run"), Feed(FeedAction::Step(Back)))
        .keys(&[Char('<')])
        .when(has_feed)
        .hint_when(marked!("run"), in_feed),
    Command::new(marked!("Next tapped run"), Feed(FeedAction::Step(Forward)))
        .keys(&[Char('>')])
        .when(has_feed),
    Command::new(
        marked!("Follow the newest tapped run, or hold this one"),
        Feed(FeedAction::ToggleFollowing),
    )
    .keys(&[Char('f')])
    .when(can_follow),
    Command::new(
        marked!("Show the tap's variables and warnings"),
        Feed(FeedAction::ShowVariables),
    )
    .keys(&[Char('V')])
    .when(has_tap)
    .hint_when(marked!("variables"), App::awaits_first_call),
    Command::new(
        marked!("Copy the tap's variables"),
        Feed(FeedAction::CopyVariables),
    )
    .when(has_tap),
];

static LABELS: &[Command] = &[
    Command::new(
        marked!("Accept this value as the case's label"),
        Label(LabelAction::Accept),
    )
    .keys(&[Char('A')])
    .when(has_cases)
    .hint_when(marked!("accept"), awaits_label),
    Command::new(
        marked!("Mend a field, and save the label"),
        Label(LabelAction::Mend),
    )
    .keys(&[Char('=')])
    .when(has_cases)
    .hint_when(marked!("mend"), awaits_label),
    Command::new(
        marked!("Skip to the most doubtful case with no label"),
        Label(LabelAction::Skip),
    )
    .keys(&[Char('S')])
    .when(has_cases)
    .hint_when(marked!("skip"), awaits_label),
    Command::new(
        marked!("Undo the last change to the cases"),
        Label(LabelAction::Undo),
    )
    .keys(&[Char('u')])
    .when(has_cases),
    Command::new(marked!("Rename this case"), Label(LabelAction::AskId))
        .keys(&[Char('R')])
        .when(has_cases),
    Command::new(marked!("Delete this case"), Label(LabelAction::Delete))
        .keys(&[Char('D')])
        .when(has_cases),
    Command::new(
        marked!("Next wrong case"),
        Cases(CaseAction::StepFailures(Forward)),
    )
    .keys(&[Char('W'), F(9)])
    .when(has_cases)
    .hint_when(marked!("next wrong"), has_failures),
    Command::new(
        marked!("Previous wrong case"),
        Cases(CaseAction::StepFailures(Back)),
    )
    .keys(&[Char('Q')])
    .when(has_cases),
];

static CASES: &[Command] = &[
    Command::new(marked!("Open this case"), Cases(CaseAction::OpenSelected))
        .keys(&[Key::Enter])
        .when(on_cases)
        .hint(marked!("open")),
    Command::new(marked!("Filter the cases"), Cases(CaseAction::AskFilter))
        .keys(&[Char('p')])
        .when(on_cases)
        .hint(marked!("filter")),
    Command::new(
        marked!("Show only failing cases, or all"),
        Cases(CaseAction::ToggleFailures),
    )
    .keys(&[Char('f')])
    .when(on_cases),
    Command::new(marked!("Search the cases"), Cases(CaseAction::AskSearch))
        .keys(&[Char('/'), Ctrl('F')])
        .when(on_cases),
    Command::new(
        marked!("Export a report of all cases"),
        Batch(BatchAction::AskReportPath),
    )
    .keys(&[Char('X')])
    .when(has_batch)
    .hint_when(marked!("report"), on_cases),
    Command::new(
        marked!("Compare with another batch"),
        Batch(BatchAction::AskBaseline),
    )
    .keys(&[Char('b')])
    .when(has_other_batches)
    .hint(marked!("compare")),
    Command::new(marked!("Show another batch"), Batch(BatchAction::AskShown))
        .keys(&[Char('B')])
        .when(can_switch_batch),
    Command::new(
        marked!("Show what differs between the batches"),
        Batch(BatchAction::ShowDifferences),
    )
    .keys(&[Char('d')])
    .when(shows_batch),
    Command::new(marked!("Name this batch"), Batch(BatchAction::AskName))
        .keys(&[Char('n')])
        .when(shows_batch),
    Command::new(
        marked!("Run the listed cases again, as a new batch"),
        Batch(BatchAction::RunAfresh),
    )
    .keys(&[F(6)])
    .when(can_run_all),
    Command::new(
        marked!("Clear the search, or go back to the panes"),
        Cases(CaseAction::Leave),
    )
    .keys(&[Key::Esc, F(4)])
    .when(on_cases)
    .hint(marked!("back")),
];

static PANES: &[Command] = &[
    Command::new(
        marked!("Edit the feedback about to be sent"),
        Edit(Editing::Start),
    )
    .keys(&[Key::Enter])
    .when(can_edit_feedback)
    .hint(marked!("edit feedback")),
    Command::new(marked!("Edit this pane"), Edit(Editing::Start))
        .keys(&[Key::Enter, Char('i')])
        .when(can_edit)
        .hint_when(marked!("edit"), off_feedback),
    Command::new(
        marked!("Go to the broken keyword or rule"),
        Navigate(Navigation::SourceOfIssue),
    )
    .keys(&[Key::Enter])
    .when(on_an_error),
    Command::new(marked!("Next pane"), Navigate(Navigation::Pane(Forward)))
        .keys(&[Key::Tab])
        .when(on_panes)
        .hint(marked!("pane")),
    Command::new(marked!("Previous pane"), Navigate(Navigation::Pane(Back)))
        .keys(&[Key::ShiftTab])
        .when(on_panes),
    Command::new(
        marked!("Next tab (or attempt)"),
        Navigate(Navigation::Tab(Forward)),
    )
    .keys(&[Key::Right, Char('l')])
    .when(on_panes),
    Command::new(
        marked!("Previous tab (or attempt)"),
        Navigate(Navigation::Tab(Back)),
    )
    .keys(&[Key::Left, Char('h')])
    .when(on_panes),
    Command::new(
        marked!("Down (or next error)"),
        Navigate(Navigation::Line(Forward)),
    )
    .keys(&[Key::Down, Char('j')]),
    Command::new(
        marked!("Up (or previous error)"),
        Navigate(Navigation::Line(Back)),
    )
    .keys(&[Key::Up, Char('k')]),
    Command::new(marked!("Page down"), Navigate(Navigation::Page(Forward)))
        .keys(&[Key::PageDown, Char(' ')]),
    Command::new(marked!("Page up"), Navigate(Navigation::Page(Back))).keys(&[Key::PageUp]),
    Command::new(marked!("To the top"), Navigate(Navigation::Edge(Back)))
        .keys(&[Key::Home, Char('g')]),
    Command::new(
        marked!("To the bottom"),
        Navigate(Navigation::Edge(Forward)),
    )
    .keys(&[Key::End, Char('G')]),
    Command::new(marked!("Save"), Save(Saving::Task))
        .keys(&[Ctrl('S')])
        .when(can_save)
        .hint_when(marked!("save"), App::has_unsaved_edits),
];

static DEBUG: &[Command] = &[
    Command::new(marked!("Branch from this attempt"), Run(Running::Branch))
        .keys(&[Char('b'), Ctrl('B')])
        .when(can_branch)
        .hint(marked!("branch")),
    Command::new(
        marked!("Keep the edited feedback for the task"),
        Edit(Editing::KeepFeedback),
    )
    .keys(&[Char('K')])
    .when(on_panes)
    .hint_when(marked!("keep feedback"), has_edited_feedback),
    Command::new(marked!("Switch branch"), Navigate(Navigation::NextBranch))
        .keys(&[Char('B')])
        .when(has_branches),
    Command::new(
        marked!("Edit a scratch copy of the output"),
        Edit(Editing::OpenScratch),
    )
    .keys(&[Char('x'), Key::Enter])
    .when(can_open_scratch),
    Command::new(
        marked!("Next value, lit in the input"),
        Probe(Probing::Value(Forward)),
    )
    .keys(&[Char('.')])
    .when(has_attempt),
    Command::new(
        marked!("Previous value, lit in the input"),
        Probe(Probing::Value(Back)),
    )
    .keys(&[Char(',')])
    .when(has_attempt),
    Command::new(
        marked!("Next token, with its alternatives"),
        Probe(Probing::Token(Forward)),
    )
    .keys(&[Char(')')])
    .when(has_attempt),
    Command::new(
        marked!("Previous token, with its alternatives"),
        Probe(Probing::Token(Back)),
    )
    .keys(&[Char('(')])
    .when(has_attempt),
    Command::new(
        marked!("Show the diff"),
        Navigate(Navigation::Show(Tab::Diff)),
    )
    .keys(&[Char('d')])
    .when(on_panes),
    Command::new(
        marked!("Show the wire"),
        Navigate(Navigation::Show(Tab::Wire)),
    )
    .keys(&[Char('w')])
    .when(on_panes),
    Command::new(
        marked!("Show the request as sent"),
        Navigate(Navigation::Show(Tab::Sent)),
    )
    .keys(&[Char('v')])
    .when(on_panes),
    Command::new(
        marked!("Switch between rechecked and recorded"),
        Navigate(Navigation::ToggleRecheck),
    )
    .keys(&[Char('o')])
    .when(App::can_recheck),
    Command::new(marked!("Zoom this pane"), Navigate(Navigation::ToggleZoom))
        .keys(&[Char('z'), F(2)]),
    Command::new(marked!("Search this pane"), Navigate(Navigation::AskSearch))
        .keys(&[Char('/'), Ctrl('F')])
        .when(on_panes),
    Command::new(
        marked!("Next match (or error)"),
        Navigate(Navigation::Match(Forward)),
    )
    .keys(&[Char('n'), F(3)])
    .when(on_panes),
    Command::new(
        marked!("Previous match (or error)"),
        Navigate(Navigation::Match(Back)),
    )
    .keys(&[Char('N')])
    .when(on_panes),
    Command::new(
        marked!("Leave zoom, search or pause"),
        Navigate(Navigation::BackOut),
    )
    .keys(&[Key::Esc]),
];

static ITERATE: &[Command] = &[
    Command::new(marked!("Choose the model"), Choose(Choosing::AskModel)).keys(&[Char('m')]),
    Command::new(marked!("Choose the mode"), Choose(Choosing::AskMode)).keys(&[Char('M')]),
    Command::new(
        marked!("Choose the strategy"),
        Choose(Choosing::AskStrategy),
    )
    .keys(&[Char('s')]),
    Command::new(
        marked!("Choose how many examples"),
        Choose(Choosing::AskExamples),
    )
    .keys(&[Char('E')]),
    Command::new(marked!("Choose which examples"), Choose(Choosing::AskPick)),
    Command::new(
        marked!("Change or turn off the text that reask adds"),
        Edit(Editing::EditOutputRules),
    )
    .keys(&[Char('O')]),
    Command::new(marked!("Choose a case"), Choose(Choosing::AskCase))
        .keys(&[Char('c')])
        .when(on_panes),
    Command::new(
        marked!("Attach an image or a PDF"),
        Attach(Attaching::AskFile),
    )
    .keys(&[Char('@')])
    .when(on_panes),
    Command::new(
        marked!("Remove an attachment"),
        Attach(Attaching::AskRemoval),
    )
    .keys(&[Char('-')])
    .when(has_attachments),
    Command::new(marked!("Open a task"), Browse(Browsing::AskTask))
        .keys(&[Char('t'), Ctrl('O')])
        .when(is_idle),
    Command::new(marked!("New task"), Browse(Browsing::AskNewTask))
        .keys(&[Ctrl('N')])
        .when(is_idle),
    Command::new(
        marked!("Earlier runs, with prompt diffs"),
        Browse(Browsing::AskRun),
    )
    .keys(&[Char('r')])
    .when(has_run),
    Command::new(
        marked!("Restore this run's prompt"),
        Edit(Editing::RestorePrompt),
    )
    .keys(&[Char('U')])
    .when(has_run),
    Command::new(
        marked!("Cases: run all, filter and compare"),
        Cases(CaseAction::Show),
    )
    .keys(&[F(4), Char('a')])
    .when(on_panes),
    Command::new(
        marked!("Improve the task, from its labelled cases"),
        Improve(ImproveAction::AskBudget),
    )
    .keys(&[Char('I')])
    .when(can_improve),
    Command::new(
        marked!("Save the input as a case"),
        Save(Saving::InputAsCase),
    )
    .keys(&[Char('+')])
    .when(on_panes),
    Command::new(
        marked!("Add the standard edge cases"),
        Save(Saving::EdgeCases),
    ),
    Command::new(marked!("Failure gallery"), Browse(Browsing::AskExhibit))
        .keys(&[Char('F')])
        .when(is_idle),
    Command::new(
        marked!("Play the gallery"),
        Browse(Browsing::LeaveFor(Departure::PlayGallery)),
    )
    .keys(&[Char('P')])
    .hint_when(marked!("play"), in_gallery)
    .when(is_idle),
    Command::new(
        marked!("Browse history"),
        Browse(Browsing::AskHistory(HistoryView::All)),
    )
    .keys(&[Char('H')])
    .when(is_idle),
    Command::new(
        marked!("Review queue"),
        Browse(Browsing::AskHistory(HistoryView::AwaitingReview)),
    )
    .when(is_idle),
];

static SHARE: &[Command] = &[
    Command::new(
        marked!("Open this pane in $EDITOR"),
        Edit(Editing::OpenEditor),
    )
    .keys(&[Char('e'), Ctrl('E')])
    .when(on_panes),
    Command::new(
        marked!("Copy this pane, or the selection"),
        Share(Sharing::Copy),
    )
    .keys(&[Char('y'), Ctrl('G')]),
    Command::new(marked!("Copy as curl"), Share(Sharing::CopyCurl))
        .keys(&[Char('Y')])
        .when(has_attempt),
    Command::new(
        marked!("Save the run for replay"),
        Share(Sharing::AskExport(ExportFormat::Record)),
    )
    .when(has_run),
    Command::new(
        marked!("Export a Markdown report"),
        Share(Sharing::AskExport(ExportFormat::Markdown)),
    )
    .when(has_run),
    Command::new(
        marked!("Export an HTML report"),
        Share(Sharing::AskExport(ExportFormat::Html)),
    )
    .when(has_run),
    Command::new(
        marked!("Export the request as JSON"),
        Share(Sharing::ExportTask(Target::Json)),
    ),
    Command::new(
        marked!("Export the request as a curl command"),
        Share(Sharing::ExportTask(Target::Curl)),
    ),
    Command::new(
        marked!("Export the task as a Python program"),
        Share(Sharing::ExportTask(Target::Python)),
    ),
    Command::new(
        marked!("Export the task as a TypeScript program"),
        Share(Sharing::ExportTask(Target::TypeScript)),
    ),
    Command::new(marked!("Save a copy of the task"), Save(Saving::Copy)),
    Command::new(
        marked!("Mend and format this JSON"),
        Edit(Editing::TidyJson),
    )
    .when(on_own_json),
    Command::new(
        marked!("Revert this pane to its file"),
        Edit(Editing::Revert),
    )
    .when(can_revert),
    Command::new(
        marked!("Turn the mouse on or off"),
        Navigate(Navigation::ToggleMouse),
    ),
    Command::new(marked!("Commands"), Choose(Choosing::AskCommand))
        .keys(&[Ctrl('P'), Char(':')])
        .hint(marked!("commands")),
    Command::new(marked!("Help"), Navigate(Navigation::Help))
        .keys(&[F(1), Char('?')])
        .hint(marked!("help")),
    Command::new(marked!("Quit"), Browse(Browsing::LeaveFor(Departure::Quit))).keys(&[
        Ctrl('Q'),
        Char('q'),
        Ctrl('C'),
    ]),
];
