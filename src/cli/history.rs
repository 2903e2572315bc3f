//! `reask history`, `reask stats` and `reask review`.

use super::args::{
    ExportFormat, FilterArgs, HistoryAction, HistoryArgs, ReviewAction, ReviewArgs, StatsArgs,
};
use super::{Exit, console};
use crate::error::{Error, Result, bail};
use crate::files::{self};
use crate::history::review::Decision;
use crate::history::stats::Stats;
use crate::history::{Entry, Filter, History};
use crate::repair::Run;
use crate::report::{diagnostics, document};
use crate::task::config::Config;
use crate::{json, text};
use std::path::Path;

fn filter(args: &FilterArgs) -> Filter {
    let since = args.days.and_then(|days| {
        jiff::Timestamp::now()
            .checked_sub(jiff::SignedDuration::from_hours(24 * i64::from(days)))
            .ok()
    });
    Filter {
        task: args.task.clone(),
        model: args.model.clone(),
        since,
        ..Filter::default()
    }
}

fn entries(config: &Config, filter: &Filter) -> Result<Vec<Entry>> {
    let Some(history) = History::existing(&config.data_folder)? else {
        return Ok(Vec::new());
    };
    let entries = history.list(filter)?;
    // A mistyped name would otherwise keep an alert quiet for ever.
    if entries.is_empty() {
        for (column, name) in [("task", &filter.task), ("model", &filter.model)] {
            let known = history.names(column)?;
            if let Some(name) = name
                .as_ref()
                .filter(|name| !known.contains(name) && !known.is_empty())
            {
                bail!(
                    "history has no {column} `{name}`; {}",
                    text::suggest(name, &known.iter().map(String::as_str).collect::<Vec<_>>())
                );
            }
        }
    }
    Ok(entries)
}

fn open(config: &Config) -> Result<History> {
    History::existing(&config.data_folder)?.ok_or_else(|| {
        Error::new("history is empty; `reask run`, `reask eval` and the workbench add to it")
    })
}

fn list(entries: &[Entry], as_json: bool, if_none: &str) -> Result<()> {
    if as_json {
        return console::print_json(&entries);
    }
    console::tell(if entries.is_empty() { if_none } else { "" });
    console::print_text(
        &entries
            .iter()
            .map(|entry| entry.line() + "\n")
            .collect::<String>(),
    )
}

fn show(run: &Run, as_json: bool) -> Result<()> {
    if as_json {
        return console::print_json(run);
    }
    let value = run
        .value
        .as_ref()
        .map(|value| json::pretty(value) + "\n")
        .unwrap_or_default();
    console::print_text(&format!(
        "task: {}\ninput:\n  {}\n\n{}{value}",
        run.task_name(),
        run.input.replace('\n', "\n  "),
        diagnostics::run(run)
    ))
}

pub fn history(args: &HistoryArgs, config: &Config) -> Result<Exit> {
    let filter = filter(&args.filter);
    let chosen = |ids: &[i64]| {
        Ok(if ids.is_empty() {
            entries(config, &filter)?
                .iter()
                .rev()
                .map(|entry| entry.id)
                .collect()
        } else {
            ids.to_vec()
        })
    };
    match &args.action {
        None | Some(HistoryAction::List) => list(
            &entries(
                config,
                &Filter {
                    limit: Some(args.limit),
                    ..filter.clone()
                },
            )?,
            args.filter.json,
            "No runs are stored.\n",
        )?,
        Some(HistoryAction::Show { id }) => show(&open(config)?.run(*id)?, args.filter.json)?,
        Some(HistoryAction::Export { ids, format }) => {
            let (history, numbers): (History, Vec<i64>) = (open(config)?, chosen(ids)?);
            let mut runs = numbers.into_iter().filter_map(|id| {
                if ids.is_empty() {
                    history.stored(id).transpose()
                } else {
                    Some(history.run(id))
                }
            });
            match format {
                ExportFormat::Jsonl => runs.try_for_each(|run| {
                    console::print(&text::inert_json(&(run?.to_json() + "\n")))
                })?,
                ExportFormat::Markdown => {
                    runs.try_for_each(|run| console::print(&(document::markdown(&run?) + "\n")))?
                }
                ExportFormat::Html => {
                    console::print(&document::html(&runs.collect::<Result<Vec<_>>>()?))?
                }
            }
        }
        Some(HistoryAction::Delete { ids, .. }) => {
            let mut history = open(config)?;
            // A mistyped id deletes nothing, rather than part of what was meant.
            ids.iter()
                .try_for_each(|id| history.stored(*id).map(drop))?;
            console::tell(&format!(
                "Deleted {}.\n",
                text::count(history.delete(&chosen(ids)?)?, "run")
            ));
        }
    }
    Ok(Exit::Success)
}

pub fn stats(args: &StatsArgs, config: &Config) -> Result<Exit> {
    let stats = Stats::of(&entries(config, &filter(&args.filter))?);
    if args.filter.json {
        console::print_json(&stats)?;
    } else {
        console::tell(if stats.groups.is_empty() {
            "No runs are stored.\n"
        } else {
            ""
        });
        console::print_text(&stats.to_string())?;
    }
    Ok(if args.alert && !stats.alerts.is_empty() {
        Exit::NoValidValue
    } else {
        Exit::Success
    })
}

pub fn review(args: &ReviewArgs, config: &Config) -> Result<Exit> {
    let decide = |id: i64, decision: Decision| {
        open(config)?
            .decide(id, &decision)
            .map(|state| console::tell(&format!("Run {id} is {state}.\n")))
    };
    match &args.action {
        None | Some(ReviewAction::List) => list(
            &entries(
                config,
                &Filter {
                    awaiting_review: true,
                    ..filter(&args.filter)
                },
            )?,
            args.filter.json,
            "No runs wait for review.\n",
        )?,
        Some(ReviewAction::Show { id }) => show(&open(config)?.run(*id)?, args.filter.json)?,
        Some(ReviewAction::Approve { id }) => decide(*id, Decision::Approve)?,
        Some(ReviewAction::Reject { id }) => decide(*id, Decision::Reject)?,
        Some(ReviewAction::Correct { id, file }) => decide(
            *id,
            Decision::Correct(files::read_text(file.as_deref().unwrap_or(Path::new("-")))?),
        )?,
        Some(ReviewAction::Export) => {
            let wanted: std::collections::HashSet<i64> = entries(config, &filter(&args.filter))?
                .iter()
                .map(|entry| entry.id)
                .collect();
            let approved = History::existing(&config.data_folder)?
                .map_or(Ok(Vec::new()), |history| history.approved())?;
            approved
                .iter()
                .filter(|line| line["run"].as_i64().is_some_and(|id| wanted.contains(&id)))
                .try_for_each(|line| console::print(&text::inert_json(&format!("{line}\n"))))?;
        }
    }
    Ok(Exit::Success)
}
