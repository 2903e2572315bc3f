//! The text that a model is sent.

pub mod feedback;
pub mod sketch;
pub mod template;

use crate::error::{Part, Result};
use crate::json;
use crate::task::{SchemaStyle, TaskSpec, Vars};
use serde_json::Value;
use template::Template;

/// The variables of the system and prompt templates, beside the task's vars.
const VARIABLES: [&str; 2] = ["input", "schema"];

/// The system and prompt templates, ready for an input.
#[derive(Debug)]
pub struct Opening {
    system: Template,
    prompt: Template,
    schema: String,
}

impl Opening {
    pub fn new(task: &TaskSpec, schema: &Value) -> Result<Self> {
        Ok(Self {
            system: Template::new(&task.system).map_err(|error| error.within(Part::System))?,
            prompt: Template::new(&task.prompt).map_err(|error| error.within(Part::Prompt))?,
            schema: describe(schema, task.schema_style),
        })
    }

    /// The system text and the user's turn. What the templates do not place is appended.
    pub fn render(&self, input: &str, vars: &Vars) -> Result<(String, String)> {
        let lookup = |name: &str| match name {
            "input" => Some(input.into()),
            "schema" => Some(self.schema.as_str().into()),
            _ => vars.get(name).map(template::variable),
        };
        let known = || {
            let names = template::known_names(&VARIABLES, vars);
            names.into_iter().map(String::from).collect()
        };
        let system = self
            .system
            .render(&lookup, &known)
            .map_err(|error| error.within(Part::System))?;
        let mut user = self
            .prompt
            .render(&lookup, &known)
            .map_err(|error| error.within(Part::Prompt))?;
        if !self.places("input") {
            append_paragraph(&mut user, input);
        }
        if !self.places("schema") {
            append_paragraph(&mut user, &self.schema);
        }
        Ok((system, user))
    }

    pub fn templates(&self) -> [&Template; 2] {
        [&self.system, &self.prompt]
    }

    fn places(&self, variable: &str) -> bool {
        self.system.uses(variable) || self.prompt.uses(variable)
    }
}

fn append_paragraph(text: &mut String, paragraph: &str) {
    if paragraph.is_empty() {
        return;
    }
    if !text.is_empty() {
        let blank_line = if text.ends_with('\n') { "\n" } else { "\n\n" };
        text.push_str(blank_line);
    }
    text.push_str(paragraph);
}

/// The schema with the output rules: what `{{ schema }}` stands for.
pub fn describe(schema: &Value, style: SchemaStyle) -> String {
    match style {
        SchemaStyle::None => String::new(),
        SchemaStyle::Json => {
            let lead = "Reply with JSON only. It must match this JSON Schema:";
            with_rules(lead, &json::pretty(schema))
        }
        SchemaStyle::Sketch => {
            let lead = "Reply with JSON only, in this shape:";
            with_rules(lead, &sketch::sketch(schema))
        }
    }
}

fn with_rules(lead: &str, shape: &str) -> String {
    let null_rule = if shape.contains("null") {
        "Do not guess: use null where it is allowed and the value is not given.\n"
    } else {
        ""
    };
    // The shape comes last, nearest the answer.
    format!("{null_rule}{lead}\n{shape}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn user_turn(prompt: &str, input: &str) -> Result<String> {
        let task = TaskSpec {
            prompt: prompt.into(),
            ..TaskSpec::default()
        };
        let vars = json!({"team": ["佐藤", null], "on": true});
        Ok(Opening::new(&task, &json!({"type": "integer"}))?
            .render(input, vars.as_object().unwrap())?
            .1)
    }

    #[test]
    fn what_is_not_placed_is_appended() {
        assert_eq!(
            user_turn("Count.", "a b").unwrap(),
            "Count.\n\na b\n\nReply with JSON only, in this shape:\ninteger"
        );
        assert_eq!(
            user_turn("{{schema}}|{{ input }}", "a").unwrap(),
            "Reply with JSON only, in this shape:\ninteger|a"
        );
    }

    #[test]
    fn vars_print_as_json_and_input_is_not_a_template() {
        let text = user_turn("{{ team }} {{ on }} {{ input }}", "{{ on }} <b>").unwrap();
        assert!(
            text.starts_with("[\"佐藤\", null] true {{ on }} <b>\n"),
            "{text}"
        );
    }

    #[test]
    fn an_undefined_variable_is_named_with_its_place() {
        let error = user_turn("日本 {{ taem }}", "").unwrap_err();
        assert!(error.message.contains("did you mean `team`?"), "{error}");
        assert_eq!(error.span.unwrap().of("日本 {{ taem }}"), "taem");
    }

    #[test]
    fn a_runaway_template_is_stopped() {
        let error = user_turn(
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            "",
        )
        .unwrap_err();
        assert!(error.message.contains("limit"), "{error}");
    }
}
