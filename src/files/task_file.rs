//! A task's files: finding them, reading them, and placing an error in them.

use super::cases::{self, CaseStream};
use super::config::require_version;
use super::{locate, parse_toml, read_text, samples, task_text};
use crate::check::schema::{self, references};
use crate::error::{Error, Part, Result, bail};
use crate::task::config::Config;
use crate::task::settings::{ModelLayer, RepairLayer};
use crate::task::{Rule, SchemaStyle, TaskSpec};
use crate::{json, text};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
pub const TASK_FILE: &str = "task.toml";
const MOST_SCHEMA_FILES: usize = 200;

/// `task.toml`. It has no key for an address or an API key, so a stranger's task cannot send one anywhere.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskTable {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    system: String,
    prompt: String,
    pub schema: String,
    pub cases: Option<String>,
    schema_style: Option<SchemaStyle>,
    assert_formats: Option<bool>,
    max_input_chars: Option<usize>,
    #[serde(default)]
    vars: toml::Table,
    #[serde(default)]
    model: ModelLayer,
    #[serde(default)]
    repair: RepairLayer,
    #[serde(default)]
    rules: Vec<Rule>,
}

impl TaskTable {
    pub fn parse(source: &str) -> Result<Self> {
        require_version(source, VERSION)?;
        parse_toml(source).map_err(|mut error| {
            if error.message.starts_with("unknown key")
                && ["url", "key", "endpoint", "header", "host"]
                    .iter()
                    .any(|word| error.message.split('`').nth(1).is_some_and(|name| name.contains(word)))
            {
                error.message = format!(
                    "{}; a task cannot set an address or a key: use --base-url, the environment or your config",
                    error.message.split(';').next().unwrap_or_default()
                );
            }
            error
        })
    }
}

/// The text of a task's files, as read or as edited.
#[derive(Debug, Clone, PartialEq)]
pub struct TaskFile {
    pub name: String,
    /// For a built-in sample, the path among the samples.
    pub path: PathBuf,
    pub is_built_in: bool,
    pub source: String,
    pub schema_path: PathBuf,
    pub schema: String,
    pub schema_files: BTreeMap<String, String>,
    pub cases_path: Option<PathBuf>,
}

impl TaskFile {
    /// Opens a `.toml` file, a folder that holds `task.toml`, or a sample by name.
    pub fn open(argument: &str) -> Result<Self> {
        let given = Path::new(argument);
        let path = if given.is_file() {
            given.into()
        } else {
            given.join(TASK_FILE)
        };
        if path.is_file() {
            return Self::read(path, false);
        }
        let names = samples::names();
        match argument.replace('-', "_") {
            name if names.contains(&name.as_str()) => Self::sample(&name),
            _ if given.is_dir() => {
                bail!("{argument} holds no {TASK_FILE}; start one with `reask init {argument}`")
            }
            _ => bail!(
                "there is no task file, folder or sample named {argument}; of the samples, {}",
                text::suggest(argument, &names)
            ),
        }
    }

    pub fn sample(name: &str) -> Result<Self> {
        Self::read(Path::new(name).join(TASK_FILE), true)
    }

    /// Reads the files again. Whatever is wrong inside them is left for [`Self::task`] to say.
    pub fn read(path: PathBuf, is_built_in: bool) -> Result<Self> {
        let absolute = std::path::absolute(&path).unwrap_or_default();
        let named = if path.ends_with(TASK_FILE) {
            absolute.parent().and_then(Path::file_name)
        } else {
            path.file_stem()
        };
        let name = named.unwrap_or_default().to_string_lossy().into_owned();
        let mut file = Self {
            name,
            path,
            is_built_in,
            source: String::new(),
            schema_path: PathBuf::new(),
            schema: String::new(),
            schema_files: BTreeMap::new(),
            cases_path: None,
        };
        file.source = file.read_part(&file.path)?;
        let table = TaskTable::parse(&file.source)
            .map_err(|error| locate(&error, &file.path, &file.source))?;
        file.schema_path = file.folder().join(&table.schema);
        file.cases_path = table.cases.map(|cases| file.folder().join(cases));
        if table.schema.trim_start().starts_with('{') {
            bail!(
                "{}: `schema` must name a file; save the schema as schema.json beside the task, and write schema = \
                 \"schema.json\"",
                file.path.display()
            );
        }
        file.schema = file.read_part(&file.schema_path)?;
        file.read_references();
        Ok(file)
    }

