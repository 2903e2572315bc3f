use super::*;
use serde_json::{Value, json};
use std::path::PathBuf;

struct Folder {
    _folder: tempfile::TempDir,
    file: TaskFile,
    path: PathBuf,
}

impl Folder {
    fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let task = format!("prompt = '{{{{ input }}}}'\nschema = 's.json'\ncases = '{name}'\n");
        std::fs::write(folder.path().join("task.toml"), task).unwrap();
        std::fs::write(folder.path().join("s.json"), "{}").unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        Self {
            file: TaskFile::read(folder.path().join("task.toml"), false).unwrap(),
            path,
            _folder: folder,
        }
    }

    /// Those that can be read.
    fn cases(&self) -> Vec<Case> {
        let cases = self.file.cases(encoding_rs::UTF_8).unwrap();
        cases.flatten().collect()
    }

    fn bytes(&self) -> Vec<u8> {
        std::fs::read(&self.path).unwrap()
    }

    fn amend(&self, index: usize, amendment: &Amendment) -> Result<Revision> {
        amend(&self.file, &self.cases()[index], amendment)
    }

    /// Why it was refused. The file must be as it was.
    fn refusal(&self, seen: &Case, amendment: &Amendment) -> String {
        let before = self.bytes();
        let error = amend(&self.file, seen, amendment).unwrap_err();
        assert_eq!(self.bytes(), before);
        error.to_string()
    }
}

fn label() -> Amendment {
    Amendment::Label(json!({"n": [1, "大阪"]}))
}

fn rename(id: &str) -> Amendment {
    Amendment::Rename(id.into())
}

