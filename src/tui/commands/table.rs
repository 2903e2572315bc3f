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

pub(super) static SECTIONS: &[HelpSection] = &[
    HelpSection {
        title: "Run",
        commands: RUN,
    },
    HelpSection {
        title: "Review and gallery",
        commands: REVIEW,
    },
    HelpSection {
        title: "Your app's runs",
        commands: FEED,
    },
    HelpSection {
        title: "Labels",
        commands: LABELS,
    },
    HelpSection {
        title: "The cases screen",
        commands: CASES,
    },
    HelpSection {
        title: "Panes",
        commands: PANES,
    },
    HelpSection {
        title: "Debug",
        commands: DEBUG,
    },
    HelpSection {
        title: "Iterate",
        commands: ITERATE,
    },
    HelpSection {
        title: "Share",
        commands: SHARE,
    },
];

static RUN: &[Command] = &[
    Command::new("Cancel the call", Run(Running::Cancel))
        .keys(&[Key::Esc, Ctrl('C')])
        .when(can_cancel)
        .hint("cancel"),
    Command::new("Stop editing", Edit(Editing::Stop))
        .keys(&[Key::Esc])
        .when(is_editing)
        .hint("done"),
    Command::new("Submit the pasted reply", Run(Running::SubmitPaste))
        .keys(&[F(5), F(6), Ctrl('R')])
        .when(awaits_paste)
        .hint("submit reply"),
    Command::new(
        "Run the listed cases, or the rest of them",
        Batch(BatchAction::Run),
    )
    .keys(&[F(5), Ctrl('R')])
    .when(can_run_all)
    .hint("run"),
    Command::new("Continue the paused run", Run(Running::Go(Pace::ToTheEnd)))
        .keys(&[F(5), Ctrl('R')])
        .when(can_continue)
        .hint("continue"),
    Command::new("Run", Run(Running::Go(Pace::ToTheEnd)))
        .keys(&[F(5), Ctrl('R')])
        .when(can_begin)
        .hint_when("run", off_feed),
    Command::new(
        "Step: one attempt, then pause",
        Run(Running::Go(Pace::OneAttempt)),
    )
    .keys(&[F(6), Ctrl('T')])
    .when(can_step)
    .hint_when("step", off_feed),
    Command::new("Previous attempt", Navigate(Navigation::Attempt(Back)))
        .keys(&[F(7), Char('[')])
        .when(has_run),
    Command::new("Next attempt", Navigate(Navigation::Attempt(Forward)))
        .keys(&[F(8), Char(']')])
        .when(has_run)
        .hint("attempt"),
];

static REVIEW: &[Command] = &[
    Command::new("Approve this result", Review(Reviewing::Approve))
        .keys(&[Char('A')])
        .when(in_review)
        .hint("approve"),
    Command::new(
        "Correct this result, from Scratch",
        Review(Reviewing::Correct),
    )
    .keys(&[Char('C')])
    .when(in_review)
    .hint("correct"),
    Command::new("Reject this result", Review(Reviewing::Reject))
        .keys(&[Char('R')])
        .when(in_review)
        .hint("reject"),
    Command::new(
        "Next attempt, or next gallery entry",
        Browse(Browsing::StepGallery(Forward)),
    )
    .keys(&[Char('>')])
    .when(in_gallery)
    .hint("go on"),
    Command::new(
        "Previous attempt, or previous gallery entry",
        Browse(Browsing::StepGallery(Back)),
    )
    .keys(&[Char('<')])
    .when(in_gallery),
];

static FEED: &[Command] = &[
    Command::new(
        "Take this tapped run as a task",
        Feed(FeedAction::TakeAsTask),
    )
    .keys(&[Char('T')])
    .when(can_take_as_task)
    .hint_when("take as task", is_untaken),
    Command::new("List the tapped runs", Feed(FeedAction::AskRun))
        .keys(&[Char('L')])
        .when(has_feed)
        .hint("runs"),
    Command::new("Previous tapped run", Feed(FeedAction::Step(Back)))
        .keys(&[Char('<')])
        .when(has_feed)
        .hint_when("run", in_feed),
    Command::new("Next tapped run", Feed(FeedAction::Step(Forward)))
        .keys(&[Char('>')])
        .when(has_feed),
    Command::new(
        "Follow the newest tapped run, or hold this one",
        Feed(FeedAction::ToggleFollowing),
    )
    .keys(&[Char('f')])
    .when(can_follow),
    Command::new(
        "Show the tap's variables and warnings",
        Feed(FeedAction::ShowVariables),
    )
    .keys(&[Char('V')])
    .when(has_tap)
    .hint_when("variables", App::awaits_first_call),
    Command::new("Copy the tap's variables", Feed(FeedAction::CopyVariables)).when(has_tap),
];

