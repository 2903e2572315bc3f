//! The command line: each command is a thin layer over the engine.

mod args;
mod check;
mod console;
mod eval;
mod export;
mod help;
mod history;
mod import;
mod improve;
mod init;
mod language;
mod lint;
mod progress;
mod run;
mod setup;
mod tap;
mod usage;
mod workbench;

use crate::error::{Error, Result};
use crate::limits;
use crate::wording::phrase;
use args::{Cli, CliCommand};
use clap::CommandFactory;
use std::process::ExitCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success,
    NoValidValue,
    Mistake,
    Provider,
    DefaultPrinted,
    Crashed,
    Interrupted,
    /// The status of the command that `tap` ran.
    AsCommand(u8),
}

impl Exit {
    fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::NoValidValue => 1,
            Self::Mistake => 2,
            Self::Provider => 3,
            Self::DefaultPrinted => 4,
            // As for a panic on the main thread.
            Self::Crashed => 101,
            Self::Interrupted => 130,
            Self::AsCommand(code) => code,
        }
    }
}

pub fn main() -> ExitCode {
    language::choose();
    let cli = match usage::parse() {
        Ok(cli) => cli,
        Err(exit) => return ExitCode::from(exit.code()),
    };
    // The main thread's stack is too small for a deep check, and cannot be made larger.
    let worker = std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(|| execute(cli));
    let exit = match worker {
        Ok(worker) => worker.join().unwrap_or(Exit::Crashed),
        Err(error) => {
            console::error(cannot_start(&error));
            Exit::Crashed
        }
    };
    ExitCode::from(exit.code())
}

fn execute(cli: Cli) -> Exit {
    dispatch_on_runtime(cli).unwrap_or_else(|error| {
        console::error(error);
        Exit::Mistake
    })
}

fn dispatch_on_runtime(cli: Cli) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| cannot_start(&error))?;
    let result = runtime.block_on(dispatch(cli));
    // A read from the terminal may still be waiting.
    runtime.shutdown_background();
    result
}

fn cannot_start(error: &std::io::Error) -> Error {
    Error::new(phrase!("cannot start: {error}", error))
}

async fn dispatch(mut cli: Cli) -> Result<Exit> {
    let Some(command) = cli.command.take() else {
        return workbench::open(cli).await;
    };
    match command {
        CliCommand::Run(args) => run::run(args).await,
        CliCommand::Check(args) => {
            let (exit, run) = check::check(&args)?;
            // The process is about to end, and freeing a large value takes as long as reading it.
            std::mem::forget(run);
            Ok(exit)
        }
        CliCommand::Eval(args) => eval::eval(&args).await,
        CliCommand::Tap(args) => tap::tap(args).await,
        CliCommand::Import(args) => import::import(args).await,
        CliCommand::Export(args) => export::export(args).await,
        CliCommand::Improve(args) => improve::improve(args).await,
        CliCommand::Lint(args) => lint::lint(&args),
        CliCommand::Demo(args) => workbench::demo(args).await,
        CliCommand::Init(args) => init::init(args),
        CliCommand::History(args) => history::history(&args, &setup::config()?),
        CliCommand::Stats(args) => history::stats(&args, &setup::config()?),
        CliCommand::Review(args) => history::review(&args, &setup::config()?),
        CliCommand::Completions { shell } => completions(shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reask", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
