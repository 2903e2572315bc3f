//! What is on screen when the workbench opens.

use super::{batches, browsing, eval_file, feed, gallery, refresh};
use crate::error::Result;
use crate::gallery::WELCOME;
use crate::provider::Connector;
use crate::repair::Run;
use crate::tap::observer::TapNews;
use crate::tui::app::{App, FirstView, Stale};
use crate::tui::parts::{Mouse, Opened, Overrides, Runs, Workspace};
use crate::wording::tr;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;

pub fn start(connector: Connector, mut opened: Opened, overrides: Overrides, mouse: Mouse) -> App {
    let warning = opened.warning.take();
    let mut app = App::new(connector, Workspace::new(opened, overrides), mouse);
    if let Some(warning) = warning {
        app.complain(warning);
    }
    batches::look_for_stored(&mut app);
    refresh(&mut app);
    app
}

/// What the first view still waits for.
pub enum Awaited {
    Nothing,
    WholeRecord(JoinHandle<Result<Run>>),
    Tap(UnboundedReceiver<TapNews>),
}

pub fn show_first(app: &mut App, view: FirstView) -> Awaited {
    match view {
        FirstView::Task => {}
        FirstView::Record(run) => browsing::show_beside_task(app, *run),
        FirstView::Glimpse(run, reading) => {
            browsing::show_beside_task(app, *run);
            app.say(tr!("Reading the rest of this run…"));
            return Awaited::WholeRecord(reading);
        }
        FirstView::Records(file) if file.is_of_an_eval() => eval_file::open(app, file),
        FirstView::Records(file) => feed::open_file(app, file),
        FirstView::Tap { news, variables } => {
            feed::open_tap(app, variables);
            return Awaited::Tap(news);
        }
        FirstView::Exhibit(name) => gallery::open(app, &name),
        FirstView::GalleryList => {
            gallery::open(app, WELCOME);
            gallery::ask(app);
        }
        FirstView::PlayingGallery(name) => {
            gallery::open(app, &name);
            gallery::play(app);
        }
    }
    Awaited::Nothing
}

pub fn replace_glimpse(app: &mut App, whole: Run) {
    // The glimpse goes even if the whole cannot be opened.
    app.runs = Runs::default();
    app.clear_notice();
    app.touch(Stale::Content);
    browsing::show_with_own_task(app, whole);
}
