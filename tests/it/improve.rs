//! The search for a better task, against models that are right only under some condition.

use crate::server::{Request, Response, Server};
use crate::{Folder, REASK, wait_until};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::sync::OnceLock;

const COMMAND: &str = "improve task --out better --json";

fn folder(cases: usize) -> Folder {
    let folder = Folder::with_settings("# mine\ncases = 'cases.jsonl'\n");
    folder.write_cases((0..cases).map(|n| {
        (
            format!("Order number <{n}> from the north gate"),
            json!({"n": n}),
        )
    }));
    folder
}

fn number_in(turn: &str) -> Option<usize> {
    turn.split_once("number <")?
        .1
        .split_once('>')?
        .0
        .parse()
        .ok()
}

/// The numbers of the examples, and last that of the case.
fn numbers(request: &Request) -> Vec<usize> {
    request.turns().into_iter().filter_map(number_in).collect()
}

fn answer(request: &Request, is_right: bool) -> Response {
    let n = numbers(request).pop().unwrap();
    Response::chat(&json!({"n": if is_right { n } else { 9999 }}).to_string())
}

fn needs_examples() -> Server {
    Server::new(|request, _| answer(request, numbers(request).len() > 1))
}

#[test]
fn a_gain_is_tested_on_unseen_cases_and_written_as_an_ordinary_task() {
    let folder = folder(60);
    let mut cases = folder.read("task/cases.jsonl");
    cases += &cases
        .replace("\"id\":\"", "\"id\":\"again-")
        .replace("north", "NORTH");
    folder.write("task/cases.jsonl", &cases);
    let original = folder.read("task/task.toml");
    let server = needs_examples();
    let result = folder.against(&server, COMMAND).exits(0).json();
    let requests = server.requests();
    assert_eq!(result["improved"], true);
    assert_eq!(result["calls"], requests.len());
    assert_eq!(
        result["test"],
        json!({"cases": 16, "before": 0, "after": 16})
    );
    assert!(
        result["diff"]
            .as_str()
            .unwrap()
            .contains("+[examples]\n+count = 8\n+pick = \"hinted\""),
        "{result}"
    );

    let asked = |requests: &[Request]| -> HashSet<usize> {
        requests.iter().flat_map(|one| numbers(one).pop()).collect()
    };
    let shown: HashSet<usize> = requests
        .iter()
        .flat_map(|one| numbers(one).into_iter().rev().skip(1))
        .collect();
    let (search, test) = requests.split_at(requests.len() - 32);
    assert!(asked(search).is_disjoint(&asked(test)) && asked(&requests).is_disjoint(&shown));
    assert_eq!(asked(test).len(), 16);

    assert_eq!(folder.read("task/task.toml"), original);
    assert!(
        folder.read("better/task.toml").contains("# mine")
            && !folder.path("better.partial").exists()
    );
    folder.reask("lint better").exits(0);
    folder
        .against(&server, "eval better --min-correct 1")
        .exits(0);
    folder
        .against(&server, COMMAND)
        .exits(2)
        .says("nothing is overwritten");
}

