//! Writes each task and its cases, and holds each case against the call that it came from.

use super::call::ImportedCall;
use super::destination::StagedFolder;
use super::entry::GivenSchema;
use super::exact::{Texts, differences, task_for};
use super::factor::{PromptFrame, fingerprint};
use super::remarks::Remarks;
use super::sorting::{CallCard, FoundPrompt, SortedCalls};
use super::spool::Spool;
use super::{fields, naming};
use crate::error::Result;
use crate::files::attachment_copies::AttachmentCopies;
use crate::files::task_file::{TASK_FILE, TaskFile};
use crate::files::{cannot_write, init, task_export};
use crate::provider::api::logged::LoggedRequest;
use crate::repair::{Job, Message};
use crate::task::config::Config;
use crate::task::{Case, FixedTurn, TaskSpec};
use crate::wording::phrase;
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CASES_FILE: &str = "cases.jsonl";

/// What the user is told of a task.
#[derive(Default)]
pub struct WrittenTask {
    pub folder: PathBuf,
    /// Empty if the log names none.
    pub model: String,
    pub api: &'static str,
    /// Where the calls went, unless that is the provider's usual address.
    pub base_url: Option<String>,
    pub schema: SchemaSource,
    pub vars: Vec<String>,
    pub cases: u64,
    pub with_reply: u64,
    pub with_expect: u64,
    /// The cases that send what was logged.
    pub exact: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SchemaSource {
    #[default]
    Nowhere,
    Request,
    SystemText,
    Record,
    Flag,
}

pub struct TaskWriter<'w> {
    pub destination: &'w StagedFolder,
    pub calls: &'w mut Spool<ImportedCall>,
    pub schema: Option<&'w GivenSchema>,
    pub remarks: &'w mut Remarks,
}

/// A task that is on disk, and is being given its cases.
struct OpenTask<'t> {
    folder: PathBuf,
    frame: &'t PromptFrame,
    /// As read back from its files.
    job: Result<Arc<Job>>,
    /// Hashes of the ids that the log gave.
    ids: HashSet<u64>,
    last_line: u64,
    written: WrittenTask,
}

impl TaskWriter<'_> {
    pub fn write(&mut self, sorted: &mut SortedCalls) -> Result<Vec<WrittenTask>> {
        let mut tasks = Vec::new();
        let mut summaries = Vec::new();
        for prompt in &sorted.prompts {
            let (task, summary) = self.task_of(prompt)?;
            tasks.push(task);
            summaries.push(summary);
        }
        let mut open = Vec::new();
        let mut numbers = HashMap::new();
        let named = naming::folder_names(&tasks).into_iter().zip(&tasks);
        for ((name, task), (prompt, mut written)) in named.zip(sorted.prompts.iter().zip(summaries))
        {
            let mut folder = self.destination.stage().to_owned();
            written.folder = self.destination.folder.clone();
            if tasks.len() > 1 {
                folder.push(&name);
                written.folder.push(&name);
            }
            numbers.insert(prompt.first.group, open.len());
            open.push(OpenTask {
                job: write_task(&folder, task).map(|()| read_back(&folder))?,
                folder,
                frame: &prompt.frame,
                ids: HashSet::new(),
                last_line: 0,
                written,
            });
        }
        for card in sorted.cards.all()? {
            let card = card?;
            if let Some(task) = numbers.get(&card.group).and_then(|n| open.get_mut(*n)) {
                task.add(&card, self.calls.at(card.place)?, self.remarks)?;
            }
        }
        Ok(open.into_iter().map(|task| task.written).collect())
    }

    fn task_of(&mut self, prompt: &FoundPrompt) -> Result<(TaskSpec, WrittenTask)> {
        let mut call = self.calls.at(prompt.first.place)?;
        if let Some(body) = call.body.as_object_mut() {
            body.retain(|name, _| {
                !(prompt.unshared.contains(name) && fields::is_dispensable(name))
            });
        }
        let request = call.request()?;
        let mut task = task_for(&request, texts_of(&prompt.frame, &request));
        // So that the task also runs on an input alone.
        task.vars = prompt.frame.case(&prompt.first.texts).vars;
        let (source, given) = match (self.schema, &call.schema) {
            _ if request.schema.is_some() => (SchemaSource::Request, None),
            (Some(given), _) => (SchemaSource::Flag, Some(given)),
            (None, Some(given)) => (SchemaSource::Record, Some(given)),
            (None, None) if GivenSchema::of(&task).is_some() => (SchemaSource::SystemText, None),
            (None, None) => (SchemaSource::Nowhere, None),
        };
        if let Some(given) = given {
            task.schema = given.text.clone();
            task.schema_files = given.files.clone();
        }
        let written = WrittenTask {
            model: task.settings.model.clone(),
            api: request.api.name(),
            base_url: call.base_url,
            schema: source,
            vars: task.vars.keys().cloned().collect(),
            ..WrittenTask::default()
        };
        Ok((task, written))
    }
}

