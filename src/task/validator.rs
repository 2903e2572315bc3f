//! The user's own program, as the last check. `crate::validator` runs it.

/// Only a flag or the user's config gives one, so it cannot be read from a task or a record.
#[derive(Debug, Clone, PartialEq)]
pub struct Validator {
    pub command: String,
    pub seconds: f64,
}

impl Validator {
    pub const USUAL_SECONDS: f64 = 30.0;
}
