use crate::server::{Request, Response, Server};
use crate::{Folder, REASK, wait_until};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// The input says how the model behaves, and feedback mends only `repair`.
fn respond(request: &Request) -> Response {
    let text = request.body.to_string();
    let has = |word: &str| text.contains(word);
    let reply = if has("@fenced") {
        "```json\n{\"n\": 1}\n```"
    } else if has("@repair") && !has("errors") {
        r#"{"n": "1"}"#
    } else if has("@hopeless") {
        r#"{"n": 1.5}"#
    } else if has("@wrong") {
        r#"{"n": 2}"#
    } else {
        r#"{"n": 1}"#
    };
    Response::chat(reply)
}

fn folder(ids: &[&str]) -> Folder {
    let mut cases = String::new();
    for id in ids {
        let case = json!({"id": id, "input": format!("@{id}"), "expect": {"n": 1}});
        cases += &format!("{case}\n");
    }
    let folder = Folder::with_settings("cases = 'cases.jsonl'");
    folder.write("task/cases.jsonl", cases);
    folder
}

const ALL: &[&str] = &["clean", "fenced", "repair", "hopeless", "wrong"];

fn model() -> Server {
    Server::new(|request, _| respond(request))
}

/// One field of every result, sorted.
fn field(folder: &Folder, name: &str) -> Vec<String> {
    let mut values = Vec::new();
    for line in folder.read("out.jsonl").lines() {
        let result: Value = line.parse().unwrap();
        values.push(result[name].as_str().unwrap().to_owned());
    }
    values.sort();
    values
}

#[test]
fn counts_what_the_total_hides_and_compares_variants() {
    let folder = folder(ALL);
    let server = model();
    let results = folder
        .against(
            &server,
            "eval task --json --strategy append --strategy resample",
        )
        .exits(0)
        .json();
    let counts = |variant: &Value| {
        [
            "cases",
            "first_try",
            "after_cleanup",
            "after_repair",
            "failed",
            "correct",
            "calls",
        ]
        .map(|name| variant[name].as_u64().unwrap())
    };
    assert_eq!(
        [
            counts(&results["variants"][0]),
            counts(&results["variants"][1])
        ],
        [[5, 2, 1, 1, 1, 3, 7], [5, 2, 1, 0, 2, 2, 7]]
    );
    assert_eq!(
        results["variants"][0]["top_paths"],
        json!([{"path": "/n", "count": 3}])
    );
    let text = folder
        .against(&server, "eval task --strategy append --strategy resample")
        .out;
    insta::assert_snapshot!(
        text.lines()
            .filter(|line| !line.starts_with("median"))
            .collect::<Vec<_>>()
            .join("\n")
    );
}

#[test]
fn thresholds_and_a_baseline_serve_ci() {
    let folder = folder(ALL);
    let server = model();
    folder
        .against(
            &server,
            "eval task --out old.jsonl --min-first-try 40% --min-correct 0.6",
        )
        .exits(0);
    folder
        .against(
            &server,
            "eval task --baseline old.jsonl --strategy resample --min-correct 0.6",
        )
        .exits(1)
        .says("worse: repair")
        .says("2 of 5 is under --min-correct");
}

#[test]
fn cases_are_paired_by_input_and_not_by_line() {
    let folder = folder(&[]);
    let server = model();
    folder.write("a.csv", "input\n@clean\n@hopeless\n");
    folder.write("b.csv", "input\n@repair\n@clean\n@hopeless\n");
    folder.write("c.csv", "input\nother\n");
    folder
        .against(&server, "eval task --cases a.csv --out old.jsonl")
        .exits(0);
    folder
        .against(&server, "eval task --cases b.csv --baseline old.jsonl")
        .says("on 2 in common\n  better: none\n  worse: none");
    folder
        .against(&server, "eval task --cases c.csv --baseline old.jsonl")
        .says("nothing was compared");
}

#[test]
fn csv_marks_the_cases_that_changed() {
    let folder = folder(&["clean", "repair"]);
    let server = model();
    let changes = |flags: &str| -> Vec<String> {
        let csv = folder
            .against(&server, &format!("eval task --format csv {flags}"))
            .exits(0)
            .out;
        csv.lines()
            .map(|line| line.rsplit(',').next().unwrap().into())
            .collect()
    };
    assert_eq!(
        changes("--strategy append --strategy resample"),
        ["change", "", "", "", "worse"]
    );
    assert_eq!(
        changes("--strategy resample --out old.jsonl"),
        ["change", "", ""]
    );
    assert_eq!(changes("--baseline old.jsonl"), ["change", "", "better"]);
}

