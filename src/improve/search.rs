//! Round after round on the choosing cases, each from the best task so far.

use super::changes::{ROUNDS, Tweak};
use super::purse::Purse;
use super::race::{Race, Runner};
use super::teacher::Lesson;
use super::{Improve, ImproveNews, Marks};
use crate::eval::{Halt, Variant};
use crate::repair::{Job, Loop, Outcome, Run};
use crate::task::settings::Mode;
use crate::task::{Case, ExamplePool, TaskSpec};
use crate::wording::{Phrase, phrase};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The cases between two looks at a race: one for each 24 calls of the budget, within these bounds.
const STRIDES: RangeInclusive<usize> = 3..=8;
/// A round takes this share of the calls that are left, or what its first two strides need.
const ROUND_SHARE: f64 = 0.5;
const LESSONS: usize = 3;
/// With a teacher, this share of the search's calls is kept for its rewrites.
const TEACHER_SHARE: f64 = 1.0 / 3.0;

pub struct Search<'s, 'p> {
    pub plan: &'s Improve,
    pub purse: &'s mut Purse<'p>,
    pub pool: Arc<ExamplePool>,
    pub choosing: &'s [Case],
    pub test_cases: usize,
    pub original: Runner,
    pub leader: Runner,
    /// A line for each candidate.
    pub log: Vec<Phrase>,
    pub is_out_of_calls: bool,
}

impl Search<'_, '_> {
    pub async fn run(&mut self) -> Result<(), Halt> {
        let kept_share = if self.plan.teacher.is_some() {
            TEACHER_SHARE
        } else {
            0.0
        };
        for round in ROUNDS {
            let mut challengers = Vec::new();
            for tweak in round {
                let task = tweak.apply(&self.leader.job.task, &self.pool);
                challengers.extend(task.and_then(|task| self.runner(tweak.name(&task), task)));
            }
            let cases = match round {
                [Tweak::Strategy(_), ..] => self.failed_at_first(),
                _ => self.choosing.to_vec(),
            };
            let kept = (self.cap() as f64 * kept_share) as u64;
            self.race(challengers, &cases, self.cap() - kept).await?;
        }
        if let Some(teacher) = &self.plan.teacher {
            self.learn(teacher).await?;
        }
        Ok(())
    }

    async fn learn(&mut self, teacher: &Variant) -> Result<(), Halt> {
        let mut earlier = Vec::new();
        for number in 1..=LESSONS {
            if !self.can_pay(1 + 2 * self.stride(), self.cap()) {
                break;
            }
            let Some(lesson) = Lesson::about(&self.leader, &earlier) else {
                break;
            };
            self.tell(phrase!(
                "Asking {model} for a rewrite",
                model = teacher.job.task.settings.model
            ));
            let asked = Variant {
                job: lesson.job(&teacher.job.task).map_err(Halt::Mistake)?,
                provider: teacher.provider.clone(),
            };
            let cap = self.cap();
            let rows = self
                .purse
                .run(&[asked], &[Case::of(&lesson.request)], cap)
                .await?;
            let Some(run) = rows.first().and_then(|row| row.first()) else {
                break;
            };
            let Some(answer) = &run.value else {
                self.note(phrase!(
                    "the teacher gave no rewrite: {reason}",
                    reason = run.reason_to_show()
                ));
                break;
            };
            earlier.push(answer.clone());
            let mut challengers = Vec::new();
            for (part, rewrite) in lesson.rewrites(answer, &self.leader.job.task, &self.plan.cases)
            {
                let name = phrase!("teacher's {part} {number}", part, number);
                match rewrite {
                    Ok(task) => challengers.extend(self.runner(name, task)),
                    Err(reason) => {
                        self.note(phrase!("{name}: dropped, since {reason}", name, reason))
                    }
                }
            }
            self.race(challengers, self.choosing, self.cap()).await?;
        }
        Ok(())
    }

    /// Nothing, if the provider cannot take the task.
    fn runner(&self, name: Phrase, task: TaskSpec) -> Option<Runner> {
        let job = Job::new(task).ok()?;
        let mut state = Loop::new(Arc::clone(&job), self.choosing.first()?.clone()).ok()?;
        let connector = &self.plan.connector;
        if connector.api_of(&job.task.settings.model).ok()?.is_some() {
            let plan = state.plan().ok()?;
            connector.preview(&state.call(plan)).ok()?;
        } else if job.task.settings.mode != Mode::Prompt {
            return None;
        }
        Some(Runner::new(name, job))
    }

    /// Strategies differ only on these, and each goes on from the leader's first reply.
    fn failed_at_first(&self) -> Vec<Case> {
        let mut failed = Vec::new();
        for (case, run) in self.choosing.iter().zip(&self.leader.runs) {
            if run.attempts.len() > 1 {
                failed.push(case.clone());
            }
        }
        failed
    }

