//! Strategies are compared from the same first replies, each paid for once.

use crate::Folder;
use crate::server::{Response, Server};
use serde_json::{Value, json};

/// No two replies are alike. Those to the odd cases are never valid.
fn set_up() -> (Folder, Server) {
    let folder = Folder::with_settings("cases = 'cases.jsonl'\n[repair]\nmax_attempts = 2");
    folder
        .write_cases(["even a", "odd b", "even c", "odd d"].map(|input| (input, json!({"n": 1}))));
    let server = Server::new(|request, number| match request.turns()[1].contains("odd") {
        true => Response::chat(&format!(r#"{{"n": "{number}"}}"#)),
        false => Response::chat(&format!(r#"{{"n": {number}}}"#)),
    });
    (folder, server)
}

fn first_replies(folder: &Folder) -> usize {
    let first = |line: &str| line.parse::<Value>().unwrap()["attempts"][0]["raw"].to_string();
    folder
        .read("out")
        .lines()
        .map(first)
        .collect::<std::collections::HashSet<_>>()
        .len()
}

#[test]
fn only_the_repairs_are_made_for_each_strategy() {
    for jobs in [1, 8] {
        let (folder, server) = set_up();
        let command = format!(
            "eval task --strategy append --strategy patch --strategy resample --json --out out --jobs {jobs}"
        );
        let report = folder.against(&server, &command).exits(0).json();
        assert_eq!(server.requests().len(), 4 + 3 * 2);
        assert_eq!(first_replies(&folder), 4);
        let counts = |index: usize| {
            json!([
                report["variants"][index]["calls"],
                report["variants"][index]["shared_calls"]
            ])
        };
        assert_eq!([counts(0), counts(2)], [json!([6, 0]), json!([6, 4])]);
    }
}

#[test]
fn a_strategy_that_is_added_later_starts_from_the_stored_replies() {
    let (folder, server) = set_up();
    folder
        .against(&server, "eval task --strategy append --out out")
        .exits(0);
    folder
        .against(
            &server,
            "eval task --strategy resample --strategy append --out out --budget-calls 3",
        )
        .exits(0);
    assert_eq!(server.requests().len(), 6 + 2);
    assert_eq!(first_replies(&folder), 4);
}

#[test]
fn repeats_and_other_modes_make_their_own_first_calls() {
    let (folder, server) = set_up();
    let command = "eval task --mode prompt --mode json --strategy append --strategy patch --repeat 2 --out out";
    folder.against(&server, command).exits(0);
    assert_eq!(first_replies(&folder), 4 * 2 * 2);
}
