//! The manual's commands and task examples, run as a reader would.

// The commands are written for `sh`.
#![cfg(unix)]

use crate::server::{Response, Server};
use crate::wire_formats::{Ending, body};
use crate::{Folder, REASK, finish};
use serde_json::Value;
use std::path::{Path, PathBuf};

const PEOPLE: &str = include_str!("../../docs/recipes/people.jsonl");

/// The blocks of a page, each with what follows its opening fence.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
        .collect()
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")])
        .filter(|path| path.extension() == Some("md".as_ref()))
        .collect()
}

/// Which of a page's commands are run.
#[derive(Clone, Copy, PartialEq)]
enum Programs {
    ReaskAlone,
    WithPythonAndNode,
}

/// A block marked with a file's name is written there, and an `sh` block's reask commands must
/// succeed. Returns how many commands ran.
fn follow_page(folder: &Folder, page: &Path, text: &str, programs: Programs) -> usize {
    folder.reask("init people").exits(0);
    if text.contains("reask init people") {
        std::fs::remove_dir_all(folder.path("people")).unwrap();
    }
    if text.contains("(recipes/people.jsonl)") {
        folder.write("people/cases.jsonl", PEOPLE);
    }
    let mut commands = 0;
    for (info, block) in blocks(text) {
        if let Some((_, name)) = info.split_once(' ') {
            write_example(folder, name, block);
        } else if info == "sh" {
            commands += run_commands(folder, page, block, programs);
        } else {
            assert_ne!(
                info,
                "toml",
                "{}: name the file after ```toml, so that it is tested",
                page.display()
            );
        }
    }
    commands
}

fn write_example(folder: &Folder, name: &str, block: &str) {
    if name == "config.toml" {
        folder.write("home/config.toml", block);
        // Linting any task reads the config.
        folder.reask("lint people").exits(0);
        return;
    }
    folder.write(name, block);
    if name.ends_with(".toml") {
        folder.reask(&format!("lint {name}")).exits(0);
    }
}

/// Returns how many commands ran.
fn run_commands(folder: &Folder, page: &Path, block: &str, programs: Programs) -> usize {
    let needs_packages = block.contains("-- python ") || block.contains("_validator.");
    if needs_packages && programs == Programs::ReaskAlone {
        return 0;
    }
    let lines: Vec<&str> = block
        .lines()
        .filter(|line| line.starts_with("reask ") || line.contains("| reask "))
        .collect();
    for line in &lines {
        let ran = finish(folder.command("sh").args(["-c", line]), "");
        assert!(
            ran.code == 0 || ran.err.contains("needs a terminal"),
            "{}: {line}\n{ran:?}",
            page.display()
        );
    }
    lines.len()
}

fn check_links(page: &Path, text: &str) {
    let links = text
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split([')', '#']).next())
        .filter(|link| !link.contains("://") && !link.is_empty());
    for link in links {
        assert!(
            page.with_file_name(link).exists(),
            "{}: {link}",
            page.display()
        );
    }
}

/// The label of the case that is asked about, if the request shows examples.
fn learnt_answer(request: &Value) -> Option<String> {
    let [_, _, .., prompt] = request["messages"].as_array()?.as_slice() else {
        return None;
    };
    let prompt = prompt["content"].as_str()?;
    let mut cases = PEOPLE.lines().flat_map(serde_json::from_str::<Value>);
    let case = cases.find(|case| prompt.contains(case["input"].as_str().unwrap()))?;
    Some(case["expect"].to_string())
}

fn model() -> Server {
    Server::new(|request, _| {
        let learnt = learnt_answer(&request.body);
        let answer = if request.body.to_string().contains("Two teas") {
            r#"{"items": [{"name": "tea", "quantity": 2}]}"#
        } else {
            learnt
                .as_deref()
                .unwrap_or(r#"{"name": "Aiko Tanaka", "age": 34}"#)
        };
        let body = body("ollama", answer, Ending::Complete, request.streams());
        Response::new(200, body)
    })
}

/// A reader's folder, with the folders of `programs` first on the path.
fn readers_folder(ollama: &Server, programs: &[&str]) -> Folder {
    let mut path = std::env::var("PATH").unwrap();
    for program in programs {
        path = format!("{}:{path}", Path::new(program).parent().unwrap().display());
    }
    Folder::new()
        .with_variable("OLLAMA_HOST", &ollama.url)
        .with_variable("PATH", &path)
}

#[test]
fn every_command_and_example_works() {
    let ollama = model();
    let mut commands = 0;
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let folder = readers_folder(&ollama, &[REASK]);
        commands += follow_page(&folder, &page, &text, Programs::ReaskAlone);
        check_links(&page, &text);
    }
    assert!(commands > 15);
}

#[test]
#[ignore = "needs APPS_PYTHON, with ollama, and APPS_NODE_MODULES, with zod"]
fn the_commands_that_run_python_and_node_work() {
    let ollama = model();
    let python = std::env::var("APPS_PYTHON").unwrap();
    let folder = readers_folder(&ollama, &[REASK, &python]);
    let modules = std::env::var("APPS_NODE_MODULES").unwrap();
    std::os::unix::fs::symlink(modules, folder.path("node_modules")).unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (source, name) in [
        ("tests/apps/person.py", "app.py"),
        (
            "docs/recipes/pydantic_validator.py",
            "pydantic_validator.py",
        ),
        ("docs/recipes/zod_validator.mjs", "zod_validator.mjs"),
    ] {
        std::fs::copy(root.join(source), folder.path(name)).unwrap();
    }
    let page = root.join("docs/own-app.md");
    let text = std::fs::read_to_string(&page).unwrap();
    follow_page(&folder, &page, &text, Programs::WithPythonAndNode);
    assert!(folder.read("runs.jsonl").contains("Aiko Tanaka"));
}
