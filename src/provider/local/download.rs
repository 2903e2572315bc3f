//! Fetches a model's files once the user has agreed to their size. An interrupted file resumes.

use super::{unusable, weights};
use crate::files::cannot_write;
use crate::provider::reader::causes;
use crate::provider::{Failure, FailureKind, Notify, Progress};
use reqwest::{Client, RequestBuilder, Response, StatusCode, header};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

const REQUIRED: [&str; 3] = ["config.json", "tokenizer.json", "tokenizer_config.json"];
const OPTIONAL: [&str; 2] = ["generation_config.json", "chat_template.jinja"];

struct Remote {
    name: String,
    bytes: u64,
    /// Ties a partial file to the version that it came from.
    tag: String,
}

async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    request.send().await.map_err(|error| {
        unusable(format!(
            "cannot download the model: {}. Check the network; the download resumes where it stopped",
            causes(&error)
        ))
    })
}

async fn find(client: &Client, url: &str, name: &str) -> Result<Option<Remote>, Failure> {
    let response = send(client.head(format!("{url}/{name}"))).await?;
    let value = |name: header::HeaderName| {
        response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    let tag = value(header::ETAG)
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(16)
        .collect();
    Ok(response.status().is_success().then(|| Remote {
        name: name.into(),
        bytes: value(header::CONTENT_LENGTH).parse().unwrap_or(0),
        tag,
    }))
}

pub async fn fetch(
    model: &str,
    url: &str,
    folder: &Path,
    notify: Notify<'_>,
) -> Result<(), Failure> {
    // The hub redirects to its file store. No key is sent, so none can follow.
    let client = Client::builder()
        .connect_timeout(Duration::from_secs(30))
        .read_timeout(Duration::from_secs(300))
        .build()
        .map_err(|error| unusable(causes(&error)))?;
    let mut names: Vec<String> = REQUIRED.map(String::from).into();
    let index = send(client.get(format!("{url}/{}", weights::INDEX))).await?;
    let index = if index.status().is_success() {
        index
            .bytes()
            .await
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
    } else {
        None
    };
    names.extend(weights::file_names(index.as_ref()));
    names.extend(index.map(|_| weights::INDEX.into()));
    let mut files = Vec::new();
    for name in names
        .iter()
        .map(String::as_str)
        .chain(OPTIONAL)
        .filter(|name| !folder.join(name).is_file())
    {
        match find(&client, url, name).await? {
            None if !OPTIONAL.contains(&name) => {
                return Err(unusable(format!(
                    "{model} has no public {name}. Check the id; for a gated model, download it yourself and give \
                     its folder"
                )));
            }
            found => files.extend(found),
        }
    }
    let total: u64 = files.iter().map(|file| file.bytes).sum();
    if files.is_empty() {
        return Ok(());
    }
    let (sender, mut answer) = tokio::sync::mpsc::unbounded_channel();
    let megabytes = total.div_ceil(1_000_000);
    notify(Progress::Consent(
        format!("Download {model} ({megabytes} MB) to {}?", folder.display()),
        sender,
    ));
    if !answer.recv().await.unwrap_or(false) {
        return Err(Failure::new(
            FailureKind::Unsupported,
            format!("{model} is not downloaded ({megabytes} MB); agree when asked, or pass --yes"),
        ));
    }
    std::fs::create_dir_all(folder).map_err(|error| unusable(cannot_write(folder, &error)))?;
    let mut done = 0;
    for file in &files {
        let report = |bytes: u64| {
            notify(Progress::Status(format!(
                "Downloading the model: {} {} of {megabytes} MB",
                crate::score::bar((done + bytes) as f64 / total.max(1) as f64, 20),
                (done + bytes) / 1_000_000
            )))
        };
        fetch_file(
            client.get(format!("{url}/{}", file.name)),
            file,
            folder,
            &report,
        )
        .await?;
        done += file.bytes;
    }
    Ok(())
}

async fn fetch_file(
    request: RequestBuilder,
    remote: &Remote,
    folder: &Path,
    report: &(dyn Fn(u64) + Sync),
) -> Result<(), Failure> {
    let partial = folder.join(format!("{}.{}.part", remote.name, remote.tag));
    let cannot = |error: std::io::Error| unusable(cannot_write(&partial, &error));
    let mut file = std::fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(&partial)
        .map_err(cannot)?;
    if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        return Err(unusable(
            "another reask is downloading this model; wait for it",
        ));
    }
    let mut have = file.metadata().map_err(cannot)?.len();
    let mut response = send(if (1..remote.bytes).contains(&have) {
        request.header(header::RANGE, format!("bytes={have}-"))
    } else {
        request
    })
    .await?;
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => have = file.set_len(0).map(|()| 0).map_err(cannot)?,
        status => {
            return Err(unusable(format!(
                "cannot download {}: HTTP {status}. Try again later",
                remote.name
            )));
        }
    }
    let broke_off = || {
        unusable(format!(
            "the download of {} broke off. Run again, and it resumes",
            remote.name
        ))
    };
    while let Some(chunk) = response.chunk().await.map_err(|_| broke_off())? {
        file.write_all(&chunk).map_err(cannot)?;
        let before = have;
        have += chunk.len() as u64;
        if before >> 21 != have >> 21 {
            report(have);
        }
    }
    if remote.bytes > 0 && have != remote.bytes {
        return Err(broke_off());
    }
    file.sync_all()
        .and_then(|()| std::fs::rename(&partial, folder.join(&remote.name)))
        .map_err(cannot)
}
