//! `reask tap`.

mod child;
mod narrate;
mod signals;

use super::args::ValidatorArgs;
use super::{Exit, console, setup, workbench};
use crate::error::{Error, Result, bail};
use crate::files::task_file::TaskFile;
use crate::history::Recorder;
use crate::provider::passage::Passage;
use crate::provider::{BaseUrl, Connector};
use crate::repair::Job;
use crate::tap::observer::{Observer, ObserverOptions, TapNews, TapSummary};
use crate::tap::{OpenTap, TapSocket};
use crate::task::TaskSpec;
use crate::task::config::{Config, HistoryLevel};
use crate::wording::tr;
use child::AppProcess;
use clap::Args;
use narrate::Narration;
use signals::StopSignals;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

/// How long the last calls may take to check before the user is told of the wait.
const QUIET_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, Args)]
#[command(after_help = tr!("Examples:
  reask tap -- python app.py            run the app, then sum up its calls
  reask tap --watch -- python app.py    step through its retries as they come
  reask tap                             print the variables for an app that you start"))]
pub struct TapArgs {
    /// Send the calls here, as --base-url does [default: where each would have gone]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Check against this JSON Schema where a request holds none
    #[arg(long, value_name = "FILE", conflicts_with = "task")]
    schema: Option<PathBuf>,
    /// The same, with a task's schema and rules
    #[arg(long)]
    task: Option<String>,
    /// Add each run's record to this file, one a line
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show COMMAND's calls in the workbench, and send its output to a file
    #[arg(long, requires = "command")]
    watch: bool,
    /// The file that --watch adds COMMAND's output to [default: a new temporary one]
    #[arg(long, value_name = "FILE", requires = "watch")]
    log: Option<PathBuf>,
    /// Listen on this port of 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    validator: ValidatorArgs,
    /// Store nothing in history
    #[arg(long)]
    no_history: bool,
    /// Your app, which is run with each SDK's base URL set to the tap
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub async fn tap(args: TapArgs) -> Result<Exit> {
    if args.watch && !workbench::has_terminal() {
        bail!("--watch needs a terminal; leave it out, and open the runs afterwards");
    }
    let config = args.validator.lay_over(setup::config()?);
    let socket = TapSocket::bind(args.port.unwrap_or(0), passages(&args)?)?;
    let observer = Observer::new(ObserverOptions {
        config: config.clone(),
        no_history: args.no_history,
        fallback: fallback(&args, &config)?,
        out: args.out.clone(),
        secret: socket.secret().into(),
    })?;
    let variables = socket.variables();
    let (teller, mut news) = mpsc::unbounded_channel();
    let tap = socket.open(observer, teller.clone())?;

    let mut narration = Narration::Warnings;
    let ended = if args.watch {
        watch_command(&args, &config, variables, teller, &mut news).await
    } else if !args.command.is_empty() {
        run_command(&args, &variables, &mut news).await
    } else if workbench::has_terminal() {
        watch(&args, &config, variables, &mut news).await
    } else {
        narration = Narration::Attempts;
        serve(&variables, &mut news).await
    };

    let summary = narration.during(close(tap), &mut news).await;
    let exit = ended?;
    match summary {
        Ok(summary) => conclude(&summary, &args, &config),
        Err(error) => console::error(error),
    }
    Ok(exit)
}

fn passages(args: &TapArgs) -> Result<Vec<Passage>> {
    let passages = Passage::all(args.upstream.as_deref(), |name| std::env::var(name).ok());
    let mut problems: Vec<&Error> = passages.iter().filter_map(Passage::problem).collect();
    let none_works = problems.len() == passages.len();
    problems.dedup();
    for problem in problems {
        if none_works {
            return Err(problem.clone());
        }
        console::warning(tr!("some APIs cannot be reached. {problem}", problem));
    }
    Ok(passages)
}

fn fallback(args: &TapArgs, config: &Config) -> Result<Option<TaskSpec>> {
    let file = match (&args.schema, &args.task) {
        (Some(schema), _) => TaskFile::of_schema(schema)?,
        (None, Some(task)) => TaskFile::open(task)?,
        (None, None) => return Ok(None),
    };
    let place = |error: Error| file.place(&error);
    let task = file.task(config).map_err(place)?;
    let job = Job::new(task.clone()).map_err(place)?;
    setup::warn_of_unchecked(&file, &job);
    Ok(Some(task))
}

async fn run_command(
    args: &TapArgs,
    variables: &[(String, String)],
    news: &mut UnboundedReceiver<TapNews>,
) -> Result<Exit> {
    let signals = StopSignals::listen()?;
    let app = AppProcess::start(&args.command, variables)?;
    Narration::Warnings.during(app.wait(signals), news).await
}

async fn watch_command(
    args: &TapArgs,
    config: &Config,
    variables: Vec<(String, String)>,
    teller: UnboundedSender<TapNews>,
    news: &mut UnboundedReceiver<TapNews>,
) -> Result<Exit> {
    let (log, log_path) = child::open_log(args.log.as_deref())?;
    let mut app = AppProcess::start_apart(&args.command, &variables, log)?;
    let output = tr!("its output is in {log_path}", log_path = log_path.display());
    console::note(tr!("the command has started; {output}", output));
    let shown = show(args, config, variables, news);
    tokio::pin!(shown);
    let (shown, exit) = tokio::select! {
        shown = &mut shown => (shown, app.stop().await),
        exit = app.ended() => {
            let code = exit.as_ref().unwrap_or(&Exit::Mistake).code();
            let _ = teller.send(match code {
                0 => TapNews::Note(tr!("The command is done; {output}", output)),
                _ => TapNews::Warning(tr!(
                    "the command ended with status {code}; {output}",
                    code,
                    output
                )),
            });
            (shown.await, exit)
        }
    };
    shown.and(exit)
}

async fn watch(
    args: &TapArgs,
    config: &Config,
    variables: Vec<(String, String)>,
    news: &mut UnboundedReceiver<TapNews>,
) -> Result<Exit> {
    print_variables(&variables)?;
    show(args, config, variables, news).await?;
    Ok(Exit::Success)
}

/// The workbench, until the user quits. What comes after that is left in `news`.
async fn show(
    args: &TapArgs,
    config: &Config,
    variables: Vec<(String, String)>,
    news: &mut UnboundedReceiver<TapNews>,
) -> Result<()> {
    let recorder = Recorder::new(config, args.no_history);
    let mut connector = Connector::new(config.clone());
    connector.base_url = args.upstream.as_deref().map(BaseUrl::for_any_provider);
    let (to_workbench, its_news) = mpsc::unbounded_channel();
    let shown = workbench::watch(its_news, variables, connector, recorder);
    narrate::hand_on(shown, news, |item| drop(to_workbench.send(item))).await
}

async fn serve(
    variables: &[(String, String)],
    news: &mut UnboundedReceiver<TapNews>,
) -> Result<Exit> {
    // Whoever reads the variables may signal at once.
    let mut signals = StopSignals::listen()?;
    print_variables(variables)?;
    console::note(tr!(
        "start your app with these variables; Ctrl+C closes the tap"
    ));
    Narration::Attempts.during(signals.next(), news).await;
    Ok(Exit::Success)
}

fn print_variables(variables: &[(String, String)]) -> Result<()> {
    let mut lines = String::new();
    for (name, value) in variables {
        // It fails only on a NUL, which no variable can hold.
        let value = shlex::try_quote(value).unwrap_or_default();
        lines += &format!("export {name}={value}\n");
    }
    console::print_text(&lines)
}

async fn close(tap: OpenTap) -> Result<TapSummary> {
    let impatience = async {
        tokio::time::sleep(QUIET_WAIT).await;
        let mut signals = StopSignals::listen()?;
        console::note(tr!("checking the last calls; Ctrl+C gives them up"));
        signals.next().await;
        bail!("the last calls were given up, so their runs are not recorded")
    };
    tokio::select! {
        summary = tap.close() => summary,
        given_up = impatience => given_up,
    }
}

fn conclude(summary: &TapSummary, args: &TapArgs, config: &Config) {
    console::tell(&format!("{summary}\n"));
    if summary.calls == 0 {
        console::note(tr!(
            "no model call came through the tap; an app that sets its own base URL must take it \
             from its SDK's variable, which `reask tap` prints"
        ));
    } else {
        console::note(how_to_open_runs(args, config));
    }
}

fn how_to_open_runs(args: &TapArgs, config: &Config) -> String {
    let keeps_history = !args.no_history && config.history != Some(HistoryLevel::Off);
    match args.out.as_ref().map(|out| out.to_string_lossy()) {
        Some(out) if out.ends_with(".jsonl") => {
            let out = shlex::try_quote(&out).unwrap_or_default();
            tr!("to step through the runs: reask {out}", out)
        }
        _ if keeps_history => {
            tr!("to step through the runs, start `reask` and press H; `reask history` lists them")
        }
        Some(out) => tr!(
            "the runs are in {out}; `reask FILE.jsonl` opens such a file",
            out
        ),
        None => tr!("the runs were not kept; to open them later, pass --out runs.jsonl"),
    }
}
