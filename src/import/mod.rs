//! `reask import`: from logged calls to tasks and cases.

pub mod exact;
