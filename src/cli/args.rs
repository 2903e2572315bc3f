//! The command line as typed.

use super::export::ExportArgs;
use super::import::ImportArgs;
use super::improve::ImproveArgs;
use super::tap::TapArgs;
use crate::eval::Budget;
use crate::named::{Named, named_enum};
use crate::provider::WithoutHttp;
use crate::provider::api::{self, EXAMPLE_MODEL};
use crate::report::eval::Format;
use crate::task::config::Config;
use crate::task::examples::{ExamplesLayer, Pick};
use crate::task::settings::{
    Mode, ModelLayer, OnDamage, OnExhausted, OnTruncation, Reasoning, RepairLayer, Strategy,
};
use crate::wording::tr;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use std::path::PathBuf;

fn examples() -> String {
    tr!(
        "\
Examples:
  reask                                  open the workbench on a recorded repair
  reask demo                             browse the failure gallery
  reask init my-task && reask my-task    start a task and edit it
  reask run review --model {model} --input 'It leaks.'
  reask check reply.txt --schema schema.json
  reask eval invoice --model {model} --strategy append --strategy resample

Exit codes: 0 valid, 1 no valid value, 2 your mistake, 3 provider error, 4 default printed",
        model = EXAMPLE_MODEL
    )
}

fn run_example() -> String {
    tr!(
        "Example:\n  reask run meeting_tasks --model {model} --input-file notes.txt > tasks.json",
        model = EXAMPLE_MODEL
    )
}

fn model_help() -> String {
    let mut providers = api::names();
    providers.extend(WithoutHttp::ALL.iter().map(|one| one.name()));
    tr!(
        "{providers}, or an endpoint of your config",
        providers = providers.join(", ")
    )
}

fn base_url_help() -> String {
    let usual = api::USUAL.name();
    tr!(
        "The provider's address, with /v1 for the {usual} APIs and without for the others",
        usual
    )
}

#[derive(Debug, Parser)]
#[command(name = "reask", version, about, after_help = examples())]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    /// The task to open in the workbench: a .toml file, its folder, a sample's name, or a saved run
    pub task: Option<String>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    #[command(flatten)]
    pub common: Common,
    /// Leave the mouse to the terminal
    #[arg(long)]
    pub no_mouse: bool,
}

#[derive(Debug, Subcommand)]
pub enum CliCommand {
    /// Put one input through the loop, and print the valid JSON
    #[command(after_help = run_example())]
    Run(RunArgs),
    /// Check one saved reply, with no model
    #[command(
        after_help = tr!("Example:\n  pbpaste | reask check --task invoice --input-file invoice.txt")
    )]
    Check(CheckArgs),
    /// Run many inputs, and count what the retries hide
    #[command(
        after_help = tr!("Example:\n  reask eval my-task --cases cases.csv --out results.jsonl --min-first-try \
             0.9")
    )]
    Eval(Box<EvalArgs>),
    /// Find a task that gives more right answers, and test that it does
    Improve(ImproveArgs),
    /// Watch your own app's calls, check each reply, and record its retries
    Tap(TapArgs),
    /// Make a task and its cases from a request or a log of calls
    Import(ImportArgs),
    /// Print a task as a request, a curl command or a program
    Export(ExportArgs),
    /// Find mistakes in a task's schema, rules and templates
    Lint(LintArgs),
    /// Open the failure gallery
    Demo(DemoArgs),
    /// Start a new task
    Init(InitArgs),
    /// List, show, export and delete stored runs
    History(HistoryArgs),
    /// Show the repair rate over time
    Stats(StatsArgs),
    /// Approve, correct or reject the runs that wait for a person
    Review(ReviewArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Clone, Default, Args)]
#[group(multiple = false)]
pub struct InputArgs {
    /// The input text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// A file that holds the input; - is stdin
    #[arg(long, value_name = "FILE")]
    pub input_file: Option<PathBuf>,
    /// The id of one of the task's cases
    #[arg(long, value_name = "ID")]
    pub case: Option<String>,
}

