//! Everything that can happen to the workbench.

use super::effect::DiskDone;
use super::parts::{ImagePreview, Petition, Ticket};
use super::tabs::Tab;
use crate::error::Result;
use crate::eval::batch::Finished;
use crate::export::Target;
use crate::improve::Improvement;
use crate::repair::{Attempt, Loop, Run, Trace};
use crate::runner::Standing;
use crate::tap::observer::TapNews;
use crate::wording::Phrase;
use crossterm::event::Event;
use tokio::sync::{mpsc, oneshot};

/// What comes in from outside.
pub enum AppMessage {
    Input(Event),
    /// The terminal has closed, or a signal says to stop.
    InputEnded,
    Call(Ticket, CallNews),
    Batch(Ticket, BatchNews),
    Improve(Ticket, SearchNews),
    /// A provider needs a yes before it downloads a model. Dropping the sender is a no.
    ConsentNeeded(String, mpsc::UnboundedSender<bool>),
    ModelsListed {
        provider: String,
        models: Result<Vec<String>>,
    },
    Disk(Result<Box<DiskDone>>),
    FilesChanged,
    Tap(TapNews),
    Validated(Box<Petition>, Result<Box<Attempt>>),
    /// With the reason, if it cannot be sent.
    RequestTried(Ticket, Option<Phrase>),
    TaskExported(Target, Result<String>),
    /// With the hash of its image.
    PreviewMade(String, ImagePreview),
    /// It takes the place of the glimpse on screen.
    WholeRecordRead(Box<Run>),
    EditorClosed(Tab, Result<String>),
    SlideIsDue(Ticket),
}

/// News of the one call that is out.
pub enum CallNews {
    Sent(Box<Trace>),
    Text(String),
    Status(String),
    /// The request to copy, and where the pasted reply goes.
    PasteNeeded(String, oneshot::Sender<String>),
    Ended(Box<Loop>, Result<Standing>),
}

/// News of a run of all cases.
pub enum BatchNews {
    Status(String),
    CaseFinished(Box<Finished>),
    /// With what went wrong, if anything did.
    Ended(Option<String>),
}

/// News of a search for a better task.
pub enum SearchNews {
    Stage(String),
    Calls(u64),
    Noted(String),
    Ran(Box<Run>),
    Ended(Result<Box<Improvement>>),
}
