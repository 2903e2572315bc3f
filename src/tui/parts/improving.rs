//! A search for a better task, while it is under way.

use super::Ticket;
use crate::score;
use crate::wording::tr;

#[derive(Default)]
pub struct Improving {
    running: Option<Ticket>,
    budget: u64,
    calls: u64,
    stage: String,
    log: Vec<String>,
}

impl Improving {
    pub fn start(ticket: Ticket, budget: u64) -> Self {
        Self {
            running: Some(ticket),
            budget,
            stage: tr!("Starting"),
            ..Self::default()
        }
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn awaits(&self, ticket: Ticket) -> bool {
        self.running == Some(ticket)
    }

    pub fn set_calls(&mut self, calls: u64) {
        self.calls = calls;
    }

    pub fn set_stage(&mut self, stage: String) {
        self.stage = stage;
    }

    pub fn note(&mut self, line: String) {
        self.log.push(line);
    }

    pub fn status(&self) -> String {
        let bar = score::bar(score::share(self.calls as usize, self.budget as usize), 10);
        tr!(
            "{bar} {calls}/{budget} calls · {stage}",
            bar,
            calls = self.calls,
            budget = self.budget,
            stage = self.stage
        )
    }

    /// What has been tried, the latest first.
    pub fn page(&self) -> String {
        let mut text = tr!(
            "{status}\n\nAny key hides this, and I shows it. Esc then stops the search.\n\n",
            status = self.status()
        );
        for line in self.log.iter().rev() {
            text += &format!("{line}\n");
        }
        text
    }
}
