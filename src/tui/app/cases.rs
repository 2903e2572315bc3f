//! The cases screen: run them all, filter, and compare with the run before the last edit.

use super::dialog::{Dialog, Item};
use super::{App, Stale};
use crate::issue::Span;
use crate::repair::{Loop, Run};
use crate::score::tally::{self, Tally};
use crate::score::{self, Effort};
use crate::task::{Case, TaskSpec};
use crate::text::clip;
use crate::text::width;
use crate::tui::effect::Effect;
use crate::tui::theme;
use crate::tui::widget::{Buffer, Mark, Syntax};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Cases {
    pub is_shown: bool,
    /// The id of the batch in flight.
    pub running: Option<u64>,
    /// By case id.
    pub results: HashMap<String, Loop>,
    /// Why a case could not be sent.
    unsent: HashMap<String, String>,
    pub tally: Tally,
    job: Option<Arc<crate::repair::Job>>,
    task: Option<Arc<TaskSpec>>,
    /// The batch before the task was last changed.
    pub before: Option<Tally>,
    pub filter: Filter,
    /// The indices of the cases that pass the filter.
    listed: Vec<usize>,
    selected: usize,
    pub list: Buffer,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Filter {
    #[default]
    All,
    Failures,
    Path(String),
}

/// One character for a case's result. Each has its own shape.
pub fn glyph(run: &Run) -> char {
    match (Effort::of(run), score::is_right(run)) {
        (Effort::Failed, _) => '✗',
        (_, Some(false)) => '⚠',
        (Effort::AfterRepair, _) => '↻',
        (Effort::AfterCleanup, _) => '~',
        (Effort::FirstTry, _) => '✓',
    }
}

impl Cases {
    pub fn glyph_of(&self, case: &Case) -> char {
        self.results.get(&case.id).map_or(
            if self.unsent.contains_key(&case.id) {
                '✗'
            } else {
                '·'
            },
            |state| glyph(&state.run),
        )
    }
}

impl App {
    pub fn show_cases(&mut self) {
        (self.cases.is_shown, self.is_editing) = (true, false);
        self.touch(Stale::Content);
    }

    pub fn run_cases(&mut self) {
        let Some(job) = self.require_job(false) else {
            return;
        };
        match job.task.settings.model.as_str() {
            _ if self.workspace.cases.is_empty() => {
                return self.complain(
                    "This task has no cases. Esc goes back, and + saves the input as one.",
                );
            }
            "" => return self.pick_model_then(Self::run_cases),
            "paste" => {
                return self.complain(
                    "`paste` runs one input at a time. Press m to choose another model.",
                );
            }
            _ => {}
        }
        let (id, cases) = (self.next_id(), &mut self.cases);
        let last = std::mem::replace(&mut cases.tally, Tally::new(&job.task, false));
        if cases
            .task
            .replace(Arc::clone(&job.task))
            .is_some_and(|task| task != job.task)
            && !last.rows.is_empty()
        {
            cases.before = Some(last);
        }
        (cases.running, cases.results, cases.unsent) = (Some(id), HashMap::new(), HashMap::new());
        let mut all = self.workspace.cases.clone();
        for case in &mut all {
            case.vars.extend(self.overrides.vars.clone());
        }
        cases.job = Some(Arc::clone(&job));
        self.effects.push(Effect::RunCases {
            id,
            job,
            cases: all,
        });
        self.touch(Stale::Content);
    }

    pub fn case_finished(&mut self, id: u64, finished: crate::eval::batch::Finished) {
        if self.cases.running == Some(id)
            && let Some(job) = self.cases.job.clone()
        {
            let mut run = finished.run;
            self.cases.tally.add(finished.slot.position, &run);
            match Loop::reopen(job, run.clone()) {
                Ok(state) => {
                    self.cases.results.insert(run.id.clone(), state);
                    self.on_disk(move |recorder| recorder.store(&mut run), |_, ()| {});
                }
                Err(error) => {
                    self.cases.unsent.insert(run.id, error.to_string());
                }
            }
            self.touch(Stale::Content);
        }
    }

    pub fn cases_finished(&mut self, id: u64, problem: Option<String>) {
        if self
            .cases
            .running
            .take_if(|running| *running == id)
            .is_some()
        {
            self.notice = None;
            problem
                .into_iter()
                .for_each(|problem| self.complain(problem));
        }
    }

    pub(super) fn fill_cases(&mut self) {
        let (cases, all) = (&mut self.cases, &self.workspace.cases);
        if !cases.is_shown {
            return;
        }
        let inputs: HashMap<&str, &str> = all
            .iter()
            .map(|case| (case.id.as_str(), case.input.as_str()))
            .collect();
        cases
            .results
            .retain(|id, state| inputs.get(id.as_str()) == Some(&state.run.input.as_str()));
        let run_of = |case: &Case| cases.results.get(&case.id).map(|state| &state.run);
        let passes = |case: &Case| match &cases.filter {
            Filter::All => true,
            Filter::Failures => matches!(cases.glyph_of(case), '✗' | '⚠'),
            Filter::Path(path) => run_of(case).is_some_and(|run| {
                run.attempts
                    .iter()
                    .flat_map(|attempt| &attempt.issues)
                    .any(|issue| score::folded(issue) == *path)
            }),
        };
        let listed: Vec<usize> = (0..all.len())
            .filter(|index| passes(&all[*index]))
            .collect();
        let tally::Comparison { better, worse, .. } = cases
            .before
            .as_ref()
            .map(|before| cases.tally.against(before))
            .unwrap_or_default();
        let changes: HashMap<&str, &str> = better
            .into_iter()
            .map(|id| (id, "▲ better  "))
            .chain(worse.into_iter().map(|id| (id, "▼ worse  ")))
            .collect();
        let id_width = all
            .iter()
            .map(|case| width(&clip(&case.id, 24)))
            .max()
            .unwrap_or(0);
        let line = |case: &Case| {
            let about = match run_of(case) {
                Some(run) => format!(
                    "{:<14}{}",
                    Effort::of(run).words(),
                    tally::failure(run).unwrap_or_default()
                ),
                None => cases
                    .unsent
                    .get(&case.id)
                    .cloned()
                    .unwrap_or_else(|| clip(&case.input, 40).into_owned()),
            };
            let id = clip(&case.id, 24);
            format!(
                "{} {id}{}  {}{}",
                cases.glyph_of(case),
                " ".repeat(id_width - width(&id)),
                changes.get(case.id.as_str()).unwrap_or(&""),
                clip(&about, 160)
            )
            .replace('\n', " ")
        };
        let text = listed
            .iter()
            .map(|index| line(&all[*index]))
            .collect::<Vec<_>>()
            .join("\n");
        (cases.listed, cases.list.syntax) = (listed, Syntax::Marked);
        cases.list.show(&text);
        self.step_case(0);
    }

    pub(super) fn step_case(&mut self, step: isize) {
        let cases = &mut self.cases;
        cases.selected = cases
            .selected
            .saturating_add_signed(step)
            .min(cases.listed.len().saturating_sub(1));
        let start: usize = cases
            .list
            .text()
            .split_inclusive('\n')
            .take(cases.selected)
            .map(str::len)
            .sum();
        let line = cases.list.text()[start..]
            .split('\n')
            .next()
            .filter(|line| !line.is_empty());
        cases.list.set_highlight(
            line.map(|line| {
                Mark::signed(Span::new(start, start + line.len()), theme::SELECTED, '▶')
            }),
        );
    }

    pub(super) fn click_case(&mut self, column: u16, row: u16) {
        let Some(offset) = self.cases.list.offset_at(column, row) else {
            return;
        };
        let line = self.cases.list.text()[..offset].matches('\n').count();
        if std::mem::replace(&mut self.cases.selected, line) == line {
            self.open_selected_case()
        } else {
            self.step_case(0)
        }
    }

    pub fn open_selected_case(&mut self) {
        let Some(index) = self.cases.listed.get(self.cases.selected).copied() else {
            return;
        };
        self.switch_case(index);
        if let Some(state) = self.cases.results.get(&self.workspace.case.id).cloned() {
            self.show_run(state, None);
        }
    }

    fn set_filter(&mut self, filter: Filter) {
        (self.cases.filter, self.cases.selected) = (filter, 0);
        self.touch(Stale::Content);
    }

    pub fn filter_failures(&mut self) {
        self.set_filter(if self.cases.filter == Filter::All {
            Filter::Failures
        } else {
            Filter::All
        });
    }

    pub fn pick_path(&mut self) {
        let item = |(path, count): (String, usize)| {
            Item::new(score::readable(&path), |app| {
                app.set_filter(Filter::Path(path))
            })
            .detail(crate::text::count(count, "error"))
        };
        let paths = score::top(&self.cases.tally.paths, 100)
            .into_iter()
            .map(item);
        self.dialog = Some(Dialog::list(
            "Show the cases with an error at",
            paths
                .chain([Item::new("Any path: show all", |app| {
                    app.set_filter(Filter::All)
                })])
                .collect(),
        ));
    }
}
