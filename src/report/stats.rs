//! The repair rate over time, as a chart in text.

use crate::history::stats::{Rates, RunGroup, Stats};
use crate::score::{self, readable};
use crate::text::count;

const DAYS_CHARTED: usize = 14;
const BAR_WIDTH: usize = 20;

pub fn chart(stats: &Stats) -> String {
    let mut out = String::new();
    for group in &stats.groups {
        out += &group_chart(group);
        out += "\n";
    }
    for alert in &stats.alerts {
        out += &format!("ALERT {alert}\n");
    }
    out
}

fn group_chart(group: &RunGroup) -> String {
    let mut out = format!(
        "{} · prompt {} · {}\n",
        group.task, group.prompt_version, group.model
    );
    out += &format!(
        "  {:<10} {:<25} {:>7} {:>7} {:>9}\n",
        "", "repair rate", "runs", "failed", "attempts"
    );
    let older_days = group.days.len().saturating_sub(DAYS_CHARTED);
    for (day, rates) in group.days.iter().skip(older_days) {
        out += &row(day, rates);
    }
    out += &row("in all", &group.total);
    for top in &group.top_paths {
        out += &format!(
            "  {:>10} {}\n",
            count(top.count, "run"),
            readable(&top.path)
        );
    }
    if let Some(advice) = &group.advice {
        out += &format!("  {advice}\n");
    }
    out
}

fn row(name: &str, rates: &Rates) -> String {
    let attempts = match rates.attempts_to_success {
        Some(mean) => format!("{mean:.2}"),
        None => "–".into(),
    };
    format!(
        "  {name:<10} {} {:>3.0}% {:>7} {:>7} {attempts:>9}\n",
        score::bar(rates.repair_rate, BAR_WIDTH),
        rates.repair_rate * 100.0,
        rates.runs,
        rates.failed
    )
}
