//! A task's files: finding them, reading them, and placing an error in them.

pub use super::task_table::TaskTable;

use super::cases::{self, CaseOptions, CaseStream};
use super::examples::ExamplesRead;
use super::{locate, read_text, samples, schema_files, stem, task_export, task_text};
use crate::check::rules::RuleSet;
use crate::error::{Error, Part, Result, bail};
use crate::prompt::template::Template;
use crate::task::TaskSpec;
use crate::task::config::Config;
use crate::text;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};

pub const TASK_FILE: &str = "task.toml";

/// The text of a task's files, as read or as edited.
#[derive(Debug, Clone, Default, PartialEq)]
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
    /// Of a workbook of cases.
    pub sheet: Option<String>,
    pub examples: Option<ExamplesRead>,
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
        let sample = argument.replace('-', "_");
        if names.contains(&sample.as_str()) {
            return Self::sample(&sample);
        }
        if given.is_dir() {
            bail!(
                "{argument} holds no {task_file}; start one with `reask init {argument}`",
                argument,
                task_file = TASK_FILE
            );
        }
        bail!(
            "there is no task file, folder or sample named {argument}; of the samples, {advice}",
            argument,
            advice = text::suggest(argument, &names)
        )
    }

    pub fn sample(name: &str) -> Result<Self> {
        Self::read(Path::new(name).join(TASK_FILE), true)
    }

    /// Reads the files again. Whatever is wrong inside them is left for [`Self::task`] to say.
    pub fn read(path: PathBuf, is_built_in: bool) -> Result<Self> {
        let mut file = Self {
            name: task_name(&path),
            path,
            is_built_in,
            ..Self::default()
        };
        file.source = file.read_part(&file.path)?;
        let table = TaskTable::parse(&file.source)
            .map_err(|error| locate(&error, &file.path, &file.source))?;
        file.schema_path = file.folder().join(&table.schema);
        file.cases_path = table.cases.map(|cases| file.folder().join(cases));
        file.sheet = table.sheet;
        if table.schema.trim_start().starts_with('{') {
            bail!(
                "{path}: `schema` must name a file; save the schema as schema.json beside the \
                 task, and write schema = \"schema.json\"",
                path = file.path.display()
            );
        }
        file.schema = file.read_part(&file.schema_path)?;
        file.read_references()?;
        if let Some(examples) = table.examples {
            file.read_examples(examples.file, encoding_rs::UTF_8);
        }
        Ok(file)
    }

    /// A task with a schema and no more, for `check --schema`.
    pub fn of_schema(path: &Path) -> Result<Self> {
        let mut file = Self {
            name: stem(path),
            path: path.into(),
            source: "prompt = \"\"\nschema = \"\"\n".into(),
            schema_path: path.into(),
            schema: read_text(path)?,
            ..Self::default()
        };
        file.read_references()?;
        Ok(file)
    }

    /// The task that a record holds. Like a sample, it has no files until it is saved.
    pub fn of_task(task: &TaskSpec) -> Self {
        Self {
            name: task.name.clone(),
            path: TASK_FILE.into(),
            is_built_in: true,
            source: task_export::to_toml(task),
            schema_path: "schema.json".into(),
            schema: task.schema.clone(),
            schema_files: task.schema_files.clone(),
            cases_path: None,
            sheet: None,
            examples: task.examples.as_ref().map(|examples| ExamplesRead {
                file: examples.file.clone(),
                pool: Ok(examples.pool.clone()),
            }),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn read_part(&self, path: &Path) -> Result<String> {
        if !self.is_built_in {
            return read_text(path);
        }
        match samples::read(path) {
            Some(text) => Ok(text.into()),
            None => bail!("{path} is not part of this sample", path = path.display()),
        }
    }

    /// Reads the files that the schema refers to.
    pub fn read_references(&mut self) -> Result<()> {
        if self.is_built_in || !self.schema.contains("$ref") {
            return Ok(());
        }
        let schema_folder = self.schema_path.parent().unwrap_or(Path::new(""));
        self.schema_files = schema_files::read(&self.schema, schema_folder, self.folder())?;
        Ok(())
    }

    /// The task, over the user's config. To be run, it also needs [`Self::supply_examples`].
    pub fn task(&self, config: &Config) -> Result<TaskSpec> {
        let table = TaskTable::parse(&self.source).map_err(|error| error.within(Part::Settings))?;
        Ok(TaskSpec {
            name: self.name.clone(),
            schema: self.schema.clone(),
            schema_files: self.schema_files.clone(),
            validator: config.validator_for(&self.name),
            ..table.into_task(&self.source, config)?
        })
    }

    pub fn cases(&self, encoding: &'static encoding_rs::Encoding) -> Result<CaseStream> {
        self.cases_with(&CaseOptions {
            encoding,
            sheet: self.sheet.as_deref(),
            vars_in_use: &|| self.vars_in_use(),
            folder: None,
        })
    }

    pub fn cases_with(&self, options: &CaseOptions<'_>) -> Result<CaseStream> {
        let Some(path) = &self.cases_path else {
            return Ok(Box::new(std::iter::empty()));
        };
        if self.is_built_in {
            let text = Cursor::new(self.read_part(path)?);
            return Ok(cases::from_json(Box::new(text), path, self.folder().into()));
        }
        cases::open(path, options)
    }

    /// The names that the task's templates and rules read.
    pub fn vars_in_use(&self) -> Result<BTreeSet<String>> {
        let task = self.task(&Config::default())?;
        let any_schema = serde_json::json!({});
        let mut names = RuleSet::new(&task.rules, &any_schema)?.vars_read();
        let opening = task.templates().into_iter().map(|(_, _, source)| source);
        for source in opening.chain(task.feedback.as_deref()) {
            names.extend(Template::new(source)?.variables().cloned());
        }
        Ok(names)
    }

    /// `error` with its file, line and column, and that line shown.
    pub fn place(&self, error: &Error) -> Error {
        match error.part {
            None | Some(Part::Input) => error.clone(),
            Some(Part::Schema) => locate(error, &self.schema_path, &self.schema),
            Some(part) => {
                let span = task_text::span_of(&self.source, part, error.span);
                locate(&error.clone().at(span), &self.path, &self.source)
            }
        }
    }
}

/// A `task.toml` goes by its folder's name, and any other file by its own.
fn task_name(path: &Path) -> String {
    if !path.ends_with(TASK_FILE) {
        return stem(path);
    }
    let absolute = std::path::absolute(path).unwrap_or_default();
    let folder = absolute.parent().and_then(Path::file_name);
    folder.unwrap_or_default().to_string_lossy().into_owned()
}
