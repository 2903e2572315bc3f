//! What speaks for and against the values of a reply: their places in the input, and their odds.

use crate::check::evidence::{self, TokenOdds};
use crate::issue::Span;
use crate::json::{Path, brief};
use crate::repair::Attempt;
use crate::text::line_column;
use crate::tui::app::App;
use crate::tui::parts::Probed;
use crate::tui::tabs::Tab;
use crate::tui::theme;
use crate::tui::widget::Mark;
use crate::wording::tr;

/// A token at least this likely is not shaded.
const SURE: f64 = 0.9;

/// What is lit and said of the value or the token that is selected.
pub struct Finding {
    pub in_reply: Span,
    pub in_input: Option<Span>,
    pub words: String,
}

pub fn shading(attempt: &Attempt) -> Vec<Mark> {
    let mut marks = Vec::new();
    for token in &attempt.logprobs {
        let span = token.span_in(&attempt.raw);
        if token.is_unlikely() {
            marks.push(Mark::signed(span, theme::UNLIKELY, '?'));
        } else if token.chance() < SURE {
            marks.push(Mark::new(span, theme::UNSURE));
        }
    }
    marks
}

pub fn finding(app: &App) -> Option<Finding> {
    let attempt = app.shown_attempt()?;
    match app.probe.selected()? {
        Probed::Value(index) => {
            let (path, span) = app.probe.values().get(index)?;
            of_value(app, attempt, path, *span)
        }
        Probed::Token(index) => {
            let token = attempt.logprobs.get(index)?;
            Some(Finding {
                in_reply: token.span_in(&attempt.raw),
                in_input: None,
                words: tr!("The token {odds}", odds = odds(token, &attempt.raw)),
            })
        }
    }
}

fn of_value(app: &App, attempt: &Attempt, path: &Path, in_reply: Span) -> Option<Finding> {
    let pointer = path.pointer();
    let value = brief(path.get(attempt.value()?)?);
    let input = &app.runs.run()?.input;
    let source = attempt.sources.iter().find(|source| source.path == pointer);
    let mut words = match source {
        Some(source) => {
            let (line, _) = line_column(input, source.span.start);
            tr!(
                "{path} {value} is on line {line} of the input.",
                path,
                value,
                line
            )
        }
        None => tr!("{path} {value} has no place in the input.", path, value),
    };
    if let Some(index) = evidence::least_likely(&attempt.logprobs, &attempt.raw, in_reply) {
        words += &tr!(
            " Its least likely token {odds}",
            odds = odds(&attempt.logprobs[index], &attempt.raw)
        );
    }
    let mut in_input = source.map(|source| source.span);
    if app.buffers[Tab::Input].text() != input {
        in_input = None;
    }
    Some(Finding {
        in_reply,
        in_input,
        words,
    })
}

/// `"Par" had 43%, beside "Lon" 30% and "Ber" 5%.`
fn odds(token: &TokenOdds, reply: &str) -> String {
    let own = token.span_in(reply).of(reply);
    let mut others = Vec::new();
    for (text, logprob) in &token.alternatives {
        if text != own {
            others.push(format!(
                "{} {:.0}%",
                brief(&text.as_str().into()),
                logprob.exp() * 100.0
            ));
        }
    }
    let percent = format!("{:.0}", token.chance() * 100.0);
    let token = brief(&own.into());
    if others.is_empty() {
        return tr!("{token} had {percent}%.", token, percent);
    }
    let others = others.join(", ");
    tr!(
        "{token} had {percent}%, beside {others}.",
        token,
        percent,
        others
    )
}
