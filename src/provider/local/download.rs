//! Fetches a model's files once the user has agreed to their size. An interrupted file resumes.

use super::{unusable, weights};
use crate::files::cannot_write;
use crate::provider::reader::causes;
use crate::provider::{Failure, FailureKind, Notify, Progress};
use reqwest::header::{self, HeaderName};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

/// The files that a model needs beside its weights.
const REQUIRED: [&str; 3] = ["config.json", "tokenizer.json", "tokenizer_config.json"];
const OPTIONAL: [&str; 2] = ["generation_config.json", "chat_template.jinja"];

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(300);
const MEGABYTE: u64 = 1_000_000;
const BYTES_PER_REPORT: u64 = 2 * 1024 * 1024;
const BAR_WIDTH: usize = 20;

/// Fetches from `url` the files of `model` that `folder` lacks.
pub async fn fetch(
    model: &str,
    url: &str,
    folder: &Path,
    notify: Notify<'_>,
) -> Result<(), Failure> {
    let hub = Hub::new(model, url)?;
    let files = hub.files_missing_from(folder).await?;
    if files.is_empty() {
        return Ok(());
    }
    let total: u64 = files.iter().map(|file| file.bytes).sum();
    ask_consent(model, total, folder, notify).await?;

    fs::create_dir_all(folder).map_err(|error| unusable(cannot_write(folder, &error)))?;
    let mut done = 0;
    for file in &files {
        let report = |bytes: u64| notify(Progress::Status(status(done + bytes, total)));
        hub.download(file, folder, &report).await?;
        done += file.bytes;
    }
    Ok(())
}

async fn ask_consent(
    model: &str,
    bytes: u64,
    folder: &Path,
    notify: Notify<'_>,
) -> Result<(), Failure> {
    let megabytes = bytes.div_ceil(MEGABYTE);
    let question = format!("Download {model} ({megabytes} MB) to {}?", folder.display());
    let (sender, mut answer) = tokio::sync::mpsc::unbounded_channel();
    notify(Progress::Consent(question, sender));
    if answer.recv().await == Some(true) {
        return Ok(());
    }
    Err(Failure::new(
        FailureKind::Unsupported,
        format!("{model} is not downloaded ({megabytes} MB); agree when asked, or pass --yes"),
    ))
}

fn status(done: u64, total: u64) -> String {
    let bar = crate::score::bar(done as f64 / total.max(1) as f64, BAR_WIDTH);
    let done = done / MEGABYTE;
    let total = total.div_ceil(MEGABYTE);
    format!("Downloading the model: {bar} {done} of {total} MB")
}

/// One model's files on Hugging Face, or on a mirror of it.
struct Hub<'m> {
    client: Client,
    model: &'m str,
    url: &'m str,
}

struct HubFile {
    name: String,
    /// 0 if the hub does not say.
    bytes: u64,
    /// Ties a partial file to the version that it came from.
    tag: String,
}

impl<'m> Hub<'m> {
    fn new(model: &'m str, url: &'m str) -> Result<Self, Failure> {
        // The hub redirects to its file store. No key is sent, so none can follow.
        let client = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|error| unusable(causes(&error)))?;
        Ok(Self { client, model, url })
    }

    fn url_of(&self, name: &str) -> String {
        format!("{}/{name}", self.url)
    }

    async fn files_missing_from(&self, folder: &Path) -> Result<Vec<HubFile>, Failure> {
        let index = self.weight_index().await?;
        let mut names = Vec::from(REQUIRED.map(String::from));
        names.extend(weights::file_names(index.as_ref()));
        if index.is_some() {
            names.push(weights::INDEX.into());
        }
        names.extend(OPTIONAL.map(String::from));

        let mut files = Vec::new();
        for name in &names {
            if folder.join(name).is_file() {
                continue;
            }
            if let Some(file) = self.find(name).await? {
                files.push(file);
            } else if !OPTIONAL.contains(&name.as_str()) {
                return Err(unusable(format!(
                    "{} has no public {name}. Check the id; for a gated model, download it \
                     yourself and give its folder",
                    self.model
                )));
            }
        }
        Ok(files)
    }

    async fn weight_index(&self) -> Result<Option<Value>, Failure> {
        let response = send(self.client.get(self.url_of(weights::INDEX))).await?;
        if response.status().is_success()
            && let Ok(bytes) = response.bytes().await
        {
            return Ok(serde_json::from_slice(&bytes).ok());
        }
        Ok(None)
    }

    async fn find(&self, name: &str) -> Result<Option<HubFile>, Failure> {
        let response = send(self.client.head(self.url_of(name))).await?;
        if !response.status().is_success() {
            return Ok(None);
        }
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
        &self,
        file: &HubFile,
        folder: &Path,
        report: &(dyn Fn(u64) + Sync),
    ) -> Result<(), Failure> {
        let name = &file.name;
        let path = folder.join(format!("{name}.{}.part", file.tag));
        let unwritable = |error| unusable(cannot_write(&path, &error));
        let mut partial = open_partial(&path)?;
        let mut have = partial.metadata().map_err(unwritable)?.len();

        let mut request = self.client.get(self.url_of(name));
        if 0 < have && have < file.bytes {
            request = request.header(header::RANGE, format!("bytes={have}-"));
        }
        let mut response = send(request).await?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            // The whole file is coming, even if only the rest was asked for.
            StatusCode::OK => {
                partial.set_len(0).map_err(unwritable)?;
                have = 0;
            }
            status => {
                let problem = format!("cannot download {name}: HTTP {status}. Try again later");
                return Err(unusable(problem));
            }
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
        partial.sync_all().map_err(unwritable)?;
        fs::rename(&path, folder.join(name)).map_err(unwritable)
    }
}

/// Opens a file to append to, and locks it where the file system has locks.
fn open_partial(path: &Path) -> Result<File, Failure> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .map_err(|error| unusable(cannot_write(path, &error)))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let problem = "another reask is downloading this model; wait for it";
        return Err(unusable(problem));
    }
    Ok(file)
}

async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    request.send().await.map_err(|error| {
        unusable(format!(
            "cannot download the model: {}. Check the network; the download resumes where it \
             stopped",
            causes(&error)
        ))
    })
}

/// Empty if the header is missing or is not text.
fn header_text(response: &Response, name: HeaderName) -> &str {
    let Some(value) = response.headers().get(name) else {
        return "";
    };
    value.to_str().unwrap_or_default()
}

fn broke_off(name: &str) -> Failure {
    unusable(format!(
        "the download of {name} broke off. Run again, and it resumes"
    ))
}
