//! Fetches a model's files once the user has agreed to their size. An interrupted file resumes.

use super::HubVariables;
use super::client::{Hub, Portion, header_text};
use crate::files::cannot_write;
use crate::limits;
use crate::provider::local::generate::Description;
use crate::provider::local::llama::LlamaConfig;
use crate::provider::local::model_files::{CONFIG, OPTIONAL, REQUIRED, has_whole_model};
use crate::provider::local::{unusable, weights};
use crate::provider::{Failure, FailureKind, Notify, Progress};
use crate::wording::{phrase, tr};
use reqwest::{StatusCode, header};
use serde::de::IgnoredAny;
use serde_json::Value;
use std::fs::{self, File, TryLockError};
use std::io::{BufReader, Read, Write};
use std::path::Path;

const MEGABYTE: u64 = 1_000_000;
const BYTES_PER_REPORT: u64 = 2 * 1024 * 1024;
const BAR_WIDTH: usize = 20;

struct HubFile {
    name: String,
    /// 0 if the hub does not say.
    bytes: u64,
    /// Ties a partial file to the version that it came from.
    tag: String,
}

/// Fetches the files of `model` that `folder` lacks. A model that could not run is refused before
/// its weights are fetched.
pub async fn fetch(
    model: &str,
    folder: &Path,
    variables: HubVariables,
    retries: u32,
    notify: Notify<'_>,
) -> Result<(), Failure> {
    if variables.is_offline() {
        return require_downloaded(model, folder);
    }
    let hub = Hub::new(model, variables, retries, notify)?;
    let Some(config) = read_json(&hub, CONFIG).await? else {
        return Err(hub.lacks(CONFIG));
    };
    LlamaConfig::new(&config)
        .map_err(|error| unusable(phrase!("cannot use {model}: {error}", model, error)))?;

    let files = files_missing_from(&hub, folder).await?;
    if files.is_empty() {
        return Ok(());
    }
    let total = files
        .iter()
        .map(|file| file.bytes)
        .fold(0, u64::saturating_add);
    ask_consent(model, total, folder, notify).await?;

    fs::create_dir_all(folder).map_err(|error| unusable(cannot_write(folder, &error)))?;
    let mut done = 0;
    for file in &files {
        if weights::is_weight_file(&file.name) {
            Description::read(folder)?;
        }
        let report = |bytes: u64| notify(Progress::Status(status(done + bytes, total)));
        download(&hub, file, folder, &report).await?;
        done += file.bytes;
    }
    Ok(())
}

fn require_downloaded(model: &str, folder: &Path) -> Result<(), Failure> {
    if has_whole_model(folder) {
        return Ok(());
    }
    Err(unusable(phrase!(
        "{model} is not downloaded, and HF_HUB_OFFLINE (or TRANSFORMERS_OFFLINE) forbids asking \
         the hub; unset it, or give the model's folder as local:FOLDER",
        model
    )))
}

async fn ask_consent(
    model: &str,
    bytes: u64,
    folder: &Path,
    notify: Notify<'_>,
) -> Result<(), Failure> {
    let megabytes = bytes.div_ceil(MEGABYTE);
    let question = tr!(
        "Download {model} ({megabytes} MB) to {folder}?",
        model,
        megabytes,
        folder = folder.display()
    );
    let (sender, mut answer) = tokio::sync::mpsc::unbounded_channel();
    notify(Progress::Consent(question, sender));
    if answer.recv().await == Some(true) {
        return Ok(());
    }
    Err(Failure::new(
        FailureKind::Unsupported,
        phrase!(
            "{model} is not downloaded ({megabytes} MB); agree when asked, or pass --yes",
            model,
            megabytes
        ),
    ))
}

fn status(done: u64, total: u64) -> String {
    let bar = crate::score::bar(done as f64 / total.max(1) as f64, BAR_WIDTH);
    let done = done / MEGABYTE;
    let total = total.div_ceil(MEGABYTE);
    tr!(
        "Downloading the model: {bar} {done} of {total} MB",
        bar,
        done,
        total
    )
}