    /// A task with a schema and no more, for `check --schema`.
    pub fn of_schema(path: &Path) -> Result<Self> {
        let source = "prompt = \"\"\nschema = \"\"\n".into();
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let mut file = Self {
            name,
            path: path.into(),
            is_built_in: false,
            source,
            schema_path: path.into(),
            schema: read_text(path)?,
            schema_files: BTreeMap::new(),
            cases_path: None,
        };
        file.read_references();
        Ok(file)
    }

    /// The task that a record holds. Like a sample, it has no files until it is saved.
    pub fn of_task(task: &TaskSpec) -> Self {
        let (schema, schema_files) = (task.schema.clone(), task.schema_files.clone());
        Self {
            name: task.name.clone(),
            path: TASK_FILE.into(),
            is_built_in: true,
            source: task_text::of_task(task),
            schema_path: "schema.json".into(),
            schema,
            schema_files,
            cases_path: None,
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn read_part(&self, path: &Path) -> Result<String> {
        if !self.is_built_in {
            return read_text(path);
        }
        samples::read(path)
            .map(String::from)
            .ok_or_else(|| Error::new(format!("{} is not part of this sample", path.display())))
    }

    /// Reads the files that the schema refers to. One that is missing or lies outside the task's
    /// folder is left out, and the schema's own error then names it.
    pub fn read_references(&mut self) {
        if self.is_built_in || !self.schema.contains("$ref") {
            return;
        }
        let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let schema_folder = self.schema_path.parent().unwrap_or(Path::new(""));
        let allowed = [real(self.folder()), real(schema_folder)];
        let named = |text: &str, from: &str| {
            schema::parse(text)
                .map(|document| references::files_named(&document.value, from))
                .unwrap_or_default()
        };
        let (mut files, mut pending) = (BTreeMap::new(), named(&self.schema, ""));
        while let Some(name) = pending.pop().filter(|_| files.len() < MOST_SCHEMA_FILES) {
            let path = real(&schema_folder.join(&name)).filter(|path| {
                path.is_file()
                    && allowed
                        .iter()
                        .flatten()
                        .any(|folder| path.starts_with(folder))
            });
            if let Some(text) = path
                .filter(|_| !files.contains_key(&name))
                .and_then(|path| read_text(&path).ok())
            {
                pending.extend(named(&text, &name));
                files.insert(name, text);
            }
        }
        self.schema_files = files;
    }

    /// The task, over the user's config.
    pub fn task(&self, config: &Config) -> Result<TaskSpec> {
        let table = TaskTable::parse(&self.source).map_err(|error| error.within(Part::Settings))?;
        let mut settings = config.settings();
        settings.apply(&table.model, &table.repair);
        // TOML has no null, so a default may be given as a string of JSON.
        let default = table
            .repair
            .default
            .as_ref()
            .map(json::from_toml)
            .map(|value| {
                value
                    .as_str()
                    .and_then(|text| text.parse().ok())
                    .unwrap_or(value)
            });
        let Value::Object(vars) = json::from_toml(&table.vars.into()) else {
            bail!("[vars] must be a table")
        };
        Ok(TaskSpec {
            name: self.name.clone(),
            system: table.system,
            prompt: table.prompt,
            schema: self.schema.clone(),
            schema_files: self.schema_files.clone(),
            schema_style: table.schema_style.unwrap_or(SchemaStyle::Sketch),
            assert_formats: table.assert_formats.unwrap_or(true),
            max_input_chars: table.max_input_chars,
            vars,
            rules: table.rules,
            feedback: table.repair.feedback.or(config.repair.feedback.clone()),
            default,
            settings,
        })
    }

    pub fn cases(&self, encoding: &'static encoding_rs::Encoding) -> Result<CaseStream> {
        match &self.cases_path {
            None => Ok(Box::new(std::iter::empty())),
            Some(path) if self.is_built_in => Ok(cases::from_json(
                Box::new(std::io::Cursor::new(self.read_part(path)?)),
                path,
            )),
            Some(path) => cases::open(path, encoding),
        }
    }

    /// `error` with its file, line and column, and that line shown.
    pub fn place(&self, error: &Error) -> Error {
        match error.part {
            None | Some(Part::Input) => error.clone(),
            Some(Part::Schema) => locate(error, &self.schema_path, &self.schema),
            Some(part) => locate(
                &error
                    .clone()
                    .at(task_text::span_of(&self.source, part, error.span)),
                &self.path,
                &self.source,
            ),
        }
    }
}
