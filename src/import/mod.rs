//! `reask import`: from logged calls to tasks and cases.
//!
//! A log is read once, into a [`Spool`]. Its calls are then sorted by their prompts, each prompt
//! is framed as templates, and each case is written and held against the call that it came from.

mod address;
mod call;
mod destination;
mod entry;
pub mod exact;
mod factor;
mod fields;
mod log;
mod naming;
mod remarks;
mod retries;
mod sorting;
mod spool;
mod writing;

pub use entry::{Found, GivenSchema, Whence};
pub use writing::{SchemaSource, WrittenTask};

use crate::error::{Result, bail};
use crate::wording::phrase;
use call::ImportedCall;
use destination::StagedFolder;
use entry::{LogEntry, LoggedAnswer};
use fields::FieldCensus;
use log::Replies;
use remarks::Remarks;
use retries::RecentCalls;
use spool::Spool;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct ImportOptions {
    /// For requests that hold none.
    pub schema: Option<GivenSchema>,
    /// A batch's output file.
    pub replies: Option<PathBuf>,
    /// Whether a call that goes on from an earlier one is a case too.
    pub keeps_retries: bool,
}

pub struct ImportReport {
    /// None, if nothing was usable. Nothing is written then.
    pub tasks: Vec<WrittenTask>,
    /// All that was skipped or not kept, with its places.
    pub remarks: Vec<String>,
    pub other_traffic: u64,
}

/// Takes calls from anywhere, with [`Self::read_log`] or [`Self::add`], and then writes the tasks.
pub struct Import {
    folder: PathBuf,
    options: ImportOptions,
    replies: Option<Replies>,
    calls: Spool<ImportedCall>,
    recent: RecentCalls,
    census: FieldCensus,
    remarks: Remarks,
    other_traffic: u64,
}

impl Import {
    pub fn new(folder: &Path, options: ImportOptions) -> Result<Self> {
        destination::require_no_task(folder)?;
        let mut remarks = Remarks::default();
        let replies = options.replies.as_ref();
        let replies = replies.map(|path| Replies::read(path, &mut remarks));
        Ok(Self {
            folder: folder.into(),
            replies: replies.transpose()?,
            options,
            calls: Spool::new()?,
            recent: RecentCalls::default(),
            census: FieldCensus::default(),
            remarks,
            other_traffic: 0,
        })
    }

    pub fn read_log(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            bail!(
                "{path} is a folder; name the log first, as in `reask import FILE DIR`",
                path = path.display()
            );
        }
        log::read(path, &mut |whence, found| self.add(whence, found))
    }

    /// For a run, pass [`Found::in_run`].
    pub fn add(&mut self, whence: Whence, found: Found) -> Result<()> {
        match found {
            Found::Call(entry) => self.add_call(whence, *entry)?,
            Found::Bad(problem) => self
                .remarks
                .add(whence, phrase!("skipped: {problem}", problem)),
            Found::OtherTraffic => self.other_traffic += 1,
            Found::ReplyAlone => self.remarks.add(
                whence,
                phrase!(
                    "skipped: this is a batch's output, which holds no prompt; import the batch's \
                     input, and give this file as --replies"
                ),
            ),
        }
        Ok(())
    }

    fn add_call(&mut self, whence: Whence, mut entry: LogEntry) -> Result<()> {
        if let Some(replies) = &mut self.replies {
            replies.join(&mut entry)?;
        }
        let request = match call::request_in(&entry) {
            Ok(request) => request,
            Err(instead) => return self.add(whence, instead),
        };
        // A record's first call is no retry, and nor is an example to train on.
        let is_first = matches!(
            entry.answer,
            LoggedAnswer::Read(..) | LoggedAnswer::Taught(_)
        );
        let may_skip = !is_first && !self.options.keeps_retries;
        let (call, remark) = ImportedCall::new(whence, entry, &request);
        if may_skip && self.recent.is_retry(&request, call.reply.as_deref()) {
            self.remarks.add(
                whence,
                phrase!(
                    "skipped: a retry, or another turn that goes on from an earlier call; \
                     --keep-retries imports these too"
                ),
            );
            return Ok(());
        }
        if let Some(remark) = remark {
            self.remarks.add(whence, remark);
        }
        self.census.see(&call.body);
        self.calls.push(&call).map(drop)
    }

    /// Writes every task, or none.
    pub fn write(mut self) -> Result<ImportReport> {
        if let Some(replies) = self.replies {
            replies.remark_on_unused(&mut self.remarks);
        }
        let mut sorted = sorting::sort(&mut self.calls, &self.census, &mut self.remarks)?;
        let mut tasks = Vec::new();
        if !sorted.prompts.is_empty() {
            let destination = StagedFolder::new(&self.folder)?;
            let mut writer = writing::TaskWriter {
                destination: &destination,
                calls: &mut self.calls,
                schema: self.options.schema.as_ref(),
                remarks: &mut self.remarks,
            };
            tasks = writer.write(&mut sorted)?;
            destination.commit()?;
        }
        Ok(ImportReport {
            tasks,
            remarks: self.remarks.lines(),
            other_traffic: self.other_traffic,
        })
    }
}