static LABELS: &[Command] = &[
    Command::new(
        "Accept this value as the case's label",
        Label(LabelAction::Accept),
    )
    .keys(&[Char('A')])
    .when(has_cases)
    .hint_when("accept", awaits_label),
    Command::new("Mend a field, and save the label", Label(LabelAction::Mend))
        .keys(&[Char('=')])
        .when(has_cases)
        .hint_when("mend", awaits_label),
    Command::new(
        "Skip to the most doubtful case with no label",
        Label(LabelAction::Skip),
    )
    .keys(&[Char('S')])
    .when(has_cases)
    .hint_when("skip", awaits_label),
    Command::new(
        "Undo the last change to the cases",
        Label(LabelAction::Undo),
    )
    .keys(&[Char('u')])
    .when(has_cases),
    Command::new("Rename this case", Label(LabelAction::AskId))
        .keys(&[Char('R')])
        .when(has_cases),
    Command::new("Delete this case", Label(LabelAction::Delete))
        .keys(&[Char('D')])
        .when(has_cases),
    Command::new("Next wrong case", Cases(CaseAction::StepFailures(Forward)))
        .keys(&[Char('W'), F(9)])
        .when(has_cases)
        .hint_when("next wrong", has_failures),
    Command::new("Previous wrong case", Cases(CaseAction::StepFailures(Back)))
        .keys(&[Char('Q')])
        .when(has_cases),
];

static CASES: &[Command] = &[
    Command::new("Open this case", Cases(CaseAction::OpenSelected))
        .keys(&[Key::Enter])
        .when(on_cases)
        .hint("open"),
    Command::new("Filter the cases", Cases(CaseAction::AskFilter))
        .keys(&[Char('p')])
        .when(on_cases)
        .hint("filter"),
    Command::new(
        "Show only failing cases, or all",
        Cases(CaseAction::ToggleFailures),
    )
    .keys(&[Char('f')])
    .when(on_cases),
    Command::new("Search the cases", Cases(CaseAction::AskSearch))
        .keys(&[Char('/'), Ctrl('F')])
        .when(on_cases),
    Command::new(
        "Export a report of all cases",
        Batch(BatchAction::AskReportPath),
    )
    .keys(&[Char('X')])
    .when(has_batch)
    .hint_when("report", on_cases),
    Command::new(
        "Compare with another batch",
        Batch(BatchAction::AskBaseline),
    )
    .keys(&[Char('b')])
    .when(has_other_batches)
    .hint("compare"),
    Command::new("Show another batch", Batch(BatchAction::AskShown))
        .keys(&[Char('B')])
        .when(can_switch_batch),
    Command::new(
        "Show what differs between the batches",
        Batch(BatchAction::ShowDifferences),
    )
    .keys(&[Char('d')])
    .when(shows_batch),
    Command::new("Name this batch", Batch(BatchAction::AskName))
        .keys(&[Char('n')])
        .when(shows_batch),
    Command::new(
        "Run the listed cases again, as a new batch",
        Batch(BatchAction::RunAfresh),
    )
    .keys(&[F(6)])
    .when(can_run_all),
    Command::new(
        "Clear the search, or go back to the panes",
        Cases(CaseAction::Leave),
    )
    .keys(&[Key::Esc, F(4)])
    .when(on_cases)
    .hint("back"),
];

