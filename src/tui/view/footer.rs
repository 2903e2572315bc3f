//! The bottom row: the keys that matter most just now.

use super::span;
use crate::text::width;
use crate::tui::app::App;
use crate::tui::key::Key;
use crate::tui::parts::{Overlay, PageKind, Target};
use crate::tui::{commands, theme};
use crate::wording::{marked, translated};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

struct KeyHint {
    key: Key,
    words: &'static str,
}

impl KeyHint {
    /// Keys that come in pairs share one hint.
    fn label(&self) -> String {
        match self.key {
            Key::F(8) => "F7/F8".into(),
            Key::Char('<') => "</>".into(),
            Key::Down => "↑↓".into(),
            key => key.to_string(),
        }
    }

    fn width(&self) -> u16 {
        (width(&self.label()) + width(self.words) + 3) as u16
    }
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let mut hints = hints(app);
    // The last two lead to all the others, so they stay.
    while hints.len() > 2 && hints.iter().map(KeyHint::width).sum::<u16>() > area.width + 1 {
        hints.remove(hints.len() - 3);
    }
    let mut x = area.x;
    for hint in hints {
        let cell = Rect::new(x, area.y, hint.width(), 1).intersection(area);
        let line = Line::from(vec![
            span(&format!(" {}", hint.label()), theme::ACCENT),
            span(&format!(" {}", hint.words), theme::PLAIN),
        ]);
        frame.render_widget(line, cell);
        app.mouse.add_target(cell, Target::Key(hint.key));
        x += hint.width();
    }
}

fn hints(app: &App) -> Vec<KeyHint> {
    let pairs = match &app.overlay {
        Overlay::Dialog(dialog) if dialog.choice_count() == 0 => {
            vec![(Key::Enter, marked!("done")), (Key::Esc, marked!("close"))]
        }
        Overlay::Dialog(dialog) if dialog.removal().is_some() => vec![
            (Key::Down, marked!("select")),
            (Key::Enter, marked!("choose")),
            (Key::Delete, marked!("remove")),
            (Key::Esc, marked!("close")),
        ],
        Overlay::Dialog(_) => vec![
            (Key::Down, marked!("select")),
            (Key::Enter, marked!("choose")),
            (Key::Esc, marked!("close")),
        ],
        Overlay::Page(PageKind::Help | PageKind::Differences | PageKind::Improving, _) => {
            vec![(Key::Down, marked!("scroll")), (Key::Esc, marked!("close"))]
        }
        Overlay::Page(PageKind::Tap, _) => vec![
            (Key::Char('y'), marked!("copy the variables")),
            (Key::Down, marked!("scroll")),
            (Key::Esc, marked!("close")),
            (Key::Char('q'), marked!("quit")),
        ],
        Overlay::Nothing => commands::all()
            .filter_map(|command| command.live_hint(app))
            .collect(),
    };
    let hint = |(key, words)| KeyHint {
        key,
        words: translated(words),
    };
    pairs.into_iter().map(hint).collect()
}
