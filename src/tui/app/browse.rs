//! Opening other things: tasks, earlier runs, the gallery, history and the review queue.

use super::dialog::{Dialog, Item};
use super::workspace::Opened;
use super::{App, Stale, diff};
use crate::error::Result;
use crate::files::init::{self, Start};
use crate::files::samples;
use crate::files::task_file::{TASK_FILE, TaskFile};
use crate::history::review::Decision;
use crate::history::{Entry, Filter, History};
use crate::repair::{Job, Loop, Run};
use crate::tui::effect::Effect;
use crate::tui::tabs::{Pane, Tab};
use crate::{gallery, json, report};
use std::path::Path;
use std::time::Duration;

const HISTORY_LISTED: u32 = 1000;
/// Long enough to read the two lines and one attempt.
const READING_TIME: Duration = Duration::from_secs(7);

impl App {
    pub fn pick_task(&mut self) {
        let find = |_: &mut _| {
            let below = std::fs::read_dir(".")
                .into_iter()
                .flatten()
                .flatten()
                .take(2000)
                .map(|entry| entry.file_name().to_string_lossy().into_owned());
            let mut folders: Vec<String> = below
                .chain([".".into()])
                .filter(|name| Path::new(name).join(TASK_FILE).is_file())
                .collect();
            folders.sort();
            Ok(folders)
        };
        self.on_disk(find, |app, folders| {
            let samples: Vec<(String, &str)> = samples::names()
                .into_iter()
                .filter(|name| !folders.iter().any(|folder| folder == name))
                .map(|name| (name.into(), "sample"))
                .collect();
            let tasks = folders
                .into_iter()
                .map(|folder| (folder, "in this folder"))
                .chain(samples);
            let items = tasks.map(|(name, detail)| {
                Item::new(name.clone(), move |app| app.open_task(name)).detail(detail)
            });
            app.dialog = Some(
                Dialog::list("Open a task, or type its path", items.collect())
                    .or_text(Self::open_task),
            );
        });
    }

    fn open_task(&mut self, name: String) {
        self.open_with(move || TaskFile::open(&super::dialog::expand_home(name.clone())));
    }

    fn open_with(&mut self, read: impl Fn() -> Result<TaskFile> + Send + Clone + 'static) {
        self.guarding_edits("leave", move |app| {
            let read = read.clone();
            app.on_disk(
                move |_| read().map(Opened::read),
                |app, opened| {
                    app.cancel();
                    app.open(opened);
                },
            );
        });
    }

    pub fn ask_new_task(&mut self) {
        fn create(app: &mut App, folder: String, start: Start) {
            app.open_with(move || {
                init::create(folder.as_ref(), &start, crate::provider::api::EXAMPLE_MODEL)
                    .and_then(|()| TaskFile::open(&folder))
            });
        }
        let ask_start = |app: &mut Self, folder: String| {
            let from_file = |label: &str, start: fn(std::path::PathBuf) -> Start| {
                let folder = folder.clone();
                Item::new(label, move |app| {
                    app.dialog = Some(Dialog::path("Which file?", "", move |app, file| {
                        create(app, folder, start(file.into()))
                    }))
                })
            };
            let (schema, example) = (
                from_file("A JSON Schema file", Start::Schema).key('s'),
                from_file("An example value in a file", Start::Example).key('e'),
            );
            app.dialog = Some(Dialog::menu(
                "Start from",
                vec![
                    Item::new("Nothing", move |app| create(app, folder, Start::Nothing)).key('n'),
                    schema,
                    example,
                ],
            ));
        };
        self.dialog = Some(Dialog::path(
            "A folder for the new task",
            "my-task",
            ask_start,
        ));
    }

    pub fn pick_run(&mut self) {
        let runs: Vec<&Run> = self
            .runs
            .trials
            .iter()
            .filter_map(|trial| trial.branches.first())
            .map(|branch| &branch.state.run)
            .collect();
        let item = |(index, run): (usize, &&Run)| {
            let view = move |app: &mut Self| {
                app.runs.select(index, 0, 0);
                app.touch(Stale::Task);
                app.say(format!("Showing run {}. U restores its prompt.", index + 1));
            };
            Item::new(format!("{} {}", index + 1, report::summary(run)), view)
                .detail(&run.id)
                .preview(diff::between_runs(
                    index.checked_sub(1).map(|before| runs[before]),
                    run,
                ))
        };
        self.dialog = Some(
            Dialog::list(
                "Earlier runs",
                runs.iter().enumerate().rev().map(item).collect(),
            )
            .starting_at(Some(runs.len().saturating_sub(self.runs.trial + 1))),
        );
    }

