use super::*;
use crate::task::settings::{OnDamage, OnTruncation, Strategy};
use crate::task::{Rule, TaskSpec};
use serde_json::{Value, json};

const BAD: &str =
    r#"{"tasks": [{"title": "見積", "priority": "low"}, {"title": "請求", "priority": "urgent"}]}"#;
const GOOD: &str =
    r#"{"tasks": [{"title": "見積", "priority": "low"}, {"title": "請求", "priority": "high"}]}"#;
const DELETED: &str = r#"{"tasks": [{"title": "見積", "priority": "low"}]}"#;

fn task(change: impl FnOnce(&mut Settings)) -> TaskSpec {
    let item = json!({"type": "object", "required": ["title", "priority"], "additionalProperties": false,
        "properties": {"title": {"type": "string"}, "priority": {"enum": ["low", "high"]}, "note": {"type": "string"}}});
    let schema = json!({"type": "object", "required": ["tasks"], "properties": {"tasks": {"type": "array", "items": item}}});
    let rules = vec![Rule {
        path: "/tasks/*/title".into(),
        check: "!(value in earlier)".into(),
        ..Rule::default()
    }];
    let mut task = TaskSpec {
        prompt: "List the tasks.".into(),
        schema: schema.to_string(),
        rules,
        ..TaskSpec::default()
    };
    change(&mut task.settings);
    task
}

/// Plays replies to the loop until it stops. A leading `✂` marks a cut-off reply, and `⛔` a refusal.
fn play(task: TaskSpec, replies: &[&str]) -> Run {
    let mut state = Loop::new(Job::new(task).unwrap(), Case::of("notes")).unwrap();
    loop {
        match state.next().unwrap() {
            Next::Stop(outcome, reason) => {
                state.end(outcome, reason);
                assert_eq!(
                    state.run.attempts.len(),
                    replies.len(),
                    "{}",
                    state.run.reason
                );
                assert_eq!(state.run.value.is_some(), outcome == Outcome::Valid);
                return state.run;
            }
            Next::Ask(plan) => {
                let call = state.call(plan);
                let reply = replies[call.number];
                let finish = match reply.chars().next() {
                    Some('✂') => Finish::Truncated,
                    Some('⛔') => Finish::Refused,
                    _ => Finish::Complete,
                };
                let reply = Reply {
                    usage: Some(Usage {
                        input: 50,
                        output: 10,
                    }),
                    ..Reply::new(reply.trim_start_matches(['✂', '⛔']), finish)
                };
                state
                    .receive(call.request, Trace::default(), reply)
                    .unwrap();
            }
        }
    }
}

fn good() -> Option<Value> {
    GOOD.parse().ok()
}

#[test]
fn each_strategy_sends_its_own_conversation() {
    for strategy in [
        Strategy::Append,
        Strategy::Regenerate,
        Strategy::Resample,
        Strategy::Patch,
    ] {
        let second = if strategy == Strategy::Patch {
            r#"{"tasks[1].priority": "high"}"#
        } else {
            GOOD
        };
        let run = play(
            task(|settings| settings.strategy = strategy),
            &[BAD, second],
        );
        assert_eq!(run.value, good());
        assert_eq!(
            run.attempts[0].feedback.is_some(),
            strategy != Strategy::Resample
        );
        insta::assert_snapshot!(strategy.to_string(), transcript(&run.attempts[1].messages));
    }
}

#[test]
fn cleanup_saves_a_call() {
    assert_eq!(
        play(task(|_| {}), &[&format!("Sure:\n```json\n{GOOD}\n```")]).value,
        good()
    );
}

#[test]
fn a_cut_reply_is_neither_accepted_nor_fed_back() {
    let cut = format!("✂{GOOD}");
    let run = play(
        task(|settings| {
            settings.max_tokens = Some(100);
            settings.max_tokens_ceiling = 300;
            settings.max_attempts = 9;
        }),
        &[&cut, &cut, &cut],
    );
    assert_eq!(run.outcome, Outcome::Truncated);
    assert_eq!(
        run.attempts
            .iter()
            .map(|attempt| attempt.max_tokens.unwrap())
            .collect::<Vec<_>>(),
        [100, 200, 300]
    );
    assert!(
        run.attempts
            .iter()
            .all(|attempt| attempt.messages.len() == 1 && attempt.feedback.is_none())
    );
    assert!(
        play(
            task(|settings| settings.on_truncation = OnTruncation::Stop),
            &[&cut]
        )
        .reason
        .contains("ask for less")
    );
    assert!(
        play(task(|settings| settings.max_attempts = 1), &["✂"])
            .reason
            .contains("reasoning used the whole")
    );
}

#[test]
fn a_continuation_is_joined_unless_it_repeats_or_begins_again() {
    let continuing = || task(|settings| settings.on_truncation = OnTruncation::Continue);
    let (head, tail) = GOOD.split_at(GOOD.find('求').unwrap());
    let cut = format!("✂{head}");
    assert_eq!(play(continuing(), &[&cut, tail]).value, good());
    assert_eq!(
        play(continuing(), &[&cut, &format!("```json\n{GOOD}\n```")]).value,
        good()
    );
    for rest in [
        format!("```json\n{tail}\n```"),
        format!("\"title\": \"請{tail}"),
    ] {
        assert!(
            !play(continuing(), &[&cut, &rest, GOOD]).attempts[1].is_valid(),
            "{rest}"
        );
    }
}

