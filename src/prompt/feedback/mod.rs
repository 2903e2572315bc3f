//! What a model is told after a reply fails.

mod from_edit;

pub use from_edit::as_template;

use super::template::{self, Binding, Template};
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, IssueKind, Stage};
use crate::task::Vars;
use crate::wording::{for_model, phrase};
use crate::{limits, text};
use serde_json::Value;

/// The variables of a feedback template, beside the task's vars.
pub const VARIABLES: [&str; 5] = ["errors", "issues", "more", "paths", "attempt"];
/// In a patch, the value that deletes what is at a path.
pub const REMOVE: &str = "$remove";

/// What the model is asked to do about the errors.
#[derive(Clone, Copy)]
pub enum Demand<'p> {
    /// Give the whole reply again, corrected.
    Correct,
    /// Start afresh: the bad reply is not in the conversation.
    Avoid,
    /// Give only the values at these paths.
    Patch(&'p [String]),
}

#[derive(Debug)]
pub struct Feedback {
    /// The task's own wording, in place of the standard one.
    template: Option<Template>,
}

impl Feedback {
    pub fn new(source: Option<&str>) -> Result<Self> {
        let template = match source {
            Some(source) => Some(Template::new(source).map_err(in_settings)?),
            None => None,
        };
        Ok(Self { template })
    }

    pub fn template(&self) -> Option<&Template> {
        self.template.as_ref()
    }

    /// Finds undefined variables before a call is spent.
    pub fn require(&self, vars: &Vars) -> Result<()> {
        let Some(template) = &self.template else {
            return Ok(());
        };
        let known = template::known_names(&VARIABLES, vars);
        match template.undefined(&known).into_iter().next() {
            Some(error) => Err(in_settings(error)),
            None => Ok(()),
        }
    }

    /// The message about the `issues` of the reply `raw`.
    pub fn render(
        &self,
        issues: &[Issue],
        raw: &str,
        demand: Demand<'_>,
        attempt: usize,
        vars: &Vars,
    ) -> Result<String> {
        let listed = &issues[..issues.len().min(limits::FEEDBACK_ERRORS)];
        let more = Issue::count(&issues[listed.len()..]);
        let errors = error_list(listed, more, raw, demand);
        let Some(template) = &self.template else {
            return Ok(standard_wording(&errors, demand));
        };
        let paths = match demand {
            Demand::Patch(paths) => paths,
            Demand::Correct | Demand::Avoid => &[],
        };
        let lookup = |name: &str| match name {
            "errors" => Some(errors.as_str().into()),
            "issues" => Some(listed.iter().map(issue_binding).collect::<Vec<_>>().into()),
            "more" => Some(more.into()),
            "paths" => Some(paths.to_vec().into()),
            "attempt" => Some(attempt.into()),
            _ => vars.get(name).map(template::variable),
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

/// What asks for the rest of a reply that was cut off.
pub fn request_for_rest() -> String {
    for_model!(
        "Your reply was cut off. Continue from exactly where it stopped: give only the remaining \
         characters, repeat nothing, and use no code fence."
    )
}

fn in_settings(error: Error) -> Error {
    Error::new(phrase!("in [repair] feedback, {error}", error)).within(Part::Settings)
}

fn issue_binding(issue: &Issue) -> Binding {
    Binding::from_pairs([
        ("path", issue.place.as_str()),
        ("message", &issue.message),
        ("kind", &issue.kind),
        ("stage", issue.stage.name()),
    ])
}

/// A line for each issue that is `listed`, and one to say how many `more` there are.
fn error_list(listed: &[Issue], more: usize, raw: &str, demand: Demand<'_>) -> String {
    let mut lines = Vec::new();
    for issue in listed {
        lines.push(error_line(issue, raw, demand));
    }
    if more > 0 {
        lines.push(for_model!(
            "- and {more} more; check the rest for the same mistakes",
            more
        ));
    }
    lines.join("\n")
}

fn error_line(issue: &Issue, raw: &str, demand: Demand<'_>) -> String {
    let has_position = issue.stage == Stage::Syntax && issue.span.start > 0;
    let model_sees_reply = !matches!(demand, Demand::Avoid);
    if issue.is(IssueKind::Runaway) {
        // The advice must not talk a model out of items that belong.
        for_model!(
            "- {issue}; repeat only what the request calls for, write the JSON compactly, and \
             stop at its end",
            issue
        )
    } else if has_position && model_sees_reply {
        let (line, column) = text::line_column(raw, issue.span.start);
        for_model!(
            "- {issue} (line {line}, column {column})",
            issue,
            line,
            column
        )
    } else {
        format!("- {issue}")
    }
}

fn standard_wording(errors: &str, demand: Demand<'_>) -> String {
    match demand {
        Demand::Correct => for_model!(
            "Your reply has these errors:\n{errors}\nReply with the whole corrected JSON only. \
             Keep everything else as it was.",
            errors
        ),
        Demand::Avoid => for_model!(
            "An earlier reply had these errors. Avoid them:\n{errors}\nReply with JSON only.",
            errors
        ),
        Demand::Patch(paths) => {
            let instructions = patch_instructions(paths);
            for_model!(
                "Your reply has these errors:\n{errors}\n{instructions}",
                errors,
                instructions
            )
        }
    }
}

fn patch_instructions(paths: &[String]) -> String {
    let members: Vec<String> = paths
        .iter()
        .map(|path| format!("{}: <value>", Value::from(path.as_str())))
        .collect();
    let members = members.join(", ");
    for_model!(
        "Reply with only the corrected values, as JSON in this shape:\n{{{members}}}\nTo delete \
         one, give \"{remove}\" as its value.",
        members,
        remove = REMOVE
    )
}
