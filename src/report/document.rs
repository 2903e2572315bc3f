//! A run as a Markdown or HTML report. Whatever came from a user or a model is in a literal block.

use super::{diagnostics, escape_markup};
use crate::check::expect::GradedField;
use crate::issue::Span;
use crate::json::{self, Locator, cleanup};
use crate::repair::{Attempt, Run, transcript};
use crate::text::inert;
use crate::wording::Phrase;

/// The policy forbids scripts and requests, should any escaping ever fail.
const HTML_HEAD: &str = "\
<!doctype html>
<meta charset=\"utf-8\">
<meta http-equiv=\"Content-Security-Policy\" \
content=\"default-src 'none'; style-src 'unsafe-inline'\">
<meta name=\"viewport\" content=\"width=device-width\">
<title>reask run</title>
<style>\
:root{color-scheme:light dark}\
body{font:16px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem}\
pre{white-space:pre-wrap;overflow-wrap:anywhere;padding:.75rem;border:1px solid #8886;\
border-radius:6px}\
h3{margin-bottom:0}\
mark{background:#f443;color:inherit;text-decoration:underline wavy #e33}\
</style>
";

pub fn markdown(run: &Run) -> String {
    let mut paragraphs = Vec::new();
    for block in ReportBlocks::of(run).blocks {
        paragraphs.push(match block {
            Block::Heading { level, title } => format!("{} {title}\n", "#".repeat(level)),
            Block::Literal { text, .. } => fenced(&text),
        });
    }
    paragraphs.join("\n")
}

pub fn html(runs: &[Run]) -> String {
    let mut page = String::from(HTML_HEAD);
    for block in runs.iter().flat_map(|run| ReportBlocks::of(run).blocks) {
        page += &match block {
            Block::Heading { level, title } => format!("<h{level}>{title}</h{level}>\n"),
            Block::Literal { text, marks } => format!("<pre>\n{}</pre>\n", marked(&text, marks)),
        };
    }
    page
}

/// The fence is longer than any run of backticks inside, so that the text cannot close it.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}text\n{}\n{fence}\n", inert(text))
}

fn marked(text: &str, mut marks: Vec<Span>) -> String {
    // Innermost first, so that an error on a whole object does not hide those inside it.
    marks.sort_by_key(|span| span.end);
    let mut html = String::new();
    let mut done = 0;
    for span in marks {
        if span.start >= done
            && let Some(inside) = text.get(span.start..span.end)
        {
            html += &escape_markup(&text[done..span.start]);
            html += &format!("<mark>{}</mark>", escape_markup(inside));
            done = span.end;
        }
    }
    html + &escape_markup(&text[done..])
}

enum Block {
    /// Only reask's own words.
    Heading {
        level: usize,
        title: String,
    },
    Literal {
        text: String,
        marks: Vec<Span>,
    },
}

/// What a report says, in no format yet.
#[derive(Default)]
struct ReportBlocks {
    blocks: Vec<Block>,
}

impl ReportBlocks {
    fn of(run: &Run) -> Self {
        let mut outline = Self::default();
        outline.heading(1, "reask run");
        outline.section(2, "Result", result(run));
        let wrong = run.wrong_fields().unwrap_or_default();
        outline.section(2, "Wrong fields", lines(&wrong, ToString::to_string));
        let damage = lines(&run.lasting_damage(), ToString::to_string);
        outline.section(2, "Damage that the value still carries", damage);
        if let Some(value) = &run.value {
            let text = json::pretty(value);
            let marks = places_of(&wrong, &text);
            outline.marked_section(2, "Value", text, marks);
        }
        if let Some(label) = &run.expect {
            outline.section(2, "Label", json::pretty(label));
        }
        if let Some(first) = run.calls().next() {
            outline.section(2, "First request", transcript(&first.messages));
        }
        outline.section(
            2,
            "Attachments",
            lines(&super::attachments(run), Phrase::to_string),
        );
        if let Some(task) = &run.task {
            outline.section(2, "Schema", task.schema.trim());
        }
        for (call, number) in run.calls().zip(1..) {
            outline.attempt(number, call);
        }
        outline
    }