static PANES: &[Command] = &[
    Command::new("Edit the feedback about to be sent", Edit(Editing::Start))
        .keys(&[Key::Enter])
        .when(can_edit_feedback)
        .hint("edit feedback"),
    Command::new("Edit this pane", Edit(Editing::Start))
        .keys(&[Key::Enter, Char('i')])
        .when(can_edit)
        .hint_when("edit", off_feedback),
    Command::new(
        "Go to the broken keyword or rule",
        Navigate(Navigation::SourceOfIssue),
    )
    .keys(&[Key::Enter])
    .when(on_an_error),
    Command::new("Next pane", Navigate(Navigation::Pane(Forward)))
        .keys(&[Key::Tab])
        .when(on_panes)
        .hint("pane"),
    Command::new("Previous pane", Navigate(Navigation::Pane(Back)))
        .keys(&[Key::ShiftTab])
        .when(on_panes),
    Command::new("Next tab (or attempt)", Navigate(Navigation::Tab(Forward)))
        .keys(&[Key::Right, Char('l')])
        .when(on_panes),
    Command::new("Previous tab (or attempt)", Navigate(Navigation::Tab(Back)))
        .keys(&[Key::Left, Char('h')])
        .when(on_panes),
    Command::new("Down (or next error)", Navigate(Navigation::Line(Forward)))
        .keys(&[Key::Down, Char('j')]),
    Command::new("Up (or previous error)", Navigate(Navigation::Line(Back)))
        .keys(&[Key::Up, Char('k')]),
    Command::new("Page down", Navigate(Navigation::Page(Forward)))
        .keys(&[Key::PageDown, Char(' ')]),
    Command::new("Page up", Navigate(Navigation::Page(Back))).keys(&[Key::PageUp]),
    Command::new("To the top", Navigate(Navigation::Edge(Back))).keys(&[Key::Home, Char('g')]),
    Command::new("To the bottom", Navigate(Navigation::Edge(Forward))).keys(&[Key::End, Char('G')]),
    Command::new("Save", Save(Saving::Task))
        .keys(&[Ctrl('S')])
        .when(can_save)
        .hint_when("save", App::has_unsaved_edits),
];

static DEBUG: &[Command] = &[
    Command::new("Branch from this attempt", Run(Running::Branch))
        .keys(&[Char('b'), Ctrl('B')])
        .when(can_branch)
        .hint("branch"),
    Command::new(
        "Keep the edited feedback for the task",
        Edit(Editing::KeepFeedback),
    )
    .keys(&[Char('K')])
    .when(on_panes)
    .hint_when("keep feedback", has_edited_feedback),
    Command::new("Switch branch", Navigate(Navigation::NextBranch))
        .keys(&[Char('B')])
        .when(has_branches),
    Command::new(
        "Edit a scratch copy of the output",
        Edit(Editing::OpenScratch),
    )
    .keys(&[Char('x'), Key::Enter])
    .when(can_open_scratch),
    Command::new(
        "Next value, lit in the input",
        Probe(Probing::Value(Forward)),
    )
    .keys(&[Char('.')])
    .when(has_attempt),
    Command::new(
        "Previous value, lit in the input",
        Probe(Probing::Value(Back)),
    )
    .keys(&[Char(',')])
    .when(has_attempt),
    Command::new(
        "Next token, with its alternatives",
        Probe(Probing::Token(Forward)),
    )
    .keys(&[Char(')')])
    .when(has_attempt),
    Command::new(
        "Previous token, with its alternatives",
        Probe(Probing::Token(Back)),
    )
    .keys(&[Char('(')])
    .when(has_attempt),
    Command::new("Show the diff", Navigate(Navigation::Show(Tab::Diff)))
        .keys(&[Char('d')])
        .when(on_panes),
    Command::new("Show the wire", Navigate(Navigation::Show(Tab::Wire)))
        .keys(&[Char('w')])
        .when(on_panes),
    Command::new(
        "Show the request as sent",
        Navigate(Navigation::Show(Tab::Sent)),
    )
    .keys(&[Char('v')])
    .when(on_panes),
    Command::new(
        "Switch between rechecked and recorded",
        Navigate(Navigation::ToggleRecheck),
    )
    .keys(&[Char('o')])
    .when(App::can_recheck),
    Command::new("Zoom this pane", Navigate(Navigation::ToggleZoom)).keys(&[Char('z'), F(2)]),
    Command::new("Search this pane", Navigate(Navigation::AskSearch))
        .keys(&[Char('/'), Ctrl('F')])
        .when(on_panes),
    Command::new(
        "Next match (or error)",
        Navigate(Navigation::Match(Forward)),
    )
    .keys(&[Char('n'), F(3)])
    .when(on_panes),
    Command::new(
        "Previous match (or error)",
        Navigate(Navigation::Match(Back)),
    )
    .keys(&[Char('N')])
    .when(on_panes),
    Command::new("Leave zoom, search or pause", Navigate(Navigation::BackOut)).keys(&[Key::Esc]),
];