/// The options that `eval` lets repeat.
#[derive(Debug, Clone, Default, Args)]
pub struct ChoiceArgs {
    #[arg(long, value_name = "PROVIDER:NAME", help = model_help())]
    pub model: Option<String>,
    /// How the provider is asked for JSON
    #[arg(long, value_parser = one_of::<Mode>())]
    pub mode: Option<Mode>,
    /// What is sent after a reply fails
    #[arg(long, value_parser = one_of::<Strategy>())]
    pub strategy: Option<Strategy>,
    /// Show this many labelled cases as earlier turns
    #[arg(long, value_name = "N")]
    pub examples: Option<usize>,
    /// Which labelled cases are shown
    #[arg(long, value_parser = one_of::<Pick>())]
    pub pick: Option<Pick>,
}

impl ChoiceArgs {
    pub fn examples_layer(&self) -> ExamplesLayer {
        ExamplesLayer {
            count: self.examples,
            pick: self.pick,
        }
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct Common {
    /// Set a template and rule variable; a VALUE that is JSON is read as JSON
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub vars: Vec<String>,
    #[arg(long, value_name = "URL", help = base_url_help())]
    pub base_url: Option<String>,
    /// Calls for one input, the first included [default: 3]
    #[arg(long, value_name = "N")]
    max_attempts: Option<u32>,
    /// The token limit of one reply
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// Sent only if set
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    temperature: Option<f64>,
    /// Sample from the likeliest tokens that add up to this share; sent only if set
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    top_p: Option<f64>,
    /// Sent only if set
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// End the reply at this text; may repeat
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    stop: Vec<String>,
    /// How much the model may think; sent only if set
    #[arg(long, value_parser = one_of::<Reasoning>())]
    reasoning: Option<Reasoning>,
    /// Ask how likely each token was, and doubt unlikely values
    #[arg(long)]
    logprobs: bool,
    /// Send this image or PDF with the input; may repeat
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    #[command(flatten)]
    pub validator: ValidatorArgs,
    /// What to do with a reply that is cut off
    #[arg(long, value_parser = one_of::<OnTruncation>())]
    on_truncation: Option<OnTruncation>,
    /// What to do when a repair changes what no error asked for
    #[arg(long, value_parser = one_of::<OnDamage>())]
    on_damage: Option<OnDamage>,
    /// What to do when no reply is valid
    #[arg(long, value_parser = one_of::<OnExhausted>())]
    on_exhausted: Option<OnExhausted>,
    /// Stop one run once it has spent this many tokens
    #[arg(long, value_name = "N")]
    max_total_tokens: Option<u64>,
    /// Stop one run after this many seconds
    #[arg(long, value_name = "S")]
    max_seconds: Option<f64>,
    /// Stop one run once it has cost this much, at the prices in your config
    #[arg(long, value_name = "AMOUNT")]
    max_cost: Option<f64>,
    /// The longest silence from the server, in seconds [default: 120]
    #[arg(long, value_name = "S")]
    timeout: Option<f64>,
    /// Ask for each reply in one piece
    #[arg(long)]
    no_stream: bool,
    /// Store nothing
    #[arg(long)]
    pub no_history: bool,
    /// Agree to the download of a `local` model
    #[arg(long)]
    pub yes: bool,
}

impl Common {
    /// What the flags lay over the task's `[model]` and `[repair]` tables.
    pub fn layers(&self, choice: &ChoiceArgs) -> (ModelLayer, RepairLayer) {
        let mut model = ModelLayer {
            name: choice.model.clone(),
            mode: choice.mode,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            top_p: self.top_p,
            seed: self.seed,
            stop: None,
            reasoning: self.reasoning,
            logprobs: self.logprobs.then_some(true),
            stream: None,
            timeout_seconds: self.timeout,
        };
        if !self.stop.is_empty() {
            model.stop = Some(self.stop.clone());
        }
        if self.no_stream {
            model.stream = Some(false);
        }
        let repair = RepairLayer {
            max_attempts: self.max_attempts,
            strategy: choice.strategy,
            on_truncation: self.on_truncation,
            on_damage: self.on_damage,
            on_exhausted: self.on_exhausted,
            max_total_tokens: self.max_total_tokens,
            max_seconds: self.max_seconds,
            max_cost: self.max_cost,
            ..RepairLayer::default()
        };
        (model, repair)
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct ValidatorArgs {
    /// Your own program, as the last check: it reads {"value", "input"}, and exits 0 or 1
    #[arg(long, value_name = "COMMAND")]
    validator: Option<String>,
    /// How long the validator may take for one value, in seconds [default: 30]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    validator_timeout: Option<f64>,
}

impl ValidatorArgs {
    pub fn lay_over(&self, mut config: Config) -> Config {
        config.validator = self.validator.clone();
        config.validator_seconds = self.validator_timeout.or(config.validator_seconds);
        config
    }
}

#[derive(Debug, Args)]
pub struct RunArgs {
    /// A .toml file, a folder that holds task.toml, or a sample's name
    pub task: String,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    #[command(flatten)]
    pub common: Common,
    /// Print the run record in place of the value
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("against").required(true))]
pub struct CheckArgs {
    /// The reply; stdin if absent
    pub file: Option<PathBuf>,
    /// Check against a JSON Schema
    #[arg(long, value_name = "FILE", group = "against")]
    pub schema: Option<PathBuf>,
    /// Check against a task's schema and rules
    #[arg(long, group = "against")]
    pub task: Option<String>,
    /// Accept nothing but plain JSON
    #[arg(long)]
    pub no_cleanup: bool,
    #[command(flatten)]
    pub input: InputArgs,
    /// Set a rule variable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub vars: Vec<String>,
    #[command(flatten)]
    pub validator: ValidatorArgs,
    /// `check` stores nothing in any case
    #[arg(long, hide = true)]
    pub no_history: bool,
    /// Print the run record in place of the value
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct EvalArgs {
    /// One or more tasks, compared on the same cases
    #[arg(required = true)]
    pub task: Vec<String>,
    /// JSON Lines, a JSON array, CSV, TSV, a workbook, or a folder of text files [default: the
    /// first task's]
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// The sheet of the workbook, if several hold cases
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The encoding of the cases, such as shift_jis
    #[arg(long, default_value = "utf-8")]
    pub encoding: String,
    /// Write one run record a line; the same command resumes from it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Compare with the --out of an earlier eval
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Cases in flight at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: u16,
    /// Run each case this many times
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub repeat: u16,
    /// May repeat
    #[arg(long, value_name = "PROVIDER:NAME")]
    pub model: Vec<String>,
    /// May repeat
    #[arg(long, value_parser = one_of::<Mode>())]
    pub mode: Vec<Mode>,
    /// May repeat
    #[arg(long, value_parser = one_of::<Strategy>())]
    pub strategy: Vec<Strategy>,
    /// Show this many labelled cases as earlier turns; may repeat
    #[arg(long, value_name = "N")]
    pub examples: Vec<usize>,
    /// Which labelled cases are shown; may repeat
    #[arg(long, value_parser = one_of::<Pick>())]
    pub pick: Vec<Pick>,
    /// Exit 1 if a smaller share is valid at once, as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub min_first_try: Option<f64>,
    /// Exit 1 if a smaller share ends valid
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub min_valid: Option<f64>,
    /// Exit 1 if a smaller share equals its `expect`
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub min_correct: Option<f64>,
    /// How to print the results; html is one page to hand over
    #[arg(long, default_value = "text", value_parser = one_of::<Format>())]
    pub format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Total budget")]
pub struct BudgetArgs {
    /// Start no case once this many calls are made
    #[arg(long, value_name = "N")]
    budget_calls: Option<u64>,
    /// Start no case once this many tokens are spent
    #[arg(long, value_name = "N")]
    budget_tokens: Option<u64>,
    /// Start no case once this much is spent, at the prices in your config
    #[arg(long, value_name = "AMOUNT")]
    pub budget_cost: Option<f64>,
    /// Stop after this many seconds
    #[arg(long, value_name = "S")]
    budget_seconds: Option<f64>,
}

impl BudgetArgs {
    pub fn caps(&self) -> Budget {
        Budget {
            calls: self.budget_calls,
            tokens: self.budget_tokens,
            cost: self.budget_cost,
            seconds: self.budget_seconds,
        }
    }
}

pub fn one_of<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|one| one.name()))
        .try_map(|name| T::from_name(&name).ok_or("no such value"))
}

fn share(text: &str) -> Result<f64, String> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    match share {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err(tr!("give a share from 0 to 1, or a percentage such as 90%")),
    }
}

#[derive(Debug, Args)]
pub struct LintArgs {
    /// A .toml file, a folder that holds task.toml, or a sample's name
    pub task: String,
    /// Also list what this provider's strict mode refuses or ignores
    #[arg(long, value_name = "PROVIDER:NAME")]
    pub model: Option<String>,
    /// With `strict`, lint for the task's own model
    #[arg(long, value_parser = one_of::<Mode>())]
    pub mode: Option<Mode>,
    /// A variable that will be supplied at run time
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub vars: Vec<String>,
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct DemoArgs {
    /// The entry to open
    pub name: Option<String>,
    /// Print one entry a line
    #[arg(long)]
    pub list: bool,
    /// Step through the entries at reading pace
    #[arg(long)]
    pub play: bool,
    /// Print the entry's run record
    #[arg(long, requires = "name")]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct InitArgs {
    /// Where the task goes
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Start from this JSON Schema; - is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "example")]
    pub schema: Option<PathBuf>,
    /// Infer a schema from this example value
    #[arg(long, value_name = "FILE")]
    pub example: Option<PathBuf>,
}

