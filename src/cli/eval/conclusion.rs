//! An eval's exit code, and the reason for it.

use crate::cli::args::EvalArgs;
use crate::cli::{Exit, console};
use crate::eval::{self, Cap, Halt, Summary};
use crate::repair::Outcome;
use crate::score::tally::Tally;
use crate::score::{Effort, share};
use crate::wording::{counted, tr};

/// So that rounding does not put a share just under a threshold that it meets.
const TOLERANCE: f64 = 1e-9;

pub fn conclude(args: &EvalArgs, summary: &Summary) -> Exit {
    if let Some(halt) = &summary.halt {
        let exit = explain_halt(halt);
        match args.out {
            Some(_) => console::note(tr!("the same command resumes from here")),
            None => console::note(tr!("with --out FILE, an eval can be resumed")),
        }
        return exit;
    }
    let mut rows = summary.tallies.iter().flat_map(|tally| &tally.rows);
    // Cases that the provider failed are tried again, from the attempts that they had made.
    if let Some(out) = &args.out
        && rows
            .clone()
            .all(|row| row.outcome != Outcome::ProviderError)
    {
        eval::forget_progress(out);
    }
    if summary.mistakes > 0 {
        let cases = counted!(summary.mistakes, "case");
        console::error(tr!(
            "{cases} could not be read or judged; see the warnings above",
            cases
        ));
        return Exit::Mistake;
    }
    if rows.all(|row| row.outcome == Outcome::ProviderError) {
        console::error(tr!("the provider served no case; see the warnings above"));
        return Exit::Provider;
    }
    let mut exit = Exit::Success;
    for miss in summary
        .tallies
        .iter()
        .flat_map(|tally| missed_thresholds(args, tally))
    {
        console::error(miss);
        exit = Exit::NoValidValue;
    }
    exit
}

pub fn explain_halt(halt: &Halt) -> Exit {
    match halt {
        Halt::Interrupted => {
            console::error(tr!("interrupted"));
            Exit::Interrupted
        }
        Halt::Budget(cap) => {
            console::error(tr!("{cap} is spent, and cases remain", cap = flag_of(*cap)));
            Exit::NoValidValue
        }
        Halt::Provider(message) => {
            console::error(message);
            Exit::Provider
        }
        Halt::Mistake(error) => {
            console::error(error);
            Exit::Mistake
        }
    }
}

fn flag_of(cap: Cap) -> &'static str {
    match cap {
        Cap::Calls => "--budget-calls",
        Cap::Tokens => "--budget-tokens",
        Cap::Cost => "--budget-cost",
        Cap::Seconds => "--budget-seconds",
    }
}

fn missed_thresholds(args: &EvalArgs, tally: &Tally) -> Vec<String> {
    let cases = tally.rows.len();
    let first_try = tally.with_effort(Effort::FirstTry);
    let valid = cases - tally.with_effort(Effort::Failed);
    let (right, expected) = tally.right();
    let variant = &tally.variant;
    let mut misses = Vec::new();
    for (flag, lowest, reached, total) in [
        ("--min-first-try", args.min_first_try, first_try, cases),
        ("--min-valid", args.min_valid, valid, cases),
        ("--min-correct", args.min_correct, right, expected),
    ] {
        if let Some(lowest) = lowest
            && share(reached, total) < lowest - TOLERANCE
        {
            misses.push(tr!(
                "{variant}: {reached} of {total} is under {flag} {lowest}",
                variant,
                reached,
                total,
                flag,
                lowest
            ));
        }
    }
    misses
}
