use super::*;
use crate::task::{Case, TaskSpec};
use serde_json::json;

/// Each reply is to a case of its own, whose label is `{"n": 1}`.
fn side(name: &str, replies: &[&str]) -> ReportSide {
    let task = TaskSpec {
        schema: json!({"properties": {"n": {"type": "integer"}}}).to_string(),
        ..TaskSpec::default()
    };
    let job = Job::new(task).unwrap();
    let mut runs = Vec::new();
    for (index, reply) in replies.iter().enumerate() {
        let case = Case {
            expect: Some(json!({"n": 1})),
            ..Case::of(&index.to_string())
        };
        runs.push(job.check(case, reply.to_string()).unwrap());
    }
    ReportSide {
        name: name.into(),
        job,
        runs,
    }
}

#[test]
fn two_batches_are_compared_under_their_own_names() {
    let before = side("Monday", &[r#"{"n": 2}"#, "no", r#"{"n": 1}"#]);
    let now = side("<Tuesday>", &[r#"{"n": 1}"#, r#"{"n": 1}"#, "no", "no"]);
    let page = html_of(Some(&before), &now);
    assert!(page.contains("<bdi>&lt;Tuesday&gt;</bdi></span> against"));
    assert!(page.contains("<bdi>Monday</bdi></span>, on 3 cases in common"));
    assert!(page.contains("2 fixed, 1 broken: this may be noise"));
    assert_eq!(page.matches(r#""changes":[null,"fixed"]"#).count(), 2);
    assert_eq!(page.matches(r#""changes":[null,"broken"]"#).count(), 1);
}

#[test]
fn a_batch_alone_or_with_no_runs_has_a_page_too() {
    let alone = html_of(None, &side("one", &[r#"{"n": 2}"#]));
    assert!(alone.contains(r#""judgement":"wrong""#));
    assert!(!alone.contains("in common"));
    let empty = html_of(Some(&side("none", &[])), &side("none", &[]));
    assert!(empty.contains("Nothing was run."));
    assert!(empty.contains("Nothing to compare"));
}
