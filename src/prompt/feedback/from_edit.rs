//! Makes a feedback template of one feedback that the user edited.

use super::REMOVE;
use crate::prompt::template::literal;

/// Patch instructions are a sentence, the shape, and the sentence that names [`REMOVE`].
const PATCH_LINES: usize = 3;

/// A `[repair] feedback` that gives `edited` for the errors for which reask wrote `standard`.
///
/// The lines that list those errors become `{{ errors }}`, and all else stays text. If the user
/// changed or removed some of them, the whole list goes where the first unchanged one stands,
/// and if none is left it follows the text.
pub fn as_template(standard: &str, edited: &str) -> String {
    let errors = error_lines(standard);
    let mut lines: Vec<&str> = edited.split('\n').collect();
    let mut source = Vec::new();
    let mut patch_shape = None;
    if let Some(instructions) = patch_lines(standard)
        && let Some(shape) = instructions.get(1)
    {
        if let Some(start) = start_of_tail(&lines, &instructions) {
            lines.truncate(start);
        } else {
            patch_shape = Some(*shape);
        }
    }

    let mut has_list = false;
    for line in lines {
        if patch_shape == Some(line) {
            source.push(PATCH_SHAPE.into());
        } else if !errors.contains(&line) {
            source.push(literal(line));
        } else if !has_list {
            source.push("{{ errors }}".into());
            has_list = true;
        }
    }
    let mut source: String = source.join("\n");
    // Jinja drops one newline from the end of a template.
    if source.ends_with('\n') {
        source.push('\n');
    }
    source
}

/// The shape of a patch, for instructions that the user reworded. Its paths change with the errors.
const PATCH_SHAPE: &str = "{% if paths %}{{ '{' }}{% for path in paths %}{{ path | tojson }}: <value>\
    {% if not loop.last %}, {% endif %}{% endfor %}}{% endif %}";

/// The list of errors. A message may have several lines, so it runs to the last line of a dash.
fn error_lines(standard: &str) -> Vec<&str> {
    let lines: Vec<&str> = standard.split('\n').collect();
    let is_item = |line: &&str| line.starts_with("- ");
    let (Some(first), Some(last)) = (
        lines.iter().position(is_item),
        lines.iter().rposition(is_item),
    ) else {
        return Vec::new();
    };
    let mut errors = lines[first..=last].to_vec();
    errors.retain(|line| !line.is_empty());
    errors
}

fn patch_lines(standard: &str) -> Option<Vec<&str>> {
    let lines: Vec<&str> = standard.split('\n').collect();
    let tail = &lines[lines.len().checked_sub(PATCH_LINES)?..];
    let is_patch = tail[1].starts_with('{') && tail[2].contains(REMOVE);
    is_patch.then(|| tail.to_vec())
}

/// Where `tail` starts, if only empty lines follow it.
fn start_of_tail(lines: &[&str], tail: &[&str]) -> Option<usize> {
    let end = lines.iter().rposition(|line| !line.is_empty())? + 1;
    lines[..end].ends_with(tail).then(|| end - tail.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::issue::Issue;
    use crate::prompt::feedback::{Demand, Feedback};
    use crate::task::Vars;
    use serde_json::json;

    fn render(template: Option<&str>, places: &[&str], demand: Demand<'_>) -> String {
        let issue = |place: &&str| -> Issue {
            let fields = json!({
                "stage": "schema", "path": "", "place": place, "span": [0, 0], "message": "{{ bad }}",
            });
            serde_json::from_value(fields).unwrap()
        };
        let issues: Vec<Issue> = places.iter().map(issue).collect();
        let feedback = Feedback::new(template).unwrap();
        let text = feedback.render(&issues, "", demand, 1, &Vars::new());
        text.unwrap()
    }

    #[test]
    fn the_template_gives_the_edit_again_and_fits_other_errors() {
        let standard = render(None, &["a", "b"], Demand::Correct);
        for ending in ["", "\n", "\n- my own {% rule %} {{ x }} {#", "\n\n{"] {
            let edited = standard.replace("Your reply has", "直して:") + ending;
            let template = as_template(&standard, &edited);
            assert_eq!(
                render(Some(&template), &["a", "b"], Demand::Correct),
                edited
            );
            let other = render(Some(&template), &["c"], Demand::Correct);
            assert!(
                other.contains("- c: ") && !other.contains("- a: "),
                "{other}"
            );
        }
    }

    #[test]
    fn a_patch_asks_for_the_paths_of_each_time() {
        let paths = ["a".to_owned(), "b[0]".to_owned()];
        let standard = render(None, &["a", "b[0]"], Demand::Patch(&paths));
        for edited in [
            format!("Mend these.\n{standard}"),
            format!("{standard}\nBe brief."),
            standard.replace("Reply with only", "Give"),
        ] {
            let template = as_template(&standard, &edited);
            let again = render(Some(&template), &["a", "b[0]"], Demand::Patch(&paths));
            assert_eq!(again, edited);
            let other = render(Some(&template), &["c"], Demand::Patch(&["c".into()]));
            assert_eq!(other.matches("<value>").count(), 1, "{other}");
            assert!(other.contains("{\"c\": <value>}"), "{other}");
        }
    }

    #[test]
    fn the_errors_follow_an_edit_that_dropped_them() {
        let standard = render(None, &["a"], Demand::Correct);
        let template = as_template(&standard, "Try again.");
        let text = render(Some(&template), &["a"], Demand::Correct);
        assert_eq!(text, "Try again.\n- a: {{ bad }}");
    }
}
