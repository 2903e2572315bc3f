//! The titles of a pane's tabs, on its top border.

use super::span;
use crate::text::width;
use crate::tui::app::App;
use crate::tui::parts::{Problem, Target};
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::wording::tr;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let front = app.focus.front(pane);
    let columns = usize::from(area.width);
    let mut tabs = app.tabs(pane);
    // Each title has a column on either side, and a bar between it and the next.
    let is_roomy = titles_width(app, &tabs) + 3 * tabs.len() <= columns + 1;
    if !is_roomy {
        drop_until_fitting(app, &mut tabs, front, columns);
    }

    let mut x = area.x;
    for (position, tab) in tabs.iter().copied().enumerate() {
        let title = title(app, tab);
        let text = if tab == front && tabs.len() > 1 {
            format!("[{title}]")
        } else if is_roomy {
            format!(" {title} ")
        } else {
            title
        };
        let style = if tab != front {
            theme::DIM
        } else if app.focus.pane() == pane {
            theme::ACCENT
        } else {
            theme::STRONG
        };
        let separator = if position > 0 { "│" } else { "" };
        let cell_width = (width(separator) + width(&text)) as u16;
        let cell = Rect::new(x, area.y, cell_width, 1).intersection(area);
        frame.buffer_mut().set_style(cell, Style::reset());
        let line = Line::from(vec![span(separator, theme::DIM), span(&text, style)]);
        frame.render_widget(line, cell);
        app.mouse.add_target(cell, Target::Tab(tab));
        x += cell.width;
    }
}

/// Packed tight, titles need the bars between them and the front one's brackets.
fn drop_until_fitting(app: &App, tabs: &mut Vec<Tab>, front: Tab, columns: usize) {
    while tabs.len() > 1 && titles_width(app, tabs) + tabs.len() + 1 > columns {
        if tabs[0] == front {
            tabs.pop();
        } else {
            tabs.remove(0);
        }
    }
}

fn titles_width(app: &App, tabs: &[Tab]) -> usize {
    tabs.iter().map(|tab| width(&title(app, *tab))).sum()
}

fn title(app: &App, tab: Tab) -> String {
    let mark = if app.workspace.problems_in(tab).any(Problem::is_fatal) {
        "✗"
    } else if app.is_unsaved(tab) {
        "*"
    } else {
        ""
    };
    if tab == Tab::Feedback && app.shows_tapped_run() {
        return tr!("Fed back by your app");
    }
    format!("{}{mark}", tab.title())
}