named_enum!(ExportFormat { Jsonl = "jsonl", Markdown = "markdown", Html = "html" });

#[derive(Debug, Args)]
pub struct FilterArgs {
    /// Only runs of the task with this name
    #[arg(long, global = true)]
    pub task: Option<String>,
    /// Only runs of this model
    #[arg(long, global = true, value_name = "PROVIDER:NAME")]
    pub model: Option<String>,
    /// Only the last so many days
    #[arg(long, global = true, value_name = "N")]
    pub days: Option<u16>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct HistoryArgs {
    #[command(subcommand)]
    pub action: Option<HistoryAction>,
    #[command(flatten)]
    pub filter: FilterArgs,
    /// How many runs to list
    #[arg(long, global = true, value_name = "N", default_value_t = 50)]
    pub limit: u32,
}

#[derive(Debug, Subcommand)]
pub enum HistoryAction {
    /// List the latest runs (the default)
    List,
    /// Print one run, attempt by attempt
    Show { id: i64 },
    /// Print whole runs: those named, or all that pass the filters
    Export {
        ids: Vec<i64>,
        #[arg(long, default_value = "jsonl", value_parser = one_of::<ExportFormat>())]
        format: ExportFormat,
    },
    /// Delete runs for good
    Delete {
        #[arg(required_unless_present = "all")]
        ids: Vec<i64>,
        /// Every run that passes the filters
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

#[derive(Debug, Args)]
pub struct StatsArgs {
    #[command(flatten)]
    pub filter: FilterArgs,
    /// Exit 1 on a significant rise, or on a new dominant error path
    #[arg(long)]
    pub alert: bool,
}

#[derive(Debug, Args)]
pub struct ReviewArgs {
    #[command(subcommand)]
    pub action: Option<ReviewAction>,
    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Debug, Subcommand)]
pub enum ReviewAction {
    /// List the runs that wait (the default)
    List,
    /// Print one run, attempt by attempt
    Show { id: i64 },
    /// Accept a run's valid value
    Approve { id: i64 },
    /// Give the right value, from FILE or stdin; it is validated again
    Correct {
        id: i64,
        file: Option<PathBuf>,
        #[command(flatten)]
        validator: ValidatorArgs,
    },
    /// Turn a run down
    Reject { id: i64 },
    /// Print the approved values with their keys, one a line
    Export,
}
