//! tap_runs