#[test]
fn junit_and_csv_keep_text_as_text() {
    let folder = folder(&["=1+1", "<wrong>&@wrong"]);
    let server = model();
    folder
        .against(&server, "eval task --format csv")
        .says("task,'=1+1,valid,first_try,true,1,25,");
    folder
        .against(&server, "eval task --format junit")
        .says(r#"tests="2" failures="1""#)
        .says(r#"name="&lt;wrong&gt;&amp;@wrong""#)
        .says("n: expected 1; got 2");
}

#[test]
fn after_a_kill_no_finished_call_is_made_again() {
    let folder = folder(&["clean", "repair", "fenced"]);
    let is_stalling = Arc::new(AtomicBool::new(true));
    let stalls = is_stalling.clone();
    let server = Server::new(move |request, number| {
        if number == 2 && stalls.load(Ordering::SeqCst) {
            Response::stalled("")
        } else {
            respond(request)
        }
    });
    let arguments = format!(
        "eval task --jobs 1 --out out.jsonl --json --model openai:m --base-url {}",
        server.url
    );
    let mut child = folder
        .command(REASK)
        .args(arguments.split(' '))
        .spawn()
        .unwrap();
    wait_until("the repair call", || server.requests().len() == 3);
    folder
        .reask(&arguments)
        .exits(2)
        .says("another eval is writing");
    child.kill().unwrap();
    child.wait().unwrap();
    folder.write(
        "out.jsonl",
        folder.read("out.jsonl") + r#"{"version":1,"id":"rep"#,
    );
    is_stalling.store(false, Ordering::SeqCst);
    assert_eq!(
        folder.reask(&arguments).exits(0).json()["variants"][0]["calls"],
        4
    );
    assert_eq!(field(&folder, "id"), ["clean", "fenced", "repair"]);
    assert_eq!(server.requests().len(), 5);
    assert!(!folder.path("out.jsonl.partial").exists());
}

#[cfg(unix)]
#[test]
fn after_a_full_disk_the_file_holds_whole_lines_and_the_eval_resumes() {
    let folder = folder(ALL);
    let server = model();
    let arguments = format!(
        "eval task --jobs 1 --no-history --out out.jsonl --model openai:m --base-url {}",
        server.url
    );
    crate::finish(
        folder.command("sh").args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f 12; exec '{REASK}' {arguments}"),
        ]),
        "",
    )
    .exits(2)
    .says("cannot write out.jsonl");
    assert!((1..5).contains(&field(&folder, "id").len()));
    folder.reask(&arguments).exits(0);
    assert_eq!(
        field(&folder, "id"),
        ["clean", "fenced", "hopeless", "repair", "wrong"]
    );
}

#[test]
fn keys_are_stable_and_a_changed_prompt_reuses_nothing() {
    let folder = folder(&["clean", "clean"]);
    let server = model();
    folder
        .against(&server, "eval task --out out.jsonl --repeat 2")
        .exits(0);
    let keys = field(&folder, "key");
    folder
        .against(&server, "eval task --out out.jsonl --repeat 2")
        .exits(0)
        .says("4 results taken from --out");
    assert_eq!(
        (field(&folder, "key"), server.requests().len()),
        (keys.clone(), 4)
    );
    folder.write(
        "task/task.toml",
        folder.read("task/task.toml").replace("Count", "Add"),
    );
    folder
        .against(&server, "eval task --out out.jsonl --repeat 2")
        .exits(0)
        .says("moved to out.jsonl.old");
    assert!(field(&folder, "key").iter().all(|key| !keys.contains(key)));
    assert_eq!(
        (
            server.requests().len(),
            folder.read("out.jsonl.old").lines().count()
        ),
        (8, 4)
    );
    folder.write(
        "task/task.toml",
        folder.read("task/task.toml").replace("Add", "Count"),
    );
    folder
        .against(&server, "eval task --out out.jsonl --repeat 2")
        .exits(0);
    assert_eq!((field(&folder, "key"), server.requests().len()), (keys, 8));
    folder
        .against(&server, "eval task --out task/cases.jsonl")
        .exits(2)
        .says("left as it is");
}

#[test]
fn one_bad_case_does_not_end_the_batch_and_a_bad_key_does() {
    let folder = folder(ALL);
    let picky = Server::new(|request, number| {
        if number == 0 {
            Response::new(400, "no")
        } else {
            respond(request)
        }
    });
    assert_eq!(
        folder
            .against(&picky, "eval task --jobs 1 --json --out out.jsonl")
            .exits(0)
            .json()["variants"][0]["failed"],
        2
    );
    assert_eq!(
        folder
            .against(&picky, "eval task --jobs 1 --json --out out.jsonl")
            .json()["variants"][0]["failed"],
        1
    );
    assert_eq!(field(&folder, "id").len(), 5);
    let locked = Server::scripted(vec![Response::new(401, "no")]);
    folder.against(&locked, "eval task --jobs 1").exits(3);
    assert_eq!(locked.requests().len(), 1);
    folder.write(
        "task/cases.jsonl",
        format!("{{oops\n{}", folder.read("task/cases.jsonl")),
    );
    assert_eq!(
        folder
            .against(&model(), "eval task --json")
            .exits(2)
            .says("cases.jsonl, line 1")
            .json()["variants"][0]["cases"],
        5
    );
}

