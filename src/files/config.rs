//! Finds, reads and edits the user's config file.

use super::{locate, parse_toml, read_text, task_text, write_atomically};
use crate::error::{Error, Result, bail};
use crate::issue::Span;
use crate::task::Validator;
use crate::task::config::Config;
use crate::text;
use crate::wording::phrase;
use serde::Deserialize;
use std::path::Path;

const VERSION: u32 = 1;

/// `api_names` are the wire formats that an endpoint may name.
pub fn load(api_names: &[&str]) -> Result<Config> {
    if let Some(home) = std::env::var_os("REASK_HOME")
        && !home.is_empty()
    {
        return load_from_home(home.as_ref(), api_names);
    }
    let Some(folders) = directories::ProjectDirs::from("", "", "reask") else {
        bail!("there is no home folder; set REASK_HOME to a folder for reask's files")
    };
    Ok(Config {
        data_folder: folders.data_local_dir().into(),
        cache_folder: folders.cache_dir().into(),
        ..read(folders.config_dir(), api_names)?
    })
}

/// With config, history and cache all in one folder.
pub fn load_from_home(home: &Path, api_names: &[&str]) -> Result<Config> {
    Ok(Config {
        data_folder: home.into(),
        cache_folder: home.join("cache"),
        ..read(home, api_names)?
    })
}

fn read(folder: &Path, api_names: &[&str]) -> Result<Config> {
    let path = folder.join("config.toml");
    let source = read_if_present(&path)?;
    require_version(&source, VERSION).map_err(|error| locate(&error, &path, ""))?;
    match parse(&source, api_names) {
        Ok(config) => {
            require_usable_validators(&config).map_err(|error| locate(&error, &path, ""))?;
            Ok(Config { path, ..config })
        }
        Err(error) => {
            // The line is named but not shown: a key may have been put there by mistake.
            let (line, _) = text::line_column(&source, error.span.unwrap_or_default().start);
            bail!(
                "{path}, line {line}: {error}",
                path = path.display(),
                line,
                error
            )
        }
    }
}

fn parse(source: &str, api_names: &[&str]) -> Result<Config> {
    let config: Config = parse_toml(source)?;
    for endpoint in config.endpoints.values() {
        if let Some(api) = &endpoint.api
            && !api_names.contains(&api.get_ref().as_str())
        {
            let advice = text::suggest(api.get_ref(), api_names);
            let error = Error::new(phrase!(
                "unknown value `{name}`; {advice}",
                name = api,
                advice
            ));
            return Err(error.at(Span::from(api.span())));
        }
    }
    Ok(config)
}

fn require_usable_validators(config: &Config) -> Result<()> {
    if let Some(seconds) = config.validator_seconds {
        Validator::time_limit_of(seconds)?;
    }
    for (task, command) in &config.validators {
        if command.trim().is_empty() {
            bail!(
                "`{task}` under [validators] has no command; write one, or delete the line",
                task
            );
        }
    }
    Ok(())
}

fn read_if_present(path: &Path) -> Result<String> {
    if path.exists() {
        read_text(path)
    } else {
        Ok(String::new())
    }
}

/// Makes `model` the default, leaving the rest of the file as the user wrote it.
pub fn remember_model(path: &Path, model: &str) -> Result<()> {
    let source = read_if_present(path)?;
    let mut document =
        task_text::document(&source).map_err(|error| locate(&error.at(None), path, ""))?;
    let entry = document.entry("model").or_insert(toml_edit::table());
    if let Some(table) = entry.as_table_like_mut() {
        table.insert("name", toml_edit::value(model));
    }
    write_atomically(path, &document.to_string())
}

/// Refuses a file from a later reask, before its new keys are taken for mistakes.
pub(super) fn require_version(source: &str, newest: u32) -> Result<()> {
    #[derive(Deserialize)]
    struct VersionKey {
        version: u32,
    }
    if let Ok(VersionKey { version }) = toml::from_str(source)
        && version > newest
    {
        bail!(
            "the file is of version {version}, and this reask reads up to {newest}; upgrade reask",
            version,
            newest
        )
    }
    Ok(())
}
