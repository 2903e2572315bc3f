//! The selected case, beside the list: its input, its answers, and all that is wrong with it.

use super::{diff, errors, wrong};
use crate::json;
use crate::repair::Run;
use crate::text::clip;
use crate::tui::parts::CaseBoard;
use crate::wording::{shown, tr};
use serde_json::Value;

/// A longer input would push the answer out of view. Enter shows all of it.
const INPUT_CHARS: usize = 220;
const VALUE_CHARS: usize = 2000;
const LINES_OF_A_KIND: usize = 50;
const NULLS_SPELLED_OUT: usize = 2;

pub fn describe(board: &CaseBoard) -> String {
    let Some(index) = board.selected_case() else {
        return String::new();
    };
    let case = &board.cases()[index];
    let mut lines = vec![tr!(
        "Input  {input}",
        input = on_one_line(&case.input, INPUT_CHARS)
    )];
    let run = board.run(index);
    if let Some(run) = run {
        lines.push(tr!("Now    {answer}", answer = answer(run)));
    }
    if let Some(before) = board.baseline().and_then(|batch| batch.run(index)) {
        lines.push(tr!("Was    {answer}", answer = earlier_answer(before, run)));
    }
    if let Some(run) = run {
        lines.extend(faults(board, run, case.expect.as_ref()));
    }
    if let Some(label) = &case.expect {
        lines.push(tr!("Label  {label}", label = value_line(label)));
    }
    lines.join("\n")
}

/// For the Diff tab of a case that was opened.
pub fn against_baseline(board: &CaseBoard, case: usize, now: &Run) -> Option<String> {
    let baseline = board.baseline()?;
    let before = baseline.run(case)?;
    let mut lines = vec![
        tr!("── Against {name}", name = baseline.note.name),
        tr!("Was {answer}", answer = earlier_answer(before, Some(now))),
    ];
    if let (Some(old), Some(new)) = (&before.value, &now.value) {
        lines.extend(diff::changed_values(old, new, &[]));
    }
    Some(lines.join("\n") + "\n")
}

pub fn answer(run: &Run) -> String {
    if let Some(value) = &run.value {
        return value_line(value);
    }
    match run.calls().last() {
        Some(last) if !last.raw.trim().is_empty() => {
            format!("✗ {}", on_one_line(&last.raw, INPUT_CHARS))
        }
        _ => format!(
            "✗ {}",
            on_one_line(&shown(run.reason_to_show()), VALUE_CHARS)
        ),
    }
}

fn earlier_answer(before: &Run, now: Option<&Run>) -> String {
    match (&before.value, now.and_then(|run| run.value.as_ref())) {
        (Some(old), Some(new)) if json::same(old, new) => tr!("the same"),
        _ => answer(before),
    }
}

fn faults(board: &CaseBoard, run: &Run, label: Option<&Value>) -> Vec<String> {
    let mut lines = Vec::new();
    let Some(last) = run.attempts.last() else {
        return lines;
    };
    for issue in last.issues.iter().take(LINES_OF_A_KIND) {
        lines.push(format!("✗ {issue}").replace('\n', " "));
    }
    let Some(value) = &run.value else {
        return lines;
    };
    if let (Some(job), Some(label)) = (board.job(), label) {
        let fields = job.checker.wrong_fields(label, value);
        for field in fields.iter().take(LINES_OF_A_KIND) {
            let words = wrong::describe(field, &fields);
            lines.push(format!("⚠ {}: {words}", field.path));
        }
    }
    for damage in run.lasting_damage().into_iter().take(LINES_OF_A_KIND) {
        lines.push(errors::damage_line(damage));
    }
    for warning in &last.warnings {
        lines.push(errors::warning_line(warning));
    }
    for doubt in last.doubts.iter().take(LINES_OF_A_KIND) {
        lines.push(format!("? {}", shown(doubt.describe(value))));
    }
    lines
}

/// Many nulls would push the wrong fields out of view, so they are only counted.
fn value_line(value: &Value) -> String {
    let Value::Object(members) = value else {
        return clipped(value);
    };
    let nulls = members.values().filter(|member| member.is_null()).count();
    if nulls <= NULLS_SPELLED_OUT {
        return clipped(value);
    }
    let mut filled = members.clone();
    filled.retain(|_, member| !member.is_null());
    tr!(
        "{rest} and {nulls} null fields",
        rest = clipped(&filled.into()),
        nulls
    )
}

fn clipped(value: &Value) -> String {
    clip(&json::one_line(value), VALUE_CHARS).into_owned()
}

pub fn on_one_line(text: &str, most_chars: usize) -> String {
    let start = clip(text.trim_start(), most_chars);
    let words: Vec<&str> = start.split_whitespace().collect();
    if words.is_empty() {
        return tr!("(empty)");
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn many_nulls_are_counted_and_a_few_are_shown() {
        let many = json!({"a": null, "b": 1, "c": null, "d": null});
        assert_eq!(value_line(&many), r#"{"b": 1} and 3 null fields"#);
        assert_eq!(value_line(&json!({"a": null})), r#"{"a": null}"#);
    }
}
