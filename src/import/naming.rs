//! Names for the folders of the tasks of one log.

use super::factor::first_instruction;
use crate::provider::split_model;
use crate::task::TaskSpec;

const MOST_WORDS: usize = 4;
const MOST_CHARS: usize = 32;
/// Words that tell nothing of a task, among them the usual names of a response format.
const FILLERS: &str = "a an the this that these of from in into to for as and you are is please \
    following below input response output result answer schema format";

/// A name for each, by what tells it from the others.
pub fn folder_names(tasks: &[TaskSpec]) -> Vec<String> {
    let candidates: Vec<Vec<String>> = tasks.iter().map(candidates).collect();
    let is_unique = |name: &&String| candidates.iter().filter(|of| of.contains(name)).count() == 1;
    let mut names = Vec::new();
    for own in &candidates {
        let best = own.iter().find(is_unique).or(own.first());
        let best = best.map_or("task", String::as_str);
        let mut name = best.to_owned();
        let mut number = 1;
        while names.contains(&name) {
            number += 1;
            name = format!("{best}-{number}");
        }
        names.push(name);
    }
    names
}

/// The best first.
fn candidates(task: &TaskSpec) -> Vec<String> {
    let app = task.request.as_ref();
    let mut names = vec![slug(app.and_then(|app| app.name.as_deref()).unwrap_or(""))];
    for template in [&task.prompt, &task.system] {
        names.extend(first_instruction(template).map(slug));
    }
    names.retain(|name| !name.is_empty());
    let model = slug(split_model(&task.settings.model).1);
    if !model.is_empty() {
        let first = names.first();
        names.push(first.map_or(model.clone(), |first| format!("{first}-{model}")));
    }
    names
}

fn slug(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let is_filler = |word: &str| FILLERS.split(' ').any(|filler| filler == word);
    let words = words.filter(|word| !word.is_empty() && !is_filler(word));
    let name = words.take(MOST_WORDS).collect::<Vec<_>>().join("-");
    let name: String = name.chars().take(MOST_CHARS).collect();
    name.trim_end_matches('-').into()
}
