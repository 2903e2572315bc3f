//! One run of a shell command, within limits of time and size.

use std::io::Result;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::timeout;

pub const STDOUT_BYTES: usize = 4 << 20;
const STDERR_BYTES: usize = 4 << 10;
/// How long a child that the command left behind may hold its outputs open.
const GRACE: Duration = Duration::from_secs(1);

pub enum ShellEnding {
    Exited(ExitStatus),
    OutOfTime,
}

pub struct ShellOutput {
    pub ending: ShellEnding,
    /// Longer than [`STDOUT_BYTES`] if some was left out.
    pub stdout: Vec<u8>,
    pub stderr_end: Vec<u8>,
}

/// Dropping the future ends the command and its children.
pub async fn run(command: &str, stdin: &str, limit: Duration) -> Result<ShellOutput> {
    let mut child = shell(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut family = Family { leader: child.id() };
    let (mut stdout, mut stderr_end) = (Vec::new(), Vec::new());
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    // All at once, or a full pipe would stop both sides.
    let traffic = async {
        tokio::join!(
            feed(pipes.0, stdin),
            drain(pipes.1, |bytes| keep_start(&mut stdout, bytes)),
            drain(pipes.2, |bytes| keep_end(&mut stderr_end, bytes)),
        );
    };
    let ending = wait(&mut child, &mut family, traffic, limit).await?;
    Ok(ShellOutput {
        ending,
        stdout,
        stderr_end,
    })
}

async fn wait(
    child: &mut Child,
    family: &mut Family,
    traffic: impl Future<Output = ()>,
    limit: Duration,
) -> Result<ShellEnding> {
    let mut traffic = pin!(traffic);
    let mut exit = pin!(timeout(limit, child.wait()));
    let (exit, has_closed) = tokio::select! {
        () = &mut traffic => (exit.await, true),
        exit = &mut exit => (exit, false),
    };
    let Ok(status) = exit else {
        return Ok(ShellEnding::OutOfTime);
    };
    if has_closed || timeout(GRACE, traffic).await.is_ok() {
        family.leader = None;
    }
    Ok(ShellEnding::Exited(status?))
}

async fn feed(pipe: Option<ChildStdin>, text: &str) {
    if let Some(mut pipe) = pipe {
        // A program may decide without reading it all.
        let _ = pipe.write_all(text.as_bytes()).await;
    }
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, mut keep: impl FnMut(&[u8])) {
    let Some(mut pipe) = pipe else { return };
    let mut bytes = Vec::with_capacity(16 << 10);
    while let Ok(1..) = pipe.read_buf(&mut bytes).await {
        keep(&bytes);
        bytes.clear();
    }
}

fn keep_start(kept: &mut Vec<u8>, bytes: &[u8]) {
    if kept.len() <= STDOUT_BYTES {
        kept.extend(bytes);
    }
}

fn keep_end(kept: &mut Vec<u8>, bytes: &[u8]) {
    kept.extend(bytes);
    kept.drain(..kept.len().saturating_sub(STDERR_BYTES));
}

/// The shell and all that it started. They are ended on drop, unless `leader` is taken first.
struct Family {
    leader: Option<u32>,
}

impl Drop for Family {
    fn drop(&mut self) {
        if let Some(leader) = self.leader {
            kill_family(leader);
        }
    }
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    // In a group of its own, so that its children can be ended with it.
    shell.arg("-c").arg(command).process_group(0);
    shell
}

#[cfg(unix)]
fn kill_family(leader: u32) {
    use nix::sys::signal::{Signal, killpg};
    // It fails only if they have all ended.
    let _ = killpg(
        nix::unistd::Pid::from_raw(leader.cast_signed()),
        Signal::SIGKILL,
    );
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}

#[cfg(windows)]
fn kill_family(leader: u32) {
    let mut taskkill = std::process::Command::new("taskkill");
    let _ = taskkill
        .args(["/T", "/F", "/PID", &leader.to_string()])
        .output();
}
