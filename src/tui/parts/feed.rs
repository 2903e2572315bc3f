//! Runs that the workbench did not make: those of a live tap, or of a file of records.

use crate::repair::Run;
use crate::tui::action::Direction;
use std::collections::{BTreeMap, VecDeque};

/// The oldest runs go once there are more than this, or once their texts and files are larger.
pub const RUNS_KEPT: usize = 1000;
const BYTES_KEPT: u64 = 64 << 20;
const WARNINGS_KEPT: usize = 20;

#[derive(Default)]
pub struct Feed {
    /// What an app must set to reach the tap. Nothing, where no tap is open.
    variables: Option<Vec<(String, String)>>,
    /// By the numbers that their source gave them.
    runs: BTreeMap<usize, Run>,
    bytes: u64,
    dropped: usize,
    last_dropped: Option<usize>,
    calls: usize,
    /// The run that has the panes. Nothing, while they hold the user's own work.
    shown: Option<usize>,
    has_shown_grown: bool,
    is_following: bool,
    /// The latest, newest first.
    warnings: VecDeque<String>,
    warning_count: usize,
}

impl Feed {
    pub fn of_tap(variables: Vec<(String, String)>) -> Self {
        Self {
            variables: Some(variables),
            is_following: true,
            ..Self::default()
        }
    }

    /// Of a file whose first runs were not read.
    pub fn after(dropped: usize) -> Self {
        Self {
            dropped,
            ..Self::default()
        }
    }

    pub fn is_tap(&self) -> bool {
        self.variables.is_some()
    }

    /// As a shell takes them.
    pub fn exports(&self) -> String {
        let mut lines = String::new();
        for (name, value) in self.variables.iter().flatten() {
            let value = shlex::try_quote(value).unwrap_or_default();
            lines += &format!("export {name}={value}\n");
        }
        lines
    }

    /// Takes a new run, or a later version of one.
    pub fn put(&mut self, number: usize, run: Run) {
        if !self.runs.contains_key(&number) && Some(number) <= self.last_dropped {
            self.calls += 1;
            return;
        }
        self.calls += run.calls().count();
        self.bytes += weight(&run);
        if let Some(earlier) = self.runs.insert(number, run) {
            self.calls -= earlier.calls().count();
            self.bytes -= weight(&earlier);
        }
        self.has_shown_grown |= self.shown == Some(number);
        while self.runs.len() > RUNS_KEPT || self.bytes > BYTES_KEPT {
            let Some(oldest) = self.oldest_to_spare() else {
                break;
            };
            if let Some(run) = self.runs.remove(&oldest) {
                self.bytes -= weight(&run);
            }
            self.dropped += 1;
            self.last_dropped = self.last_dropped.max(Some(oldest));
        }
    }

    fn oldest_to_spare(&self) -> Option<usize> {
        let needed = [self.shown, self.newest()];
        self.numbers()
            .find(|number| !needed.contains(&Some(*number)))
    }

    /// Oldest first.
    pub fn numbers(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.runs.keys().copied()
    }

    pub fn run(&self, number: usize) -> Option<&Run> {
        self.runs.get(&number)
    }

    pub fn newest(&self) -> Option<usize> {
        self.numbers().next_back()
    }

    /// The run beside the one on screen. From the user's own work, that is the newest.
    pub fn beside_shown(&self, direction: Direction) -> Option<usize> {
        let Some(shown) = self.shown else {
            return self.newest();
        };
        match direction {
            Direction::Back => self.numbers().rfind(|number| *number < shown),
            Direction::Forward => self.numbers().find(|number| *number > shown),
        }
    }

    /// A run's place among all that have come, from 1.
    pub fn ordinal(&self, number: usize) -> usize {
        self.dropped + self.runs.range(..=number).count()
    }

    pub fn run_count(&self) -> usize {
        self.dropped + self.runs.len()
    }

    pub fn dropped(&self) -> usize {
        self.dropped
    }

    pub fn call_count(&self) -> usize {
        self.calls
    }

    pub fn shown(&self) -> Option<usize> {
        self.shown
    }

    /// To look at the newest run is to follow the tap.
    pub fn note_shown(&mut self, number: usize) {
        self.shown = Some(number);
        self.has_shown_grown = false;
        self.is_following = self.is_tap() && self.shown == self.newest();
    }

    /// The run on screen, if it has changed since it was last asked for.
    pub fn take_grown(&mut self) -> Option<&Run> {
        if !std::mem::take(&mut self.has_shown_grown) {
            return None;
        }
        self.run(self.shown?)
    }

    /// Leaves the panes to the user's own work.
    pub fn let_go(&mut self) {
        self.shown = None;
        self.is_following = false;
    }

    pub fn is_following(&self) -> bool {
        self.is_following
    }

    pub fn set_following(&mut self, is_following: bool) {
        self.is_following = is_following;
    }

    pub fn warn(&mut self, warning: String) {
        self.warning_count += 1;
        self.warnings.push_front(warning);
        self.warnings.truncate(WARNINGS_KEPT);
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.warnings.iter()
    }

    pub fn warning_count(&self) -> usize {
        self.warning_count
    }
}

/// Roughly the memory that a run takes. Each text is held once more, in what went over the wire.
fn weight(run: &Run) -> u64 {
    let mut text_bytes = run.input.len();
    let mut file_bytes = 0;
    for call in run.calls() {
        text_bytes += call.raw.len();
        for message in &call.messages {
            text_bytes += message.text.len();
            for attachment in &message.attachments {
                file_bytes += attachment.bytes().map_or(0, <[u8]>::len);
            }
        }
    }
    if let Some(task) = &run.task {
        text_bytes += task.schema.len();
    }
    (2 * text_bytes + file_bytes) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_runs_go_but_not_the_one_on_screen() {
        let mut feed = Feed::of_tap(Vec::new());
        feed.put(0, Run::default());
        feed.note_shown(0);
        for number in 1..RUNS_KEPT + 50 {
            feed.put(number, Run::default());
        }
        assert_eq!(feed.numbers().count(), RUNS_KEPT);
        assert_eq!(feed.beside_shown(Direction::Forward), Some(51));
        feed.put(7, Run::default());
        assert_eq!(feed.run_count(), RUNS_KEPT + 50);

        let large = Run {
            input: "x".repeat(BYTES_KEPT as usize),
            ..Run::default()
        };
        feed.put(9999, large);
        assert_eq!(feed.numbers().collect::<Vec<_>>(), [0, 9999]);
    }
}
