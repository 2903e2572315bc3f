//! The task that sends what an app sent.
