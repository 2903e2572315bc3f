//! Help and dialogs, over the rest.

use super::{draw_scrolled, frame_block, span};
use crate::text::width;
use crate::tui::app::dialog::Dialog;
use crate::tui::app::{App, Target};
use crate::tui::theme;
use crate::tui::widget::text_view::Look;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Clear};

const WIDEST: u16 = 96;
const ITEMS_SHOWN: usize = 14;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, screen: Rect) {
    if let Some(help) = &mut app.help {
        let inner = open(frame, screen, "Help", screen.height);
        draw_scrolled(
            frame,
            help,
            inner,
            Look {
                has_signs: true,
                ..Look::default()
            },
        );
    }
    if let Some(dialog) = &mut app.dialog {
        self::dialog(frame, dialog, screen, &mut app.targets);
    }
}

/// Clears and frames a box in the middle, and returns its inside.
fn open(frame: &mut Frame<'_>, screen: Rect, title: &str, inner_height: u16) -> Rect {
    let area = screen.centered(
        Constraint::Length(screen.width.saturating_sub(2).min(WIDEST)),
        Constraint::Length(inner_height.saturating_add(2)),
    );
    // A wide character that straddles the left border would hide it.
    for y in (area.top()..area.bottom()).filter(|_| area.x > 0) {
        if let Some(cell) = frame
            .buffer_mut()
            .cell_mut((area.x - 1, y))
            .filter(|cell| width(cell.symbol()) > 1)
        {
            cell.set_symbol(" ");
        }
    }
    let block = frame_block(true).title(span(&format!(" {title} "), theme::ACCENT));
    let inner = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inner
}

fn dialog(
    frame: &mut Frame<'_>,
    dialog: &mut Dialog,
    screen: Rect,
    targets: &mut Vec<(Rect, Target)>,
) {
    let preview_height = match dialog.has_previews() {
        false => 0,
        true if dialog.has_long_previews() => screen.height / 2,
        true => 4,
    };
    let (query_height, list_height) = (
        u16::from(dialog.query.is_some()),
        (dialog.items.len().min(ITEMS_SHOWN) as u16)
            .min(screen.height.saturating_sub(preview_height + 3).max(1)),
    );
    let inner = open(
        frame,
        screen,
        &dialog.title,
        query_height + list_height + preview_height,
    );
    let [query, list, preview] = Layout::vertical([
        Constraint::Length(query_height),
        Constraint::Length(list_height),
        Constraint::Fill(1),
    ])
    .areas(inner);
    if let Some(buffer) = &mut dialog.query {
        let [prompt, field] =
            Layout::horizontal([Constraint::Length(3), Constraint::Fill(1)]).areas(query);
        frame.render_widget(span(" › ", theme::ACCENT), prompt);
        buffer.draw(
            frame,
            field,
            Look {
                has_cursor: true,
                ..Look::default()
            },
        );
    }
    if dialog.matching.is_empty() {
        frame.render_widget(
            span(
                if dialog.takes_text() {
                    "   Enter uses what you typed."
                } else {
                    "   Nothing matches."
                },
                theme::DIM,
            ),
            list,
        );
    }
    let first = (dialog.selected + 1).saturating_sub(list.height.into());
    for ((position, index), row) in dialog
        .matching
        .iter()
        .enumerate()
        .skip(first)
        .zip(list.rows())
    {
        let (item, is_selected) = (&dialog.items[*index], position == dialog.selected);
        let key = item.key.map(|key| format!("{key}  ")).unwrap_or_default();
        let label = span(
            &format!(
                " {} {key}{}",
                if is_selected { "▶" } else { " " },
                item.label
            ),
            theme::PLAIN,
        );
        if width(&label.content) + width(&item.detail) + 3 <= usize::from(row.width) {
            frame.render_widget(
                Line::from(span(
                    &format!("{} ", item.detail),
                    if is_selected {
                        theme::PLAIN
                    } else {
                        theme::DIM
                    },
                ))
                .right_aligned(),
                row,
            );
        }
        frame.render_widget(label, row);
        frame.buffer_mut().set_style(
            row,
            if is_selected {
                theme::SELECTED
            } else {
                theme::PLAIN
            },
        );
        targets.push((row, Target::Item(position)));
    }
    let rule = Block::new().borders(Borders::TOP).border_style(theme::DIM);
    let inside = rule.inner(preview);
    frame.render_widget(rule, preview);
    draw_scrolled(
        frame,
        &mut dialog.preview,
        inside,
        Look {
            has_signs: true,
            ..Look::default()
        },
    );
}
