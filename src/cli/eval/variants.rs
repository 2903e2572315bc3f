//! Every mix of the tasks, models, modes, strategies and examples that an eval is given.

use crate::cli::args::{ChoiceArgs, EvalArgs};
use crate::cli::{console, setup};
use crate::error::Result;
use crate::eval::Variant;
use crate::files::task_file::TaskFile;
use crate::task::config::Config;
use crate::task::examples::{ExamplesLayer, Pick};
use crate::wording::{self};
use std::collections::{BTreeSet, HashMap};

pub fn connect(args: &EvalArgs, files: &[TaskFile], config: Config) -> Result<Vec<Variant>> {
    let connector = setup::connector(config, &args.common, "");
    let choices = choices(args);
    // Variants of one model share its provider, and so its rate limit.
    let mut providers = HashMap::new();
    let mut variants = Vec::new();
    let mut unfit_examples = BTreeSet::new();
    for file in files {
        for (index, choice) in choices.iter().enumerate() {
            let job = setup::job(file, &connector.config, choice, &args.common)?;
            if index == 0 {
                setup::warn_of_unchecked(file, &job);
            }
            unfit_examples.extend(job.unfit_examples().map(wording::shown));
            setup::warn_of_schema_sent(&connector, &job);
            let mut settings = job.task.settings.clone();
            // So that a model with no price is refused under either cap on cost.
            settings.max_cost = settings.max_cost.or(args.budget.budget_cost);
            let provider = connector.connect(&settings)?;
            let provider = providers.entry(settings.model).or_insert(provider).clone();
            variants.push(Variant { job, provider });
        }
    }
    for warning in unfit_examples {
        console::warning(warning);
    }
    Ok(variants)
}

fn choices(args: &EvalArgs) -> Vec<ChoiceArgs> {
    let mut choices = Vec::new();
    for model in each_or_unset(&args.model) {
        for mode in each_or_unset(&args.mode) {
            for strategy in each_or_unset(&args.strategy) {
                for layer in example_layers(args) {
                    choices.push(ChoiceArgs {
                        model: model.clone(),
                        mode,
                        strategy,
                        examples: layer.count,
                        pick: layer.pick,
                    });
                }
            }
        }
    }
    choices
}

fn example_layers(args: &EvalArgs) -> Vec<ExamplesLayer> {
    let mut layers = Vec::new();
    for count in each_or_unset(&args.examples) {
        // With no examples, every pick would be the same column.
        let picks: &[Pick] = if count == Some(0) { &[] } else { &args.pick };
        for pick in each_or_unset(picks) {
            layers.push(ExamplesLayer { count, pick });
        }
    }
    layers
}

/// A flag that is not given still counts once, and leaves the task's own setting.
fn each_or_unset<T: Clone>(given: &[T]) -> Vec<Option<T>> {
    if given.is_empty() {
        return vec![None];
    }
    given.iter().cloned().map(Some).collect()
}
