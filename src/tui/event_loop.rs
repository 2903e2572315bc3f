//! The only part of the workbench that touches the world. It is handed its screen, so tests run it too.

use super::app::App;
use super::effect::{Effect, Update};
use super::{calls, view};
use crate::error::{Error, Result};
use crate::files::watch::FileWatch;
use crate::history::Recorder;
use crate::provider::Provider;
use crate::task::settings::Settings;
use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::Backend;
use std::collections::HashMap;
use tokio::sync::{mpsc, oneshot};

/// A flood of events must not keep the screen from being drawn.
const EVENTS_PER_FRAME: usize = 2000;

/// The terminal's input and its services.
pub trait Host {
    /// Nothing once the input has closed or a signal says to stop.
    fn input(&mut self) -> impl Future<Output = Option<Event>>;
    /// An event that has already arrived.
    fn waiting_input(&mut self) -> Option<Event>;
    fn copy(&mut self, text: &str);
    fn set_mouse(&mut self, is_on: bool);
    /// Lets the user edit `text` in their own editor.
    fn edit(&mut self, text: &str, extension: &str) -> Result<String>;
}

type DiskWork = Box<dyn FnOnce(&mut Recorder) -> Update + Send>;

pub struct Workbench<B: Backend, H> {
    pub app: App,
    pub terminal: Terminal<B>,
    pub host: H,
    runtime: tokio::runtime::Handle,
    sender: mpsc::UnboundedSender<Update>,
    updates: mpsc::UnboundedReceiver<Update>,
    disk: (
        std::sync::mpsc::Sender<DiskWork>,
        std::thread::JoinHandle<()>,
    ),
    cancel: Option<oneshot::Sender<()>>,
    providers: HashMap<String, Provider>,
    files: FileWatch,
}

impl<B: Backend + 'static, H: Host + 'static> Workbench<B, H> {
    /// Calls and checks run on `runtime`, so that they never hold up a key.
    pub fn new(
        app: App,
        terminal: Terminal<B>,
        host: H,
        mut recorder: Recorder,
        runtime: tokio::runtime::Handle,
    ) -> Result<Self> {
        let (sender, updates) = mpsc::unbounded_channel();
        let ((work, queue), done) = (std::sync::mpsc::channel::<DiskWork>(), sender.clone());
        let worker = std::thread::Builder::new()
            .stack_size(crate::limits::STACK_BYTES)
            .spawn(move || {
                queue
                    .into_iter()
                    .for_each(|work| drop(done.send(work(&mut recorder))))
            });
        let disk = (
            work,
            worker.map_err(|error| Error::new(format!("cannot start: {error}")))?,
        );
        let mut workbench = Self {
            app,
            terminal,
            host,
            runtime,
            sender,
            updates,
            disk,
            cancel: None,
            providers: HashMap::new(),
            files: FileWatch::default(),
        };
        workbench.draw()?;
        Ok(workbench)
    }

    pub async fn run(mut self) -> Result<()> {
        let mut result = Ok(());
        while !self.app.is_quitting && result.is_ok() {
            result = self.turn().await;
        }
        // What is queued for history is written before the process ends.
        self.app.wind_down();
        let _ = self.perform_effects();
        drop(self.disk.0);
        let _ = self.disk.1.join();
        result
    }

    /// Waits for something to happen, takes in all that has, and draws once.
    pub async fn turn(&mut self) -> Result<()> {
        let mut needs_drawing = tokio::select! {
            biased;
            event = self.host.input() => {
                // Network drives, and Windows drives under WSL, send no notice of a change.
                self.reload_if_changed();
                self.take_input(event)
            }
            Some(update) = self.updates.recv() => {
                update(&mut self.app);
                true
            }
            () = self.files.stirred() => {
                self.reload_if_changed();
                false
            }
        };
        for _ in 0..EVENTS_PER_FRAME {
            self.perform_effects()?;
            if let Ok(update) = self.updates.try_recv() {
                update(&mut self.app);
                needs_drawing = true;
            } else if let Some(event) = self.host.waiting_input() {
                needs_drawing |= self.take_input(Some(event));
            } else {
                break;
            }
        }
        if needs_drawing { self.draw() } else { Ok(()) }
    }

    fn take_input(&mut self, event: Option<Event>) -> bool {
        self.app.is_quitting |= event.is_none();
        event.is_some_and(|event| !self.app.is_quitting && self.app.handle(event))
    }

    fn draw(&mut self) -> Result<()> {
        self.app.refresh();
        self.perform_effects()?;
        self.files.follow(self.app.workspace.watched());
        self.terminal
            .draw(|frame| view::draw(frame, &mut self.app))
            .map(drop)
            .map_err(cannot_draw)
    }

    fn reload_if_changed(&mut self) {
        if self.files.has_changed() {
            self.app.reload();
        }
    }

    /// Providers are kept, so that a connection or a loaded model is used again.
    fn provider(&mut self, settings: &Settings) -> Result<Provider> {
        match self
            .providers
            .get(&settings.model)
            .filter(|known| known.recording().is_none() && settings.max_cost.is_none())
        {
            Some(known) => Ok(known.clone()),
            None => self.app.connector.connect(settings).inspect(|provider| {
                drop(
                    self.providers
                        .insert(settings.model.clone(), provider.clone()),
                )
            }),
        }
    }

    /// Resolves when the next `Cancel` comes, or when something else is started.
    fn cancellation(&mut self) -> impl Future<Output = ()> + use<B, H> {
        let (sender, receiver) = oneshot::channel();
        self.cancel = Some(sender);
        async { drop(receiver.await) }
    }

    fn perform_effects(&mut self) -> Result<()> {
        for effect in std::mem::take(&mut self.app.effects) {
            let sender = self.sender.clone();
            match effect {
                Effect::Call { id, state, call } => {
                    let (provider, cancelled) =
                        (self.provider(&call.settings), self.cancellation());
                    self.runtime
                        .spawn(calls::one(id, *state, *call, provider, sender, cancelled));
                }
                Effect::RunCases { id, job, cases } => {
                    let (provider, cancelled) =
                        (self.provider(&job.task.settings), self.cancellation());
                    self.runtime
                        .spawn(calls::many(id, job, cases, provider, sender, cancelled));
                }
                Effect::Cancel => self.cancel = None,
                Effect::ListModels(provider) => {
                    let connector = self.app.connector.clone();
                    self.runtime.spawn(async move {
                        let models = connector.models(&provider).await;
                        drop(
                            sender.send(Box::new(move |app| app.listed_models(&provider, models))),
                        );
                    });
                }
                Effect::After(delay, update) => {
                    tokio::spawn(async move {
                        tokio::time::sleep(delay).await;
                        drop(sender.send(update));
                    });
                }
                Effect::Disk(work) => drop(self.disk.0.send(work)),
                Effect::Copy(text) => self.host.copy(&text),
                Effect::Mouse(is_on) => self.host.set_mouse(is_on),
                Effect::OpenEditor(tab) => {
                    let edited = self
                        .host
                        .edit(self.app.buffers[tab].text(), tab.extension());
                    self.app.editor_closed(tab, edited);
                    // The editor drew over everything, so the next frame must be whole.
                    let area = self.terminal.size().map_err(cannot_draw)?;
                    self.terminal.resize(area.into()).map_err(cannot_draw)?;
                }
            }
        }
        Ok(())
    }
}

fn cannot_draw(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot draw on the terminal: {error}"))
}
