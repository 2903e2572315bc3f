//! From the calls that passed through the proxy to runs.

use crate::repair::Run;

/// What a front end may show while the tap is open.
#[derive(Debug)]
pub enum TapNews {
    /// A run began, or gained an attempt. `number` is the same for all its versions.
    Run { number: usize, run: Box<Run> },
    /// Something that could not be recorded or checked.
    Warning(String),
}
