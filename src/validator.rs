//! Runs the user's own program on a value.
