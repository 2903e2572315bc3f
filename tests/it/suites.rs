//! The JSON Schema Test Suite and JSONTestSuite, through the checker that users get.

use serde_json::Value;
use std::path::{Path, PathBuf};

/// `file: group: test`, each with its reason in the file.
const DISAGREEMENTS: &str = include_str!("../data/suite-disagreements.txt");

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .collect()
}

#[test]
#[ignore = "needs the two suites; SUITES names their folder"]
fn everything_agrees_bar_the_named_list() {
    let root = PathBuf::from(std::env::var("SUITES").unwrap());
    let (mut differing, mut total) = (Vec::new(), 0);
    for path in files(&root.join("json-schema")) {
        let name = path
            .strip_prefix(root.join("json-schema"))
            .unwrap()
            .display()
            .to_string();
        for mut group in
            serde_json::from_slice::<Vec<Value>>(&std::fs::read(&path).unwrap()).unwrap()
        {
            if let Some(schema) = group["schema"]
                .as_object_mut()
                .filter(|_| name.starts_with("draft7"))
            {
                schema
                    .entry("$schema")
                    .or_insert("http://json-schema.org/draft-07/schema#".into());
            }
            let task = reask::Task::from_schema(&group["schema"].to_string());
            for test in group["tests"].as_array().unwrap() {
                total += 1;
                let verdict = task
                    .clone()
                    .and_then(|task| task.check(&test["data"].to_string(), ""))
                    .map(|run| run.value);
                if verdict != Ok((test["valid"] == true).then(|| test["data"].clone())) {
                    differing.push(format!(
                        "{name}: {}",
                        group["description"].as_str().unwrap()
                    ));
                }
            }
        }
    }
    for path in files(&root.join("json-parsing")) {
        let text = std::fs::read_to_string(&path).unwrap();
        total += 1;
        if reask::Task::from_schema("{}")
            .unwrap()
            .check(&text, "")
            .unwrap()
            .value
            != Some(text.parse().unwrap())
        {
            differing.push(path.file_name().unwrap().display().to_string());
        }
    }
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
