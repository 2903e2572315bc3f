//! What the provider would make of the next call, known before it is sent.

use super::Workspace;
use crate::repair::Loop;
use crate::task::{Attachment, TaskSpec};
use crate::tui::parts::Ticket;
use crate::wording::Phrase;

/// Building a request reads and encodes its files, so it is tried in the background.
#[derive(Default)]
pub struct Foresight {
    /// What was last tried. The wording is left out, so that typing a prompt tries nothing.
    subject: Option<(TaskSpec, Vec<Attachment>)>,
    ticket: Option<Ticket>,
    refusal: Option<Phrase>,
}

impl Workspace {
    /// The run that Run would begin, if its first request has yet to be tried.
    pub fn take_untried(&mut self, ticket: Ticket) -> Option<Loop> {
        let Some(unsent) = self.unsent() else {
            self.foresight = Foresight::default();
            return None;
        };
        let subject = Some((unworded(&unsent.job.task), self.attachments.clone()));
        if subject == self.foresight.subject {
            return None;
        }
        let untried = unsent.clone();
        self.foresight.subject = subject;
        self.foresight.ticket = Some(ticket);
        Some(untried)
    }

    /// Returns whether that is news.
    pub fn note_tried(&mut self, ticket: Ticket, refusal: Option<Phrase>) -> bool {
        let is_news = self.foresight.ticket == Some(ticket) && self.foresight.refusal != refusal;
        if is_news {
            self.foresight.refusal = refusal;
        }
        is_news
    }

    /// Why the next call would not be sent.
    pub fn refusal(&self) -> Option<&Phrase> {
        self.foresight.refusal.as_ref()
    }
}

fn unworded(task: &TaskSpec) -> TaskSpec {
    let mut task = task.clone();
    task.prompt.clear();
    task.system.clear();
    for turn in &mut task.messages {
        turn.content.clear();
    }
    task
}
