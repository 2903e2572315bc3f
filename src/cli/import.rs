//! `reask import`.

use super::{Exit, console};
use crate::check::Checker;
use crate::error::{Result, bail};
use crate::files::stdin_path;
use crate::files::task_file::TaskFile;
use crate::import::{GivenSchema, Import, ImportOptions, ImportReport, SchemaSource, WrittenTask};
use crate::task::config::Config;

use crate::wording::{counted, shown, tr};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
#[command(
    after_help = tr!("Example:\n  reask import calls.jsonl my-task\n  reask eval my-task --model logged")
)]
pub struct ImportArgs {
    /// A request body, a curl command, JSON Lines of calls, a batch or fine-tuning file, HAR, or
    /// run records; - is stdin
    file: PathBuf,
    /// Where the task goes; several tasks get a folder each in it
    dir: PathBuf,
    /// The JSON Schema for requests that hold none
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// A batch's output file, whose replies are joined on custom_id
    #[arg(long, value_name = "FILE")]
    replies: Option<PathBuf>,
    /// Also import calls that go on from an earlier one
    #[arg(long)]
    keep_retries: bool,
}

pub async fn import(args: ImportArgs) -> Result<Exit> {
    let sources = [
        Some(&args.file),
        args.schema.as_ref(),
        args.replies.as_ref(),
    ];
    let on_stdin = sources
        .iter()
        .flatten()
        .filter(|path| **path == stdin_path());
    if on_stdin.count() > 1 {
        bail!("only one file can come from stdin; save the others, and name them");
    }
    let options = ImportOptions {
        schema: args.schema.as_deref().map(read_schema).transpose()?,
        replies: args.replies.clone(),
        keeps_retries: args.keep_retries,
    };
    let mut import = Import::new(&args.dir, options)?;
    import.read_log(&args.file)?;
    let report = import.write()?;
    tell_remarks(&report);
    if report.tasks.is_empty() {
        bail!(
            "{file} holds no request that can be imported, so nothing was written; `reask import \
             --help` lists the formats",
            file = args.file.display()
        );
    }
    if report.tasks.len() > 1 {
        let tasks = report.tasks.len();
        console::tell(&tr!("The log has {tasks} different prompts.\n", tasks));
    }
    for task in &report.tasks {
        console::tell(&summary(task));
        for note in notes(task, &args) {
            console::tell(&format!("  {note}\n"));
        }
    }
    if let Some(largest) = report.tasks.iter().rev().max_by_key(|task| task.cases) {
        console::tell(&next_commands(largest));
    }
    Ok(Exit::Success)
}

/// Refuses a schema that no reply could be checked against.
fn read_schema(path: &Path) -> Result<GivenSchema> {
    let file = TaskFile::of_schema(path)?;
    file.task(&Config::default())
        .and_then(|task| Checker::new(&task))
        .map_err(|error| file.place(&error))?;
    Ok(GivenSchema {
        text: file.schema,
        files: file.schema_files,
    })
}

fn tell_remarks(report: &ImportReport) {
    for remark in &report.remarks {
        console::warning(remark);
    }
    if report.other_traffic > 0 {
        let calls = counted!(report.other_traffic, "other call");
        console::note(tr!(
            "skipped {calls}, which asked no model for a reply",
            calls
        ));
    }
}

fn summary(task: &WrittenTask) -> String {
    let mut parts = vec![shown(counted!(task.cases, "case"))];
    if task.with_reply > 0 {
        parts.push(tr!(
            "{with_reply} with a logged reply",
            with_reply = task.with_reply
        ));
    }
    if task.with_expect > 0 {
        parts.push(tr!(
            "{with_expect} with `expect`",
            with_expect = task.with_expect
        ));
    }
    tr!(
        "Wrote {folder}: {parts}.\n",
        folder = task.folder.display(),
        parts = parts.join(", ")
    )
}

fn notes(task: &WrittenTask, args: &ImportArgs) -> Vec<String> {
    let mut notes = vec![if task.exact == task.cases {
        tr!("Every case sends the body that was logged.")
    } else {
        tr!(
            "{inexact} of {cases} would not send the body that was logged, as listed above.",
            inexact = task.cases - task.exact,
            cases = counted!(task.cases, "case")
        )
    }];
    if !task.vars.is_empty() {
        notes.push(tr!(
            "Each case also sets {vars}; [vars] holds the first case's, for other inputs.",
            vars = task.vars.join(", ")
        ));
    }
    notes.extend(schema_note(task.schema, args));
    if task.model.is_empty() {
        notes.push(tr!(
            "The log names no model; pass --model {provider}:NAME, or set `name` under [model].",
            provider = task.api
        ));
    }
    if let Some(url) = &task.base_url {
        notes.push(tr!(
            "A task holds no address. To call the logged one, pass --base-url {url}",
            url = shell_word(url)
        ));
    }
    notes
}

fn schema_note(source: SchemaSource, args: &ImportArgs) -> Option<String> {
    match source {
        SchemaSource::Nowhere => Some(tr!(
            "The log has no schema, so only syntax is checked; fill in schema.json, or pass \
             --schema."
        )),
        SchemaSource::SystemText => Some(tr!("The schema is the one in the system text.")),
        SchemaSource::Record => Some(tr!("The schema is that of the recorded runs.")),
        SchemaSource::Request if args.schema.is_some() => Some(tr!(
            "The requests have their own schema, so --schema was not used."
        )),
        SchemaSource::Request | SchemaSource::Flag => None,
    }
}

fn next_commands(task: &WrittenTask) -> String {
    let folder = shell_word(&task.folder.display().to_string());
    let mut live = folder.clone();
    if task.model.is_empty() {
        live += &format!(" --model {}:NAME", task.api);
    }
    if let Some(url) = &task.base_url {
        live += &format!(" --base-url {}", shell_word(url));
    }
    let mut text = tr!("Next:") + "\n";
    if task.with_reply > 0 {
        text += &tr!(
            "  reask eval {folder} --model logged  # judge the logged replies\n",
            folder
        );
    }
    text + &tr!("  reask {live}  # open the workbench\n", live)
}

fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.into(), String::from)
}
