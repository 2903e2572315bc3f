//! `reask eval`.

use super::args::{Choice, EvalArgs};
use super::{Exit, console, setup};
use crate::error::{Error, Result, bail};
use crate::eval::{self, Cap, Eval, EvalEvent, Halt, Summary, Variant};
use crate::files::cases::{self, CaseStream};
use crate::files::{self, task_file::TaskFile};
use crate::history::Recorder;
use crate::repair::Outcome;
use crate::report::eval::{Format, Results};
use crate::score::tally::Tally;
use crate::score::{self, Effort, share};
use crate::task::config::Config;
use crate::task::settings::Settings;
use crate::text::count;
use std::cell::Cell;
use std::collections::HashMap;

const WARNINGS_SHOWN: usize = 50;
/// Redraws are limited by count. A limit by time would leave an old figure standing through a slow call.
const BAR_STEPS: usize = 2000;

pub async fn eval(args: EvalArgs) -> Result<Exit> {
    // Huge pages speed up one large reply. Over many small ones they only add memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let config = setup::config()?;
    let files: Vec<TaskFile> = args
        .task
        .iter()
        .map(|task| TaskFile::open(task))
        .collect::<Result<_>>()?;
    let Some(encoding) = encoding_rs::Encoding::for_label(
        args.encoding
            .to_lowercase()
            .replace("cp932", "shift_jis")
            .as_bytes(),
    ) else {
        bail!(
            "`{}` is not an encoding; try utf-8, shift_jis, euc-jp or windows-1252",
            args.encoding
        );
    };
    // The cases are read twice, which a pipe does not allow.
    let spooled = args
        .cases
        .as_deref()
        .filter(|path| !path.is_file() && !path.is_dir())
        .map(spool)
        .transpose()?;
    let vars = setup::vars(&args.common.vars)?;
    let open_cases = || -> Result<CaseStream> {
        let path = spooled.as_deref().or(args.cases.as_deref());
        let (cases, vars) = (
            path.map_or_else(
                || files[0].cases(encoding),
                |path| cases::open(path, encoding),
            )?,
            vars.clone(),
        );
        Ok(Box::new(cases.map(move |mut case| {
            case.iter_mut()
                .for_each(|case| case.vars.extend(vars.clone()));
            case
        })))
    };
    if args.min_correct.is_some() && !open_cases()?.flatten().any(|case| case.expect.is_some()) {
        bail!(
            "--min-correct needs cases with an `expect`, and none has one; add some, or use --min-valid"
        );
    }
    let baseline = args
        .baseline
        .as_deref()
        .map(eval::read_baseline)
        .transpose()?
        .unwrap_or_default();
    let format = if args.json { Format::Json } else { args.format };
    let plan = Eval {
        recorder: Recorder::new(&config, args.common.no_history),
        variants: variants(&args, &files, config)?,
        cases: &open_cases,
        repeat: args.repeat.into(),
        jobs: args.jobs.into(),
        out: args.out.clone(),
        budget: args.budget.caps(),
        keeps_details: matches!(format, Format::Junit | Format::Csv),
    };
    let (last_drawn, warnings) = (Cell::new(None), Cell::new(0));
    let observe = |event: EvalEvent| match event {
        EvalEvent::Progress { done, total } => {
            let step = Some(done / (total / BAR_STEPS + 1));
            if last_drawn.replace(step) != step {
                console::status(&format!(
                    "{} {done}/{total}",
                    score::bar(share(done, total), 40)
                ));
            }
        }
        EvalEvent::Warning(warning) => match warnings.replace(warnings.get() + 1) {
            ..WARNINGS_SHOWN => console::tell(&format!("warning: {warning}\n")),
            WARNINGS_SHOWN => console::tell("note: further warnings are not shown\n"),
            _ => {}
        },
    };
    let summary = plan
        .run(
            &|progress| console::show(progress, args.common.yes),
            &observe,
            console::interrupted(),
        )
        .await?;
    console::tell(&if summary.resumed > 0 {
        format!(
            "note: {} taken from --out, not run again\n",
            count(summary.resumed, "result")
        )
    } else {
        String::new()
    });
    if summary.tallies.iter().any(|tally| !tally.rows.is_empty()) {
        console::print(
            &Results {
                baseline: &baseline,
                variants: &summary.tallies,
                incomplete: summary.halt.is_some() || summary.mistakes > 0,
            }
            .render(format),
        )?;
    }
    if !baseline.is_empty()
        && summary
            .tallies
            .iter()
            .all(|tally| baseline.iter().all(|old| tally.against(old).in_common == 0))
    {
        console::tell(
            "warning: the baseline has no input in common with these cases, so nothing was compared\n",
        );
    }
    Ok(conclude(&args, &summary))
}

