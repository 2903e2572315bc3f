//! What a tap prints as it closes.

use crate::repair::{Outcome, Run};
use crate::score::{self, Effort};
use crate::text::{clip, inert};
use crate::wording::{counted, shown, tr};
use std::collections::HashMap;
use std::fmt;

/// Models can invent keys without end.
const MOST_PATHS: usize = 2000;
const TOP_PATHS: usize = 5;
const PATH_CHARS: usize = 80;

#[derive(Debug, Default)]
pub struct TapSummary {
    pub calls: usize,
    /// Plain chat, and calls to the app's other tools.
    pub(super) other_calls: usize,
    pub runs: usize,
    first_try: usize,
    after_cleanup: usize,
    repaired: usize,
    failed: usize,
    provider_errors: usize,
    unchecked: usize,
    /// How many errors there were at each folded path.
    paths: HashMap<String, usize>,
    /// What went wrong as the last runs were written.
    pub(super) warnings: Vec<String>,
}

impl TapSummary {
    pub(super) fn add(&mut self, run: &Run) {
        self.runs += 1;
        *self.counter_for(run) += 1;
        for issue in run.attempts.iter().flat_map(|attempt| &attempt.issues) {
            let path = clip(&score::folded(issue), PATH_CHARS).into_owned();
            if self.paths.len() < MOST_PATHS || self.paths.contains_key(&path) {
                *self.paths.entry(path).or_default() += 1;
            }
        }
    }

    fn counter_for(&mut self, run: &Run) -> &mut usize {
        if run.outcome == Outcome::ProviderError {
            return &mut self.provider_errors;
        }
        if run.outcome == Outcome::Cancelled || run.attempts.is_empty() {
            return &mut self.unchecked;
        }
        match Effort::of(run) {
            Effort::FirstTry => &mut self.first_try,
            Effort::AfterCleanup => &mut self.after_cleanup,
            Effort::AfterRepair => &mut self.repaired,
            Effort::Failed => &mut self.failed,
        }
    }

    fn outcomes(&self) -> String {
        let mut parts = vec![
            tr!("{first_try} valid at first try", first_try = self.first_try),
            tr!("{repaired} repaired", repaired = self.repaired),
            tr!("{failed} failed", failed = self.failed),
        ];
        if self.provider_errors > 0 {
            parts.push(shown(counted!(self.provider_errors, "provider error")));
        }
        if self.unchecked > 0 {
            parts.push(tr!("{unchecked} not checked", unchecked = self.unchecked));
        }
        parts.join(" · ")
    }

    /// As in `stats`, where outages say nothing about a prompt.
    fn repair_rate(&self) -> Option<String> {
        let needing = self.repaired + self.failed;
        let judged = self.first_try + self.after_cleanup + needing;
        if judged == 0 {
            return None;
        }
        let percent = 100.0 * score::share(needing, judged);
        let judged = counted!(judged, "run");
        Some(tr!(
            "repair rate {percent}% ({needing} of {judged} needed a repair)",
            percent = format!("{percent:.0}"),
            needing,
            judged
        ))
    }

    fn top_paths(&self) -> Option<String> {
        let mut paths = Vec::new();
        for (path, errors) in score::top(&self.paths, TOP_PATHS) {
            let path = score::readable(&path).replace('\n', " ");
            paths.push(format!("{path} ×{errors}"));
        }
        if paths.is_empty() {
            return None;
        }
        Some(tr!("top error paths: {paths}", paths = paths.join(", ")))
    }
}

impl fmt::Display for TapSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for warning in &self.warnings {
            lines.push(tr!("warning: {warning}", warning));
        }
        let mut totals = shown(format_args!(
            "{} · {}",
            counted!(self.calls, "call"),
            counted!(self.runs, "run")
        ));
        if self.other_calls > 0 {
            let others = counted!(self.other_calls, "call");
            totals += &tr!(" · {others} for chat or other tools", others);
        }
        lines.push(totals);
        if self.runs > 0 {
            lines.push(self.outcomes());
        }
        if self.after_cleanup > 0 {
            lines.push(tr!(
                "{after_cleanup} valid only after reask's cleanup, which your app may reject",
                after_cleanup = self.after_cleanup
            ));
        }
        lines.extend(self.repair_rate());
        lines.extend(self.top_paths());
        formatter.write_str(&inert(&lines.join("\n")))
    }
}