    fn attempt(&mut self, number: usize, call: &Attempt) {
        self.heading(2, &format!("Attempt {number}: {}", call.label()));
        self.section(
            3,
            "Transport retries",
            lines(&call.retries, |retry| diagnostics::retry(retry).into()),
        );
        let marks = call.issues.iter().map(|issue| issue.span).collect();
        self.marked_section(3, "Raw output", call.raw.clone(), marks);
        self.section(3, "Cleanup", call.cleanup_summary());
        self.section(
            3,
            "Validator",
            diagnostics::ruling(call).unwrap_or_default().to_string(),
        );
        self.section(3, "Errors", lines(&call.issues, ToString::to_string));
        self.section(3, "Warnings", lines(&call.warnings, ToString::to_string));
        self.section(3, "Damage", lines(&call.damage, ToString::to_string));
        if let Some(feedback) = &call.feedback {
            self.section(3, "Fed back to the model", feedback);
        }
        if let Some(feedback) = &call.feedback_before_edit {
            self.section(3, "The feedback before it was edited", feedback);
        }
    }

    fn heading(&mut self, level: usize, title: &str) {
        let title = title.into();
        self.blocks.push(Block::Heading { level, title });
    }

    fn section(&mut self, level: usize, title: &str, text: impl Into<String>) {
        self.marked_section(level, title, text.into(), Vec::new());
    }

    /// A section with no text is left out.
    fn marked_section(&mut self, level: usize, title: &str, text: String, marks: Vec<Span>) {
        if !text.is_empty() {
            self.heading(level, title);
            self.blocks.push(Block::Literal { text, marks });
        }
    }
}

/// Where the JSON in `text` has these fields. One that it lacks has no place.
fn places_of(fields: &[GradedField<'_>], text: &str) -> Vec<Span> {
    if fields.is_empty() {
        return Vec::new();
    }
    let Ok(document) = cleanup::strict(text) else {
        return Vec::new();
    };
    let mut locator = Locator::new(&document);
    let given = fields.iter().filter(|field| field.got.is_some());
    given.map(|field| locator.value(&field.path)).collect()
}

fn result(run: &Run) -> String {
    let model = run.calls().next().map_or("", |call| &call.model);
    let summary = super::summary(run);
    let text = format!("{} · {model}\n{summary}\n{}", run.task_name(), run.reason);
    text.trim().into()
}

fn lines<T>(items: &[T], line: impl Fn(&T) -> String) -> String {
    let lines: Vec<String> = items.iter().map(line).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Attachment;

    #[test]
    fn attachments_and_the_validator_are_in_every_form() {
        let run = Run {
            attachments: vec![Attachment::new("<a>.png", "image/png", b"abc".into())],
            attempts: vec![Attempt {
                validator: Some("./check".into()),
                ..Attempt::default()
            }],
            ..Run::default()
        };
        let page = html(std::slice::from_ref(&run));
        assert!(page.contains("&lt;a&gt;.png"));
        for text in [markdown(&run), page, diagnostics::run(&run)] {
            assert!(text.contains(".png · image/png · 3 bytes · sha256 ba7816bf"));
            assert!(text.contains("bytes not stored"));
            assert!(text.contains("the validator `./check` passed this value"));
        }
    }

    #[test]
    fn model_text_stays_text() {
        let raw = "````\n</pre><script>alert(1)</script>\x1b[2J\n# heading";
        let run = Run {
            attempts: vec![Attempt {
                raw: raw.into(),
                ..Attempt::default()
            }],
            ..Run::default()
        };
        assert!(
            markdown(&run).contains(
                "`````text\n````\n</pre><script>alert(1)</script>␛[2J\n# heading\n`````\n"
            )
        );
        assert!(html(&[run]).contains("&lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;␛[2J"));
    }
}
