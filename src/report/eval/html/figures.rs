//! The numbers above the cases, ready for the template. Lengths are percentages of a chart's width.

use super::sheet::{Judgement, path_name};
use super::{PageSide, setup};
use crate::named::Named;
use crate::score::tally::{CaseScore, Tally};
use crate::score::{self, Effort, interval, share};
use crate::text;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};

const PATHS_SHOWN: usize = 10;
const FIELDS_SHOWN: usize = 200;
const NO_FIGURE: &str = "–";

pub fn of(sides: &[PageSide<'_>]) -> Value {
    json!({
        "title": title(sides),
        "date": date(sides),
        "sides": sides.iter().map(side).collect::<Value>(),
        "comparisons": comparisons(sides),
        "rates": rates(sides),
        "totals": totals(sides),
        "attempts": attempts(sides),
        "errors": errors(sides),
        "fields": fields(sides),
    })
}

fn title(sides: &[PageSide<'_>]) -> String {
    let mut names = Vec::new();
    for side in sides {
        let name = side.tally.variant.task.as_str();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(", ")
}

fn date(sides: &[PageSide<'_>]) -> Option<String> {
    let times = sides.iter().filter_map(|side| side.sheets.last_started);
    Some(times.max()?.strftime("%Y-%m-%d %H:%M UTC").to_string())
}

fn side(side: &PageSide<'_>) -> Value {
    json!({
        "name": side.name,
        "variant": side.tally.variant.to_string(),
        "runs": text::count(side.tally.rows.len(), "run"),
        "setup": setup::parts(side.sheets),
    })
}

fn comparisons(sides: &[PageSide<'_>]) -> Vec<Value> {
    let mut comparisons = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        let Some(against) = side.against else {
            continue;
        };
        let other = &sides[against];
        let comparison = side.tally.against(other.tally);
        let test = comparison.test;
        let reading = if comparison.in_common == 0 {
            "apart"
        } else if test.fixed + test.broken == 0 {
            "same"
        } else if test.may_be_noise() {
            "noise"
        } else if test.shows_gain() {
            "gain"
        } else {
            "loss"
        };
        comparisons.push(json!({
            "side": index,
            "against": against,
            "in_common": text::count(comparison.in_common, "case"),
            "fixed": test.fixed,
            "broken": test.broken,
            "reading": reading,
            "chance": test.p_in_words(),
            "differences": setup::differences(other.sheets, side.sheets),
        }));
    }
    comparisons
}

fn judgement(row: &CaseScore) -> Judgement {
    Judgement::of(row.effort, row.is_right)
}

fn each(sides: &[PageSide<'_>], figure: impl Fn(&Tally) -> Value) -> Value {
    sides.iter().map(|side| figure(side.tally)).collect()
}

fn length(share: f64) -> String {
    format!("{:.2}", share * 100.0)
}

fn rates(sides: &[PageSide<'_>]) -> Vec<Value> {
    let mut rates = Vec::new();
    if sides.iter().any(|side| side.tally.right().1 > 0) {
        let right = |tally: &Tally| {
            let (right, labelled) = tally.right();
            rate(right, labelled)
        };
        let wrong = |tally: &Tally| {
            let wrong = tally.count(|row| judgement(row) == Judgement::Wrong);
            rate(wrong, tally.right().1)
        };
        rates.push(json!({"name": "right", "sides": each(sides, right)}));
        rates.push(json!({"name": "wrong", "sides": each(sides, wrong)}));
    }
    for effort in [
        Effort::Failed,
        Effort::FirstTry,
        Effort::AfterCleanup,
        Effort::AfterRepair,
    ] {
        let figure = |tally: &Tally| rate(tally.with_effort(effort), tally.rows.len());
        rates.push(json!({"name": effort, "sides": each(sides, figure)}));
    }
    rates
}

fn rate(count: usize, total: usize) -> Value {
    if total == 0 {
        return Value::Null;
    }
    let (low, high) = interval(count, total);
    json!({
        "count": count,
        "total": total,
        "percent": percent(count, total),
        "interval": format!("{:.0}–{:.0}%", low * 100.0, high * 100.0),
        "at": length(share(count, total)),
        "low": length(low),
        "high": length(high),
    })
}

/// Only all is 100%, and only none is 0%.
fn percent(count: usize, total: usize) -> String {
    let rounded = (share(count, total) * 100.0).round();
    if rounded >= 100.0 && count < total {
        return ">99%".into();
    }
    if rounded <= 0.0 && count > 0 {
        return "<1%".into();
    }
    format!("{rounded}%")
}

fn totals(sides: &[PageSide<'_>]) -> Vec<Value> {
    let mut rows = Vec::new();
    // A row that no side has a figure for is left out.
    let mut row = |name: &str, figure: &dyn Fn(&PageSide<'_>) -> Option<String>| {
        let figures: Vec<Option<String>> = sides.iter().map(figure).collect();
        if figures.iter().any(Option::is_some) {
            let shown = figures
                .iter()
                .map(|one| one.as_deref().unwrap_or(NO_FIGURE));
            rows.push(json!({"name": name, "sides": shown.collect::<Value>()}));
        }
    };
    let unless_zero = |count: usize| (count > 0).then(|| count.to_string());
    row("f1", &|side| Some(format!("{:.2}", side.tally.f1()?)));
    row("damaged", &|side| Some(side.tally.damaged.to_string()));
    row("lasting", &|side| {
        let runs = side.sheets.runs.iter();
        Some(
            runs.filter(|run| !run.damage.is_empty())
                .count()
                .to_string(),
        )
    });
    row("doubtful", &|side| {
        unless_zero(side.tally.count(|row| row.warning.is_some()))
    });
    row("calls", &|side| {
        Some(side.tally.total(|row| row.calls.into()).to_string())
    });
    row("shared", &|side| unless_zero(side.tally.shared_calls));
    row("tokens", &|side| {
        Some(side.tally.total(|row| row.tokens).to_string())
    });
    row("cost", &|side| Some(format!("{:.4}", side.tally.cost?)));
    row("median", &|side| {
        Some(text::duration(side.tally.latency_ms(50)))
    });
    row("p95", &|side| {
        Some(text::duration(side.tally.latency_ms(95)))
    });
    rows
}

/// How the runs ended that took each number of attempts.
fn attempts(sides: &[PageSide<'_>]) -> Vec<Value> {
    let mut numbers = BTreeSet::new();
    let mut most = 0;
    for side in sides {
        for (number, runs) in side.tally.histogram() {
            numbers.insert(number);
            most = most.max(runs);
        }
    }
    let mut groups = Vec::new();
    for number in numbers {
        let bars = each(sides, |tally| stacked_bar(tally, number, most));
        groups.push(json!({"name": text::count(number, "attempt"), "sides": bars}));
    }
    groups
}

fn stacked_bar(tally: &Tally, attempts: u32, most: usize) -> Value {
    let mut parts = Vec::new();
    let mut total = 0;
    for &ending in Judgement::ALL {
        let count = tally.count(|row| row.attempts == attempts && judgement(row) == ending);
        if count > 0 {
            parts.push(json!({
                "judgement": ending,
                "count": count,
                "start": length(share(total, most)),
                "length": length(share(count, most)),
            }));
        }
        total += count;
    }
    json!({"count": total, "parts": parts})
}

fn errors(sides: &[PageSide<'_>]) -> Value {
    let mut totals = HashMap::new();
    let mut most = 0;
    for (path, &count) in sides.iter().flat_map(|side| &side.tally.paths) {
        *totals.entry(path).or_default() += count;
        most = most.max(count);
    }
    let mut paths = Vec::new();
    for (path, _) in score::top(&totals, PATHS_SHOWN) {
        let bars = each(sides, |tally| {
            let count = tally.paths.get(path).copied().unwrap_or(0);
            json!({"count": count, "length": length(share(count, most))})
        });
        paths.push(json!({"name": path_name(path), "sides": bars}));
    }
    json!({"left_out": totals.len() - paths.len(), "paths": paths})
}

/// The most faults first.
fn fields(sides: &[PageSide<'_>]) -> Value {
    let mut faults = HashMap::new();
    for (path, field) in sides.iter().flat_map(|side| &side.tally.fields) {
        *faults.entry(path).or_default() += field.faults();
    }
    let mut paths = Vec::new();
    for (path, _) in score::top(&faults, FIELDS_SHOWN) {
        let scores = each(sides, |tally| match tally.fields.get(path) {
            Some(field) => json!({
                "right": field.right,
                "faults": [field.wrong, field.invented, field.missed],
                "f1": format!("{:.2}", field.f1()),
                "length": length(field.f1()),
            }),
            None => Value::Null,
        });
        paths.push(json!({"name": path_name(path), "sides": scores}));
    }
    json!({"left_out": faults.len() - paths.len(), "paths": paths})
}
