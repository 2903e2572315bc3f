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
        "examples": tally.variant.examples,
        "cases": tally.rows.len(),
        "first_try": tally.with_effort(Effort::FirstTry),
        "after_cleanup": tally.with_effort(Effort::AfterCleanup),
        "after_repair": tally.with_effort(Effort::AfterRepair),
        "failed": tally.with_effort(Effort::Failed),
        "correct": right,
        "with_expect": expected,
        "f1": tally.f1(),
        "wrong_cases": wrong_cases(tally),
        "intervals": intervals(tally),
        "damaged": tally.damaged,
        "doubtful": doubtful(tally),
        "calls": tally.total(|row| row.calls.into()),
        "shared_calls": tally.shared_calls,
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

fn wrong_cases(tally: &Tally) -> Value {
    let cases = tally.wrong_cases.values();
    cases
        .map(|(id, reason)| json!({"id": id, "reason": reason}))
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
        fields.push(json!({
            "path": path,
            "correct": field.correct(),
            "expected": field.expected,
            "wrong": field.wrong,
            "invented": field.invented,
            "missed": field.missed,
            "f1": field.f1(),
        }));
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
        "fixed": matchup.comparison.test.fixed,
        "broken": matchup.comparison.test.broken,
        "p_value": matchup.comparison.test.p_value(),
        "may_be_noise": matchup.comparison.test.may_be_noise(),
    })
}