static ITERATE: &[Command] = &[
    Command::new("Choose the model", Choose(Choosing::AskModel)).keys(&[Char('m')]),
    Command::new("Choose the mode", Choose(Choosing::AskMode)).keys(&[Char('M')]),
    Command::new("Choose the strategy", Choose(Choosing::AskStrategy)).keys(&[Char('s')]),
    Command::new("Choose how many examples", Choose(Choosing::AskExamples)).keys(&[Char('E')]),
    Command::new(
        "Change or turn off the text that reask adds",
        Edit(Editing::EditOutputRules),
    )
    .keys(&[Char('O')]),
    Command::new("Choose a case", Choose(Choosing::AskCase))
        .keys(&[Char('c')])
        .when(on_panes),
    Command::new("Attach an image or a PDF", Attach(Attaching::AskFile))
        .keys(&[Char('@')])
        .when(on_panes),
    Command::new("Remove an attachment", Attach(Attaching::AskRemoval))
        .keys(&[Char('-')])
        .when(has_attachments),
    Command::new("Open a task", Browse(Browsing::AskTask))
        .keys(&[Char('t'), Ctrl('O')])
        .when(is_idle),
    Command::new("New task", Browse(Browsing::AskNewTask))
        .keys(&[Ctrl('N')])
        .when(is_idle),
    Command::new("Earlier runs, with prompt diffs", Browse(Browsing::AskRun))
        .keys(&[Char('r')])
        .when(has_run),
    Command::new("Restore this run's prompt", Edit(Editing::RestorePrompt))
        .keys(&[Char('U')])
        .when(has_run),
    Command::new(
        "Cases: run all, filter and compare",
        Cases(CaseAction::Show),
    )
    .keys(&[F(4), Char('a')])
    .when(on_panes),
    Command::new(
        "Improve the task, from its labelled cases",
        Improve(ImproveAction::AskBudget),
    )
    .keys(&[Char('I')])
    .when(can_improve),
    Command::new("Save the input as a case", Save(Saving::InputAsCase))
        .keys(&[Char('+')])
        .when(on_panes),
    Command::new("Add the standard edge cases", Save(Saving::EdgeCases)),
    Command::new("Failure gallery", Browse(Browsing::AskExhibit))
        .keys(&[Char('F')])
        .when(is_idle),
    Command::new(
        "Play the gallery",
        Browse(Browsing::LeaveFor(Departure::PlayGallery)),
    )
    .keys(&[Char('P')])
    .hint_when("play", in_gallery)
    .when(is_idle),
    Command::new(
        "Browse history",
        Browse(Browsing::AskHistory(HistoryView::All)),
    )
    .keys(&[Char('H')])
    .when(is_idle),
    Command::new(
        "Review queue",
        Browse(Browsing::AskHistory(HistoryView::AwaitingReview)),
    )
    .when(is_idle),
];

static SHARE: &[Command] = &[
    Command::new("Open this pane in $EDITOR", Edit(Editing::OpenEditor))
        .keys(&[Char('e'), Ctrl('E')])
        .when(on_panes),
    Command::new("Copy this pane, or the selection", Share(Sharing::Copy))
        .keys(&[Char('y'), Ctrl('G')]),
    Command::new("Copy as curl", Share(Sharing::CopyCurl))
        .keys(&[Char('Y')])
        .when(has_attempt),
    Command::new(
        "Save the run for replay",
        Share(Sharing::AskExport(ExportFormat::Record)),
    )
    .when(has_run),
    Command::new(
        "Export a Markdown report",
        Share(Sharing::AskExport(ExportFormat::Markdown)),
    )
    .when(has_run),
    Command::new(
        "Export an HTML report",
        Share(Sharing::AskExport(ExportFormat::Html)),
    )
    .when(has_run),
    Command::new(
        "Export the request as JSON",
        Share(Sharing::ExportTask(Target::Json)),
    ),
    Command::new(
        "Export the request as a curl command",
        Share(Sharing::ExportTask(Target::Curl)),
    ),
    Command::new(
        "Export the task as a Python program",
        Share(Sharing::ExportTask(Target::Python)),
    ),
    Command::new(
        "Export the task as a TypeScript program",
        Share(Sharing::ExportTask(Target::TypeScript)),
    ),
    Command::new("Save a copy of the task", Save(Saving::Copy)),
    Command::new("Mend and format this JSON", Edit(Editing::TidyJson)).when(on_own_json),
    Command::new("Revert this pane to its file", Edit(Editing::Revert)).when(can_revert),
    Command::new(
        "Turn the mouse on or off",
        Navigate(Navigation::ToggleMouse),
    ),
    Command::new("Commands", Choose(Choosing::AskCommand))
        .keys(&[Ctrl('P'), Char(':')])
        .hint("commands"),
    Command::new("Help", Navigate(Navigation::Help))
        .keys(&[F(1), Char('?')])
        .hint("help"),
    Command::new("Quit", Browse(Browsing::LeaveFor(Departure::Quit))).keys(&[
        Ctrl('Q'),
        Char('q'),
        Ctrl('C'),
    ]),
];