/// `text` as editors and spreadsheets on each system save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let units = || windows.encode_utf16();
    vec![
        text.into(),
        text.strip_suffix('\n').unwrap_or(text).into(),
        windows.clone().into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[track_caller]
fn assert_amends(name: &str, before: &str, index: usize, amendment: &Amendment, after: &str) {
    for (before, after) in saved_forms(before).into_iter().zip(saved_forms(after)) {
        let folder = Folder::with(name, &before);
        let revision = folder.amend(index, amendment).unwrap();
        let written = folder.bytes();
        assert_eq!(
            String::from_utf8_lossy(&written),
            String::from_utf8_lossy(&after)
        );
        assert_eq!(written, after);
        revision.undo().unwrap();
        assert_eq!(folder.bytes(), before);
    }
}

#[test]
fn a_line_of_json_is_changed_in_its_own_style() {
    for (before, amendment, after) in [
        (
            r#"{"input": "😀", "id": 7}"#,
            label(),
            r#"{"input": "😀", "id": 7, "expect": {"n": [1, "大阪"]}}"#,
        ),
        (
            r#"{"Expect":null,"input":"\u0078"}"#,
            label(),
            r#"{"Expect":{"n":[1,"大阪"]},"input":"\u0078"}"#,
        ),
        (
            r#"{ "input": "x", "vars": {"id": 1.50} }"#,
            rename(" =a\"b "),
            r#"{ "id": "=a\"b", "input": "x", "vars": {"id": 1.50} }"#,
        ),
        (
            r#"{"input":"x","id":null}"#,
            rename("b"),
            r#"{"input":"x","id":"b"}"#,
        ),
    ] {
        let file = |line| format!("\n{{\"input\":  \"𠮷\"}}\n{{\"input\": 1\n{line}\n\nnope\n");
        assert_amends("c.jsonl", &file(before), 1, &amendment, &file(after));
    }
}

#[test]
fn an_indented_array_reads_as_if_its_program_had_written_the_change() {
    let pretty = |cases: Value| format!("{cases:#}\n");
    let before = pretty(json!([{"input": "a"}, {"input": "b", "expect": {"old": 1}}]));
    let new = json!({"n": [1, "大阪"]});
    let second = json!({"input": "b", "expect": {"old": 1}});
    for (index, amendment, after) in [
        (0, label(), json!([{"input": "a", "expect": new}, second])),
        (
            1,
            label(),
            json!([{"input": "a"}, {"input": "b", "expect": new}]),
        ),
        (0, rename("x"), json!([{"id": "x", "input": "a"}, second])),
        (0, Amendment::Delete, json!([second])),
        (1, Amendment::Delete, json!([{"input": "a"}])),
    ] {
        let after = pretty(after);
        assert_amends("c.json", &before, index, &amendment, &after);
        let tabbed = |text: &str| text.replace("  ", "\t");
        assert_amends(
            "c.json",
            &tabbed(&before),
            index,
            &amendment,
            &tabbed(&after),
        );
    }
}

#[test]
fn a_deleted_object_takes_its_comma_and_its_line() {
    let spelt = |text: &str| {
        text.replace('A', r#"{"input": "a"}"#)
            .replace('B', r#"{"input": "b"}"#)
    };
    for (before, index, after) in [
        ("A\n\nB\n", 0, "\nB\n"),
        ("A\nB\n", 1, "A\n"),
        ("A\n", 0, ""),
        ("[A, B]\n", 0, "[B]\n"),
        ("[A, B]\n", 1, "[A]\n"),
        ("[A]\n", 0, "[]\n"),
        ("[\n  A\n]\n", 0, "[\n]\n"),
        ("[ A\n, B\n]\n", 0, "[ B\n]\n"),
    ] {
        let delete = Amendment::Delete;
        assert_amends("c.json", &spelt(before), index, &delete, &spelt(after));
    }
}

#[test]
fn a_row_is_changed_with_the_separator_and_quoting_of_its_table() {
    let cell = r#""{""n"": [1, ""大阪""]}""#;
    for (before, after) in [
        (
            "id,input,expect,note\na,\"x\ny\",1,\nb,\"z\",2, keep \n",
            "id,input,expect,note\na,\"x\ny\",1,\nb,\"z\",@, keep \n",
        ),
        (
            "sep=;\nTitle;;\n\nInput;n;Expect\n;;\nx;1;\n\ny\n",
            "sep=;\nTitle;;\n\nInput;n;Expect\n;;\nx;1;\n\ny;;@\n",
        ),
        (
            "input, expect\n\"a, b\", \"[1, 2]\"\nc, \"[3, 4]\"\n",
            "input, expect\n\"a, b\", \"[1, 2]\"\nc, @\n",
        ),
        (
            "input\texpect\na\t{\"n\": 1}\nb\t\n",
            "input\texpect\na\t{\"n\": 1}\nb\t{\"n\": [1, \"大阪\"]}\n",
        ),
        (
            "input\texpect\na\t\"[\"\"n\"\"]\"\nb\t\n",
            "input\texpect\na\t\"[\"\"n\"\"]\"\nb\t@\n",
        ),
        (
            "input,Gold\na,[1]\n\"b\"c,\nd,1,2\ne,\n\"never closed\n",
            "input,Gold\na,[1]\n\"b\"c,\nd,1,2\ne,@\n\"never closed\n",
        ),
    ] {
        assert_amends("c.csv", before, 1, &label(), &after.replace('@', cell));
    }
    let old_mac = |text: &str| format!("Title\rid,input\ra,x\r{text}c,z\r");
    let delete = Amendment::Delete;
    assert_amends("c.csv", &old_mac("b,y\r"), 1, &delete, &old_mac(""));
    assert_amends("c.csv", "input\na\n\"b\nc\"\n", 1, &delete, "input\na\n");
    assert_amends(
        "c.csv",
        "id,input\n\"a\",x\n",
        0,
        &rename("b"),
        "id,input\n\"b\",x\n",
    );
    assert_amends(
        "c.csv",
        "id|input\na|x\n",
        0,
        &rename("b|c"),
        "id|input\n\"b|c\"|x\n",
    );
}

#[test]
fn a_table_gains_the_column_that_it_lacks() {
    let one = Amendment::Label(json!(1));
    for (before, amendment, after) in [
        (
            "Title\nid,input,n\na,x\n\nb,y,2\n,,\nid,input,n\nc,z,3\n",
            &one,
            "Title\nid,input,n,expect\na,x\n\nb,y,2,1\n,,,\nid,input,n,expect\nc,z,3,\n",
        ),
        (
            "\"input\";\"n\"\n\"x\";\"1\"\n\"y\";\"2\"\n",
            &rename("b"),
            "\"input\";\"n\";\"id\"\n\"x\";\"1\";\n\"y\";\"2\";\"b\"\n",
        ),
        (
            "id, input\na, x\nb, y,\nc, z, too many\n",
            &one,
            "id, input, expect\na, x,\nb, y, 1\nc, z, too many\n",
        ),
        (
            "input\nHi, 5\" lid\nb, c\n\"d, e\"\n",
            &one,
            "input,expect\n\"Hi, 5\"\" lid\",\n\"b, c\",1\n\"d, e\",\n",
        ),
    ] {
        assert_amends("c.csv", before, 1, amendment, after);
    }
    assert_amends(
        "c.tsv",
        "input\na, b\n",
        0,
        &one,
        "input\texpect\na, b\t1\n",
    );
}

#[test]
fn bytes_that_cannot_be_decoded_stay() {
    for (name, start, row, amended) in [
        ("c.csv", "id,input\n", "b,y\n", "c,y\n"),
        (
            "c.jsonl",
            "",
            "{\"id\":1,\"input\":\"\"}",
            "{\"id\":\"c\",\"input\":\"\"}",
        ),
    ] {
        let broken = b"a,\x93\xfa\xe3\x81 \xef\xbf\xbd\xf0\x9f\x98\n";
        let file = |row: &str| [start.as_bytes(), broken, row.as_bytes()].concat();
        let folder = Folder::with(name, file(row));
        folder.amend(0, &rename("c")).unwrap();
        assert_eq!(folder.bytes(), file(amended));
    }
}

#[test]
fn any_label_reads_back_as_itself() {
    for (name, text) in [
        ("c.jsonl", "{\"input\": \"x\"}\n"),
        ("c.json", "[{\n \"input\": \"x\"\n}]"),
        ("c.csv", "id,input\na,x\n"),
        ("c.csv", "id; input\na; x\n"),
        ("c.tsv", "id\tinput\na\tx\n"),
    ] {
        let folder = Folder::with(name, text);
        for label in [
            "123456789012345678901234567890",
            "[0.10000000000000000001, 1.0]",
            "-5",
            "null",
            "false",
            r#""""#,
            r#""12""#,
            r##""#N/A""##,
            r#""=1+1""#,
            r#"{"a;b": "\"q\",\t\r\n\u2028\ufffd\u0000\\"}"#,
        ] {
            let label: Value = label.parse().unwrap();
            folder.amend(0, &Amendment::Label(label.clone())).unwrap();
            assert_eq!(folder.cases()[0].expect, Some(label), "{text}");
        }
    }
}

#[test]
fn of_two_identical_rows_only_one_changes() {
    let header = "id,input,expect\n";
    for (before, amendment, after) in [
        (",x,\n,x,\n", Amendment::Label(json!(1)), ",x,\n,x,1\n"),
        (",x,\n,x,\n", rename("b"), ",x,\nb,x,\n"),
        ("a,x,\na,y,\n", Amendment::Delete, "a,x,\n"),
        ("a,x,\na,x,\n", Amendment::Delete, "a,x,\n"),
        ("a,x,\na,x,\n", rename("b"), "b,x,\na,x,\n"),
    ] {
        let file = |rows| format!("{header}{rows}");
        assert_amends("c.csv", &file(before), 1, &amendment, &file(after));
    }
}

#[test]
fn a_change_made_outside_is_never_lost() {
    let folder = Folder::with("c.csv", "id,input,expect\na,x,\nb,y,\n,z,\n,z,\n");
    let seen = folder.cases();
    let theirs = "id,input,expect\na,x,1\nb,y,\n,z,\n,z,4\nnew,w,\n";
    std::fs::write(&folder.path, theirs).unwrap();
    for stale in [&seen[0], &seen[3]] {
        for amendment in [label(), rename("c"), Amendment::Delete] {
            let refusal = folder.refusal(stale, &amendment);
            assert!(refusal.contains("changed or removed"), "{refusal}");
        }
    }

    let revision = amend(&folder.file, &seen[1], &rename("c")).unwrap();
    let ours = theirs.replace("b,y", "c,y");
    assert_eq!(folder.bytes(), ours.as_bytes());
    let later = ours + "later,v,\n";
    std::fs::write(&folder.path, &later).unwrap();
    let error = revision.undo().unwrap_err();
    assert!(error.message.contains("has changed since"), "{error}");
    assert_eq!(folder.bytes(), later.as_bytes());
}

#[test]
fn several_changes_are_undone_from_the_last() {
    let original = "input,n\na,1\nb,2\nc,3";
    let folder = Folder::with("c.csv", original);
    let revisions = [label(), Amendment::Delete, rename("x")];
    let revisions = revisions.map(|amendment| folder.amend(0, &amendment).unwrap());
    assert_eq!(folder.bytes(), b"input,n,expect,id\nb,2,,x\nc,3,,");
    assert!(revisions[0].undo().is_err());
    for revision in revisions.iter().rev() {
        revision.undo().unwrap();
    }
    assert_eq!(folder.bytes(), original.as_bytes());
}

#[test]
fn what_cannot_be_done_is_refused_by_cause() {
    let ids = "id,input\na,x\nb,y\n,z\n";
    let one = || Amendment::Label(json!(1));
    for (table, amendment, words) in [
        (ids, rename(" "), "cannot be blank"),
        (ids, rename("b"), "line 3 has the id `b` already"),
        (ids, rename("3"), "line 4 has the id `3` already"),
        (ids, rename("a\nb"), "line break"),
        (ids, rename("=SUM(A1)"), "formula"),
        (ids, rename(" ＠x"), "formula"),
        (ids, rename("#N/A"), "line 2 would not read back"),
        (
            "input,expected\nx,\n",
            one(),
            "rename the column to `expect`",
        ),
        (
            "id,input\na,x\nb,y,5\n",
            one(),
            "line 3 must be mended first",
        ),
    ] {
        let folder = Folder::with("c.csv", table);
        let refusal = folder.refusal(&folder.cases()[0], &amendment);
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn labels_under_another_name_are_not_hidden_while_the_task_is_broken() {
    let mut folder = Folder::with("c.csv", "input,gold\nx,[1]\n");
    folder.file.source = folder.file.source.replace("}}", "");
    let refusal = folder.refusal(&folder.cases()[0], &label());
    assert!(refusal.contains("mend the task"), "{refusal}");
}

#[test]
fn a_file_that_is_not_ours_to_write_is_refused_with_the_next_step() {
    let seen = Case::of("x");
    let sample = TaskFile::sample("invoice").unwrap();
    let mut folder = Folder::with("c.xlsx", b"PK\x03\x04");
    let mut refusals = vec![amend(&sample, &seen, &label()).unwrap_err().to_string()];
    refusals.push(folder.refusal(&seen, &label()));
    folder.file.cases_path = Some(folder.file.folder().into());
    refusals.push(folder.refusal(&seen, &label()));
    for refusal in refusals {
        assert!(refusal.contains("Save a copy of the task"), "{refusal}");
    }

    let folder = Folder::with("c.csv", "input\nx\n");
    let mut permissions = std::fs::metadata(&folder.path).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&folder.path, permissions).unwrap();
    let refusal = folder.refusal(&folder.cases()[0], &label());
    assert!(refusal.contains("read-only"), "{refusal}");
}

#[test]
fn a_file_in_another_encoding_is_not_given_a_second() {
    let table = encoding_rs::SHIFT_JIS
        .encode("id,input\na,x\nb,東京\n")
        .0
        .to_vec();
    let folder = Folder::with("c.csv", table.clone());
    let error = folder
        .amend(0, &Amendment::Label("東京".into()))
        .err()
        .unwrap();
    assert!(error.to_string().contains("save it as UTF-8"), "{error}");
    assert_eq!(folder.bytes(), table);
}
