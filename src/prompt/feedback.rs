//! What a model is told after a reply fails.

use super::template::{self, Binding, Template};
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, Stage};
use crate::task::Vars;
use crate::{limits, text};
use serde_json::Value;

/// The variables of a feedback template, beside the task's vars.
pub const VARIABLES: [&str; 5] = ["errors", "issues", "more", "paths", "attempt"];
/// In a patch, the value that deletes what is at a path.
pub const REMOVE: &str = "$remove";
pub const CONTINUE: &str = "Your reply was cut off. Continue from exactly where it stopped: give only the remaining \
    characters, repeat nothing, and use no code fence.";

/// What the model is asked to do about the errors.
#[derive(Clone, Copy)]
pub enum Demand<'p> {
    Correct,
    /// The bad reply is not in the conversation.
    Avoid,
    Patch(&'p [String]),
}

#[derive(Debug)]
pub struct Feedback(Option<Template>);

impl Feedback {
    pub fn new(template: Option<&str>) -> Result<Self> {
        template
            .map(Template::new)
            .transpose()
            .map(Self)
            .map_err(in_settings)
    }

    /// Finds undefined variables before a call is spent.
    pub fn require(&self, vars: &Vars) -> Result<()> {
        let known: Vec<&str> = VARIABLES
            .into_iter()
            .chain(vars.keys().map(String::as_str))
            .collect();
        let first = self
            .0
            .iter()
            .flat_map(|template| template.undefined(&known))
            .next();
        first.map_or(Ok(()), |error| Err(in_settings(error)))
    }

    pub fn render(
        &self,
        issues: &[Issue],
        raw: &str,
        request: Demand<'_>,
        attempt: usize,
        vars: &Vars,
    ) -> Result<String> {
        let listed = &issues[..issues.len().min(limits::FEEDBACK_ERRORS)];
        let more = issues.len() - listed.len();
        let mut lines: Vec<String> = listed
            .iter()
            .map(|issue| line(issue, raw, request))
            .collect();
        if more > 0 {
            lines.push(format!(
                "- and {more} more; check the rest for the same mistakes"
            ));
        }
        let errors = lines.join("\n");
        let Some(template) = &self.0 else {
            return Ok(standard(&errors, request));
        };
        let paths = if let Demand::Patch(paths) = request {
            paths
        } else {
            &[]
        };
        let fields = |issue: &Issue| {
            let pairs = [
                ("path", &*issue.place),
                ("message", &issue.message),
                ("kind", &issue.kind),
                ("stage", issue.stage.name()),
            ];
            Binding::from_pairs(pairs)
        };
        let lookup = |name: &str| match name {
            "errors" => Some(errors.as_str().into()),
            "issues" => Some(listed.iter().map(fields).collect::<Vec<_>>().into()),
            "more" => Some(more.into()),
            "paths" => Some(paths.to_vec().into()),
            "attempt" => Some(attempt.into()),
            _ => vars.get(name).map(template::value),
        };
        let mut text = template.render(&lookup, &Vec::new).map_err(in_settings)?;
        // Without these the model could not act on it.
        if !template.uses("errors") && !template.uses("issues") {
            text = format!("{text}\n{errors}");
        }
        if !paths.is_empty() && !template.uses("paths") {
            text = format!("{text}\n{}", patch_instructions(paths));
        }
        Ok(text)
    }
}

fn in_settings(error: Error) -> Error {
    Error::new(format!("in [repair] feedback, {error}")).within(Part::Settings)
}

fn line(issue: &Issue, raw: &str, request: Demand<'_>) -> String {
    let has_a_spot =
        issue.stage == Stage::Syntax && issue.span.start > 0 && !matches!(request, Demand::Avoid);
    if !has_a_spot {
        return format!("- {issue}");
    }
    let (line, column) = text::line_column(raw, issue.span.start);
    format!("- {issue} (line {line}, column {column})")
}

fn standard(errors: &str, request: Demand<'_>) -> String {
    match request {
        Demand::Correct => format!(
            "Your reply has these errors:\n{errors}\nReply with the whole corrected JSON only. Keep everything else \
             as it was."
        ),
        Demand::Avoid => format!(
            "An earlier reply had these errors. Avoid them:\n{errors}\nReply with JSON only."
        ),
        Demand::Patch(paths) => {
            format!(
                "Your reply has these errors:\n{errors}\n{}",
                patch_instructions(paths)
            )
        }
    }
}

fn patch_instructions(paths: &[String]) -> String {
    let members: Vec<String> = paths
        .iter()
        .map(|path| format!("{}: <value>", Value::from(path.as_str())))
        .collect();
    format!(
        "Reply with only the corrected values, as JSON in this shape:\n{{{}}}\nTo delete one, give \"{REMOVE}\" as \
         its value.",
        members.join(", ")
    )
}
