//! What the app asks of the world. Only the event loop carries these out.

use super::app::App;
use super::tabs::Tab;
use crate::history::Recorder;
use crate::repair::{Call, Loop};
use std::time::Duration;

/// News from the world, as a change to the app.
pub type Update = Box<dyn FnOnce(&mut App) + Send>;

pub enum Effect {
    /// Makes one call. Its news carries `id`, so that a call that was given up can be ignored.
    Call {
        id: u64,
        state: Box<Loop>,
        call: Box<Call>,
    },
    /// Runs each of these loops to its end.
    RunCases {
        id: u64,
        job: std::sync::Arc<crate::repair::Job>,
        cases: Vec<crate::task::Case>,
    },
    Cancel,
    ListModels(String),
    /// Work on files or history. It is done in order, off the drawing thread.
    Disk(Box<dyn FnOnce(&mut Recorder) -> Update + Send>),
    After(Duration, Update),
    Copy(String),
    OpenEditor(Tab),
    Mouse(bool),
}
