//! The call that is out.

use super::BranchId;
use crate::repair::{Ask, Attempt, Request, Trace};
use crate::tui::action::Pace;
use crate::tui::parts::Ticket;
use crate::wording::tr;
use tokio::sync::oneshot;

pub struct Flight {
    pub(super) ticket: Ticket,
    pub(super) branch: BranchId,
    pub(super) pace: Pace,
    request: Request,
    /// What has come so far, in the form that the panes show.
    so_far: Attempt,
    status: String,
    /// Where the reply goes, while the user is to paste one.
    paste: Option<oneshot::Sender<String>>,
}

impl Flight {
    pub(super) fn new(ticket: Ticket, branch: BranchId, pace: Pace, request: Request) -> Self {
        Self {
            ticket,
            branch,
            pace,
            so_far: Attempt::unfinished(request.clone(), Trace::default()),
            status: tr!("Waiting for {model}", model = request.model),
            request,
            paste: None,
        }
    }

    pub fn so_far(&self) -> &Attempt {
        &self.so_far
    }

    pub fn status(&self) -> &str {
        &self.status
    }

    pub fn set_status(&mut self, status: String) {
        self.status = status;
    }

    /// The request has gone out, perhaps again, so any text that came before is void.
    pub fn sent(&mut self, trace: Trace) {
        self.so_far = Attempt::unfinished(self.request.clone(), trace);
        self.status = tr!("Waiting for {model}", model = self.request.model);
    }

    pub fn received(&mut self, text: &str) {
        self.so_far.raw += text;
        self.status = tr!("Receiving from {model}", model = self.request.model);
    }

    pub fn await_paste(&mut self, reply: oneshot::Sender<String>) {
        let lead = match self.request.ask {
            Ask::First => String::new(),
            _ => tr!("That reply failed; F7 shows why. "),
        };
        self.status = tr!(
            "{lead}The request is copied. Paste the chat's reply, then press F5",
            lead
        );
        self.paste = Some(reply);
    }

    pub(super) fn awaits_paste(&self) -> bool {
        self.paste.is_some()
    }

    pub(super) fn submit_paste(&mut self, reply: String) {
        if let Some(sender) = self.paste.take() {
            // The call may have been cancelled in the meantime.
            let _ = sender.send(reply);
        }
    }
}
