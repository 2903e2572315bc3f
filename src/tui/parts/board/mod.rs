//! The task's batches: the one on screen, the one that it is compared with, and their cases.

mod batch;
mod list;
mod result;
mod totals;
mod yardstick;

pub use batch::CaseBatch;
pub use result::{CaseChange, CaseGrade, CaseResult};
pub use totals::{BatchTotals, Duel, Hotspots};
pub use yardstick::version_of;

use super::Ticket;
use crate::history::BatchNote;
use crate::repair::{Job, Run};
use crate::task::{Case, Vars};
use crate::tui::action::CaseContent;
use crate::tui::widget::Buffer;
use jiff::Timestamp;
use list::CaseList;
use std::sync::Arc;
use yardstick::Yardstick;

#[derive(Default)]
pub struct CaseBoard {
    /// Oldest first.
    batches: Vec<CaseBatch>,
    /// These two are indices into `batches`.
    shown: Option<usize>,
    baseline: Option<usize>,
    /// The shown batch is being run.
    running: Option<Ticket>,
    /// The last task that had no mistake.
    yardstick: Option<Yardstick>,
    cases: Arc<Vec<Case>>,
    /// In the order of the cases, once there is a yardstick.
    contents: Vec<CaseContent>,
    needs_judging: bool,
    totals: BatchTotals,
    hotspots: Hotspots,
    duel: Option<Duel>,
    list: CaseList,
    preview: Buffer,
}

impl CaseBoard {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn awaits(&self, ticket: Ticket) -> bool {
        self.running == Some(ticket)
    }

    pub fn start(&mut self, ticket: Ticket) {
        self.running = Some(ticket);
    }

    /// A batch in which nothing ended leaves no trace.
    pub fn stop(&mut self) {
        self.running = None;
        if self.batches.pop_if(|last| last.is_empty()).is_some() {
            let shown = self.baseline;
            self.show(shown, shown.and_then(|index| index.checked_sub(1)));
        }
    }

    pub fn batches(&self) -> &[CaseBatch] {
        &self.batches
    }

    pub fn shown_index(&self) -> Option<usize> {
        self.shown
    }

    pub fn baseline_index(&self) -> Option<usize> {
        self.baseline
    }

    pub fn shown(&self) -> Option<&CaseBatch> {
        self.batches.get(self.shown?)
    }

    pub fn baseline(&self) -> Option<&CaseBatch> {
        self.batches.get(self.baseline?)
    }

    pub fn show(&mut self, shown: Option<usize>, baseline: Option<usize>) {
        self.shown = shown;
        self.baseline = baseline;
        self.needs_judging = true;
    }

    /// Shows a new batch, against the one that was shown, unless no model answered in that.
    pub fn push(&mut self, batch: CaseBatch) {
        let is_void = self.shown().is_some_and(CaseBatch::is_all_unserved);
        let baseline = if is_void { self.baseline } else { self.shown };
        self.batches.push(batch);
        self.show(Some(self.batches.len() - 1), baseline);
    }

    /// Takes in those of earlier days. One may have been begun while they were being read.
    pub fn put_before(&mut self, mut stored: Vec<CaseBatch>) {
        stored.retain(|batch| self.position(batch.note.started).is_none());
        let count = stored.len();
        self.batches.splice(0..0, stored);
        let shifted = |index: Option<usize>| index.map(|index| index + count);
        let shown = shifted(self.shown).or(count.checked_sub(1));
        let before_shown = shown.and_then(|index| index.checked_sub(1));
        self.show(shown, shifted(self.baseline).or(before_shown));
    }

    /// Those on screen whose runs have yet to be read.
    pub fn unread(&self) -> Vec<Timestamp> {
        let on_screen = self.shown().into_iter().chain(self.baseline());
        let unread = on_screen.filter(|batch| !batch.is_read());
        unread.map(|batch| batch.note.started).collect()
    }

    pub fn take_read(&mut self, started: Timestamp, runs: Vec<Run>) {
        if let Some(index) = self.position(started)
            && !self.batches[index].is_read()
        {
            self.batches[index].add(runs);
            self.needs_judging = true;
        }
    }

