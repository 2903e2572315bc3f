//! The text that a model is sent.

pub mod feedback;
pub mod sketch;
pub mod template;

use crate::error::{Part, Result};
use crate::json;
use crate::task::{Role, SchemaStyle, TaskSpec, Vars};
use crate::wording::for_model;
use serde_json::Value;
use template::Template;

/// The variables of the opening's templates, beside the task's vars.
const VARIABLES: [&str; 2] = ["input", "schema"];

/// The templates of a first call, ready for an input.
#[derive(Debug)]
pub struct Opening {
    turns: Vec<OpeningTurn>,
    schema: String,
    /// The variables that follow the prompt, since no template places them.
    appended: Vec<&'static str>,
}

#[derive(Debug)]
struct OpeningTurn {
    part: Part,
    role: Role,
    template: Template,
}

impl Opening {
    pub fn new(task: &TaskSpec, schema: &Value) -> Result<Self> {
        let mut turns = Vec::new();
        for (part, role, source) in task.templates() {
            let template = match task.request {
                Some(_) => Template::untrimmed(source),
                None => Template::new(source),
            };
            turns.push(OpeningTurn {
                part,
                role,
                template: template.map_err(|error| error.within(part))?,
            });
        }
        let mut appended = Vec::new();
        for name in VARIABLES {
            let is_placed = turns.iter().any(|turn| turn.template.uses(name));
            if !is_placed && task.request.is_none() {
                appended.push(name);
            }
        }
        Ok(Self {
            turns,
            schema: describe(schema, task),
            appended,
        })
    }

    /// The system text if there is any, the fixed turns, and last the prompt.
    pub fn render(&self, input: &str, vars: &Vars) -> Result<Vec<(Role, String)>> {
        self.render_with_schema_in(Part::Prompt, input, vars)
    }

    /// The same for a prompt that examples will come before. A schema that no template places
    /// then ends the system text, so that all that is fixed comes first, where a cache can hold it.
    pub fn render_around_examples(&self, input: &str, vars: &Vars) -> Result<Vec<(Role, String)>> {
        self.render_with_schema_in(Part::System, input, vars)
    }

    fn render_with_schema_in(
        &self,
        holder: Part,
        input: &str,
        vars: &Vars,
    ) -> Result<Vec<(Role, String)>> {
        let mut rendered = Vec::new();
        for turn in &self.turns {
            let mut text = turn.render(input, &self.schema, vars)?;
            if turn.part == Part::Prompt && self.appended.contains(&"input") {
                append_paragraph(&mut text, input);
            }
            if turn.part == holder && self.appended.contains(&"schema") {
                append_paragraph(&mut text, &self.schema);
            }
            if turn.part != Part::System || !text.is_empty() {
                rendered.push((turn.role, text));
            }
        }
        Ok(rendered)
    }

    /// The prompt for an example's input. The schema is shown only once, so not here.
    pub fn render_example(&self, input: &str, vars: &Vars) -> Result<String> {
        let Some(prompt) = self.turns.last() else {
            return Ok(input.into());
        };
        let mut text = prompt.render(input, "", vars)?;
        if prompt.template.uses("schema") {
            text = text.trim().into();
        }
        if !prompt.template.uses("input") {
            append_paragraph(&mut text, input);
        }
        Ok(text)
    }

    /// The output rules and the shape, unless a template places them.
    pub fn appended_schema(&self) -> &str {
        if self.appended.contains(&"schema") {
            &self.schema
        } else {
            ""
        }
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.turns.iter().map(|turn| &turn.template)
    }

    pub fn sends_input(&self) -> bool {
        self.appended.contains(&"input") || self.templates().any(|one| one.uses("input"))
    }
}

impl OpeningTurn {
    fn render(&self, input: &str, schema: &str, vars: &Vars) -> Result<String> {
        let lookup = |name: &str| match name {
            "input" => Some(input.into()),
            "schema" => Some(schema.into()),
            _ => vars.get(name).map(template::variable),
        };
        let known = || {
            let names = template::known_names(&VARIABLES, vars);
            names.into_iter().map(String::from).collect()
        };
        let text = self.template.render(&lookup, &known);
        text.map_err(|error| error.within(self.part))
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
pub fn describe(schema: &Value, task: &TaskSpec) -> String {
    let shape = shape(schema, task);
    let mut text = rules_before(&shape, task);
    if !text.is_empty() && !shape.is_empty() {
        text.push('\n');
    }
    // The shape comes last, nearest the answer.
    text + &shape
}

/// The sentences that come before the schema's shape.
pub fn output_rules(schema: &Value, task: &TaskSpec) -> String {
    rules_before(&shape(schema, task), task)
}

fn shape(schema: &Value, task: &TaskSpec) -> String {
    let _speaking = task.language.speak();
    match task.schema_style {
        SchemaStyle::None => String::new(),
        SchemaStyle::Json => json::pretty(schema),
        SchemaStyle::Sketch => sketch::sketch(schema),
    }
}

fn rules_before(shape: &str, task: &TaskSpec) -> String {
    if let Some(own) = &task.output_rules {
        return own.trim_end().into();
    }
    let _speaking = task.language.speak();
    let lead = match task.schema_style {
        SchemaStyle::None => return String::new(),
        SchemaStyle::Json => for_model!("Reply with JSON only. It must match this JSON Schema:"),
        SchemaStyle::Sketch => for_model!("Reply with JSON only, in this shape:"),
    };
    if !shape.contains("null") {
        return lead;
    }
    let null_rule =
        for_model!("Do not guess: use null where it is allowed and the value is not given.");
    format!("{null_rule}\n{lead}")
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
            .remove(0)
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
