//! The repair rate over time, as a chart in text.

use crate::history::stats::{Rates, RunGroup, Stats};
use crate::score::{self, readable};
use crate::text::width;
use crate::wording::{counted, shown, tr};

const DAYS_CHARTED: usize = 14;
const NAME_WIDTH: usize = 10;
const BAR_WIDTH: usize = 20;

pub fn chart(stats: &Stats) -> String {
    let mut out = String::new();
    for group in &stats.groups {
        out += &group_chart(group);
        out += "\n";
    }
    for alert in &stats.alerts {
        out += &tr!("ALERT {alert}\n", alert);
    }
    out
}

fn group_chart(group: &RunGroup) -> String {
    let mut out = tr!(
        "{task} · prompt {prompt_version} · {model}\n",
        task = group.task,
        prompt_version = group.prompt_version,
        model = group.model
    );
    // One message, since its headings must be as wide as the columns below.
    out += &tr!("             repair rate                  runs  failed  attempts\n");
    let older_days = group.days.len().saturating_sub(DAYS_CHARTED);
    for (day, rates) in group.days.iter().skip(older_days) {
        out += &row(day, rates);
    }
    out += &row(&tr!("in all"), &group.total);
    for top in &group.top_paths {
        out += &format!(
            "  {:>10} {}\n",
            shown(counted!(top.count, "run")),
            readable(&top.path)
        );
    }
    if let Some(advice) = &group.advice {
        out += &format!("  {}\n", shown(advice));
    }
    out
}

fn row(name: &str, rates: &Rates) -> String {
    let attempts = match rates.attempts_to_success {
        Some(mean) => format!("{mean:.2}"),
        None => "–".into(),
    };
    let gap = " ".repeat(NAME_WIDTH.saturating_sub(width(name)));
    format!(
        "  {name}{gap} {} {:>3.0}% {:>7} {:>7} {attempts:>9}\n",
        score::bar(rates.repair_rate, BAR_WIDTH),
        rates.repair_rate * 100.0,
        rates.runs,
        rates.failed
    )
}
