//! The command line: each command is a thin layer over the engine.

mod args;
mod console;
mod eval;
mod history;
mod lint;
mod run;
mod setup;
mod workbench;

use crate::error::Result;
use crate::files::init;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    NoValidValue = 1,
    Mistake = 2,
    Provider = 3,
    DefaultPrinted = 4,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| crate::Error::new(format!("cannot start: {error}")))?;
        let result = runtime.block_on(dispatch(cli));
        // A read from the terminal may still be waiting.
        runtime.shutdown_background();
        result
    };
    match std::thread::Builder::new()
        .stack_size(crate::limits::STACK_BYTES)
        .spawn(work)
        .map(std::thread::JoinHandle::join)
    {
        Ok(Ok(Ok(exit))) => ExitCode::from(exit as u8),
        Ok(Ok(Err(error))) => {
            console::tell(&format!("error: {error}\n"));
            ExitCode::from(Exit::Mistake as u8)
        }
        Ok(Err(_)) => ExitCode::from(101),
        Err(error) => {
            console::tell(&format!("error: cannot start: {error}\n"));
            ExitCode::from(101)
        }
    }
}

async fn dispatch(mut cli: Cli) -> Result<Exit> {
    match cli.command.take() {
        None => workbench::open(cli).await,
        Some(Command::Run(args)) => run::run(args).await,
        Some(Command::Check(args)) => run::check(&args),
        Some(Command::Eval(args)) => eval::eval(*args).await,
        Some(Command::Lint(args)) => lint::lint(&args),
        Some(Command::Demo(args)) => workbench::demo(args).await,
        Some(Command::History(args)) => history::history(&args, &setup::config()?),
        Some(Command::Stats(args)) => history::stats(&args, &setup::config()?),
        Some(Command::Review(args)) => history::review(&args, &setup::config()?),
        Some(Command::Init(args)) => {
            let start = args
                .schema
                .map(init::Start::Schema)
                .or(args.example.map(init::Start::Example));
            init::create(&args.dir, &start.unwrap_or(init::Start::Nothing))?;
            console::tell(&format!(
                "Wrote task.toml, schema.json and cases.jsonl. Open them with `reask {}`\n",
                args.dir.display()
            ));
            Ok(Exit::Success)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reask", &mut script);
            console::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    }
}
