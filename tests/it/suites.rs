//! The JSON Schema Test Suite and JSONTestSuite, through the checker that users get.

use serde_json::Value;
use std::path::{Path, PathBuf};

/// `file: group: test`, each with its reason in the file.
const DISAGREEMENTS: &str = include_str!("../data/suite-disagreements.txt");

/// The JSON files in `folder` and below, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();

    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files(&path));
        } else if path.extension() == Some("json".as_ref()) {
            found.push(path);
        }
    }
    found
}

#[derive(Default)]
struct Agreement {
    total: usize,
    differing: Vec<String>,
}

impl Agreement {
    fn check_schema_suite(&mut self, folder: &Path) {
        for path in files(folder) {
            let name = path.strip_prefix(folder).unwrap().display().to_string();
            let bytes = std::fs::read(&path).unwrap();
            let groups: Vec<Value> = serde_json::from_slice(&bytes).unwrap();
            for group in groups {
                self.check_group(&name, group);
            }
        }
    }

    fn check_group(&mut self, file_name: &str, mut group: Value) {
        if file_name.starts_with("draft7")
            && let Some(schema) = group["schema"].as_object_mut()
        {
            schema
                .entry("$schema")
                .or_insert("http://json-schema.org/draft-07/schema#".into());
        }
        let task = reask::Task::from_schema(&group["schema"].to_string());
        for test in group["tests"].as_array().unwrap() {
            self.total += 1;
            let expected = if test["valid"] == true {
                Some(test["data"].clone())
            } else {
                None
            };
            let verdict = task
                .clone()
                .and_then(|task| task.check(&test["data"].to_string(), ""))
                .map(|run| run.value);
            if verdict != Ok(expected) {
                let description = group["description"].as_str().unwrap();
                self.differing.push(format!("{file_name}: {description}"));
            }
        }
    }

    fn check_parsing_suite(&mut self, folder: &Path) {
        for path in files(folder) {
            self.total += 1;
            let text = std::fs::read_to_string(&path).unwrap();
            let task = reask::Task::from_schema("{}").unwrap();
            let run = task.check(&text, "").unwrap();
            if run.value != Some(text.parse().unwrap()) {
                let name = path.file_name().unwrap();
                self.differing.push(name.display().to_string());
            }
        }
    }
}

#[test]
#[ignore = "needs the two suites; SUITES names their folder"]
fn everything_agrees_bar_the_named_list() {
    let root = PathBuf::from(std::env::var("SUITES").unwrap());
    let mut agreement = Agreement::default();
    agreement.check_schema_suite(&root.join("json-schema"));
    agreement.check_parsing_suite(&root.join("json-parsing"));

    let Agreement {
        total,
        mut differing,
    } = agreement;
    println!("{} of {total} agree", total - differing.len());
    differing.dedup();
    assert!(total > 2000);
    assert_eq!(
        differing.join("\n"),
        DISAGREEMENTS
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect::<Vec<_>>()
            .join("\n")
    );
}
