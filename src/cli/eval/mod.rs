//! `reask eval`.

mod conclusion;
mod input;
mod variants;

pub use conclusion::explain_halt;

use super::args::EvalArgs;
use super::{Exit, console, progress, setup};
use crate::error::{Result, bail};
use crate::eval::{EarlierEval, Eval, EvalEvent, Summary};
use crate::history::Recorder;
use crate::provider::Progress;
use crate::report::eval::{Format, Results};
use crate::score::tally::Tally;
use crate::score::{self, share};
use crate::wording::{Phrase, counted, tr};

use input::EvalInput;
use std::cell::Cell;

const WARNINGS_SHOWN: usize = 50;
const BAR_WIDTH: usize = 40;
/// Redraws are limited by count. A limit by time would leave an old figure standing through a slow
/// call.
const BAR_STEPS: usize = 2000;

pub async fn eval(args: &EvalArgs) -> Result<Exit> {
    let config = args.common.validator.lay_over(setup::config()?);
    let mut files = Vec::new();
    for task in &args.task {
        files.push(input::open_task(task, args)?);
    }
    let input = EvalInput::new(args, &files)?;
    if let Some(warning) = input.unscored_columns()? {
        console::warning(warning);
    }
    if args.min_correct.is_some() && !input.has_expect()? {
        bail!(
            "--min-correct needs cases with an `expect`, and none has one; add some, or use \
             --min-valid"
        );
    }
    let format = if args.json { Format::Json } else { args.format };
    let plan = Eval {
        recorder: Recorder::new(&config, args.common.no_history),
        variants: variants::connect(args, &files, config)?,
        cases: &|| input.cases(),
        repeat: args.repeat.into(),
        jobs: args.jobs.into(),
        out: args.out.clone(),
        budget: args.budget.caps(),
        detail: format.detail(),
    };

    let baseline = match (&args.baseline, plan.variants.first()) {
        (Some(path), Some(first)) => {
            EarlierEval::read(path, &first.job, input.cases()?, plan.detail)?
        }
        _ => EarlierEval::default(),
    };
    let mut jobs = plan.variants.iter().map(|variant| &variant.job);
    if let Some(warning) = jobs.find_map(|job| job.unsent_input())
        && input.has_text()?
    {
        console::warning(warning);
    }

    let ticker = Ticker::default();
    let notify = |progress: Progress<'_>| progress::show(progress, args.common.yes);
    let observe = |event| ticker.show(event);
    let summary = plan.run(&notify, &observe, console::interrupted()).await?;
    console::clear_status();

    print_results(&summary, &baseline, format)?;
    Ok(conclusion::conclude(args, &summary))
}

/// The progress bar and the warnings of an eval that is under way.
#[derive(Default)]
struct Ticker {
    step_drawn: Cell<Option<usize>>,
    warnings: Cell<usize>,
}

impl Ticker {
    fn show(&self, event: EvalEvent) {
        match event {
            EvalEvent::Progress { done, total } => self.draw_bar(done, total),
            EvalEvent::Warning(warning) => self.warn(&warning),
        }
    }

    fn draw_bar(&self, done: usize, total: usize) {
        let cases_per_step = total / BAR_STEPS + 1;
        let step = Some(done / cases_per_step);
        if self.step_drawn.get() == step {
            return;
        }
        self.step_drawn.set(step);
        let bar = score::bar(share(done, total), BAR_WIDTH);
        console::status(&format!("{bar} {done}/{total}"));
    }

    fn warn(&self, warning: &Phrase) {
        let earlier = self.warnings.get();
        self.warnings.set(earlier + 1);
        match earlier {
            ..WARNINGS_SHOWN => console::warning(warning),
            WARNINGS_SHOWN => console::note(tr!("further warnings are not shown")),
            _ => {}
        }
    }
}

fn print_results(summary: &Summary, earlier: &EarlierEval, format: Format) -> Result<()> {
    let baseline = &earlier.tallies;
    if summary.resumed > 0 {
        let resumed = counted!(summary.resumed, "result");
        console::note(tr!("{resumed} taken from --out, not run again", resumed));
    }
    if summary.tallies.iter().any(|tally| !tally.rows.is_empty()) {
        let results = Results {
            baseline,
            variants: &summary.tallies,
            sheets: earlier.sheets.iter().chain(&summary.sheets).collect(),
            incomplete: summary.halt.is_some() || summary.mistakes > 0,
        };
        console::print(&results.render(format))?;
    }
    if !baseline.is_empty() && !share_an_input(&summary.tallies, baseline) {
        console::warning(tr!(
            "the baseline has no input in common with these cases, so nothing was compared"
        ));
    }
    Ok(())
}

fn share_an_input(tallies: &[Tally], baseline: &[Tally]) -> bool {
    tallies
        .iter()
        .any(|tally| baseline.iter().any(|old| tally.against(old).in_common > 0))
}