    fn position(&self, started: Timestamp) -> Option<usize> {
        let mut batches = self.batches.iter();
        batches.position(|batch| batch.note.started == started)
    }

    /// Adds a run to the shown batch, and returns that batch's note.
    pub fn add(&mut self, run: Run) -> Option<&BatchNote> {
        let batch = self.batches.get_mut(self.shown?)?;
        batch.add(vec![run]);
        self.needs_judging = true;
        Some(&batch.note)
    }

    pub fn rename(&mut self, name: String) -> Option<&BatchNote> {
        let batch = self.batches.get_mut(self.shown?)?;
        batch.note.name = name;
        Some(&batch.note)
    }

    /// Whether the task would now be sent, or its replies checked, otherwise than in this batch.
    pub fn is_out_of_date(&self, batch: &CaseBatch) -> bool {
        let yardstick = self.yardstick.as_ref();
        yardstick.is_some_and(|yardstick| yardstick.version != batch.note.version)
    }

    pub fn job(&self) -> Option<&Arc<Job>> {
        Some(&self.yardstick.as_ref()?.job)
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub fn content(&self, case: usize) -> Option<CaseContent> {
        self.contents.get(case).copied()
    }

    pub fn result(&self, case: usize) -> Option<&CaseResult> {
        self.shown()?.result(case)
    }

    pub fn run(&self, case: usize) -> Option<&Run> {
        self.shown()?.run(case)
    }

    pub fn change(&self, case: usize) -> Option<CaseChange> {
        let (now, was) = self.now_and_before(case)?;
        now.change_from(was)
    }

    fn now_and_before(&self, case: usize) -> Option<(&CaseResult, &CaseResult)> {
        totals::shared(self.shown()?, self.baseline()?, case)
    }

    pub fn totals(&self) -> &BatchTotals {
        &self.totals
    }

    pub fn hotspots(&self) -> &Hotspots {
        &self.hotspots
    }

    pub fn duel(&self) -> Option<&Duel> {
        self.duel.as_ref()
    }

    pub fn preview_mut(&mut self) -> &mut Buffer {
        &mut self.preview
    }

    /// Brings both batches up to date with the task, its cases and their labels.
    pub fn follow(&mut self, job: Option<&Arc<Job>>, cases: &Arc<Vec<Case>>, given_vars: &Vars) {
        if let Some(job) = job
            && self.job().is_none_or(|old| old.task != job.task)
        {
            self.measure_by(Yardstick::new(job, given_vars));
        }
        if !Arc::ptr_eq(&self.cases, cases) {
            self.cases = Arc::clone(cases);
            self.contents.clear();
            self.needs_judging = true;
        }
        if std::mem::take(&mut self.needs_judging) {
            self.judge();
            self.add_up();
            self.relist();
        }
    }

    fn measure_by(&mut self, new: Yardstick) {
        if !self
            .yardstick
            .as_ref()
            .is_some_and(|old| old.judges_like(&new))
        {
            for batch in &mut self.batches {
                batch.forget_results();
            }
            self.contents.clear();
            self.needs_judging = true;
        }
        self.yardstick = Some(new);
    }

    fn judge(&mut self) {
        let Some(yardstick) = &self.yardstick else {
            return;
        };
        if self.contents.is_empty() {
            let content = |case| yardstick.content_of_case(case);
            self.contents = self.cases.iter().map(content).collect();
        }
        for index in self.shown.into_iter().chain(self.baseline) {
            self.batches[index].judge(&self.cases, &self.contents, yardstick);
        }
    }

    fn add_up(&mut self) {
        let shown = self.shown();
        let totals = BatchTotals::of(shown.into_iter().flat_map(CaseBatch::results));
        let hotspots = shown.map(Hotspots::of).unwrap_or_default();
        let both = shown.zip(self.baseline());
        self.duel = both.map(|(shown, baseline)| Duel::of(shown, baseline, self.cases.len()));
        self.totals = totals;
        self.hotspots = hotspots;
    }
}
