//! The images and PDFs that go with the input.

use crate::task::Attachment;
use crate::tui::action::{Action, Attaching, Question};
use crate::tui::app::{App, Stale};
use crate::tui::parts::{Choice, Dialog};
use crate::tui::tabs::Tab;
use crate::wording::tr;

pub fn perform(app: &mut App, action: Attaching) {
    match action {
        Attaching::AskFile => app.overlay.open(Dialog::text(
            &tr!("Attach which image or PDF? Type its path, or drop it here"),
            "",
            Question::FileToAttach,
        )),
        Attaching::AskRemoval => ask_removal(app),
        Attaching::Remove(attachment) => {
            app.workspace.detach(&attachment);
            show_change(
                app,
                tr!("Removed {name} from the input.", name = attachment.name),
            );
        }
    }
}

pub fn attach(app: &mut App, attachments: Vec<Attachment>) {
    let mut names = Vec::new();
    for attachment in attachments {
        names.push(attachment.name.clone());
        app.workspace.attach(attachment);
    }
    show_change(app, tr!("Attached {names}.", names = names.join(", ")));
}

fn show_change(app: &mut App, notice: String) {
    app.feed.let_go();
    // The file may have been slow to read, and the user may be typing by now.
    if !app.focus.is_editing() {
        app.show_tab(Tab::Input);
    }
    app.touch(Stale::Task);
    app.say(notice);
}

fn ask_removal(app: &mut App) {
    let mut choices = Vec::new();
    for attachment in app.workspace.attachments() {
        let remove = Action::Attach(Attaching::Remove(attachment.clone()));
        choices.push(Choice::new(&attachment.name, remove).detail(&attachment.media_type));
    }
    app.overlay
        .open(Dialog::list(&tr!("Remove which attachment?"), choices));
}
