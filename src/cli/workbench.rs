//! `reask` and `reask demo`.

use super::args::{ChoiceArgs, Cli, Common, DemoArgs};
use super::{Exit, console, setup};
use crate::error::{Result, bail};
use crate::files::{self, samples, task_file::TaskFile};
use crate::history::Recorder;
use crate::provider::split_model;
use crate::report::diagnostics;
use crate::tui::app::workspace::Opened;
use crate::tui::app::{App, Overrides};
use crate::{gallery, tui};
use std::io::IsTerminal;
use std::path::Path;

fn has_terminal() -> bool {
    std::io::stdout().is_terminal() && std::env::var("TERM").ok().as_deref() != Some("dumb")
}

fn app(opened: Opened, choice: &ChoiceArgs, common: &Common) -> Result<(App, Recorder)> {
    let (config, (model, repair)) = (setup::config()?, common.layers(choice));
    let mut settings = opened
        .file
        .task(&config)
        .map_or_else(|_| config.settings(), |task| task.settings);
    settings.apply(&model, &repair);
    let recorder = Recorder::new(&config, common.no_history);
    let connector = setup::connector(config, common, &settings.model);
    choice
        .model
        .iter()
        .try_for_each(|model| connector.api_of(model).map(drop))?;
    let overrides = Overrides {
        model,
        repair,
        vars: setup::vars(&common.vars)?,
        agrees_to_download: common.yes,
    };
    Ok((App::new(connector, overrides, opened), recorder))
}

pub async fn open(cli: Cli) -> Result<Exit> {
    let given_record = cli.task.as_deref().filter(|task| task.ends_with(".json"));
    let replayed = cli
        .choice
        .model
        .as_deref()
        .map(split_model)
        .filter(|(provider, _)| *provider == "replay")
        .map(|(_, file)| file);
    let record = given_record
        .or(replayed)
        .map(|path| files::read_run(Path::new(path)))
        .transpose()?;
    let own_task = cli.task.as_deref().filter(|_| given_record.is_none());
    let file = match (
        own_task,
        record.as_ref().and_then(|run| run.task.as_deref()),
    ) {
        (Some(task), _) => TaskFile::open(task)?,
        (None, Some(task)) => TaskFile::of_task(task),
        (None, None) => TaskFile::sample(samples::FIRST)?,
    };
    if !has_terminal() {
        bail!(
            "the workbench needs a terminal; in a script or a pipe, use `reask run TASK` (see `reask run --help`)"
        );
    }
    let case = setup::case(&file, &cli.input)?;
    let is_bare = cli.task.is_none() && case.is_none();
    let input_file = cli.input.input_file.filter(|path| path != Path::new("-"));
    let (mut app, recorder) = app(
        Opened {
            case,
            input_file,
            ..Opened::read(file)
        },
        &cli.choice,
        &cli.common,
    )?;
    app.has_mouse &= !cli.no_mouse;
    match record {
        Some(mut run) => {
            run.review = None;
            if run.origin.is_live() {
                run.origin = crate::repair::Origin::Saved;
            }
            app.open_record(run, true);
        }
        None if is_bare => app.open_gallery(gallery::WELCOME),
        None => {}
    }
    tui::run(app, recorder).await.map(|()| Exit::Success)
}

pub async fn demo(args: DemoArgs) -> Result<Exit> {
    let entry = args.name.as_deref().map(gallery::entry).transpose()?;
    match &entry {
        Some(entry) if args.json => console::print_json(&entry.play()?.run)?,
        Some(entry) if !args.list && !has_terminal() => console::print_text(&format!(
            "{}\n{}\n\n{}",
            entry.failure,
            entry.remedy,
            diagnostics::run(&entry.play()?.run)
        ))?,
        _ if args.list || !has_terminal() => {
            let lines = gallery::names().into_iter().map(|name| {
                gallery::entry(name).map(|entry| {
                    format!(
                        "{name:<21} {} ({})\n",
                        entry.failure,
                        entry.origin().to_string()
                    )
                })
            });
            console::print_text(&lines.collect::<Result<String>>()?)?;
        }
        _ => {
            let (mut app, recorder) = app(
                Opened::read(TaskFile::sample(samples::FIRST)?),
                &ChoiceArgs::default(),
                &Common::default(),
            )?;
            app.open_gallery(entry.as_ref().map_or(gallery::WELCOME, |entry| &entry.name));
            if args.play {
                app.play_gallery();
            } else if entry.is_none() {
                app.pick_gallery();
            }
            tui::run(app, recorder).await?;
        }
    }
    Ok(Exit::Success)
}
