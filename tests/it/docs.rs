//! The manual's commands and task examples, run as a reader would.

use crate::server::{Response, Server};
use crate::wire_formats::{Ending, body};
use crate::{Folder, REASK, finish};
use std::path::Path;

/// The blocks of a page, each with what follows its opening fence.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
        .collect()
}

/// A block marked with a file's name is written there, and an `sh` block's reask commands must succeed.
#[cfg(unix)]
#[test]
fn every_command_and_example_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let ollama = Server::new(|request, _| {
        Response::new(
            200,
            body(
                "ollama",
                r#"{"name": "Aiko Tanaka", "age": 34}"#,
                Ending::Complete,
                request.streams(),
            ),
        )
    });
    let path = format!(
        "{}:{}",
        Path::new(REASK).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut commands = 0;
    for page in std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")])
        .filter(|path| path.extension().unwrap() == "md")
    {
        let (text, folder) = (
            std::fs::read_to_string(&page).unwrap(),
            Folder::new()
                .with_variable("OLLAMA_HOST", &ollama.url)
                .with_variable("PATH", &path),
        );
        folder.reask("init people").exits(0);
        if text.contains("reask init people") {
            std::fs::remove_dir_all(folder.path("people")).unwrap();
        }
        for (info, block) in blocks(&text) {
            match info.split_once(' ') {
                Some((_, "config.toml")) => folder.write("home/config.toml", block),
                Some((_, name)) => folder.write(name, block),
                None if info == "sh" => {
                    for line in block
                        .lines()
                        .filter(|line| line.starts_with("reask ") || line.contains("| reask "))
                    {
                        let ran = finish(folder.command("sh").args(["-c", line]), "");
                        assert!(
                            ran.code == 0 || ran.err.contains("needs a terminal"),
                            "{}: {line}\n{ran:?}",
                            page.display()
                        );
                        commands += 1;
                    }
                }
                None => {
                    assert_ne!(
                        info,
                        "toml",
                        "{}: name the file after ```toml, so that it is tested",
                        page.display()
                    )
                }
            }
            if info.ends_with(".toml") {
                folder
                    .reask(&format!(
                        "lint {}",
                        info.split(' ')
                            .nth(1)
                            .filter(|name| *name != "config.toml")
                            .unwrap_or("people")
                    ))
                    .exits(0);
            }
        }
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://") && !link.is_empty())
        {
            assert!(
                page.with_file_name(link).exists(),
                "{}: {link}",
                page.display()
            );
        }
    }
    assert!(commands > 15);
}
