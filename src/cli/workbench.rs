//! `reask`, `reask demo`, and the screen of `reask tap`.

use super::args::{ChoiceArgs, Cli, Common, DemoArgs};
use super::{Exit, console, setup};
use crate::error::{Result, bail};
use crate::files::record::{SavedRun, SavedRuns};
use crate::files::{samples, task_file::TaskFile};
use crate::gallery::{self, Exhibit};
use crate::history::Recorder;
use crate::provider::{Connector, WithoutHttp, split_model};
use crate::repair::{Origin, Run};
use crate::report::diagnostics;
use crate::tap::observer::TapNews;
use crate::task::TaskSpec;
use crate::tui::{self, FirstView, Launch, Opened, Overrides};
use crate::wording::shown;
use std::io::IsTerminal;
use std::path::Path;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::spawn_blocking;

pub async fn open(cli: Cli) -> Result<Exit> {
    // The one argument names either a task or saved runs.
    let (task, record_path) = match cli.task.as_deref() {
        Some(path) if path.ends_with(".json") || holds_lines(path) => (None, Some(path)),
        task => (task, replayed_file(&cli.choice)),
    };
    let record_view = match record_path {
        Some(path) if task.is_none() && holds_lines(path) => Some(view_lines(path)?),
        Some(path) if task.is_none() && has_terminal() => Some(view_soon(path)?),
        Some(path) => Some(view_whole(&SavedRun::read(Path::new(path))?)?),
        None => None,
    };
    let recorded_task = match &record_view {
        Some(FirstView::Record(run) | FirstView::Glimpse(run, _)) => run.task.as_deref(),
        _ => None,
    };
    let file = match (task, recorded_task) {
        (Some(name), _) => setup::open(name, &cli.choice)?,
        (None, Some(task)) => TaskFile::of_task(task),
        (None, None) => TaskFile::sample(samples::FIRST)?,
    };
    if !has_terminal() {
        bail!(
            "the workbench needs a terminal; in a script or a pipe, use `reask run TASK` (see \
             `reask run --help`)"
        );
    }

    let mut case = setup::case(&file, &cli.input)?;
    if !cli.common.attach.is_empty() {
        if record_view.is_some() {
            bail!("--attach is for a task, not a saved run; open the run, and press @ to attach");
        }
        let attachments = setup::attachments(&cli.common)?;
        case.get_or_insert_default().add_attachments(&attachments);
    }
    let first_view = match record_view {
        Some(view) => view,
        None if task.is_none() && case.is_none() => FirstView::Exhibit(gallery::WELCOME.into()),
        None => FirstView::Task,
    };
    let opened = Opened {
        case,
        input_file: cli.input.input_file.filter(|path| path != Path::new("-")),
        ..Opened::read(file)
    };
    let (mut launch, recorder) = prepare(opened, first_view, &cli.choice, &cli.common)?;
    if cli.no_mouse {
        launch.has_mouse = false;
    }
    tui::run(launch, recorder).await?;
    Ok(Exit::Success)
}

pub async fn demo(args: DemoArgs) -> Result<Exit> {
    let exhibit = match &args.name {
        Some(name) => Some(gallery::exhibit(name)?),
        None => None,
    };
    match exhibit {
        Some(exhibit) if args.json => console::print_json(&exhibit.play()?.run)?,
        _ if args.list => print_gallery()?,
        Some(exhibit) if !has_terminal() => print_exhibit(&exhibit)?,
        None if !has_terminal() => print_gallery()?,
        Some(exhibit) if args.play => show_gallery(FirstView::PlayingGallery(exhibit.name)).await?,
        Some(exhibit) => show_gallery(FirstView::Exhibit(exhibit.name)).await?,
        None if args.play => {
            show_gallery(FirstView::PlayingGallery(gallery::WELCOME.into())).await?;
        }
        None => show_gallery(FirstView::GalleryList).await?,
    }
    Ok(Exit::Success)
}

