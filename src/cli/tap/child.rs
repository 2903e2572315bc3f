//! The user's app, as the tap runs it.

use super::signals::{self, StopSignals};
use crate::cli::Exit;
use crate::error::{Error, Result, bail};
use crate::files;
use crate::wording::tr;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{Child, Command};

/// How long an app has to clean up once it is asked to end.
const GRACE: Duration = Duration::from_secs(5);

pub struct AppProcess(Child);

impl AppProcess {
    /// With reask's own input and output.
    pub fn start(words: &[OsString], variables: &[(String, String)]) -> Result<Self> {
        Self::spawn(command(words, variables)?)
    }

    /// Away from the terminal, which the workbench has.
    pub fn start_apart(
        words: &[OsString],
        variables: &[(String, String)],
        log: File,
    ) -> Result<Self> {
        let same_log = log.try_clone().map_err(cannot_open_log)?;
        let mut command = command(words, variables)?;
        command.stdin(Stdio::null()).stdout(log).stderr(same_log);
        signals::set_apart(&mut command);
        Self::spawn(command)
    }

    fn spawn(mut command: Command) -> Result<Self> {
        let started = command.spawn();
        let program = command.as_std().get_program().display();
        match started {
            Ok(child) => Ok(Self(child)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(
                "cannot find the command `{program}`; check its name, and give its words apart, \
                 as in reask tap -- python app.py (for a pipe or VAR=value, use sh -c '…')",
                program
            ),
            Err(error) => bail!(
                "cannot run `{program}`: {error}; if it is a script, name its interpreter, as in \
                 reask tap -- python app.py",
                program,
                error
            ),
        }
    }

    /// The app decides what a signal means, and may still make calls as it ends.
    pub async fn wait(mut self, mut signals: StopSignals) -> Result<Exit> {
        loop {
            tokio::select! {
                exit = self.ended() => return exit,
                signal = signals.next() => signal.pass_to(&self.0),
            }
        }
    }

    pub async fn ended(&mut self) -> Result<Exit> {
        let status = match self.0.wait().await {
            Ok(status) => status,
            Err(error) => bail!("cannot wait for the command: {error}", error),
        };
        let code = signals::exit_code(status).and_then(|code| u8::try_from(code).ok());
        Ok(Exit::AsCommand(code.unwrap_or(u8::MAX)))
    }

    /// Ends an app that was started apart. That is the user's wish, and so no failure.
    pub async fn stop(&mut self) -> Result<Exit> {
        if let Ok(Some(_)) = self.0.try_wait() {
            return self.ended().await;
        }
        signals::ask_to_end(&mut self.0);
        if tokio::time::timeout(GRACE, self.ended()).await.is_err() {
            signals::kill(&mut self.0);
            self.ended().await?;
        }
        Ok(Exit::Success)
    }
}

fn command(words: &[OsString], variables: &[(String, String)]) -> Result<Command> {
    let Some((program, arguments)) = words.split_first() else {
        bail!("there is no command; name it after --, as in reask tap -- python app.py");
    };
    let mut command = Command::new(program);
    command.args(arguments).envs(variables.iter().cloned());
    Ok(command)
}

/// The file for an app's output, and where it is.
pub fn open_log(chosen: Option<&Path>) -> Result<(File, PathBuf)> {
    if let Some(path) = chosen {
        let opened = File::options().create(true).append(true).open(path);
        let file = opened.map_err(|error| files::cannot_write(path, &error))?;
        return Ok((file, path.into()));
    }
    let temporary = tempfile::Builder::new()
        .prefix("reask-tap-")
        .suffix(".log")
        .tempfile()
        .map_err(cannot_open_log)?;
    temporary.keep().map_err(cannot_open_log)
}

fn cannot_open_log(error: impl std::fmt::Display) -> Error {
    Error::new(tr!(
        "cannot open a file for the command's output: {error}; name one with --log",
        error
    ))
}
