//! A key, as the command table names it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    /// With its letter in upper case.
    Ctrl(char),
    F(u8),
    Enter,
    Esc,
    Tab,
    ShiftTab,
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Delete,
    Home,
    End,
    /// No command has it.
    Other,
}

impl Key {
    /// Whether it is a command even while the user types.
    pub fn works_in_editor(self) -> bool {
        matches!(
            self,
            Self::Ctrl(_) | Self::F(_) | Self::Tab | Self::ShiftTab | Self::Esc
        )
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let is_chord = event
            .modifiers
            .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        match event.code {
            KeyCode::Char(letter) if event.modifiers == KeyModifiers::CONTROL => {
                Self::Ctrl(letter.to_ascii_uppercase())
            }
            KeyCode::Char(letter) if !is_chord => Self::Char(letter),
            KeyCode::F(number) => Self::F(number),
            KeyCode::Enter => Self::Enter,
            KeyCode::Esc => Self::Esc,
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::ShiftTab,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            KeyCode::Delete => Self::Delete,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Char(' ') => "Space",
            Self::Char(letter) => return write!(formatter, "{letter}"),
            Self::Ctrl(letter) => return write!(formatter, "Ctrl+{letter}"),
            Self::F(number) => return write!(formatter, "F{number}"),
            Self::Enter => "Enter",
            Self::Esc => "Esc",
            Self::Tab => "Tab",
            Self::ShiftTab => "Shift+Tab",
            Self::Left => "←",
            Self::Right => "→",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::PageUp => "PgUp",
            Self::PageDown => "PgDn",
            Self::Delete => "Del",
            Self::Home => "Home",
            Self::End => "End",
            Self::Other => "",
        };
        formatter.write_str(name)
    }
}
