//! The event loop. It is handed its terminal, so tests run it too.

use super::calls::Caller;
use super::disk::DiskThread;
use super::previewer::Previewer;
use super::{Courier, Host};
use crate::error::{Error, Result};
use crate::files::watch::FileWatch;
use crate::history::Recorder;
use crate::repair::Run;
use crate::tap::observer::TapNews;
use crate::tui::app::{App, Launch};
use crate::tui::effect::Effect;
use crate::tui::message::AppMessage;
use crate::tui::parts::Mouse;
use crate::tui::tabs::Tab;
use crate::tui::update::Awaited;
use crate::tui::{theme, update, view};
use crate::wording::phrase;
use ratatui::Terminal;
use ratatui::backend::Backend;
use std::sync::Arc;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

/// A flood of messages must not keep the screen from being drawn.
const MESSAGES_PER_FRAME: usize = 2000;

pub struct Workbench<B: Backend, H> {
    pub app: App,
    pub terminal: Terminal<B>,
    pub host: H,
    has_colour: bool,
    inbox: mpsc::UnboundedReceiver<AppMessage>,
    courier: Courier,
    caller: Caller,
    disk: DiskThread,
    files: FileWatch,
    previewer: Previewer,
    record_being_read: Option<JoinHandle<Result<Run>>>,
}

impl<B: Backend, H: Host> Workbench<B, H> {
    /// Draws the first frame. Calls will run on `workers`.
    pub fn new(
        launch: Launch,
        terminal: Terminal<B>,
        host: H,
        recorder: Recorder,
        workers: Handle,
    ) -> Result<Self> {
        let (sender, inbox) = mpsc::unbounded_channel();
        let courier = Courier(sender);
        let config = Arc::clone(&launch.connector.config);
        let mut workbench = Self {
            caller: Caller::new(launch.connector.clone(), workers, courier.clone()),
            disk: DiskThread::start(config, recorder, courier.clone())?,
            previewer: Previewer::new(courier.clone(), launch.has_colour),
            has_colour: launch.has_colour,
            app: update::start(
                launch.connector,
                launch.opened,
                launch.overrides,
                Mouse::new(launch.has_mouse),
            ),
            terminal,
            host,
            inbox,
            courier,
            files: FileWatch::default(),
            record_being_read: None,
        };
        match update::show_first(&mut workbench.app, launch.first_view) {
            Awaited::Nothing => {}
            Awaited::WholeRecord(reading) => workbench.record_being_read = Some(reading),
            Awaited::Tap(news) => {
                tokio::spawn(pass_on(news, workbench.courier.clone()));
            }
        }
        workbench.draw()?;
        Ok(workbench)
    }

    pub async fn run(mut self) -> Result<()> {
        let mut result = self.finish_reading().await;
        while !self.app.is_quitting && result.is_ok() {
            result = self.turn().await;
        }
        // What is queued for history is written before the process ends, even after an error.
        update::wind_down(&mut self.app);
        let _ = self.perform_effects();
        self.disk.finish();
        result
    }

    /// Waits for something to happen, takes in all that has, and draws once.
    pub async fn turn(&mut self) -> Result<()> {
        let first = self.next_message().await;
        let mut needs_drawing = self.deliver(first)?;
        for _ in 0..MESSAGES_PER_FRAME {
            let Some(message) = self.waiting_message() else {
                break;
            };
            needs_drawing |= self.deliver(message)?;
        }
        if needs_drawing {
            self.draw()?;
        }
        Ok(())
    }

    /// Keys wait for this, so that no command ever acts on a part of a run.
    async fn finish_reading(&mut self) -> Result<()> {
        let Some(reading) = self.record_being_read.take() else {
            return Ok(());
        };
        let broke_off = |error| Error::new(phrase!("cannot read the record: {error}", error));
        let run = reading.await.map_err(broke_off)??;
        self.deliver(AppMessage::WholeRecordRead(Box::new(run)))?;
        self.draw()
    }

    async fn next_message(&mut self) -> AppMessage {
        tokio::select! {
            biased;
            event = self.host.input(), if !self.app.labelling.is_writing() => {
                self.files.nudge();
                event.map_or(AppMessage::InputEnded, AppMessage::Input)
            }
            Some(message) = self.inbox.recv() => message,
            () = self.files.changed() => AppMessage::FilesChanged,
        }
    }

    fn waiting_message(&mut self) -> Option<AppMessage> {
        match self.inbox.try_recv() {
            Ok(message) => Some(message),
            Err(_) if self.app.labelling.is_writing() => None,
            Err(_) => self.host.waiting_input().map(AppMessage::Input),
        }
    }

    /// Returns whether the screen may have changed.
    fn deliver(&mut self, message: AppMessage) -> Result<bool> {
        let has_changed = update::update(&mut self.app, message);
        self.perform_effects()?;
        Ok(has_changed)
    }

    fn draw(&mut self) -> Result<()> {
        update::catch_up(&mut self.app);
        update::refresh(&mut self.app);
        self.perform_effects()?;
        self.files.follow(self.app.workspace.watched());
        let drawn = self.terminal.draw(|frame| {
            view::draw(frame, &mut self.app);
            if !self.has_colour {
                theme::strip_colours(frame.buffer_mut());
            }
        });
        drawn.map(drop).map_err(cannot_draw)
    }

    fn perform_effects(&mut self) -> Result<()> {
        for effect in self.app.outbox.take() {
            match effect {
                Effect::Call {
                    ticket,
                    state,
                    call,
                } => self.caller.call(ticket, *state, *call),
                Effect::RunCases { ticket, job, cases } => {
                    self.caller.run_cases(ticket, job, cases);
                }
                Effect::Improve(ticket, errand) => self.caller.improve(ticket, *errand),
                Effect::Cancel => self.caller.cancel(),
                Effect::ListModels(provider) => self.caller.list_models(provider),
                Effect::Disk(job) => self.disk.push(*job),
                Effect::ScheduleSlide(ticket, delay) => {
                    let courier = self.courier.clone();
                    tokio::spawn(async move {
                        tokio::time::sleep(delay).await;
                        courier.send(AppMessage::SlideIsDue(ticket));
                    });
                }
                Effect::ExportTask(target, state) => self.caller.export(target, *state),
                Effect::TryRequest(ticket, state) => self.caller.try_request(ticket, *state),
                Effect::Validate(hearing) => self.caller.validate(*hearing),
                Effect::MakePreview(image) => self.previewer.start(image),
                Effect::Copy(text) => self.host.copy(&text),
                Effect::OpenEditor(tab) => self.edit_outside(tab)?,
                Effect::CaptureMouse(is_on) => self.host.set_mouse(is_on),
            }
        }
        Ok(())
    }

    fn edit_outside(&mut self, tab: Tab) -> Result<()> {
        let text = self.app.buffers[tab].text();
        let edited = self.host.edit(text, tab.extension());
        update::update(&mut self.app, AppMessage::EditorClosed(tab, edited));
        // The editor drew over everything, so the next frame must be whole.
        let size = self.terminal.size().map_err(cannot_draw)?;
        self.terminal.resize(size.into()).map_err(cannot_draw)
    }
}

async fn pass_on(mut tap: mpsc::UnboundedReceiver<TapNews>, courier: Courier) {
    while let Some(news) = tap.recv().await {
        courier.send(AppMessage::Tap(news));
    }
}

fn cannot_draw(error: impl std::fmt::Display) -> Error {
    Error::new(phrase!("cannot draw on the terminal: {error}", error))
}
