//! A run as a Markdown or HTML report. Whatever came from a user or a model is in a literal block.

use super::escape_markup;
use crate::issue::Span;
use crate::json;
use crate::repair::Run;
use crate::repair::transcript;
use crate::text::inert;

const STYLE: &str = ":root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem}\
pre{white-space:pre-wrap;overflow-wrap:anywhere;padding:.75rem;border:1px solid #8886;border-radius:6px}h3{margin-bottom:0}\
mark{background:#f443;color:inherit;text-decoration:underline wavy #e33}";

enum Block {
    /// Only reask's own words.
    Heading(usize, String),
    /// With the spans to mark.
    Literal(String, Vec<Span>),
}

fn blocks(run: &Run) -> Vec<Block> {
    let mut blocks = vec![Block::Heading(1, "reask run".into())];
    let section =
        |blocks: &mut Vec<Block>, level: usize, title: &str, text: String, marks: Vec<Span>| {
            if !text.is_empty() {
                blocks.extend([
                    Block::Heading(level, title.into()),
                    Block::Literal(text, marks),
                ]);
            }
        };
    let model = run.calls().next().map_or("", |call| &call.model);
    section(
        &mut blocks,
        2,
        "Result",
        format!(
            "{} · {model}\n{}\n{}",
            run.task_name(),
            super::summary(run),
            run.reason
        )
        .trim()
        .into(),
        Vec::new(),
    );
    section(
        &mut blocks,
        2,
        "Value",
        run.value.as_ref().map(json::pretty).unwrap_or_default(),
        Vec::new(),
    );
    section(
        &mut blocks,
        2,
        "First request",
        run.calls()
            .next()
            .map(|call| transcript(&call.messages))
            .unwrap_or_default(),
        Vec::new(),
    );
    section(
        &mut blocks,
        2,
        "Schema",
        run.task
            .as_ref()
            .map(|task| task.schema.trim().into())
            .unwrap_or_default(),
        Vec::new(),
    );
    for (call, number) in run.calls().zip(1_usize..) {
        blocks.push(Block::Heading(
            2,
            format!("Attempt {number}: {}", call.verdict()),
        ));
        let lines = |lines: Vec<String>| lines.join("\n");
        section(
            &mut blocks,
            3,
            "Transport retries",
            lines(call.retries.iter().map(super::diagnostics::retry).collect()),
            Vec::new(),
        );
        section(
            &mut blocks,
            3,
            "Raw output",
            call.raw.clone(),
            call.issues.iter().map(|issue| issue.span).collect(),
        );
        for (title, text) in [
            ("Cleanup", call.cleanup_summary()),
            (
                "Errors",
                lines(call.issues.iter().map(ToString::to_string).collect()),
            ),
            (
                "Damage",
                lines(
                    call.damage
                        .iter()
                        .map(|damage| format!("{} {}", damage.place, damage.message))
                        .collect(),
                ),
            ),
            (
                "Fed back to the model",
                call.feedback.clone().unwrap_or_default(),
            ),
            (
                "The feedback before it was edited",
                call.feedback_before_edit.clone().unwrap_or_default(),
            ),
        ] {
            section(&mut blocks, 3, title, text, Vec::new());
        }
    }
    blocks
}

pub fn markdown(run: &Run) -> String {
    let render = |block: Block| match block {
        Block::Heading(level, title) => format!("{} {title}\n", "#".repeat(level)),
        Block::Literal(text, _) => {
            // Longer than any run of backticks inside, so that the text cannot close it.
            let fence = "`".repeat(
                text.split(|c| c != '`')
                    .map(str::len)
                    .max()
                    .unwrap_or(0)
                    .max(2)
                    + 1,
            );
            format!("{fence}text\n{}\n{fence}\n", inert(&text))
        }
    };
    blocks(run)
        .into_iter()
        .map(render)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn html(runs: &[Run]) -> String {
    let render = |block: Block| match block {
        Block::Heading(level, title) => format!("<h{level}>{title}</h{level}>\n"),
        Block::Literal(text, mut marks) => {
            // Innermost first, so that an error on a whole object does not hide those inside it.
            marks.sort_by_key(|span| span.end);
            let (mut body, mut at) = (String::new(), 0);
            for span in marks
                .into_iter()
                .filter(|span| text.get(span.start..span.end).is_some())
            {
                if span.start >= at {
                    body += &format!(
                        "{}<mark>{}</mark>",
                        escape_markup(&text[at..span.start]),
                        escape_markup(span.of(&text))
                    );
                    at = span.end;
                }
            }
            format!("<pre>\n{body}{}</pre>\n", escape_markup(&text[at..]))
        }
    };
    let body: String = runs.iter().flat_map(blocks).map(render).collect();
    let policy = "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">";
    format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n{policy}\n<meta name=\"viewport\" \
         content=\"width=device-width\">\n<title>reask run</title>\n<style>{STYLE}</style>\n{body}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repair::Attempt;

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