    pub fn restore_prompt(&mut self) {
        let Some(task) = self
            .runs
            .branch()
            .map(|branch| branch.state.job.task.clone())
        else {
            return;
        };
        self.buffers[Tab::System].set(&task.system);
        self.buffers[Tab::Prompt].set(&task.prompt);
        self.show_tab(Tab::Prompt);
        self.touch(Stale::Task);
        self.say(format!(
            "Restored the prompt of run {}. Ctrl+Z in the editor undoes it.",
            self.runs.trial + 1
        ));
    }

    /// Puts a finished run on screen.
    pub(super) fn show_run(&mut self, state: Loop, entry: Option<gallery::Exhibit>) {
        self.runs.add(state, entry);
        self.front[Pane::Output as usize] = Tab::Raw;
        self.show_tab(Tab::Errors);
        self.touch(Stale::Task);
    }

    fn gallery_entry(&self) -> Option<&gallery::Exhibit> {
        self.runs.trials.get(self.runs.trial)?.gallery.as_ref()
    }

    pub fn is_in_gallery(&self) -> bool {
        self.gallery_entry().is_some() && !self.is_busy()
    }

    /// What the gallery says about the run on screen.
    pub fn explanation(&self) -> Option<[&str; 2]> {
        self.gallery_entry()
            .filter(|_| self.runs.branch == 0)
            .map(|entry| [entry.failure.as_str(), &entry.remedy])
    }

    pub fn open_gallery(&mut self, name: &str) {
        let played = gallery::entry(name)
            .and_then(|entry| Ok((TaskFile::sample(&entry.task)?, entry.play()?, entry)));
        match played {
            Ok((file, state, entry)) => {
                self.open(Opened {
                    case: Some(state.run.case()),
                    ..Opened::read(file)
                });
                self.front[Pane::Request as usize] = if name == gallery::WELCOME {
                    Tab::Prompt
                } else {
                    Tab::Input
                };
                self.show_run(state, Some(entry));
            }
            Err(error) => self.complain(error),
        }
    }

    pub fn pick_gallery(&mut self) {
        let item = |entry: gallery::Exhibit| {
            let name = entry.name.clone();
            let open = move |app: &mut Self| {
                app.guarding_edits("leave", move |app| app.open_gallery(&name))
            };
            Item::new(&entry.name, open)
                .detail(entry.origin().to_string())
                .preview(format!("{}\n{}", entry.failure, entry.remedy))
        };
        self.dialog = Some(Dialog::list(
            "Failure gallery",
            gallery::names()
                .into_iter()
                .filter_map(|name| gallery::entry(name).ok())
                .map(item)
                .collect(),
        ));
    }

    pub fn step_gallery(&mut self, step: isize) {
        let names = gallery::names();
        let current = self
            .gallery_entry()
            .and_then(|entry| names.iter().position(|name| *name == entry.name));
        let name = names[current.map_or(0, |index| {
            (index + names.len()).saturating_add_signed(step) % names.len()
        })];
        self.guarding_edits("leave", move |app| app.open_gallery(name));
    }

    pub fn play_gallery(&mut self) {
        self.guarding_edits("leave", |app| {
            let name = app
                .gallery_entry()
                .map_or(gallery::WELCOME.into(), |entry| entry.name.clone());
            app.open_gallery(&name);
            app.playing = Some(app.next_id());
            app.schedule_slide();
        });
    }

    fn schedule_slide(&mut self) {
        let id = self.playing;
        self.say("Playing the gallery. Any key stops it.");
        let advance = move |app: &mut Self| {
            if app.playing == id {
                if app.runs.index + 1 < app.runs.calls(0).count() {
                    app.step_attempt(1)
                } else {
                    app.step_gallery(1)
                }
                app.schedule_slide();
            }
        };
        self.effects
            .push(Effect::After(READING_TIME, Box::new(advance)));
    }

