use crate::Folder;
use crate::server::Server;
use serde_json::json;

const BAD: &str = r#"{"n": "秘密の値", "秘密の鍵": 1}"#;
const GOOD: &str = r#"{"n":1}"#;
const DATABASE: &str = "home/history.sqlite";

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/data/v1/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn runs_are_listed_shown_exported_and_deleted_for_good() {
    let folder = Folder::new();
    let record = folder
        .against(
            &Server::replying(&[BAD, GOOD]),
            "run task --input 秘密の入力 --json",
        )
        .exits(0);
    assert_eq!(
        folder.reask("history --json").json()[0]["result"],
        "after_repair"
    );
    folder
        .reask("history show 1")
        .exits(0)
        .says("秘密の入力")
        .says("n: must be an integer");
    folder.reask("history export").prints(record.out.trim_end());
    folder
        .reask("history export 1 --format html")
        .says("<mark>");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(
            &folder.path(DATABASE).metadata().unwrap().permissions()
        ) & 0o777,
        0o600
    );
    folder.reask("history delete 1 7").exits(2).says("no run 7");
    folder
        .reask("history delete 1")
        .exits(0)
        .says("Deleted 1 run");
    assert!(!folder.read(DATABASE).contains("秘密"));
}

#[test]
fn metadata_keeps_no_text_and_no_history_keeps_nothing() {
    let folder = Folder::new();
    folder
        .against(
            &Server::replying(&[GOOD]),
            "run task --input x --no-history",
        )
        .exits(0);
    assert!(!folder.path("home").exists());
    folder.write("home/config.toml", "history = 'metadata'");
    folder
        .against(
            &Server::replying(&[BAD, GOOD]),
            "run task --input 秘密の入力",
        )
        .exits(0);
    assert!(
        !["秘密", "Count."]
            .iter()
            .any(|text| folder.read(DATABASE).contains(text))
    );
    assert_eq!(
        folder.reask("history --json").json()[0]["paths"][1],
        json!({"path": "/n", "kind": "type", "source": "the schema at /properties/n/type"})
    );
    folder
        .reask("history show 1")
        .exits(2)
        .says("only the metadata");
}

#[test]
fn a_newer_or_damaged_database_is_left_alone_and_costs_no_result() {
    let mut newer = stored("history.sqlite");
    // The last byte of SQLite's `user_version`.
    newer[63] = 99;
    for (bytes, words) in [
        (newer, "upgrade reask"),
        (
            b"not a database, but somebody's notes".repeat(40),
            "is damaged",
        ),
    ] {
        let folder = Folder::new();
        folder.write(DATABASE, &bytes);
        folder
            .against(&Server::replying(&[GOOD]), "run task --input x")
            .exits(0)
            .prints(GOOD)
            .says(words);
        folder.reask("history").exits(2).says(words);
        assert!(std::fs::read(folder.path(DATABASE)).unwrap() == bytes);
    }
}

#[test]
fn what_version_1_stored_opens_whole() {
    let folder = Folder::new();
    for name in [
        "home/history.sqlite",
        "home/config.toml",
        "old/task.toml",
        "old/schema.json",
        "run.json",
    ] {
        folder.write(name, stored(name.rsplit('/').next().unwrap()));
    }
    assert_eq!(
        folder.reask("history show 1 --json").json(),
        folder
            .read("run.json")
            .parse::<serde_json::Value>()
            .unwrap()
    );
    folder
        .reask("run old --model replay:run.json")
        .exits(0)
        .prints(GOOD)
        .says("2 attempts");
}

#[test]
fn several_processes_write_at_once() {
    let folder = Folder::new();
    let server = Server::replying(&[GOOD]);
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| {
                let ran = folder.against(&server, "run task --input x").exits(0);
                assert!(!ran.err.contains("warning"));
            });
        }
    });
    assert_eq!(folder.reask("history").out.lines().count(), 12);
}

#[test]
fn stats_alert_on_a_rise_and_point_at_the_schema() {
    let folder = Folder::new();
    folder.write("cases.jsonl", "{\"input\": \"x\"}\n".repeat(20));
    folder
        .against(&Server::replying(&[GOOD]), "eval task --cases cases.jsonl")
        .exits(0);
    folder.reask("stats --alert").exits(0);
    folder.write(
        "task/task.toml",
        folder.read("task/task.toml").replace("Count", "Add"),
    );
    folder
        .against(
            &Server::replying(&[r#"{"n": "1"}"#]),
            "eval task --cases cases.jsonl",
        )
        .exits(0);
    folder
        .reask("stats --alert")
        .exits(1)
        .says("rose from 0% to 100%")
        .says("n is the new dominant error path")
        .says("look at the schema at /properties/n/type");
    let groups = &folder.reask("stats --json").exits(0).json()["groups"];
    assert_eq!(
        [&groups[0]["repair_rate"], &groups[1]["repair_rate"]].map(|rate| rate.as_f64().unwrap()),
        [0.0, 1.0]
    );
    folder
        .reask("stats --alert --task tusk")
        .exits(2)
        .says("did you mean `task`?");
}

#[test]
fn review_holds_results_until_a_person_decides() {
    let folder =
        Folder::with_settings("[repair]\non_exhausted = 'review'\nrequire_approval = true");
    let key = folder
        .against(&Server::replying(&[BAD]), "run task --input a --json")
        .exits(1)
        .says("sent to review")
        .json()["key"]
        .clone();
    for input in ["b", "c"] {
        folder
            .against(
                &Server::replying(&[GOOD]),
                &format!("run task --input {input}"),
            )
            .exits(1)
            .prints("");
    }
    assert_eq!(folder.reask("review").out.lines().count(), 3);
    folder
        .reask("review approve 1")
        .exits(2)
        .says("no valid value");
    folder
        .piping("review correct 1", BAD)
        .exits(2)
        .says("must be an integer");
    folder.piping("review correct 1", r#"{"n": 5}"#).exits(0);
    folder.reask("review approve 2").exits(0);
    folder.reask("review reject 3").exits(0);
    folder
        .reask("review approve 3")
        .exits(2)
        .says("not waiting");
    let lines: Vec<serde_json::Value> = folder
        .reask("review export")
        .out
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(
        (
            lines.len(),
            &lines[0]["key"],
            &lines[0]["value"],
            &lines[1]["value"]
        ),
        (2, &key, &json!({"n": 5}), &json!({"n": 1}))
    );
    folder
        .against(
            &Server::replying(&[GOOD]),
            "run task --input d --no-history",
        )
        .exits(1)
        .prints("")
        .says("not queued");
}

#[test]
fn deleted_text_is_in_no_file_however_the_runs_fell_into_pages() {
    const MARK: &str = "Imogen Quill, 14 Larch Row. ";
    let server = Server::replying(&[GOOD]);
    for seed in 0..8 {
        let folder = Folder::new();
        let mut lengths = fastrand::Rng::with_seed(seed);
        let mut cases = String::new();
        for number in 0..40 {
            let text = MARK.repeat(lengths.usize(1..=1 + 3 * seed as usize));
            cases += &format!("{}\n", json!({"input": format!("{text}{number}")}));
        }
        folder.write("cases.jsonl", cases);
        folder
            .against(&server, "eval task --cases cases.jsonl --jobs 1")
            .exits(0);
        folder.reask("history delete --all").says("40 runs");
        for entry in std::fs::read_dir(folder.path("home")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(
                !folder.read(&format!("home/{name}")).contains(MARK),
                "{name}"
            );
        }
    }
}
