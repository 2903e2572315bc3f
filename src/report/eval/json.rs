//! An eval's results as JSON.

use super::{Matchup, NamedTally, Results};
use crate::score::tally::Tally;
use crate::score::{self, Effort, interval};
use serde_json::{Value, json};

const TOP_PATHS: usize = 20;

pub fn render(results: &Results<'_>) -> Value {
    let variants: Value = results.named_variants().iter().map(variant).collect();
    let baseline: Value = results.named_baseline().iter().map(variant).collect();
    let changes: Value = results.matchups().iter().map(change).collect();
    json!({
        "variants": variants,
        "baseline": baseline,
        "changes": changes,
        "incomplete": results.incomplete,
    })
}

fn variant(named: &NamedTally<'_>) -> Value {
    let tally = named.tally;
    let (right, expected) = tally.right();
    json!({
        "name": named.name,
        "task": tally.variant.task,
        "model": tally.variant.model,
        "mode": tally.variant.mode,
        "strategy": tally.variant.strategy,
        "cases": tally.rows.len(),
        "first_try": tally.with_effort(Effort::FirstTry),
        "after_cleanup": tally.with_effort(Effort::AfterCleanup),
        "after_repair": tally.with_effort(Effort::AfterRepair),
        "failed": tally.with_effort(Effort::Failed),
        "correct": right,
        "with_expect": expected,
        "intervals": intervals(tally),
        "damaged": tally.damaged,
        "doubtful": doubtful(tally),
        "calls": tally.total(|row| row.calls.into()),
        "tokens": tally.total(|row| row.tokens),
        "cost": tally.cost,
        "latency_ms": {"median": tally.latency_ms(50), "p95": tally.latency_ms(95)},
        "attempts": tally.histogram(),
        "top_paths": top_paths(tally),
        "fields": fields(tally),
    })
}

fn intervals(tally: &Tally) -> Value {
    let mut intervals = json!({"correct": null});
    let (right, expected) = tally.right();
    if expected > 0 {
        intervals["correct"] = json!(interval(right, expected));
    }
    for effort in Effort::ALL {
        let count = tally.with_effort(effort);
        intervals[effort.to_string()] = json!(interval(count, tally.rows.len()));
    }
    intervals
}

fn doubtful(tally: &Tally) -> Value {
    let warnings = tally.warnings().into_iter();
    warnings
        .map(|(id, warning)| json!({"id": id, "warning": warning}))
        .collect()
}

fn top_paths(tally: &Tally) -> Value {
    score::top(&tally.paths, TOP_PATHS)
        .into_iter()
        .map(|(path, count)| json!({"path": path, "count": count}))
        .collect()
}

fn fields(tally: &Tally) -> Value {
    let mut fields = Vec::new();
    for (path, field) in &tally.fields {
        fields.push(json!({"path": path, "correct": field.right, "expected": field.expected}));
    }
    fields.into()
}

fn change(matchup: &Matchup<'_>) -> Value {
    json!({
        "variant": matchup.variant,
        "against": matchup.against,
        "better": matchup.comparison.better,
        "worse": matchup.comparison.worse,
        "in_common": matchup.comparison.in_common,
    })
}
