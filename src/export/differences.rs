//! What a program leaves out of a task. These go in a comment, so they hold none of the user's text.

use super::placement::Placement;
use crate::json::outline::StandIns;
use crate::repair::Loop;
use crate::task::settings::{Mode, OnDamage, OnExhausted, OnTruncation, Strategy};

pub fn of(state: &Loop, placement: &Placement, stand_ins: StandIns) -> Vec<String> {
    let task = &state.job.task;
    let settings = &state.settings;
    let has_budget = settings.max_total_tokens.is_some()
        || settings.max_seconds.is_some()
        || settings.max_cost.is_some();
    let has_review = settings.require_approval || settings.on_exhausted == OnExhausted::Review;
    let differences = [
        (
            !placement.is_plain,
            "It only places the input. The task's template does more with it, so the request may differ.",
        ),
        (
            true,
            "It has no cleanup: a code fence, prose or a trailing comma costs an attempt.",
        ),
        (
            !task.rules.is_empty(),
            "It does not check the task's rules.",
        ),
        (task.validator.is_some(), "It does not run your validator."),
        (
            !task.language.is_english(),
            "Its feedback is in English, whatever the task's language.",
        ),
        (
            settings.strategy != Strategy::Append,
            "It appends the errors to the conversation, in place of the task's strategy.",
        ),
        (
            task.feedback.is_some(),
            "It does not use the task's feedback template.",
        ),
        (
            settings.mode == Mode::Tool,
            "It sends a failed tool call back as text.",
        ),
        (
            settings.on_truncation != OnTruncation::Stop,
            "It fails on a cut-off reply, and does not ask again.",
        ),
        (
            settings.on_damage == OnDamage::Reject,
            "It does not reject a repair that changes what was right.",
        ),
        (
            stand_ins.maps_as_pairs,
            "It does not turn strict mode's lists of pairs back into maps, so they fail the schema.",
        ),
        (has_budget, "It has no budget of tokens, time or cost."),
        (
            task.max_input_chars.is_some(),
            "It does not limit the input's length.",
        ),
        (
            settings.on_exhausted == OnExhausted::Default,
            "It never prints the task's default.",
        ),
        (has_review, "It sends nothing to review."),
        (
            !state.facts().vars.is_empty(),
            "Its vars are fixed, at the values that they had.",
        ),
        (
            !state.run.examples.is_empty(),
            "Its examples are those that were picked for this input, and go with every input.",
        ),
        (
            !state.run.hints.is_empty(),
            "It sends no hints of known terms, since those differ from input to input.",
        ),
        (
            !state.run.attachments.is_empty(),
            "Its attachments are written into the request, and go with every input.",
        ),
    ];
    let applying = differences.into_iter().filter(|(applies, _)| *applies);
    applying.map(|(_, text)| format!("- {text}")).collect()
}