/// With the weights last.
async fn files_missing_from(hub: &Hub<'_>, folder: &Path) -> Result<Vec<HubFile>, Failure> {
    let index = read_json(hub, weights::INDEX).await?;
    let mut names = Vec::from(REQUIRED.map(String::from));
    names.extend(OPTIONAL.map(String::from));
    if index.is_some() {
        names.push(weights::INDEX.into());
    }
    names.extend(weights::file_names(index.as_ref()));

    let mut files = Vec::new();
    for name in &names {
        if looks_like(name, &folder.join(name)) {
            continue;
        }
        if let Some(file) = find(hub, name).await? {
            files.push(file);
        } else if !OPTIONAL.contains(&name.as_str()) {
            return Err(hub.lacks(name));
        }
    }
    Ok(files)
}

/// Reads a small file without storing it.
async fn read_json(hub: &Hub<'_>, name: &str) -> Result<Option<Value>, Failure> {
    let Some(mut response) = hub.ask(name, Portion::Whole).await? else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    while bytes.len() <= limits::TEXT_BYTES
        && let Some(chunk) = response.chunk().await.map_err(|_| broke_off(name))?
    {
        bytes.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&bytes).map(Some).map_err(|_| {
        unusable(phrase!(
            "what the hub sent as {name} is not JSON; check HF_ENDPOINT and the network",
            name
        ))
    })
}

async fn find(hub: &Hub<'_>, name: &str) -> Result<Option<HubFile>, Failure> {
    let Some(response) = hub.ask(name, Portion::Headers).await? else {
        return Ok(None);
    };
    let length = header_text(&response, header::CONTENT_LENGTH);
    // The tag becomes part of a file's name.
    let tag = header_text(&response, header::ETAG)
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(16)
        .collect();
    Ok(Some(HubFile {
        name: name.into(),
        bytes: length.parse().unwrap_or(0),
        tag,
    }))
}

/// Now and then, `report` is told how many of the file's bytes have arrived.
async fn download(
    hub: &Hub<'_>,
    file: &HubFile,
    folder: &Path,
    report: &(dyn Fn(u64) + Sync),
) -> Result<(), Failure> {
    let name = &file.name;
    let path = folder.join(format!("{name}.{}.part", file.tag));
    let unwritable = |error| unusable(cannot_write(&path, &error));
    let mut partial = open_partial(&path)?;
    let mut have = partial.metadata().map_err(unwritable)?.len();

    let portion = if 0 < have && have < file.bytes {
        Portion::BytesFrom(have)
    } else {
        Portion::Whole
    };
    let Some(mut response) = hub.ask(name, portion).await? else {
        return Err(hub.lacks(name));
    };
    // The whole file may come, even if only the rest was asked for.
    if response.status() != StatusCode::PARTIAL_CONTENT {
        partial.set_len(0).map_err(unwritable)?;
        have = 0;
    }

    while let Some(chunk) = response.chunk().await.map_err(|_| broke_off(name))? {
        partial.write_all(&chunk).map_err(unwritable)?;
        let had = have;
        have += chunk.len() as u64;
        if had / BYTES_PER_REPORT != have / BYTES_PER_REPORT {
            report(have);
        }
    }
    if file.bytes > 0 && have != file.bytes {
        return Err(broke_off(name));
    }
    if !looks_like(name, &path) {
        fs::remove_file(&path).map_err(unwritable)?;
        return Err(unusable(phrase!(
            "what the hub sent as {name} is not that file, and may be a login page; check \
             HF_ENDPOINT and the network",
            name
        )));
    }
    partial.sync_all().map_err(unwritable)?;
    fs::rename(&path, folder.join(name)).map_err(unwritable)
}

/// Whether `path` may be the file `name`. A proxy can answer 200 with a page of its own.
fn looks_like(name: &str, path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    if name.ends_with(".json") {
        return serde_json::from_reader::<_, IgnoredAny>(BufReader::new(file)).is_ok();
    }
    let mut start = Vec::new();
    let is_read = file.take(256).read_to_end(&mut start).is_ok();
    let start = start.trim_ascii().to_ascii_lowercase();
    is_read && !start.starts_with(b"<!doctype") && !start.starts_with(b"<html")
}

/// Opens a file to append to, and locks it where the file system has locks.
fn open_partial(path: &Path) -> Result<File, Failure> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .map_err(|error| unusable(cannot_write(path, &error)))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let problem = phrase!("another reask is downloading this model; wait for it");
        return Err(unusable(problem));
    }
    Ok(file)
}

fn broke_off(name: &str) -> Failure {
    unusable(phrase!(
        "the download of {name} broke off. Run again, and it resumes",
        name
    ))
}
