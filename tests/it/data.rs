//! The user's own data, as they really keep it: workbooks, tables and vars.

use crate::server::Server;
use crate::{Folder, REASK, finish};
use serde_json::{Value, json};

const ONE: &str = r#"{"n": 1}"#;

fn task(prompt: &str, rest: &str) -> Folder {
    let folder = Folder::new();
    let head = format!("prompt = {prompt:?}\nschema = \"schema.json\"\nschema_style = \"none\"");
    folder.write("task/task.toml", format!("{head}\n{rest}"));
    folder
}

fn workbook(name: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{root}/tests/data/workbooks/{name}")).unwrap()
}

fn prompts(server: &Server) -> Vec<String> {
    let mut prompts = Vec::new();
    for request in server.requests() {
        let turn = request.body["messages"].as_array().unwrap().last().unwrap();
        prompts.push(turn["content"].as_str().unwrap().into());
    }
    prompts
}

/// Each case as an eval read it: its id, input, vars and expect.
fn cases_in(content: &[u8]) -> Vec<Value> {
    let folder = task("{{ input }}", "");
    folder.write("cases", content);
    let arguments = "eval task --cases cases --jobs 1 --out out.jsonl";
    folder
        .against(&Server::replying(&[ONE]), arguments)
        .exits(0);
    let mut cases = Vec::new();
    for line in folder.read("out.jsonl").lines() {
        let run: Value = line.parse().unwrap();
        cases.push(json!([run["id"], run["input"], run["vars"], run["expect"]]));
    }
    cases
}

#[test]
fn a_workbook_gives_the_same_cases_as_a_clean_file() {
    let clean = r#"
        {"id": 1, "input": "見積, \"至急\"\n二行目", "expect": {"n": 1}, "vars":
          {"team": "north", "due_date": "2026-03-02", "price": 19.90, "zip": "00501", "urgent": true}}
        {"id": 2, "input": "404", "expect": {"n": 2}, "vars":
          {"team": "north", "due_date": "2026-03-02T14:30:00", "price": 0.3, "zip": "00501", "urgent": false}}
        {"id": "c", "input": "third", "vars": {"due_date": "09:05:00", "price": 1200}}"#;
    assert_eq!(cases_in(&workbook("kept.xlsx")), cases_in(clean.as_bytes()));
    for name in ["plain.xls", "plain.ods"] {
        let case = json!(["1", "お茶", {"day": "2026-03-02", "n": 50}, null]);
        assert_eq!(cases_in(&workbook(name)), [case], "{name}");
    }
}

#[test]
fn a_tasks_workbook_serves_run_and_lint() {
    let folder = task("{{ input }} by {{ due_date }}", "cases = \"cases.xlsx\"");
    folder.write("task/cases.xlsx", workbook("kept.xlsx"));
    let server = Server::replying(&[ONE]);
    folder.against(&server, "run task --case c").exits(0);
    assert_eq!(prompts(&server), ["third by 09:05:00"]);
    folder.reask("lint task").exits(0);
}

#[test]
fn one_of_several_sheets_must_be_chosen() {
    let server = Server::replying(&[ONE]);
    let prompt = "{{ input }}{% if n %}{% endif %}";
    let folder = task(prompt, "cases = \"cases.xlsx\"\nsheet = \"train\"");
    folder.write("task/cases.xlsx", workbook("faulty.xlsx"));
    folder
        .against(&server, "eval task --cases task/cases.xlsx")
        .exits(2)
        .says("several sheets have an `input` column (Train, Test)");
    folder
        .against(&server, "eval task --sheet Tset")
        .exits(2)
        .says("did you mean `Test`?");
    folder.against(&server, "eval task").exits(0);
    folder
        .against(&server, "eval task --sheet Test")
        .exits(2)
        .says("sheet Test, row 2: the cell B2 holds the error #N/A")
        .says("B3 has a formula that was never calculated")
        .says("B4 has more digits");
    let mut prompts = prompts(&server);
    prompts.sort();
    assert_eq!(prompts, ["from test", "from train", "stray"]);
}

