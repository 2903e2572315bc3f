//! Gets valid JSON out of language models: generate, clean up, check, feed the errors back, retry.
//!
//! A [`Run`] holds a value only if it passed every check, and holds every attempt either way.
//!
//! ```no_run
//! #[tokio::main]
//! async fn main() -> Result<(), reask::Error> {
//!     let task = reask::Task::open("meeting_tasks")?.with_model("ollama:qwen3");
//!     let run = task.run("Maya will fix the login bug by 2026-03-05.").await?;
//!     for issue in run.attempts.iter().flat_map(|attempt| &attempt.issues) {
//!         eprintln!("fed back: {issue}");
//!     }
//!     match run.value {
//!         Some(value) => println!("{value}"),
//!         None => eprintln!("{}: {}", run.outcome, run.reason),
//!     }
//!     Ok(())
//! }
//! ```
//!
//! A reply that you already have needs no model:
//!
//! ```
//! let task = reask::Task::from_schema(r#"{"properties": {"n": {"type": "integer"}}}"#)?;
//! assert_eq!(task.check("Sure! {n: 3,}", "")?.value.unwrap()["n"], 3);
//! assert_eq!(task.check(r#"{"n": "3"}"#, "")?.attempts[0].issues[0].path, "/n");
//! # Ok::<(), reask::Error>(())
//! ```

mod check;
mod cli;
mod error;
mod eval;
mod export;
mod files;
mod gallery;
mod history;
mod import;
mod improve;
mod issue;
mod json;
mod library;
mod limits;
mod named;
mod prompt;
mod provider;
mod repair;
mod report;
mod runner;
mod score;
mod tap;
mod task;
mod text;
mod tui;
mod validator;
mod wording;

#[doc(hidden)]
pub use cli::main as cli_main;
pub use error::Error;
pub use issue::{Issue, Span, Stage};
pub use library::Task;
pub use repair::{Attempt, Outcome, Run};
