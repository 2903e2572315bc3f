//! The input's attachments, above its text: a list, and the images in half blocks.

use super::{span, wrap};
use crate::task::{Attachment, Whereabouts};
use crate::text::width;
use crate::tui::app::App;
use crate::tui::parts::{ImagePreview, Thumbnail};
use crate::tui::tabs::Tab;
use crate::tui::theme;
use crate::wording::tr;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Style};

const HASH_SHOWN: usize = 8;
const LOWEST_PREVIEW: u16 = 2;

/// Draws at the top of `area`, and returns the rows used.
pub fn draw(frame: &mut Frame<'_>, app: &App, area: Rect) -> u16 {
    let area = area.inner(Margin::new(1, 0));
    if app.workspace.attachments().is_empty() || area.is_empty() {
        return 0;
    }
    let text = app.buffers[Tab::Input].text();
    let text_rows = wrap(text, area.width, usize::from(area.height / 3)).len() as u16;
    let room = area.height.saturating_sub(text_rows);

    let lines = list(app, area.width, room.into());
    for ((line, style), row) in lines.iter().zip(area.rows()) {
        frame.render_widget(span(line, *style), row);
    }
    let listed = lines.len() as u16;
    let below = Rect {
        y: area.y + listed,
        height: room - listed,
        ..area
    };
    listed + draw_previews(frame, app, below)
}

fn list(app: &App, columns: u16, most: usize) -> Vec<(String, Style)> {
    let attachments = app.workspace.attachments();
    let mut lines = Vec::new();
    for attachment in attachments {
        let name = format!("▪ {}", attachment.name);
        let facts = facts(attachment);
        if width(&name) + width(&facts) + 2 <= usize::from(columns) {
            lines.push((format!("{name}  {facts}"), theme::KEY));
        } else {
            lines.push((name, theme::KEY));
            lines.push((format!("  {facts}"), theme::DIM));
        }
        if matches!(attachment.whereabouts, Whereabouts::NotKept) {
            lines.push((tr!("  its bytes are not stored"), theme::WARNING));
        } else if let Some(ImagePreview::Missing(reason)) = app.previews.of(attachment) {
            lines.push((tr!("  no preview: {reason}", reason), theme::DIM));
        }
    }
    if lines.len() > most {
        lines.truncate(most.saturating_sub(1));
        let rest = tr!(
            "… {total} attached in all; z zooms",
            total = attachments.len()
        );
        lines.push((rest, theme::DIM));
        lines.truncate(most);
    }
    lines
}

fn facts(attachment: &Attachment) -> String {
    let size = match attachment.size {
        bytes @ ..1000 => format!("{bytes} B"),
        bytes @ ..1_000_000 => format!("{} kB", bytes / 1000),
        bytes => format!("{:.1} MB", bytes as f64 / 1e6),
    };
    let hash: String = attachment.sha256.chars().take(HASH_SHOWN).collect();
    format!("{} {size} {hash}", attachment.media_type)
}

/// Side by side. Returns the rows used.
fn draw_previews(frame: &mut Frame<'_>, app: &App, area: Rect) -> u16 {
    let mut thumbnails = Vec::new();
    for attachment in app.workspace.attachments() {
        if let Some(ImagePreview::Ready(thumbnail)) = app.previews.of(attachment) {
            thumbnails.push(thumbnail);
        }
    }
    if thumbnails.is_empty() || area.height < LOWEST_PREVIEW {
        return 0;
    }
    let share = (usize::from(area.width) + 1) / thumbnails.len();
    let mut x = area.x;
    let mut rows = 0;
    for thumbnail in thumbnails {
        let small = thumbnail.within(share.saturating_sub(1), 2 * usize::from(area.height));
        let height = small.height.div_ceil(2) as u16;
        let place = Rect::new(x, area.y, small.width as u16, height).intersection(area);
        draw_half_blocks(frame, &small, place);
        x = place.right().saturating_add(1);
        rows = rows.max(place.height);
    }
    rows
}

/// A cell is about twice as high as wide, so it shows two pixels.
fn draw_half_blocks(frame: &mut Frame<'_>, image: &Thumbnail, area: Rect) {
    let colour = |x: usize, y: usize| match image.pixels.get(y * image.width + x) {
        Some(&[red, green, blue]) => Color::Rgb(red, green, blue),
        None => Color::Reset,
    };
    for position in area.positions() {
        let x = usize::from(position.x - area.x);
        let y = 2 * usize::from(position.y - area.y);
        if let Some(cell) = frame.buffer_mut().cell_mut(position) {
            cell.set_char('▀')
                .set_fg(colour(x, y))
                .set_bg(colour(x, y + 1));
        }
    }
}