#[test]
fn a_cell_that_nothing_reads_is_never_an_error() {
    let table = "input,created,Notes,notes,n\na,03/04/2026,#N/A,\"1,200\",5\n";
    let vars = json!({"created": "03/04/2026", "notes": "#N/A", "notes (again)": "1,200", "n": 5});
    assert_eq!(cases_in(table.as_bytes()), [json!(["1", "a", vars, null])]);

    let server = Server::replying(&[ONE]);
    let folder = task("{{ input }}", "[[rules]]\npath = '/n'\ncheck = 'value > 0'");
    folder.write("cases.xlsx", workbook("faulty.xlsx"));
    folder
        .against(&server, "eval task --cases cases.xlsx --sheet Test")
        .exits(0);
    assert_eq!(server.requests().len(), 5);

    for (prompt, table, words) in [
        ("{{ created[:4] }}", table, "day or the month"),
        ("{{ notes }}", table, "is there twice"),
        ("", "input,expected\na,#N/A\n", "holds the error"),
    ] {
        let folder = task(prompt, "");
        folder.write("cases.csv", table);
        folder
            .against(&server, "eval task --cases cases.csv")
            .exits(2)
            .says(words);
    }
}

#[test]
fn a_sliced_input_is_not_also_appended() {
    let folder = task("{% set v = v | upper %}{{ input[:2] }} {{ v }}", "");
    let server = Server::replying(&[ONE]);
    folder
        .against(&server, "run task --input abc --var v=x")
        .exits(0);
    assert_eq!(prompts(&server), ["ab X"]);
}

