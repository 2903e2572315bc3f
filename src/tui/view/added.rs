//! The text that reask adds to the prompt, in the rows that the user's own text leaves blank.

use super::{draw_lines, span, wrap};
use crate::tui::app::App;
use crate::tui::tabs::Tab;
use crate::tui::theme;
use crate::wording::tr;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, Borders};

/// How much of the added text the user can see.
#[derive(Clone, Copy, PartialEq)]
pub enum AddedView {
    /// Also when nothing is added.
    Whole,
    Start,
    Hidden,
}

/// `area` is where the prompt was drawn.
pub fn draw(frame: &mut Frame<'_>, app: &App, area: Rect) -> AddedView {
    let Some(unsent) = app.workspace.unsent() else {
        return AddedView::Whole;
    };
    let added = unsent.added_text();
    if added.is_empty() {
        return AddedView::Whole;
    }
    // As in the prompt, a column is kept for signs and one for the cursor.
    let area = area.inner(Margin::new(1, 0));
    let prompt = app.buffers[Tab::Prompt].text();
    let prompt_rows = wrap(prompt, area.width, area.height.into()).len() as u16;
    let spare = Rect {
        y: area.y + prompt_rows,
        height: area.height.saturating_sub(prompt_rows),
        ..area
    };
    let heading = Block::new()
        .borders(Borders::TOP)
        .border_style(theme::DIM)
        .title(span(&tr!("─ added by reask "), theme::DIM));
    let below = heading.inner(spare);
    if below.is_empty() {
        return AddedView::Hidden;
    }
    let room = usize::from(below.height);
    let lines = wrap(added.trim_end(), below.width, room + 1);
    frame.render_widget(heading, spare);
    draw_lines(frame, &lines, theme::DIM, below);
    if lines.len() > room {
        AddedView::Start
    } else {
        AddedView::Whole
    }
}