    pub fn pick_history(&mut self, awaiting_review: bool) {
        let folder = self.connector.config.data_folder.clone();
        let filter = Filter {
            awaiting_review,
            limit: Some(HISTORY_LISTED),
            ..Filter::default()
        };
        let list = move |_: &mut _| {
            History::existing(&folder)?.map_or(Ok(Vec::new()), |history| {
                Ok(history
                    .list(&filter)?
                    .into_iter()
                    .map(|entry| (entry.line(), entry))
                    .collect())
            })
        };
        self.on_disk(list, move |app, entries: Vec<(String, Entry)>| {
            if entries.is_empty() {
                return app.say(if awaiting_review {
                    "No runs wait for review."
                } else {
                    "No runs are stored."
                });
            }
            let items = entries
                .into_iter()
                .map(|(line, entry)| Item::new(line, move |app| app.load_stored(&entry)));
            app.dialog = Some(Dialog::list(
                if awaiting_review {
                    "Waiting for review"
                } else {
                    "History"
                },
                items.collect(),
            ));
        });
    }

    fn load_stored(&mut self, entry: &Entry) {
        let (folder, id, review) = (
            self.connector.config.data_folder.clone(),
            entry.id,
            entry.awaits_review().then_some(entry.id),
        );
        self.on_disk(
            move |_| History::open(&folder)?.run(id),
            move |app, run| {
                let run = Run { review, ..run };
                if run.task_name() == app.workspace.file.name {
                    app.open_record(run, true)
                } else {
                    app.guarding_edits("leave", move |app| app.open_record(run.clone(), false))
                }
            },
        );
    }

    /// Shows a saved run exactly as it was recorded, beside the open task or with its own.
    pub fn open_record(&mut self, run: Run, keeps_task: bool) {
        let job = match &run.task {
            Some(task) => Job::new((**task).clone()).map(Some),
            None => Ok(self.workspace.job.clone()),
        };
        match job.and_then(|job| job.map(|job| Loop::new(job, run.case())).transpose()) {
            Ok(Some(mut state)) => {
                if !keeps_task {
                    self.open(Opened::read(TaskFile::of_task(&state.job.task)));
                }
                if !self.is_unsaved(Tab::Input) {
                    self.use_case(run.case());
                }
                state.run = run;
                self.show_run(state, None);
            }
            Ok(None) => {
                self.complain("This record does not hold its task, and the open task has an error.")
            }
            Err(error) => self.complain(format!("This run cannot be opened: {error}")),
        }
    }

    pub fn review_id(&self) -> Option<i64> {
        self.runs.branch()?.state.run.review
    }

    pub fn approve(&mut self) {
        self.decide(Decision::Approve);
    }

    pub fn reject(&mut self) {
        self.decide(Decision::Reject);
    }

    pub fn correct(&mut self) {
        if self.shows_scratch() {
            return self.decide(Decision::Correct(self.buffers[Tab::Scratch].text().into()));
        }
        self.runs
            .select(self.runs.trial, self.runs.branch, usize::MAX);
        self.open_scratch();
        if let Some(value) = self
            .runs
            .attempt()
            .and_then(|attempt| attempt.parsed.as_ref())
            .map(json::pretty)
        {
            self.buffers[Tab::Scratch].set(&value);
        }
        self.say("Mend the value here, then press Esc and C to submit it.");
    }

    fn decide(&mut self, decision: Decision) {
        let (folder, Some(id)) = (self.connector.config.data_folder.clone(), self.review_id())
        else {
            return;
        };
        self.on_disk(
            move |_| History::open(&folder)?.decide(id, &decision),
            move |app, state| {
                app.runs
                    .trials
                    .iter_mut()
                    .flat_map(|trial| &mut trial.branches)
                    .for_each(|branch| {
                        branch.state.run.review =
                            branch.state.run.review.filter(|other| *other != id)
                    });
                app.say(format!(
                    "Run {id} is {state}. `reask review export` prints the approved values."
                ));
            },
        );
    }
}