#[test]
fn a_rate_limit_holds_every_worker_back() {
    // The second worker's first reply is held until the first worker has begun to wait.
    let folder = folder(&["a", "b", "c"]);
    let errors = folder.path("errors.txt");
    let limited_at = OnceLock::new();
    let too_early = Arc::new(AtomicBool::new(false));
    let seen = too_early.clone();
    let server = Server::new(move |request, number| {
        if number == 0 {
            let now = limited_at.get_or_init(Instant::now);
            return Response {
                headers: "retry-after: 2\r\n".into(),
                ..Response::new(429, format!("{now:?}"))
            };
        }
        if number == 1 {
            wait_until("the wait to be announced", || {
                let printed = std::fs::read_to_string(&errors).unwrap();
                printed.contains("trying again")
            });
        } else if limited_at.get().unwrap().elapsed().as_secs() < 2 {
            seen.store(true, Ordering::SeqCst);
        }
        respond(request)
    });
    let arguments = format!(
        "eval task --jobs 2 --model openai:m --base-url {}",
        server.url
    );
    let output = folder
        .command(REASK)
        .args(arguments.split(' '))
        .stderr(std::fs::File::create(folder.path("errors.txt")).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success());
    assert_eq!(
        (server.requests().len(), too_early.load(Ordering::SeqCst)),
        (4, false)
    );
}

#[test]
fn a_total_budget_stops_new_cases() {
    let server = model();
    folder(ALL)
        .against(
            &server,
            "eval task --jobs 1 --budget-tokens 50 --format junit",
        )
        .exits(1)
        .says("<error ")
        .says("--budget-tokens is spent");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn cases_come_from_a_folder_a_pipe_or_shift_jis() {
    let folder = folder(&[]);
    let server = model();
    folder.write("texts/a.txt", "一");
    folder.write("texts/.hidden", "x");
    folder.write("sjis.csv", b"input\r\n\x93\xfa\x96\x7b\r\n");
    folder.against(&server, "eval task --cases texts").exits(0);
    folder
        .against(&server, "eval task --cases sjis.csv --encoding Shift_JIS")
        .exits(0);
    folder
        .piping(
            &format!(
                "eval task --cases - --model openai:m --base-url {}",
                server.url
            ),
            r#"[{"input": "三"}]"#,
        )
        .exits(0);
    let mut inputs = Vec::new();
    for request in server.requests() {
        let prompt = request.body["messages"][1]["content"].as_str().unwrap();
        inputs.push(prompt.lines().nth(2).unwrap().to_owned());
    }
    assert_eq!(inputs, ["一", "日本", "三"]);
    folder
        .against(&server, "eval task --cases sjis.csv")
        .exits(2)
        .says("line 2")
        .says("--encoding");
}

#[test]
fn one_damaged_result_costs_one_call() {
    let folder = Folder::new();
    folder.write("cases.csv", "input\na\nb\nc\n");
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let arguments = "eval task --cases cases.csv --out out.jsonl";
    folder.against(&server, arguments).exits(0);
    let results = folder.read("out.jsonl");
    let mut lines: Vec<&str> = results.split_inclusive('\n').collect();
    let cut = format!("{}\n", &lines[1][..80]);
    lines[1] = &cut;
    folder.write("out.jsonl", lines.concat());
    folder
        .against(&server, arguments)
        .exits(2)
        .says("line 2")
        .says("remove that line");
    lines.remove(1);
    folder.write("out.jsonl", lines.concat());
    folder.against(&server, arguments).exits(0);
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_file_of_the_users_beside_the_results_is_left_alone() {
    let folder = folder(&["clean"]);
    let arguments = "eval task --out out.jsonl";
    folder.write("out.jsonl.partial", "my notes\n");
    folder
        .against(&model(), arguments)
        .exits(2)
        .says("out.jsonl.partial, line 1");
    assert_eq!(folder.read("out.jsonl.partial"), "my notes\n");

    folder.write("out.jsonl.partial", "");
    folder.against(&model(), arguments).exits(0);
    folder.write("out.jsonl.new", "my notes\n");
    folder
        .against(&model(), &format!("{arguments} --max-attempts 2"))
        .exits(2)
        .says("out.jsonl.new, line 1");
    assert_eq!(folder.read("out.jsonl.new"), "my notes\n");
}