fn texts_of(frame: &PromptFrame, request: &LoggedRequest) -> Texts {
    let (_, turns, _) = request.opening();
    let mut templates = frame.templates().into_iter();
    let system = templates.next().unwrap_or_default();
    let prompt = templates.next_back().unwrap_or_default();
    let fixed = |(turn, content): (&Message, String)| FixedTurn {
        role: turn.role,
        content,
    };
    Texts {
        system,
        turns: turns.iter().zip(templates).map(fixed).collect(),
        prompt,
    }
}

fn write_task(folder: &Path, task: &TaskSpec) -> Result<()> {
    let toml = format!("cases = \"{CASES_FILE}\"\n{}", task_export::to_toml(task));
    let schema = format!("{}\n", task.schema.trim_end());
    init::write_new(folder, [&toml, &schema, ""], &task.schema_files)
}

fn read_back(folder: &Path) -> Result<Arc<Job>> {
    let file = TaskFile::read(folder.join(TASK_FILE), false)?;
    Job::new(file.task(&Config::default())?)
}

impl OpenTask<'_> {
    fn add(&mut self, card: &CallCard, call: ImportedCall, remarks: &mut Remarks) -> Result<()> {
        let request = call.request()?;
        let (_, _, last) = request.opening();
        let mut case = Case {
            id: self.id_for(&call, remarks),
            attachments: last.map_or(Vec::new(), |turn| turn.attachments.clone()),
            reply: call.reply.clone(),
            reply_was: call.reply_was,
            expect: call.expect.clone(),
            ..self.frame.case(&card.texts)
        };
        let lost = match &self.job {
            Ok(job) => differences(job, &case, &request),
            Err(error) => vec![phrase!(
                "the task cannot run until this is mended: {error}",
                error
            )],
        };
        for loss in &lost {
            // Without the logged value, the same loss in many calls reads the same.

            remarks.add(call.whence, phrase!("not as logged: {loss}", loss));
        }
        if call.lacks_bytes() {
            let remark = phrase!(
                "not kept: a record does not hold an attachment's bytes; put the file in the \
                 task's folder, and name it in the case's `attach`"
            );
            remarks.add(call.whence, remark);
        }
        AttachmentCopies::plan(&self.folder, std::slice::from_mut(&mut case))?.write()?;
        self.append(&case)?;
        self.written.cases += 1;
        self.written.with_reply += u64::from(case.reply.is_some());
        self.written.with_expect += u64::from(case.expect.is_some());
        self.written.exact += u64::from(lost.is_empty() && !call.lacks_bytes());
        Ok(())
    }

    /// The log's own, or else the number of the call's line.
    fn id_for(&mut self, call: &ImportedCall, remarks: &mut Remarks) -> String {
        let line = call.whence.number();
        let is_new_line = std::mem::replace(&mut self.last_line, line) != line;
        let unique = |id: &str| format!("{id}-{}", self.written.cases + 1);
        match &call.id {
            Some(id) if self.ids.insert(fingerprint(id)) => id.clone(),
            Some(id) => {
                remarks.add(
                    call.whence,
                    phrase!("an earlier call has its id, so a number is added"),
                );
                unique(id)
            }
            // A whole array may be on one line.
            None if !is_new_line || self.ids.contains(&fingerprint(&line.to_string())) => {
                unique(&line.to_string())
            }
            None => line.to_string(),
        }
    }

    /// The file is opened each time, since there may be more tasks than files may be open.
    fn append(&self, case: &Case) -> Result<()> {
        let line = serde_json::to_string(case).unwrap_or_default();
        // The reader of cases takes this character for a sign of the wrong encoding.
        let line = line.replace(char::REPLACEMENT_CHARACTER, "\\ufffd") + "\n";
        let path = self.folder.join(CASES_FILE);
        let file = std::fs::File::options().append(true).open(path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .map_err(|error| cannot_write(&self.written.folder, &error))
    }
}
