//! `reask history`, `reask stats` and `reask review`.

use super::args::{
    ExportFormat, FilterArgs, HistoryAction, HistoryArgs, ReviewAction, ReviewArgs, StatsArgs,
};
use super::{Exit, console};
use crate::error::{Result, bail};
use crate::history::review::Decision;
use crate::history::stats::Stats;
use crate::history::{Entry, Filter, History, NameColumn};
use crate::repair::Run;
use crate::report::{self, diagnostics, document};
use crate::task::config::Config;
use crate::wording::{counted, tr};
use crate::{files, json, text, validator};
use std::collections::HashSet;

fn no_runs() -> String {
    tr!("No runs are stored.\n")
}

pub fn history(args: &HistoryArgs, config: &Config) -> Result<Exit> {
    let mut filter = filter(&args.filter);
    match &args.action {
        None | Some(HistoryAction::List) => {
            filter.limit = Some(args.limit);
            list(&entries(config, &filter)?, &args.filter, &no_runs())?;
        }
        Some(HistoryAction::Show { id }) => show(config, *id, &args.filter)?,
        Some(HistoryAction::Export { ids, format }) => export(config, ids, &filter, *format)?,
        Some(HistoryAction::Delete { ids, .. }) => delete(config, ids, &filter)?,
    }
    Ok(Exit::Success)
}

pub fn stats(args: &StatsArgs, config: &Config) -> Result<Exit> {
    let stats = Stats::of(&entries(config, &filter(&args.filter))?);
    if args.filter.json {
        console::print_json(&stats)?;
    } else if stats.groups.is_empty() {
        console::tell(&no_runs());
    } else {
        console::print_text(&report::stats::chart(&stats))?;
    }
    if args.alert && !stats.alerts.is_empty() {
        return Ok(Exit::NoValidValue);
    }
    Ok(Exit::Success)
}

pub fn review(args: &ReviewArgs, config: &Config) -> Result<Exit> {
    let mut filter = filter(&args.filter);
    match &args.action {
        None | Some(ReviewAction::List) => {
            filter.awaiting_review = true;
            let waiting = entries(config, &filter)?;
            list(&waiting, &args.filter, &tr!("No runs wait for review.\n"))?;
        }
        Some(ReviewAction::Show { id }) => show(config, *id, &args.filter)?,
        Some(ReviewAction::Approve { id }) => decide(config, *id, &Decision::Approve)?,
        Some(ReviewAction::Reject { id }) => decide(config, *id, &Decision::Reject)?,
        Some(ReviewAction::Correct {
            id,
            file,
            validator: flags,
        }) => {
            let correction = files::read_text(file.as_deref().unwrap_or(files::stdin_path()))?;
            let run = open(config)?.run(*id)?;
            validator::require_valid_correction(
                &flags.lay_over(config.clone()),
                *id,
                &run,
                &correction,
            )?;
            decide(config, *id, &Decision::Correct(correction))?;
        }
        Some(ReviewAction::Export) => export_approved(config, &filter)?,
    }
    Ok(Exit::Success)
}

fn filter(args: &FilterArgs) -> Filter {
    Filter {
        task: args.task.clone(),
        model: args.model.clone(),
        since: args.days.and_then(days_ago),
        ..Filter::default()
    }
}

fn days_ago(days: u16) -> Option<jiff::Timestamp> {
    let time = jiff::SignedDuration::from_hours(24 * i64::from(days));
    jiff::Timestamp::now().checked_sub(time).ok()
}

fn open(config: &Config) -> Result<History> {
    match History::existing(&config.data_folder)? {
        Some(history) => Ok(history),
        None => bail!("history is empty; `reask run`, `reask eval` and the workbench add to it"),
    }
}

/// Newest first. There are none if there is no history yet.
fn entries(config: &Config, filter: &Filter) -> Result<Vec<Entry>> {
    match History::existing(&config.data_folder)? {
        Some(history) => matching(&history, filter),
        None => Ok(Vec::new()),
    }
}