#[test]
fn the_mode_the_schemas_style_and_the_strategy_are_tried_too() {
    let strict = Server::new(|request, _| {
        answer(
            request,
            request.body["response_format"]["type"] == "json_schema",
        )
    });
    let as_json = Server::new(|request, _| {
        answer(request, request.body.to_string().contains("JSON Schema:"))
    });
    let afresh = Server::new(|request, _| {
        let has_feedback = request.turns().last().unwrap().contains("- n:");
        match has_feedback && request.turns().len() == 2 {
            true => answer(request, true),
            false => Response::chat(r#"{"n": "x"}"#),
        }
    });
    for (server, line) in [
        (strict, "mode = \"strict\""),
        (as_json, "schema_style = \"json\""),
        (afresh, "strategy = \"regenerate\""),
    ] {
        let folder = folder(48);
        folder
            .against(&server, &format!("{COMMAND} --budget-calls 600"))
            .exits(0);
        let task = folder.read("better/task.toml");
        assert!(
            task.contains(line) && !task.contains("[examples]"),
            "{task}"
        );
    }
}

#[test]
fn more_examples_are_taken_with_the_pick_that_led() {
    let server = Server::new(|request, _| {
        let numbers = numbers(request);
        let is_easy = numbers.last().unwrap().is_multiple_of(3);
        answer(request, numbers.len() > 9 || (numbers.len() > 1 && is_easy))
    });
    let folder = folder(100);
    folder.against(&server, COMMAND).exits(0);
    let task = folder.read("better/task.toml");
    assert!(task.contains("count = 24\npick = \"hinted\""), "{task}");
}

#[test]
fn no_change_is_taken_on_the_evidence_of_one_case() {
    let lone = OnceLock::new();
    let server = Server::new(move |request, _| {
        let numbers = numbers(request);
        let own = *numbers.last().unwrap();
        let turns = request.turns();
        let is_regenerated = turns.last().unwrap().contains("- n:") && turns.len() == 18;
        match own == *lone.get_or_init(|| own) && !is_regenerated {
            true => Response::chat(r#"{"n": "x"}"#),
            false => answer(request, numbers.len() > 1),
        }
    });
    let folder = folder(60);
    folder
        .against(&server, "improve task --out better")
        .exits(0)
        .says("strategy regenerate: dropped, 1 of 1 right");
    assert!(!folder.read("better/task.toml").contains("strategy"));
}

#[test]
fn a_gain_that_the_test_does_not_bear_out_is_not_claimed() {
    let probe = needs_examples();
    folder(60).against(&probe, COMMAND).exits(0);
    let requests = probe.requests();
    let in_test: Vec<usize> = requests
        .iter()
        .rev()
        .take(32)
        .flat_map(|one| numbers(one).pop())
        .collect();
    let server = Server::new(move |request, _| {
        let numbers = numbers(request);
        let own = numbers.last().unwrap();
        answer(
            request,
            numbers.len() > 1 && (!in_test.contains(own) || *own == in_test[0]),
        )
    });
    let folder = folder(60);
    let result = folder.against(&server, COMMAND).exits(1).json();
    assert_eq!(result["improved"], false);
    assert_eq!(
        result["test"],
        json!({"cases": 16, "before": 0, "after": 1})
    );
    assert!(!folder.path("better").exists() && !folder.path("better.partial").exists());
}

#[test]
fn the_budget_is_never_passed_however_many_repairs_there_are() {
    for budget in [10, 50, 61, 130] {
        let server = Server::new(|request, number| match numbers(request).len() {
            1 => Response::chat(&format!("no {number}")),
            _ => answer(request, true),
        });
        let command = format!("{COMMAND} --budget-calls {budget} --jobs 16 --max-attempts 5");
        let result = folder(60).against(&server, &command).json();
        assert!(server.requests().len() <= budget);
        assert_eq!(result["calls"], server.requests().len());
    }
}

#[test]
fn too_few_cases_and_a_refusing_server_are_named() {
    let server = Server::scripted(vec![Response::new(404, "no such model")]);
    folder(20)
        .against(&server, COMMAND)
        .exits(2)
        .says("at least 24 cases")
        .says("label 4 more");
    let folder = folder(30);
    folder
        .against(&server, COMMAND)
        .exits(3)
        .says("no such model");
    folder.against(&needs_examples(), COMMAND).exits(0);
}

#[test]
fn after_a_kill_no_finished_call_is_made_again() {
    let whole = folder(60)
        .against(&needs_examples(), &format!("{COMMAND} --jobs 1"))
        .json();
    let total = whole["calls"].as_u64().unwrap() as usize;
    for stalled in [20, total - 5] {
        let server = Server::new(move |request, number| match number == stalled {
            true => Response::stalled("{"),
            false => answer(request, numbers(request).len() > 1),
        });
        let folder = folder(60);
        let command = format!(
            "{COMMAND} --jobs 1 --model openai:m --base-url {}",
            server.url
        );
        let mut search = folder.command(REASK);
        let mut child = search
            .args(command.split(' '))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the stalled call", || server.requests().len() > stalled);
        child.kill().unwrap();
        child.wait().unwrap();
        let resumed = folder.reask(&command).exits(0).json();
        assert_eq!(server.requests().len(), total + 1);
        assert_eq!(resumed["calls"], total + 1);
        assert_eq!(
            [&resumed["test"], &resumed["tried"]],
            [&whole["test"], &whole["tried"]]
        );
    }
}

#[test]
fn a_teachers_rewrite_is_taken_unless_it_copies_a_case() {
    let server = Server::new(|request, _| {
        let text = request.turns().concat();
        if request.body["model"] != "big" {
            return answer(request, text.contains("angle brackets"));
        }
        let reply: Value = match text.contains("tried already") {
            true => {
                json!({"instruction": "Look in {{ nowhere }}.", "descriptions": {"n": "What the angle brackets hold"}})
            }
            false => {
                json!({"instruction": "Use angle brackets: order number <7> from the north gate", "descriptions": {"n": "A number"}})
            }
        };
        Response::chat(&reply.to_string())
    });
    let folder = folder(60);
    folder
        .against(
            &server,
            "improve task --out better --teacher openai:big --budget-calls 600",
        )
        .exits(0)
        .says("it copies text from case")
        .says("it does not keep the template's variables")
        .says("+      \"description\": \"What the angle brackets hold\"")
        .says("25 tokens a call");
    let requests = server.requests();
    let lesson = requests
        .iter()
        .find(|request| request.body["model"] == "big")
        .unwrap();
    assert!(
        lesson.turns()[0].contains("- n: 0 right, 16 wrong"),
        "{:?}",
        lesson.turns()
    );
}
