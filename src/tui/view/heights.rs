//! Shares the right column among the reply, the errors and the feedback.

use super::wrap;
use crate::tui::app::App;
use crate::tui::tabs::{Pane, Tab};
use ratatui::layout::Rect;

const BORDER_ROWS: u16 = 2;
const LOWEST_PANE: u16 = BORDER_ROWS + 1;
/// The borders, the signs and the indent of a wrapped row.
const COLUMNS_BESIDE_TEXT: u16 = 6;
const NUMBER_COLUMNS: u16 = 3;

/// The rows that a pane has, and those that it has a use for.
struct RowClaim {
    granted: u16,
    wanted: u16,
}

impl RowClaim {
    fn new(wanted: u16) -> Self {
        Self {
            granted: LOWEST_PANE,
            wanted,
        }
    }

    fn grow(&mut self, most: u16, free: &mut u16) {
        let lacking = self.wanted.min(most).saturating_sub(self.granted);
        let more = lacking.min(*free);
        self.granted += more;
        *free -= more;
    }
}

/// From top to bottom. Rows are handed out in turns, the most needed first.
pub fn of_right_column(app: &App, area: Rect) -> [u16; 3] {
    let all = area.height;
    let percent = |share: u32| (u32::from(all) * share).div_ceil(100) as u16;
    let mut reply = RowClaim::new(reply_height(app, area));
    let mut errors = RowClaim::new(height_for(app, Tab::Errors, area.width, all));
    let mut feedback = RowClaim::new(height_for(app, Tab::Feedback, area.width, all));
    let mut free = all.saturating_sub(3 * LOWEST_PANE);

    errors.grow(percent(25), &mut free);
    reply.grow(percent(25), &mut free);
    // Damage is listed last, and no other pane shows it.
    if app
        .shown_attempt()
        .is_some_and(|one| !one.damage.is_empty())
    {
        errors.grow(percent(60), &mut free);
    }
    if app.focus.edits(Tab::Feedback) {
        feedback.grow(percent(50), &mut free);
    }
    feedback.grow(percent(20), &mut free);
    reply.grow(percent(40), &mut free);
    if app.focus.pane() == Pane::Feedback {
        feedback.grow(percent(50), &mut free);
    }
    errors.grow(percent(40), &mut free);
    feedback.grow(percent(30), &mut free);
    reply.grow(all, &mut free);
    errors.grow(all, &mut free);
    feedback.grow(all, &mut free);
    [reply.granted + free, errors.granted, feedback.granted]
}

fn reply_height(app: &App, area: Rect) -> u16 {
    let tab = app.focus.front(Pane::Output);
    if app.is_editable(tab) {
        return area.height;
    }
    let width = area.width.saturating_sub(NUMBER_COLUMNS);
    // The carets under the selected error take a row.
    height_for(app, tab, width, area.height) + 1
}

fn height_for(app: &App, tab: Tab, width: u16, most: u16) -> u16 {
    let text_width = width.saturating_sub(COLUMNS_BESIDE_TEXT);
    let rows = wrap(app.buffers[tab].text(), text_width, most.into());
    rows.len() as u16 + BORDER_ROWS
}