    async fn race(
        &mut self,
        mut challengers: Vec<Runner>,
        cases: &[Case],
        limit: u64,
    ) -> Result<(), Halt> {
        let settling = (2 * self.stride()).min(cases.len());
        while !challengers.is_empty() && !self.can_pay(challengers.len() * settling, limit) {
            challengers.pop();
        }
        if challengers.is_empty() || cases.is_empty() {
            return Ok(());
        }
        let start = self.purse.spent;
        let allowance = (limit.saturating_sub(start) as f64 * ROUND_SHARE) as u64;
        let mut race = Race::new(&self.leader, challengers);
        let mut done = 0;
        for stride in cases.chunks(self.stride()) {
            let is_spent = self.purse.spent - start >= allowance;
            if race.is_decided() || self.is_out_of_calls || (done >= settling && is_spent) {
                break;
            }
            done += self.run_stride(&mut race, stride).await?;
            if done > 0 {
                race.drop_laggards(done >= settling);
            }
        }
        self.conclude(&race, cases.len() == self.choosing.len());
        Ok(())
    }

    /// Returns how many of the cases were run.
    async fn run_stride(&mut self, race: &mut Race, cases: &[Case]) -> Result<usize, Halt> {
        let names: Vec<&Phrase> = race.running.iter().map(|runner| &runner.name).collect();
        self.tell(phrase!(
            "Comparing {names}",
            names = Phrase::join(&names, ", ")
        ));
        let variants: Vec<Variant> = race
            .running
            .iter()
            .map(|runner| self.plan.variant(&runner.job))
            .collect();
        let cap = self.cap();
        let rows = self.purse.run(&variants, cases, cap).await?;
        let is_unserved =
            |row: &Vec<Run>| row.iter().all(|run| run.outcome == Outcome::ProviderError);
        if let Some(run) = rows.first().and_then(|row| row.first())
            && self.log.is_empty()
            && rows.iter().all(is_unserved)
        {
            return Err(Halt::Provider(run.reason_to_show()));
        }
        let done = rows.len();
        self.is_out_of_calls = done < cases.len();
        for row in rows {
            for (runner, run) in race.running.iter_mut().zip(row) {
                runner.add(run, &self.plan.job.checker);
            }
        }
        Ok(done)
    }

    fn conclude(&mut self, race: &Race, was_on_all_cases: bool) {
        let winner = race.winner();
        let holder = Arc::clone(&self.leader.job);
        for runner in race.dropped.iter().chain(&race.running) {
            let is_holder = Arc::ptr_eq(&runner.job, &holder);
            let verdict = match (Arc::ptr_eq(&runner.job, &winner.job), is_holder) {
                (true, true) => phrase!("stays"),
                (true, false) => phrase!("taken"),
                (false, true) => phrase!("beaten"),
                (false, false) => phrase!("dropped"),
            };
            let marks = Marks::of(runner.runs.iter(), &self.plan.job.checker);
            let name = &runner.name;
            self.note(Phrase::of(format_args!("{name}: {verdict}, {marks}")));
            if Arc::ptr_eq(&runner.job, &self.original.job)
                && runner.runs.len() > self.original.runs.len()
            {
                self.original = runner.clone();
            }
        }
        let is_new = !Arc::ptr_eq(&winner.job, &holder);
        if was_on_all_cases && (is_new || winner.runs.len() > self.leader.runs.len()) {
            self.leader = winner.clone();
        } else {
            self.leader.name = winner.name.clone();
            self.leader.job = Arc::clone(&winner.job);
        }
    }

    /// The calls that the search may make. The rest are kept for the test.
    fn cap(&self) -> u64 {
        const MARGIN: f64 = 0.1;
        let calls_a_case = self.original.calls_a_case() + self.leader.calls_a_case() + MARGIN;
        let kept = (self.test_cases as f64 * calls_a_case).ceil() as u64;
        self.plan.budget - kept.min(self.plan.budget * 3 / 5)
    }

    fn can_pay(&self, calls: usize, limit: u64) -> bool {
        !self.is_out_of_calls && self.purse.spent + calls as u64 <= limit
    }

    fn stride(&self) -> usize {
        (self.plan.budget as usize / 24).clamp(*STRIDES.start(), *STRIDES.end())
    }

    fn tell(&self, stage: Phrase) {
        (self.purse.observe)(ImproveNews::Stage(stage));
    }

    fn note(&mut self, line: Phrase) {
        (self.purse.observe)(ImproveNews::Noted(line.clone()));
        self.log.push(line);
    }
}
