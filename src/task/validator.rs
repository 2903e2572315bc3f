//! The user's own program, as the last check. `crate::validator` runs it.

use crate::error::{Result, bail};
use std::time::Duration;

const MOST_SECONDS: f64 = 86_400.0;

/// Only a flag or the user's config gives one, so it cannot be read from a task or a record.
#[derive(Debug, Clone, PartialEq)]
pub struct Validator {
    pub command: String,
    pub seconds: f64,
}

impl Validator {
    pub const USUAL_SECONDS: f64 = 30.0;

    pub fn validate(&self) -> Result<()> {
        // The shell would run it, exit 0, and so pass every value.
        if self.command.trim().is_empty() {
            bail!("the validator's command is empty; write one, as in \"python validate.py\"");
        }
        Self::time_limit_of(self.seconds).map(drop)
    }

    pub fn time_limit_of(seconds: f64) -> Result<Duration> {
        if seconds > 0.0 && seconds <= MOST_SECONDS {
            return Ok(Duration::from_secs_f64(seconds));
        }
        bail!(
            "the validator's time limit is {seconds} seconds; give --validator-timeout, or \
             validator_seconds in the config, a number above 0 and up to {most_seconds}",
            seconds,
            most_seconds = MOST_SECONDS
        )
    }
}
