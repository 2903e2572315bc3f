//! `reask improve`.

use super::args::{ChoiceArgs, Common};
use super::eval::explain_halt;
use super::{Exit, console, progress, setup};
use crate::error::Result;
use crate::eval::Halt;
use crate::history::Recorder;
use crate::improve::{self, Improve, ImproveNews, USUAL_BUDGET};
use crate::provider::{BaseUrl, Progress};
use crate::wording::{Phrase, tr};
use clap::Args;
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(Debug, Args)]
#[command(
    after_help = tr!("Example:\n  reask improve my-task --out my-task-2 --budget-calls 300\n\nExit codes: 0 a \
         better task was written, 1 no gain was shown, 2 your mistake, 3 provider error")
)]
pub struct ImproveArgs {
    /// A .toml file, a folder that holds task.toml, or a sample's name
    task: String,
    /// The folder for the better task [default: NAME-improved]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The most calls to make, the test's and the teacher's included
    #[arg(long, value_name = "N", default_value_t = USUAL_BUDGET)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    budget_calls: u64,
    /// A stronger model, to rewrite the instruction and the fields' descriptions
    #[arg(long, value_name = "PROVIDER:NAME")]
    teacher: Option<String>,
    /// The teacher's address [default: --base-url, if the provider is the same]
    #[arg(long, value_name = "URL", requires = "teacher")]
    teacher_base_url: Option<String>,
    /// Cases in flight at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=512))]
    jobs: u16,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    common: Common,
}

pub async fn improve(args: ImproveArgs) -> Result<Exit> {
    let plan = plan(&args)?;
    let narrator = Mutex::new(Narrator {
        recorder: Some(Recorder::new(
            &plan.connector.config,
            args.common.no_history,
        )),
        budget: plan.budget,
        stage: Phrase::default(),
    });
    let notify = |progress: Progress<'_>| progress::show(progress, args.common.yes);
    let observe = |news: ImproveNews<'_>| {
        if let Ok(mut narrator) = narrator.lock() {
            narrator.tell(news);
        }
    };
    let result = tokio::select! {
        biased;
        () = console::interrupted() => Err(Halt::Interrupted),
        result = plan.run(&notify, &observe) => result,
    };
    console::clear_status();
    let improvement = match result {
        Ok(improvement) => improvement,
        Err(Halt::Mistake(error)) => return Err(error),
        Err(halt) => {
            let exit = explain_halt(&halt);
            console::note(tr!("the same command goes on from here"));
            return Ok(exit);
        }
    };
    if args.json {
        console::print_json(&improvement.json())?;
    } else {
        console::print_text(&improvement.text())?;
    }
    Ok(match improvement.folder() {
        Some(_) => Exit::Success,
        None => Exit::NoValidValue,
    })
}

fn plan(args: &ImproveArgs) -> Result<Improve> {
    let config = args.common.validator.lay_over(setup::config()?);
    let file = setup::open(&args.task, &args.choice)?;
    let job = setup::job(&file, &config, &args.choice, &args.common)?;
    setup::warn_of_unchecked(&file, &job);
    setup::warn_of_examples(&job);
    let vars = setup::vars(&args.common.vars)?;
    let attachments = setup::attachments(&args.common)?;
    let mut cases = Vec::new();
    for case in file.cases(encoding_rs::UTF_8)? {
        let mut case = case?;
        case.vars.extend(vars.clone());
        case.add_attachments(&attachments);
        cases.push(case);
    }

    let settings = &job.task.settings;
    let connector = setup::connector(config, &args.common, &settings.model);
    let mut teacher = None;
    if let Some(model) = &args.teacher {
        let mut connector = connector.clone();
        if let Some(url) = &args.teacher_base_url {
            connector.base_url = Some(BaseUrl::for_any_provider(url));
        }
        teacher = Some(improve::teacher(&connector, model, settings)?);
    }
    Ok(Improve {
        out: args
            .out
            .clone()
            .unwrap_or_else(|| format!("{}-improved", file.name).into()),
        provider: connector.connect(settings)?,
        budget: args.budget_calls,
        at_once: args.jobs.into(),
        file,
        job,
        cases,
        connector,
        teacher,
    })
}

struct Narrator {
    /// Nothing, once it has failed and the user is told.
    recorder: Option<Recorder>,
    budget: u64,
    stage: Phrase,
}

impl Narrator {
    fn tell(&mut self, news: ImproveNews<'_>) {
        match news {
            ImproveNews::Stage(stage) => self.stage = stage,
            ImproveNews::Calls(calls) => console::status(&tr!(
                "{calls}/{budget} calls · {stage}",
                calls,
                budget = self.budget,
                stage = self.stage
            )),
            ImproveNews::Noted(line) => console::note(line),
            ImproveNews::Ran(run) => {
                if let Some(recorder) = &mut self.recorder
                    && let Err(error) = recorder.store(&mut run.clone())
                {
                    console::warning(error);
                    self.recorder = None;
                }
            }
        }
    }
}
