//! Styles. They use the terminal's own foreground and palette, so light and dark both work,
//! and every state also has a mark or a word.

use ratatui::style::{Color, Modifier, Style};

pub const PLAIN: Style = Style::new();
pub const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const ACCENT: Style = STRONG.fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const WARNING: Style = Style::new().fg(Color::Magenta);
pub const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const ERROR_SPAN: Style = BAD.add_modifier(Modifier::UNDERLINED);
pub const SELECTED_ERROR: Style = BAD
    .add_modifier(Modifier::REVERSED)
    .add_modifier(Modifier::BOLD);
pub const REMOVED: Style = DIM.fg(Color::Reset).add_modifier(Modifier::ITALIC);
pub const MENDED: Style = WARNING.add_modifier(Modifier::ITALIC);
pub const UNSURE: Style = Style::new()
    .fg(Color::Yellow)
    .add_modifier(Modifier::ITALIC);
pub const UNLIKELY: Style = STRONG.fg(Color::Black).bg(Color::Yellow);
pub const KEY: Style = Style::new().fg(Color::Cyan);
pub const STRING: Style = GOOD;
pub const LITERAL: Style = WARNING;

/// The style of a verdict or a diff line, from the mark that it begins with.
pub fn of_mark(text: &str) -> Style {
    match text.trim_start().chars().next() {
        Some('✓' | '+' | '▲') => GOOD,
        Some('✗' | '-' | '▼') => BAD,
        Some('⚠' | '~' | '?') => WARNING,
        Some('─') => STRONG,
        _ => PLAIN,
    }
}

/// For `NO_COLOR`. Crossterm's own way of dropping colours also cancels reverse video.
pub fn strip_colours(buffer: &mut ratatui::buffer::Buffer) {
    for cell in &mut buffer.content {
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}
