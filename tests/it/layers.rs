//! What docs/architecture.md says of the source, held against the source.

use regex::Regex;
use std::collections::BTreeMap;
use std::path::Path;

/// Each may import only those before it.
const MODULES: [&str; 27] = [
    "limits",
    "named",
    "wording",
    "issue",
    "error",
    "text",
    "json",
    "task",
    "prompt",
    "check",
    "repair",
    "score",
    "files",
    "history",
    "provider",
    "validator",
    "report",
    "runner",
    "gallery",
    "eval",
    "improve",
    "export",
    "import",
    "tap",
    "library",
    "tui",
    "cli",
];

const WORKBENCH: [&str; 14] = [
    "key", "theme", "widget", "tabs", "action", "parts", "effect", "message", "app", "commands",
    "content", "update", "view", "world",
];

/// Each file's code by its path under `src`, without its tests and comments.
pub fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let tests = Regex::new(r"#\[cfg\(.*test.*\)\]\s+mod tests \{").unwrap();
    let comments = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut sources = BTreeMap::new();
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(&root).unwrap();
            let name = name.to_string_lossy().replace('\\', "/");
            if path.is_dir() {
                folders.push(path);
            } else if name.ends_with(".rs") && !name.contains("tests") {
                let text = std::fs::read_to_string(&path).unwrap();
                let code = tests.split(&text).next().unwrap();
                sources.insert(name, comments.replace_all(code, "").into_owned());
            }
        }
    }
    assert!(sources.len() > 100);
    sources
}

fn rank(order: &[&str], module: &str) -> usize {
    let rank = order.iter().position(|known| *known == module);
    rank.unwrap_or_else(|| panic!("give `{module}` a place in the layers"))
}

fn files_matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut sources = sources();
    sources.retain(|_, code| pattern.is_match(code));
    assert!(!sources.is_empty(), "nothing matches {pattern}");
    sources.into_keys().collect()
}

/// The first name of each path that follows `prefix`, as in `crate::a::b` and `crate::{a, b::c}`.
fn imported(code: &str, prefix: &str) -> Vec<String> {
    let import = Regex::new(&format!(r"{prefix}::(\w+|\{{[^;]*\}})")).unwrap();
    let inner_list = Regex::new(r"::\{[^}]*\}").unwrap();
    let mut names = Vec::new();
    for found in import.captures_iter(code) {
        let list = inner_list.replace_all(&found[1], "");
        names.extend(list.trim_matches(['{', '}']).split(',').map(first_name));
    }
    names.retain(|name| !name.is_empty());
    names
}

fn first_name(path: &str) -> String {
    path.trim().split([':', '/', '.']).next().unwrap().into()
}

#[test]
fn imports_point_down() {
    for (file, code) in sources() {
        if file == "lib.rs" || file == "main.rs" {
            continue;
        }
        let own = rank(&MODULES, &first_name(&file));
        for module in imported(&code, "crate") {
            assert!(rank(&MODULES, &module) <= own, "{file} imports {module}");
        }
    }
}

#[test]
fn imports_point_down_inside_the_workbench() {
    for (file, code) in sources() {
        let Some(file) = file.strip_prefix("tui/").filter(|file| *file != "mod.rs") else {
            continue;
        };
        let mut modules = imported(&code, "crate::tui");
        if !file.trim_end_matches("/mod.rs").contains('/') {
            modules.extend(imported(&code, "super"));
        }
        let own = rank(&WORKBENCH, &first_name(file));
        for module in modules {
            assert!(rank(&WORKBENCH, &module) <= own, "{file} imports {module}");
        }
    }
}

#[test]
fn each_front_ends_crates_stay_in_its_folder() {
    for (crates, folder) in [(r"\bclap(_complete)?::", "cli/"), (r"\bratatui::", "tui/")] {
        for file in files_matching(crates) {
            assert!(file.starts_with(folder), "{file} uses {crates}");
        }
    }
}

#[test]
fn vendors_are_named_only_beside_their_list() {
    for file in files_matching("(?i)openai|anthropic|gemini|ollama") {
        assert!(file.starts_with("provider/api/"), "{file} names a vendor");
    }
}

#[test]
fn no_two_types_share_a_name() {
    let declaration = Regex::new(r"(?m)^\s*(?:pub\S* )?(?:struct|enum|trait) (\w+)").unwrap();
    let mut homes = BTreeMap::new();
    let mut clashes = Vec::new();
    for (file, code) in sources() {
        for found in declaration.captures_iter(&code) {
            if let Some(other) = homes.insert(found[1].to_owned(), file.clone()) {
                clashes.push(format!("{} is in {other} and {file}", &found[1]));
            }
        }
    }
    assert!(clashes.is_empty(), "{clashes:#?}");
}