fn spool(path: &std::path::Path) -> Result<tempfile::TempPath> {
    let mut source = files::open(path)?;
    let copy = tempfile::NamedTempFile::new()
        .and_then(|mut file| std::io::copy(&mut source, &mut file).map(|_| file.into_temp_path()));
    copy.map_err(|error| files::cannot_read(path, &error))
}

fn variants(args: &EvalArgs, files: &[TaskFile], config: Config) -> Result<Vec<Variant>> {
    fn each<T: Clone>(given: &[T]) -> Vec<Option<T>> {
        if given.is_empty() {
            vec![None]
        } else {
            given.iter().cloned().map(Some).collect()
        }
    }
    let connector = setup::connector(config, &args.common, "");
    // Variants of one model share its provider, and so its rate limit.
    let (mut variants, mut providers) = (Vec::new(), HashMap::new());
    for (file, model) in files.iter().flat_map(|file| {
        each(&args.model)
            .into_iter()
            .map(move |model| (file, model))
    }) {
        for (mode, strategy) in each(&args.mode).into_iter().flat_map(|mode| {
            each(&args.strategy)
                .into_iter()
                .map(move |strategy| (mode, strategy))
        }) {
            let job = setup::job(
                file,
                &connector.config,
                &Choice {
                    model: model.clone(),
                    mode,
                    strategy,
                },
                &args.common,
            )?;
            let settings = &job.task.settings;
            let provider = connector.connect(&Settings {
                max_cost: settings.max_cost.or(args.budget.budget_cost),
                ..settings.clone()
            })?;
            variants.push(Variant {
                provider: providers
                    .entry(settings.model.clone())
                    .or_insert(provider)
                    .clone(),
                job,
            });
        }
    }
    Ok(variants)
}

fn conclude(args: &EvalArgs, summary: &Summary) -> Exit {
    let fail = |exit: Exit, message: &dyn std::fmt::Display| {
        console::tell(&format!("error: {message}\n"));
        exit
    };
    let unserved: usize = summary
        .tallies
        .iter()
        .map(|tally| tally.count(|row| row.outcome == Outcome::ProviderError))
        .sum();
    if let Some(halt) = &summary.halt {
        let exit = match halt {
            Halt::Interrupted => fail(Exit::Interrupted, &"interrupted"),
            Halt::Budget(cap) => fail(
                Exit::NoValidValue,
                &format!("{} is spent, and cases remain", flag_of(*cap)),
            ),
            Halt::Provider(message) => fail(Exit::Provider, message),
            Halt::Mistake(error) => fail(Exit::Mistake, error),
        };
        console::tell(if args.out.is_some() {
            "note: the same command resumes from here\n"
        } else {
            "note: with --out FILE, an eval can be resumed\n"
        });
        return exit;
    }
    args.out
        .iter()
        .filter(|_| unserved == 0)
        .for_each(|out| eval::forget_progress(out));
    if summary.mistakes > 0 {
        return fail(
            Exit::Mistake,
            &Error::new(format!(
                "{} could not be read or judged; see the warnings above",
                count(summary.mistakes, "case")
            )),
        );
    }
    if unserved
        == summary
            .tallies
            .iter()
            .map(|tally| tally.rows.len())
            .sum::<usize>()
    {
        return fail(
            Exit::Provider,
            &"the provider served no case; see the warnings above",
        );
    }
    let misses: Vec<String> = summary
        .tallies
        .iter()
        .flat_map(|tally| misses(args, tally))
        .collect();
    misses
        .iter()
        .fold(Exit::Success, |_, miss| fail(Exit::NoValidValue, miss))
}

fn flag_of(cap: Cap) -> &'static str {
    match cap {
        Cap::Calls => "--budget-calls",
        Cap::Tokens => "--budget-tokens",
        Cap::Cost => "--budget-cost",
        Cap::Seconds => "--budget-seconds",
    }
}

fn misses(args: &EvalArgs, tally: &Tally) -> Vec<String> {
    let cases = tally.rows.len();
    let thresholds = [
        (
            "--min-first-try",
            args.min_first_try,
            (tally.with_effort(Effort::FirstTry), cases),
        ),
        (
            "--min-valid",
            args.min_valid,
            (cases - tally.with_effort(Effort::Failed), cases),
        ),
        ("--min-correct", args.min_correct, tally.right()),
    ];
    let miss = |(flag, lowest, (reached, total)): (&str, Option<f64>, (usize, usize))| {
        lowest
            .filter(|lowest| share(reached, total) < lowest - 1e-9)
            .map(|lowest| {
                format!(
                    "{}: {reached} of {total} is under {flag} {lowest}",
                    tally.variant.join(" · ")
                )
            })
    };
    thresholds.into_iter().filter_map(miss).collect()
}