#[test]
fn it_stops_on_refusal_repetition_and_spent_budgets() {
    assert_eq!(play(task(|_| {}), &["⛔No."]).outcome, Outcome::Refused);
    assert!(
        play(task(|_| {}), &[BAD, BAD])
            .reason
            .contains("same reply twice")
    );
    assert_eq!(
        play(task(|_| {}), &[BAD, "no", "{}"]).outcome,
        Outcome::Invalid
    );
    assert_eq!(
        play(
            task(|settings| settings.max_total_tokens = Some(100)),
            &[BAD, "no"]
        )
        .outcome,
        Outcome::OverBudget
    );
}

#[test]
fn damage_is_reported_across_a_reply_that_did_not_parse() {
    let run = play(task(|_| {}), &[BAD, "oops", DELETED]);
    assert_eq!(run.outcome, Outcome::Valid);
    assert_eq!(run.attempts[2].damage[0].path, "/tasks/1");
}

#[test]
fn rejected_damage_is_fed_back_and_never_becomes_the_baseline() {
    let rejecting = || task(|settings| settings.on_damage = OnDamage::Reject);
    assert_eq!(
        play(rejecting(), &[BAD, DELETED, &format!(" {DELETED}")]).outcome,
        Outcome::Invalid
    );
    let run = play(rejecting(), &[BAD, DELETED, GOOD]);
    assert_eq!(run.value, good());
    insta::assert_snapshot!(run.attempts[1].feedback.as_ref().unwrap());
}

#[test]
fn a_patch_cannot_change_valid_fields() {
    let patching = || task(|settings| settings.strategy = Strategy::Patch);
    for reply in [
        r#"{"/tasks/1/priority": "high", "tasks[0].title": "x"}"#,
        &GOOD.replace("見積", "x"),
    ] {
        assert_eq!(play(patching(), &[BAD, reply]).value, good(), "{reply}");
    }
    let shifted = r#"{"tasks": [{"title": "請求", "priority": "high"}, {"title": "見積", "priority": "low"}]}"#;
    let run = play(
        patching(),
        &[BAD, shifted, r#"{"tasks[1].priority": "mid"}"#],
    );
    assert_eq!(
        run.attempts[2].issues[0].span.of(&run.attempts[2].raw),
        r#""mid""#
    );
    assert_eq!(
        play(patching(), &["oops", GOOD]).attempts[1].ask,
        Ask::Append
    );
    let duplicate = GOOD.replace("請求", "見積");
    assert_eq!(
        play(
            patching(),
            &[&duplicate, r#"{"tasks[1].title": "$remove"}"#]
        )
        .value,
        DELETED.parse().ok()
    );
}

#[test]
fn feedback_is_capped_and_can_be_written_in_japanese() {
    let many = json!({"tasks": vec![1; 300]}).to_string();
    let feedback = play(task(|_| {}), &[&many, GOOD]).attempts[0]
        .feedback
        .clone()
        .unwrap();
    assert_eq!(feedback.lines().count(), 23);
    assert!(feedback.contains("and 280 more"));
    let template =
        Some("{% for issue in issues %}{{ issue.path }} を直してください。{% endfor %}".into());
    assert_eq!(
        play(
            TaskSpec {
                feedback: template,
                ..task(|_| {})
            },
            &[BAD, GOOD]
        )
        .attempts[0]
            .feedback
            .as_deref(),
        Some("tasks[1].priority を直してください。")
    );
}

#[test]
fn a_null_that_stands_for_an_absent_key_is_taken_out_on_the_record() {
    let mut state = Loop::new(Job::new(task(|_| {})).unwrap(), Case::of("")).unwrap();
    let raw = r#"{"tasks": [{"title": "見積", "priority": "low", "note": null}]}"#;
    let call = state.call(state.plan().unwrap());
    let trace = Trace {
        stand_ins: StandIns {
            null_means_absent: true,
            maps_as_pairs: false,
        },
        ..Trace::default()
    };
    state
        .receive(call.request, trace, Reply::new(raw, Finish::Complete))
        .unwrap();
    assert_eq!(state.run.attempts[0].parsed, DELETED.parse().ok());
    assert_eq!(
        state.run.attempts[0].cleanups[0].span.of(raw),
        r#""note": null"#
    );
}

#[test]
fn a_record_reads_back_whole_and_a_newer_one_is_refused() {
    let run = play(
        TaskSpec {
            schema: "{}".into(),
            rules: Vec::new(),
            ..task(|settings| settings.temperature = Some(0.7))
        },
        &["oops", "null"],
    );
    assert_eq!(run.value, Some(Value::Null));
    assert_eq!(Run::from_json(&run.to_json()).unwrap(), run);
    assert!(
        Run::from_json(r#"{"version": 2}"#)
            .unwrap_err()
            .message
            .contains("upgrade")
    );
}

#[test]
fn a_run_that_goes_on_from_a_record_sends_its_attachment_again() {
    let mut case = Case::of("notes");
    let scan = crate::task::Attachment::new("a.pdf", "application/pdf", "%PDF".into());
    case.add_attachments(&[scan]);
    let mut state = Loop::new(Job::new(task(|_| {})).unwrap(), case).unwrap();
    let call = state.call(state.plan().unwrap());
    let reply = Reply::new(BAD, Finish::Complete);
    state
        .receive(call.request, Trace::default(), reply)
        .unwrap();
    state.run.attempts = Run::from_json(&state.run.to_json()).unwrap().attempts;

    let messages = state.call(state.plan().unwrap()).request.messages;
    assert_eq!(messages[0].attachments[0].bytes(), Some(&b"%PDF"[..]));
}
