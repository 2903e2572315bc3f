use super::*;
use crate::files::attachment;
use crate::task::Whereabouts;

fn cases_in(folder: &Path) -> Vec<Case> {
    let file = TaskFile::read(folder.join(TASK_FILE), false).unwrap();
    let cases = file.cases(encoding_rs::UTF_8).unwrap();
    cases.map(Result::unwrap).collect()
}

/// A task whose one case has had text and a second `a.pdf` added.
fn edited(folder: &Path) -> EditedTask {
    let case = r#"{"id": "a", "input": "x", "attach": "scans/a.pdf", "reply": "{}"}"#;
    for (name, text) in [
        (
            TASK_FILE,
            "prompt = ''\nschema = 's.json'\ncases = 'data/c.jsonl'",
        ),
        ("s.json", "{}"),
        ("data/c.jsonl", case),
        ("data/scans/a.pdf", "%PDF-1.4 one"),
    ] {
        write_atomically(&folder.join(name), text).unwrap();
    }
    let file = TaskFile::read(folder.join(TASK_FILE), false).unwrap();
    let mut case = cases_in(folder).remove(0);
    case.add_attachments(&[attachment::of_bytes("a.pdf", "%PDF-1.4 two".into()).unwrap()]);
    EditedTask {
        on_disk: file.clone(),
        edited: file,
        cases: cases_in(folder),
        case,
        input: "x y".into(),
        input_file: None,
        is_input_edited: true,
    }
}

fn save(task: EditedTask, destination: Destination) -> Result<Saved> {
    let plan = SavePlan {
        task,
        destination,
        addition: Addition::Nothing,
        input_fate: InputFate::OverItsCase,
    };
    plan.write()
}

#[test]
fn a_saved_case_keeps_its_attachments_and_its_reply() {
    for is_copy in [false, true] {
        let (own, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let task = edited(own.path());
        let attachments = task.case.attachments.clone();
        let destination = if is_copy {
            Destination::NewFolder(copy.path().into())
        } else {
            Destination::InPlace
        };
        let saved = save(task, destination).unwrap();
        let cases = cases_in(saved.path.parent().unwrap());
        assert_eq!(cases, [saved.case]);
        assert_eq!(cases[0].input, "x y");
        assert_eq!(cases[0].attach, ["scans/a.pdf", "attachments/a.pdf"]);
        assert_eq!(cases[0].attachments, attachments);
        assert_eq!(cases[0].reply.as_deref(), Some("{}"));
    }
}

#[test]
fn an_attachment_without_bytes_refuses_the_whole_save() {
    let folder = tempfile::tempdir().unwrap();
    let mut task = edited(folder.path());
    let before = cases_in(folder.path());
    task.case.attachments[1].whereabouts = Whereabouts::NotKept;
    let error = save(task, Destination::InPlace).err().unwrap();
    assert!(error.message.contains("bytes of a.pdf"), "{error}");
    assert_eq!(cases_in(folder.path()), before);
}

#[test]
fn a_file_that_changed_after_it_was_hashed_is_not_given_out() {
    let folder = tempfile::tempdir().unwrap();
    let file = edited(folder.path()).case.attachments.remove(0);
    assert_eq!(&*attachment::bytes(&file).unwrap(), b"%PDF-1.4 one");
    write_atomically(&folder.path().join("data/scans/a.pdf"), "%PDF-1.4 new").unwrap();
    assert!(
        attachment::bytes(&file)
            .unwrap_err()
            .message
            .contains("has changed")
    );
}
