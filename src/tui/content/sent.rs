//! The Sent tab: the conversation, with the examples marked.

use crate::issue::Span;
use crate::repair::{Message, transcript};
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widget::Mark;
use crate::wording::tr;
use std::borrow::Cow;

pub fn text(app: &App) -> Option<String> {
    let (text, _) = with_examples_placed(&messages(app)?);
    Some(text)
}

pub fn marks(app: &App) -> Vec<Mark> {
    let messages = messages(app).unwrap_or_default();
    if messages.iter().all(|turn| turn.example.is_none()) {
        return Vec::new();
    }
    let (_, examples) = with_examples_placed(&messages);
    let mark = |span| Mark::signed(span, theme::DIM, '◦');
    examples.into_iter().map(mark).collect()
}

/// Before any run, what a first call would send.
fn messages(app: &App) -> Option<Cow<'_, [Message]>> {
    match app.runs.attempt() {
        Some(attempt) => Some(Cow::Borrowed(&attempt.messages)),
        None => Some(Cow::Owned(app.workspace.unsent()?.opening())),
    }
}

fn with_examples_placed(messages: &[Message]) -> (String, Vec<Span>) {
    if messages.len() == 1 {
        return (transcript(messages), Vec::new());
    }
    let mut text = String::new();
    let mut examples = Vec::new();
    for turn in messages {
        if !text.is_empty() {
            text += "\n\n";
        }
        let start = text.len();
        match &turn.example {
            Some(id) => {
                text += &tr!(
                    "[{role}, example {id}]\n{text}",
                    role = turn.role,
                    id,
                    text = turn.text
                );
                examples.push(Span::new(start, text.len()));
            }
            None => text += &format!("[{}]\n{}", turn.role, turn.text),
        }
    }
    (text, examples)
}
