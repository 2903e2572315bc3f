//! Help and dialogs, over the rest.

use super::{READING, draw_scrolled, focused_border, span, wrap};
use crate::text::width;
use crate::tui::app::App;
use crate::tui::parts::{Choice, Dialog, Mouse, Overlay, PageKind, Target};
use crate::tui::theme;
use crate::tui::widget::Buffer;
use crate::tui::widget::text_view::Look;
use crate::wording::{marked, tr, translated};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Clear};

const WIDEST: u16 = 96;
const CHOICES_SHOWN: usize = 14;
const TEXT_BOX_HEIGHT: u16 = 14;
const SHORT_PREVIEW_HEIGHT: u16 = 4;
/// The borders, the signs and the indent of a wrapped row.
const PREVIEW_MARGIN: u16 = 6;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, screen: Rect) {
    match &mut app.overlay {
        Overlay::Nothing | Overlay::Page(PageKind::Tap, _) => {}
        Overlay::Page(PageKind::Help, help) => {
            let inner = draw_box(frame, screen, &tr!("Help"), screen.height);
            draw_scrolled(frame, help, inner, READING);
        }
        Overlay::Page(PageKind::Improving, page) => {
            let inner = draw_box(frame, screen, &tr!("Improving the task"), screen.height);
            draw_scrolled(frame, page, inner, READING);
        }
        Overlay::Dialog(dialog) if dialog.takes_many_lines() => {
            draw_text_box(frame, dialog, screen);
        }
        Overlay::Page(PageKind::Differences, page) => {
            let inner = draw_box(frame, screen, &tr!("What differs"), screen.height);
            draw_scrolled(frame, page, inner, READING);
        }
        Overlay::Dialog(dialog) => draw_dialog(frame, dialog, screen, &mut app.mouse),
    }
}

fn box_width(screen: Rect) -> u16 {
    screen.width.saturating_sub(2).min(WIDEST)
}

/// Clears and frames a box in the middle, and returns its inside.
fn draw_box(frame: &mut Frame<'_>, screen: Rect, title: &str, inner_height: u16) -> Rect {
    let area = screen.centered(
        Constraint::Length(box_width(screen)),
        Constraint::Length(inner_height.saturating_add(2)),
    );
    // A wide character that straddles the left border would hide it.
    if let Some(x) = area.x.checked_sub(1) {
        for y in area.top()..area.bottom() {
            if let Some(cell) = frame.buffer_mut().cell_mut((x, y))
                && width(cell.symbol()) > 1
            {
                cell.set_symbol(" ");
            }
        }
    }
    let border = focused_border().title(span(&format!(" {title} "), theme::ACCENT));
    let inner = border.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(border, area);
    inner
}

fn draw_dialog(frame: &mut Frame<'_>, dialog: &mut Dialog, screen: Rect, mouse: &mut Mouse) {
    let tallest = screen.height / 2;
    let text_width = box_width(screen).saturating_sub(PREVIEW_MARGIN);
    let rows = wrap(dialog.preview_mut().text(), text_width, tallest.into()).len() as u16;
    let preview_height = if !dialog.has_query() && dialog.has_previews() {
        tallest.min(rows + 1)
    } else if dialog.has_long_previews() {
        tallest
    } else if dialog.has_previews() {
        SHORT_PREVIEW_HEIGHT
    } else {
        0
    };
    let query_height = u16::from(dialog.has_query());
    let room = screen.height.saturating_sub(preview_height + 3).max(1);
    let list_height = room.min(dialog.choice_count().min(CHOICES_SHOWN) as u16);
    let height = query_height + list_height + preview_height;
    let inner = draw_box(frame, screen, dialog.title(), height);
    let [query, list, preview] = Layout::vertical([
        Constraint::Length(query_height),
        Constraint::Length(list_height),
        Constraint::Fill(1),
    ])
    .areas(inner);

    if let Some(buffer) = dialog.query_mut() {
        draw_query(frame, buffer, query);
    }
    draw_choices(frame, dialog, list, mouse);
    let mut rule = Block::new().borders(Borders::TOP).border_style(theme::DIM);
    if dialog.has_long_previews() && rows >= tallest {
        rule = rule.title(Line::from(tr!(" PgDn scrolls ")).right_aligned());
    }
    let below_rule = rule.inner(preview);
    frame.render_widget(rule, preview);
    draw_scrolled(frame, dialog.preview_mut(), below_rule, READING);
}

fn draw_text_box(frame: &mut Frame<'_>, dialog: &mut Dialog, screen: Rect) {
    let inner = draw_box(frame, screen, dialog.title(), TEXT_BOX_HEIGHT);
    let [field, hint] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(inner);
    let look = Look {
        has_numbers: true,
        has_cursor: true,
        ..Look::default()
    };
    if let Some(query) = dialog.query_mut() {
        draw_scrolled(frame, query, field, look);
    }
    let keys = &tr!(" Enter uses this text · Ctrl+J starts a line · Esc cancels");
    frame.render_widget(span(keys, theme::DIM), hint);
}

fn draw_query(frame: &mut Frame<'_>, query: &mut Buffer, area: Rect) {
    let [prompt, field] =
        Layout::horizontal([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
    frame.render_widget(span(" › ", theme::ACCENT), prompt);
    let look = Look {
        has_cursor: true,
        ..Look::default()
    };
    query.draw(frame, field, look);
}

fn draw_choices(frame: &mut Frame<'_>, dialog: &Dialog, area: Rect, mouse: &mut Mouse) {
    if dialog.matching().len() == 0 {
        let text = match dialog.question() {
            Some(_) => marked!("   Enter uses what you typed."),
            None => marked!("   Nothing matches."),
        };
        frame.render_widget(span(translated(text), theme::DIM), area);
    }
    let first = (dialog.selected() + 1).saturating_sub(area.height.into());
    let shown = dialog.matching().enumerate().skip(first);
    for ((position, choice), row) in shown.zip(area.rows()) {
        draw_choice(frame, choice, position == dialog.selected(), row);
        mouse.add_target(row, Target::Choice(position));
    }
}

fn draw_choice(frame: &mut Frame<'_>, choice: &Choice, is_selected: bool, row: Rect) {
    let mut text = String::from(if is_selected { " ▶ " } else { "   " });
    if let Some(key) = choice.key {
        text += &format!("{key}  ");
    }
    text += &choice.label;
    let label = span(&text, theme::PLAIN);
    if width(&label.content) + width(&choice.detail) + 3 <= usize::from(row.width) {
        let style = if is_selected {
            theme::PLAIN
        } else {
            theme::DIM
        };
        let detail = span(&format!("{} ", choice.detail), style);
        frame.render_widget(Line::from(detail).right_aligned(), row);
    }
    frame.render_widget(label, row);
    if is_selected {
        frame.buffer_mut().set_style(row, theme::SELECTED);
    }
}