fn matching(history: &History, filter: &Filter) -> Result<Vec<Entry>> {
    let entries = history.list(filter)?;
    // A mistyped name would otherwise keep an alert quiet for ever.
    if entries.is_empty() {
        if let Some(task) = &filter.task {
            require_known(history, NameColumn::Task, task)?;
        }
        if let Some(model) = &filter.model {
            require_known(history, NameColumn::Model, model)?;
        }
    }
    Ok(entries)
}

fn require_known(history: &History, column: NameColumn, name: &str) -> Result<()> {
    let names = history.names(column)?;
    let known: Vec<&str> = names.iter().map(String::as_str).collect();
    if !known.is_empty() && !known.contains(&name) {
        bail!(
            "history has no {column} `{name}`; {advice}",
            column,
            name,
            advice = text::suggest(name, &known)
        );
    }
    Ok(())
}

/// The runs that are named, or else all that pass the filter, oldest first.
fn chosen_ids(history: &History, named: &[i64], filter: &Filter) -> Result<Vec<i64>> {
    if !named.is_empty() {
        return Ok(named.to_vec());
    }
    let entries = matching(history, filter)?;
    Ok(entries.iter().rev().map(|entry| entry.id).collect())
}

fn list(entries: &[Entry], args: &FilterArgs, if_none: &str) -> Result<()> {
    if args.json {
        return console::print_json(&entries);
    }
    if entries.is_empty() {
        console::tell(if_none);
    }
    let lines: String = entries.iter().map(|entry| entry.line() + "\n").collect();
    console::print_text(&lines)
}

fn show(config: &Config, id: i64, args: &FilterArgs) -> Result<()> {
    let run = open(config)?.run(id)?;
    if args.json {
        return console::print_json(&run);
    }
    let mut out = tr!("task: {name}\n", name = run.task_name());
    out += &tr!(
        "input:\n{input}\n\n",
        input = diagnostics::indent(&run.input)
    );
    out += &diagnostics::run(&run);
    if let Some(value) = &run.value {
        out += &json::pretty(value);
        out += "\n";
    }
    console::print_text(&out)
}

fn export(config: &Config, named: &[i64], filter: &Filter, format: ExportFormat) -> Result<()> {
    let history = open(config)?;
    // A page is printed whole. The other formats hold one run at a time.
    let mut page: Vec<Run> = Vec::new();
    for id in chosen_ids(&history, named, filter)? {
        // A run that was not kept whole is a mistake only if it was asked for by its id.
        let run = if named.is_empty() {
            history.stored(id)?
        } else {
            Some(history.run(id)?)
        };
        let Some(run) = run else { continue };
        match format {
            ExportFormat::Jsonl => console::print_json_line(&run)?,
            ExportFormat::Markdown => console::print(&(document::markdown(&run) + "\n"))?,
            ExportFormat::Html => page.push(run),
        }
    }
    if format == ExportFormat::Html {
        console::print(&document::html(&page))?;
    }
    Ok(())
}

fn delete(config: &Config, named: &[i64], filter: &Filter) -> Result<()> {
    let mut history = open(config)?;
    // A mistyped id deletes nothing, rather than part of what was meant.
    for id in named {
        history.stored(*id)?;
    }
    let ids = chosen_ids(&history, named, filter)?;
    let deleted = history.delete(&ids)?;
    console::tell(&tr!("Deleted {runs}.\n", runs = counted!(deleted, "run")));
    Ok(())
}

fn decide(config: &Config, id: i64, decision: &Decision) -> Result<()> {
    let state = open(config)?.decide(id, decision)?;
    console::tell(&tr!("Run {id} is {state}.\n", id, state = state.in_words()));
    Ok(())
}

fn export_approved(config: &Config, filter: &Filter) -> Result<()> {
    let Some(history) = History::existing(&config.data_folder)? else {
        return Ok(());
    };
    let entries = matching(&history, filter)?;
    let wanted: HashSet<i64> = entries.iter().map(|entry| entry.id).collect();
    for approved in history.approved()? {
        if wanted.contains(&approved.run) {
            console::print_json_line(&approved)?;
        }
    }
    Ok(())
}