/// The workbench on a live tap, until the user quits. Runs that the user makes go through
/// `connector` to `recorder`; the app's own are stored by the tap.
pub async fn watch(
    news: UnboundedReceiver<TapNews>,
    variables: Vec<(String, String)>,
    connector: Connector,
    recorder: Recorder,
) -> Result<()> {
    let until_the_first_call = TaskSpec {
        name: "reask tap".into(),
        ..TaskSpec::default()
    };
    let launch = Launch {
        has_mouse: connector.config.mouse.unwrap_or(true),
        has_colour: has_colour(),
        connector,
        overrides: Overrides::default(),
        opened: Opened::read(TaskFile::of_task(&until_the_first_call)),
        first_view: FirstView::Tap { news, variables },
    };
    tui::run(launch, recorder).await
}

fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn has_terminal() -> bool {
    std::io::stdout().is_terminal() && std::env::var("TERM").ok().as_deref() != Some("dumb")
}

fn replayed_file(choice: &ChoiceArgs) -> Option<&str> {
    let model = choice.model.as_deref()?;
    if WithoutHttp::of(model) != Some(WithoutHttp::Replay) {
        return None;
    }
    let (_, file) = split_model(model);
    Some(file)
}

fn holds_lines(path: &str) -> bool {
    let path = path.to_lowercase();
    path.ends_with(".jsonl") || path.ends_with(".ndjson")
}

fn view_lines(path: &str) -> Result<FirstView> {
    let mut file = SavedRuns::read(Path::new(path), tui::RUNS_KEPT)?;
    if file.unread > 0 && file.is_of_an_eval() {
        let whole = SavedRuns::read(Path::new(path), usize::MAX)?;
        if whole.is_of_an_eval() {
            file = whole;
        }
    }
    file.runs = file.runs.into_iter().map(as_saved).collect();
    Ok(FirstView::Records(file))
}

/// A large record is read in the background.
fn view_soon(path: &str) -> Result<FirstView> {
    let file = SavedRun::read(Path::new(path))?;
    let Some(glimpse) = file.glimpse() else {
        return view_whole(&file);
    };
    let reading = spawn_blocking(move || file.run().map(as_saved));
    Ok(FirstView::Glimpse(Box::new(as_saved(glimpse)), reading))
}

fn view_whole(file: &SavedRun) -> Result<FirstView> {
    Ok(FirstView::Record(Box::new(as_saved(file.run()?))))
}

fn as_saved(mut run: Run) -> Run {
    // That number belongs to the history of whoever saved the run.
    run.review = None;
    if run.origin.is_live() {
        run.origin = Origin::Saved;
    }
    run
}

fn prepare(
    opened: Opened,
    first_view: FirstView,
    choice: &ChoiceArgs,
    common: &Common,
) -> Result<(Launch, Recorder)> {
    let config = common.validator.lay_over(setup::config()?);
    let (model, repair) = common.layers(choice);
    // A task with a mistake still opens, so that it can be mended there.
    let mut settings = match opened.file.task(&config) {
        Ok(task) => task.settings,
        Err(_) => config.settings(),
    };
    settings.apply(&model, &repair);
    let recorder = Recorder::new(&config, common.no_history);
    let has_mouse = config.mouse.unwrap_or(true);
    let connector = setup::connector(config, common, &settings.model);
    if let Some(chosen) = &choice.model {
        connector.api_of(chosen)?;
    }
    let overrides = Overrides {
        model,
        repair,
        examples: choice.examples_layer(),
        vars: setup::vars(&common.vars)?,
        agrees_to_download: common.yes,
    };
    let launch = Launch {
        connector,
        overrides,
        opened,
        first_view,
        has_mouse,
        has_colour: has_colour(),
    };
    Ok((launch, recorder))
}

async fn show_gallery(view: FirstView) -> Result<()> {
    let opened = Opened::read(TaskFile::sample(samples::FIRST)?);
    let (launch, recorder) = prepare(opened, view, &ChoiceArgs::default(), &Common::default())?;
    tui::run(launch, recorder).await
}

fn print_exhibit(exhibit: &Exhibit) -> Result<()> {
    let story = diagnostics::run(&exhibit.play()?.run);
    let Exhibit {
        failure, remedy, ..
    } = exhibit;
    console::print_text(&format!("{failure}\n{remedy}\n\n{story}"))
}

fn print_gallery() -> Result<()> {
    let mut text = String::new();
    for name in gallery::names() {
        let exhibit = gallery::exhibit(name)?;
        let origin = shown(exhibit.origin());
        text += &format!("{name:<21} {} ({origin})\n", exhibit.failure);
    }
    console::print_text(&text)
}
