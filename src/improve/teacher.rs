//! Asks a stronger model to rewrite the instruction and the fields' descriptions.

use super::copying::copied_case;
use super::race::Runner;
use crate::error::Result;
use crate::json::{self, Path, schema_tree as tree};
use crate::prompt::template::Template;
use crate::repair::Job;
use crate::score::tally::Tally;
use crate::score::{self, readable};
use crate::task::{Case, SchemaStyle, TaskSpec};
use crate::text::clip;
use crate::wording::{Phrase, phrase};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::sync::Arc;

const FIELDS_NAMED: usize = 6;
const CASES_SHOWN: usize = 6;
const DIFFERENCES_SHOWN: usize = 4;
const INPUT_CHARS: usize = 600;
const SCHEMA_CHARS: usize = 6000;
const DESCRIPTION_CHARS: usize = 200;
const INPUT_PLACE: &str = "{{ input }}";

const TASK: &str = "Write a better instruction for that model, and one short sentence for each field \
    that is named under `descriptions`, saying what belongs there and when it is left out. State \
    general rules. Do not quote the inputs above or their values. Keep the language of the \
    instruction, and keep each {{ placeholder }} that it has.";

/// What the teacher is asked, and how its answer goes back into the task.
pub struct Lesson {
    pub request: String,
    instruction: Instruction,
    /// The keys whose descriptions are asked for.
    fields: Vec<String>,
}

/// The text that says what to do, which is the prompt or the system text.
struct Instruction {
    is_system: bool,
    text: String,
    /// What follows it in its template.
    tail: String,
}

impl Instruction {
    fn of(task: &TaskSpec) -> Self {
        let before_input = task.prompt.trim_end().strip_suffix(INPUT_PLACE);
        let prompt = before_input.unwrap_or(&task.prompt).trim_end();
        if task.system.len() > prompt.len() {
            return Self {
                is_system: true,
                text: task.system.clone(),
                tail: String::new(),
            };
        }
        let mut tail = task.prompt[prompt.len()..].to_owned();
        if prompt.is_empty() && !tail.is_empty() {
            tail.insert_str(0, "\n\n");
        }
        Self {
            is_system: false,
            text: prompt.into(),
            tail,
        }
    }
}

impl Lesson {
    /// Nothing, if the leader got every case right. `earlier` are the teacher's answers so far.
    pub fn about(leader: &Runner, earlier: &[Value]) -> Option<Self> {
        let job = &leader.job;
        let mut tally = Tally::new(&job.task, false);
        for (position, run) in leader.runs.iter().enumerate() {
            tally.add(position, run, &job.checker);
        }
        let (right, labelled) = tally.right();
        if right == labelled {
            return None;
        }
        let instruction = Instruction::of(&job.task);
        let mut request = format!(
            "A smaller model answers in JSON, and gets {right} of {labelled} cases right.\n\n\
             Its instruction:\n{}\n\nThe JSON Schema of its answer:\n{}\n",
            instruction.text,
            clip(&job.checker.schema.value.to_string(), SCHEMA_CHARS)
        );
        request += &faults(&tally);
        request += &wrong_cases(leader);
        for answer in earlier {
            request += &format!("\nThis was tried already, so write something else:\n{answer}\n");
        }
        request += &format!("\n{TASK}");
        Some(Self {
            request,
            instruction,
            fields: fields_to_describe(&tally, &job.task),
        })
    }

    /// `base` holds the teacher's settings.
    pub fn job(&self, base: &TaskSpec) -> Result<Arc<Job>> {
        let sentence = json!({"type": "string", "maxLength": DESCRIPTION_CHARS});
        let fields: Map<String, Value> = self
            .fields
            .iter()
            .map(|key| (key.clone(), sentence.clone()))
            .collect();
        let longest = 2 * self.instruction.text.chars().count() + 2 * DESCRIPTION_CHARS;
        let schema = json!({
            "type": "object",
            "properties": {
                "instruction": {"type": "string", "maxLength": longest},
                "descriptions": {"type": "object", "properties": fields, "required": self.fields, "additionalProperties": false},
            },
            "required": ["instruction", "descriptions"],
        });
        Job::new(TaskSpec {
            schema: schema.to_string(),
            ..base.clone()
        })
    }

