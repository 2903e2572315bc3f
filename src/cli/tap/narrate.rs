//! What the tap says on standard error while no workbench is open.

use crate::cli::console;
use crate::repair::Run;
use crate::report::diagnostics;
use crate::tap::observer::TapNews;
use crate::wording::tr;
use tokio::sync::mpsc::UnboundedReceiver;

#[derive(Clone, Copy, PartialEq)]
pub enum Narration {
    /// While a command shares the terminal.
    Warnings,
    Attempts,
}

impl Narration {
    /// Tells the news until `work` is done.
    pub async fn during<T>(
        self,
        work: impl Future<Output = T>,
        news: &mut UnboundedReceiver<TapNews>,
    ) -> T {
        let done = hand_on(work, news, |item| self.tell(item)).await;
        while let Ok(item) = news.try_recv() {
            self.tell(item);
        }
        done
    }

    fn tell(self, news: TapNews) {
        match news {
            TapNews::Warning(warning) => console::warning(warning),
            TapNews::Note(note) => console::note(note),
            TapNews::Run { number, run } if self == Self::Attempts => tell_latest(number, &run),
            TapNews::Run { .. } => {}
        }
    }
}

/// Gives each piece of news to `listener` until `work` is done.
pub async fn hand_on<T>(
    work: impl Future<Output = T>,
    news: &mut UnboundedReceiver<TapNews>,
    listener: impl Fn(TapNews),
) -> T {
    tokio::pin!(work);
    loop {
        tokio::select! {
            done = &mut work => return done,
            Some(item) = news.recv() => listener(item),
        }
    }
}

fn tell_latest(number: usize, run: &Run) {
    match run.attempts.last() {
        Some(attempt) if run.unfinished.is_none() => {
            let name = tr!(
                "run {number}, attempt {attempt}",
                number,
                attempt = run.attempts.len()
            );
            console::report(diagnostics::attempt(attempt, &name));
        }
        _ => console::warning(tr!(
            "run {number}: {reason}",
            number,
            reason = run.reason_to_show()
        )),
    }
}
