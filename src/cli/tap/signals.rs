//! The signals that ask the tap to stop, and passing them on to its command.

pub use platform::{ask_to_end, exit_code, kill, set_apart};

pub struct StopSignals(#[cfg(unix)] Vec<(nix::sys::signal::Signal, tokio::signal::unix::Signal)>);

pub struct StopSignal(#[cfg(unix)] nix::sys::signal::Signal);

#[cfg(unix)]
mod platform {
    use super::{StopSignal, StopSignals};
    use crate::error::{Error, Result};
    use nix::sys::signal::{self, Signal};
    use nix::unistd::{Pid, getpgrp, tcgetpgrp};
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;
    use std::task::Poll;
    use tokio::process::{Child, Command};
    use tokio::signal::unix;

    const STOPS: [Signal; 4] = [
        Signal::SIGINT,
        Signal::SIGQUIT,
        Signal::SIGTERM,
        Signal::SIGHUP,
    ];

    impl StopSignals {
        pub fn listen() -> Result<Self> {
            let mut listeners = Vec::new();
            for signal in STOPS {
                // Listening would undo `nohup`, for the command too.
                if signal == Signal::SIGHUP && is_ignored(signal) {
                    continue;
                }
                let listener =
                    unix::signal(unix::SignalKind::from_raw(signal as i32)).map_err(|error| {
                        Error::new(crate::wording::phrase!(
                            "cannot listen for {signal}: {error}",
                            signal,
                            error
                        ))
                    })?;
                listeners.push((signal, listener));
            }
            Ok(Self(listeners))
        }

        pub async fn next(&mut self) -> StopSignal {
            std::future::poll_fn(|context| {
                for (signal, listener) in &mut self.0 {
                    if listener.poll_recv(context).is_ready() {
                        return Poll::Ready(StopSignal(*signal));
                    }
                }
                Poll::Pending
            })
            .await
        }
    }

    impl StopSignal {
        pub fn pass_to(&self, child: &Child) {
            // The terminal gives its keys to the child too, and many apps take a second Ctrl+C
            // as an order to skip their clean-up.
            let is_a_key = matches!(self.0, Signal::SIGINT | Signal::SIGQUIT) && is_in_foreground();
            if !is_a_key && let Some(id) = id_of(child) {
                let _ = signal::kill(id, self.0);
            }
        }
    }

    /// Only Linux tells this without unsafe code.
    fn is_ignored(signal: Signal) -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
        mask.is_some_and(|mask| mask & (1 << (signal as u32 - 1)) != 0)
    }

    fn is_in_foreground() -> bool {
        std::fs::File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
    }

    /// None once it has ended.
    fn id_of(child: &Child) -> Option<Pid> {
        Some(Pid::from_raw(child.id()?.try_into().ok()?))
    }

    /// Gives the command a process group, so that what it starts can be ended with it.
    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    /// For a child that was set apart, as is `kill`.
    pub fn ask_to_end(child: &mut Child) {
        signal_group(child, Signal::SIGTERM);
    }

    pub fn kill(child: &mut Child) {
        signal_group(child, Signal::SIGKILL);
    }

    fn signal_group(child: &Child, signal: Signal) {
        if let Some(id) = id_of(child) {
            let _ = signal::killpg(id, signal);
        }
    }

    /// As a shell gives it.
    pub fn exit_code(status: ExitStatus) -> Option<i32> {
        status.code().or(status.signal().map(|signal| 128 + signal))
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{StopSignal, StopSignals};
    use crate::error::Result;
    use std::process::ExitStatus;
    use tokio::process::{Child, Command};

    impl StopSignals {
        pub fn listen() -> Result<Self> {
            Ok(Self())
        }

        pub async fn next(&mut self) -> StopSignal {
            crate::cli::console::interrupted().await;
            StopSignal()
        }
    }

    impl StopSignal {
        /// The console gives Ctrl+C to the child too.
        pub fn pass_to(&self, _child: &Child) {}
    }

    pub fn set_apart(_command: &mut Command) {}

    pub fn ask_to_end(child: &mut Child) {
        kill(child);
    }

    pub fn kill(child: &mut Child) {
        let _ = child.start_kill();
    }

    pub fn exit_code(status: ExitStatus) -> Option<i32> {
        status.code()
    }
}