    /// Each part of the answer, as a task or as the reason why it cannot be one.
    pub fn rewrites(
        &self,
        answer: &Value,
        task: &TaskSpec,
        cases: &[Case],
    ) -> Vec<(Phrase, Result<TaskSpec, Phrase>)> {
        let unless_copied = |text: &str| match copied_case(text, task, cases) {
            Some(case) => Err(phrase!("it copies text from case `{id}`", id = case.id)),
            None => Ok(()),
        };
        let instruction = answer["instruction"].as_str().unwrap_or_default().trim();
        let with_instruction =
            unless_copied(instruction).and_then(|()| self.with_instruction(task, instruction));
        let mut rewrites = vec![(phrase!("instruction"), with_instruction)];
        if let Some(descriptions) = answer["descriptions"].as_object()
            && !descriptions.is_empty()
        {
            let texts: Vec<&str> = descriptions.values().filter_map(Value::as_str).collect();
            let described =
                unless_copied(&texts.join("\n")).map(|()| with_descriptions(task, descriptions));
            rewrites.push((phrase!("descriptions"), described));
        }
        rewrites
    }

    fn with_instruction(&self, task: &TaskSpec, text: &str) -> Result<TaskSpec, Phrase> {
        let Instruction {
            is_system,
            text: old,
            tail,
        } = &self.instruction;
        let mut text = text.to_owned();
        if tail.contains(INPUT_PLACE) {
            text = text.replace(INPUT_PLACE, "").trim().into();
        }
        if text.is_empty() || text == *old {
            return Err(phrase!("it is no new instruction"));
        }
        if variables(&text).is_none() || variables(&text) != variables(old) {
            return Err(phrase!("it does not keep the template's variables"));
        }
        let mut changed = task.clone();
        let template = if *is_system {
            &mut changed.system
        } else {
            &mut changed.prompt
        };
        *template = text + tail;
        Ok(changed)
    }
}

fn variables(template: &str) -> Option<BTreeSet<String>> {
    Some(Template::new(template).ok()?.variables().cloned().collect())
}

fn faults(tally: &Tally) -> String {
    let mut text = String::new();
    for (path, count) in score::top(&tally.paths, FIELDS_NAMED) {
        text += &format!("- {}: broke a check {count} times\n", readable(&path));
    }
    for (path, field) in tally.worst_fields().into_iter().take(FIELDS_NAMED) {
        if field.faults() > 0 {
            text += &format!(
                "- {}: {} right, {} wrong, {} invented, {} missed\n",
                readable(path),
                field.right,
                field.wrong,
                field.invented,
                field.missed
            );
        }
    }
    format!("\nWhere it fails most:\n{text}")
}

fn wrong_cases(leader: &Runner) -> String {
    let checker = &leader.job.checker;
    let wrong = leader
        .runs
        .iter()
        .filter(|run| score::is_right(checker, run) == Some(false));
    let mut text = String::from("\nSome of its wrong answers:\n");
    for run in wrong.take(CASES_SHOWN) {
        text += &format!("Input: {}\n", clip(&run.input, INPUT_CHARS));
        let fields = score::graded(checker, run).unwrap_or_default();
        for field in fields
            .iter()
            .filter(|field| field.differs())
            .take(DIFFERENCES_SHOWN)
        {
            text += &format!("- {field}\n");
        }
    }
    text
}

/// The worst keys that the schema's own file declares.
fn fields_to_describe(tally: &Tally, task: &TaskSpec) -> Vec<String> {
    let schema: Value = task.schema.parse().unwrap_or_default();
    let mut declared = BTreeSet::new();
    tree::walk(&schema, &mut |_, node| {
        declared.extend(
            node["properties"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys),
        );
    });
    let mut keys = Vec::new();
    for (path, field) in tally.worst_fields() {
        if let Some(key) = Path::tokens(path)
            .filter(|key| declared.contains(key))
            .last()
            && field.faults() > 0
            && !keys.contains(&key)
        {
            keys.push(key);
        }
    }
    keys.truncate(FIELDS_NAMED);
    keys
}

fn with_descriptions(task: &TaskSpec, descriptions: &Map<String, Value>) -> TaskSpec {
    let mut schema: Value = task.schema.parse().unwrap_or_default();
    tree::walk_mut(&mut schema, &Path::default(), &mut |_, node| {
        for (key, description) in descriptions {
            if let Some(Value::Object(field)) =
                node.get_mut("properties").and_then(|all| all.get_mut(key))
            {
                field.insert("description".into(), description.clone());
            }
        }
    });
    let mut changed = task.clone();
    changed.schema = json::pretty(&schema) + "\n";
    // The model would not see them otherwise.
    if task.schema_style == SchemaStyle::None {
        changed.schema_style = SchemaStyle::Sketch;
    }
    changed
}