#[test]
fn a_referenced_schema_that_cannot_be_read_is_not_called_missing() {
    let folder = task("", "");
    folder.write("task/schema.json", r#"{"$ref": "part.json"}"#);
    folder.write("task/part.json", b"{\"title\": \"caf\xe9\"}");
    folder
        .reask("run task --input x --model paste")
        .exits(2)
        .says("part.json, line 1: the text is not UTF-8");
}

#[test]
fn a_damaged_workbook_is_not_blamed_on_its_encoding() {
    for name in ["kept.xlsx", "plain.xls"] {
        let folder = task("{{ input }}", "");
        folder.write(name, &workbook(name)[..300]);
        let arguments = format!("eval task --cases {name}");
        folder
            .against(&Server::replying(&[ONE]), &arguments)
            .exits(2)
            .says("cannot be opened as a workbook");
    }
}

#[test]
fn a_var_keeps_its_digits_wherever_it_is_given() {
    let rest = "[vars]\nlimits = { low = [+1_0.50] }\n[[rules]]\ncheck = 'flag < cell'";
    let folder = task(
        "{{ flag }} {{ cell }} {{ limits.low[0] }} {{ input }}",
        rest,
    );
    folder.write("cases.csv", "input,cell\nx,19.90\n");
    let server = Server::replying(&[ONE]);
    folder
        .against(&server, "eval task --cases cases.csv --var flag=3.10")
        .exits(0);
    assert_eq!(prompts(&server), ["3.10 19.90 10.50 x"]);
}

#[test]
fn a_tasks_key_does_not_depend_on_how_a_decimal_is_spelt() {
    let key = |limit: &str| {
        let folder = task("{{ input }}", &format!("[vars]\nlimit = {limit}"));
        let ran = folder.against(&Server::replying(&[ONE]), "run task --input x --json");
        ran.json()["key"].clone()
    };
    assert_eq!(key("19.90"), key("19.9"));
    assert_ne!(key("19.90"), key("19.8"));
}

#[test]
fn spaces_do_not_hide_a_reserved_name() {
    let folder = Folder::new();
    let arguments = ["lint", "task", "--var", " input=x"];
    finish(folder.command(REASK).args(arguments), "")
        .exits(2)
        .says("reask's own variable");
}

#[test]
fn a_blank_cell_takes_a_default_or_else_is_empty_text() {
    let prompt = "{{ input }}/{{ tone }}/{{ lang | default('en') }}/{{ hint }}";
    let folder = task(prompt, "cases = \"cases.csv\"\n[vars]\ntone = \"dry\"");
    folder.write("task/cases.csv", "input,tone,lang,hint\na,,, \nb\n");
    let server = Server::replying(&[ONE]);
    folder.against(&server, "eval task --jobs 1").exits(0);
    assert_eq!(prompts(&server), ["a/dry/en/", "b/dry/en/"]);
    folder.reask("lint task").exits(0);
}

#[test]
fn no_number_is_guessed_from_a_blank_cell() {
    for (prompt, rules) in [
        ("{{ limit * 2 }}", ""),
        ("{% if limit > 2 %}many{% endif %}", ""),
        ("{{ limit }}", "[[rules]]\ncheck = 'output.n <= limit'"),
    ] {
        let folder = task(prompt, rules);
        folder.write("cases.csv", "input,limit\na,5\nb,\n");
        let server = Server::replying(&[ONE]);
        folder
            .against(&server, "eval task --cases cases.csv")
            .exits(2)
            .says("the `limit` cell is blank");
        assert_eq!(server.requests().len(), 1);
    }
}

/// How many cases were scored, how many were right, and the warnings.
fn scored(prompt: &str, table: &str) -> (Value, Value, String) {
    let folder = task(prompt, "");
    folder.write("cases.tsv", table);
    let ran = folder
        .against(
            &Server::replying(&[ONE]),
            "eval task --cases cases.tsv --json",
        )
        .exits(0);
    let scores = &ran.json()["variants"][0];
    (
        scores["with_expect"].clone(),
        scores["correct"].clone(),
        ran.err,
    )
}

#[test]
fn answers_under_another_name_are_scored_or_named() {
    for name in ["expected", "Expected Output", "ground-truth"] {
        let table = format!("input\t{name}\na\t{ONE}\nb\t{{'n': 2}}\n");
        assert_eq!(scored("", &table), (json!(2), json!(1), String::new()));
    }
    for (name, cell) in [("正解", ONE), ("output", ONE), ("expected_output", "one")] {
        let (count, _, warnings) = scored("", &format!("input\t{name}\na\t{cell}\n"));
        assert_eq!(count, 0);
        assert!(warnings.contains(&format!("rule: `{name}`")), "{warnings}");
    }
}

#[test]
fn a_column_that_the_task_reads_is_not_its_answer() {
    let table = format!("input\texpected_output\na\t{ONE}\n");
    let (count, _, warnings) = scored("Judge it by {{ expected_output }}", &table);
    assert_eq!((count, warnings), (json!(0), String::new()));
}

#[test]
fn cells_from_a_data_frame_are_read_and_doubtful_ones_refused() {
    let table = ",input,tags,on,note,expect\n\
        0,a,\"['x', \"\"it's\"\"]\",False,[draft] v2,\"{'a': True, 'b': None}\"\n\
        ,input,tags,on,note,expect\n\
        1,b,,,,{“a”: “b”}\n";
    let vars = json!({"tags": ["x", "it's"], "on": false, "note": "[draft] v2"});
    assert_eq!(
        cases_in(table.as_bytes()),
        [
            json!(["1", "a", vars, {"a": true, "b": null}]),
            json!(["2", "b", null, {"a": "b"}])
        ]
    );
    for cell in [
        "{'n': nan}",
        "{'n': 1} or {'n': 2}",
        "about {'n': 1}",
        "{'n': 1",
    ] {
        let folder = task("", "cases = \"cases.tsv\"");
        folder.write("task/cases.tsv", format!("input\texpect\na\t{cell}\n"));
        folder
            .reask("lint task")
            .exits(1)
            .says("line 2: the `expect` cell is not JSON");
    }
}

#[test]
fn junit_gives_each_run_its_own_name_and_each_failure_its_text() {
    let folder = task("", "");
    folder.write("cases.csv", "id,input,expect\na,x,\na (2),y,\nb,z,{\n");
    let arguments =
        "eval task --cases cases.csv --repeat 2 --jobs 1 --max-attempts 1 --format junit";
    let ran = folder.against(&Server::replying(&[ONE, "{}", ONE]), arguments);
    let test = regex::Regex::new(r#"<testcase classname="\w+" name="([^"]*)""#).unwrap();
    let found = test.captures_iter(&ran.out);
    let names: Vec<&str> = found.map(|test| test.extract::<1>().1[0]).collect();
    assert_eq!(
        names,
        ["a", "a (2)", "a (2) (2)", "a (2) (3)", "every case ran"]
    );
    let failure = regex::Regex::new(r#"<failure [^>]*>n: [^<]+</failure>"#).unwrap();
    assert!(failure.is_match(&ran.out), "{}", ran.out);
}
