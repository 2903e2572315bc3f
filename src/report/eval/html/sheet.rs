//! As much of each run as the page shows. An eval keeps this, and not the run with its requests.

use super::lit::{self, Light, LitSpot, LitText};
use crate::check::Checker;
use crate::check::damage::{Damage, DamageKind};
use crate::check::evidence::Finder;
use crate::check::expect::{Grade, GradedField};
use crate::issue::{Issue, Span};
use crate::json::{self, Document, Locator, Path, cleanup};
use crate::named::named_enum;
use crate::repair::{Ask, Attempt, Job, Run};
use crate::report::{self, diagnostics};
use crate::score::{self, Effort};
use crate::task::TaskSpec;
use crate::text;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Of one run, and of one attempt. The page says how many more there are.
const MOST_WRONG_FIELDS: usize = 1000;
const MOST_REMARKS: usize = 100;
/// Each takes a search of the input.
const MOST_SOURCES: usize = 50;
const SOURCE_CONTEXT_BYTES: usize = 30;

/// The runs of one variant.
pub struct SideSheets {
    /// What says which runs are right. It is today's, and the runs may be older.
    pub(super) judge: Arc<Job>,
    /// What the first run was made with.
    pub(super) task: Option<Arc<TaskSpec>>,
    pub(super) last_started: Option<jiff::Timestamp>,
    pub(super) runs: Vec<RunSheet>,
}

named_enum!(
    /// `Valid` is of a case with no label.
    Judgement { Right = "right", Valid = "valid", Wrong = "wrong", Failed = "failed" }
);

#[derive(Serialize)]
pub struct RunSheet {
    #[serde(skip)]
    pub position: usize,
    #[serde(skip)]
    pub case: CaseText,
    pub id: String,
    pub judgement: Judgement,
    /// `after repair · 2 attempts · 612 tokens · 2.1 s`.
    spent: String,
    is_repaired: bool,
    /// Why there is no value.
    reason: String,
    answer: Option<LitText>,
    wrong: Vec<WrongFieldSheet>,
    wrong_left_out: usize,
    /// What the accepted value still carries.
    pub damage: Vec<Remarked>,
    attempts: Vec<AttemptSheet>,
    /// What the charts filter by, spelt as they spell it.
    error_paths: BTreeSet<String>,
    field_paths: BTreeSet<String>,
}

/// What all runs of a case have in common.
pub struct CaseText {
    pub hash: u64,
    pub input: LitText,
    pub vars: Option<LitText>,
    pub attachments: Vec<String>,
    pub label: Option<LitText>,
}

#[derive(Serialize)]
struct WrongFieldSheet {
    place: String,
    expected: Option<String>,
    got: Option<String>,
    /// Where the input has the expected value, or else the one that came.
    source: Option<LitText>,
}

#[derive(Serialize)]
pub struct Remarked {
    light: Option<Light>,
    text: String,
}

#[derive(Serialize)]
struct AttemptSheet {
    ask: Ask,
    verdict: String,
    is_valid: bool,
    reply: LitText,
    remarks: Vec<Remarked>,
    feedback: Option<LitText>,
}

/// What is amiss in the accepted value, to be lit in any text that spells it.
struct Blemishes<'r> {
    value: &'r Value,
    wrong: &'r [GradedField<'r>],
    damage: &'r [&'r Damage],
}

impl SideSheets {
    pub fn judged_by(job: &Arc<Job>) -> Self {
        Self {
            judge: Arc::clone(job),
            task: None,
            last_started: None,
            runs: Vec::new(),
        }
    }

    pub fn add(&mut self, position: usize, run: &Run) {
        if self.task.is_none() {
            self.task = run.task.clone();
        }
        self.last_started = self.last_started.max(run.started);
        let sheet = RunSheet::of(position, run, &self.judge.checker);
        self.runs.push(sheet);
    }
}

impl Judgement {
    pub fn of(effort: Effort, is_right: Option<bool>) -> Self {
        match (effort, is_right) {
            (Effort::Failed, _) => Self::Failed,
            (_, Some(true)) => Self::Right,
            (_, Some(false)) => Self::Wrong,
            (_, None) => Self::Valid,
        }
    }
}

/// `/tasks/*/priority` as the page spells it.
pub fn path_name(folded: &str) -> String {
    lit::line(&score::readable(folded))
}

impl RunSheet {
    fn of(position: usize, run: &Run, checker: &Checker) -> Self {
        let mut faults = score::graded(checker, run).unwrap_or_default();
        faults.retain(GradedField::differs);
        let is_right = run.expect.as_ref().map(|_| faults.is_empty());
        let field_paths = faults.iter().map(|field| path_name(&field.path.folded()));
        let field_paths = field_paths.take(MOST_WRONG_FIELDS).collect();
        // Every field of a failed run is missed, which its reason says better.
        if run.value.is_none() {
            faults.clear();
        }
        let wrong = &faults[..faults.len().min(MOST_WRONG_FIELDS)];
        let damage = run.lasting_damage();
        let blemishes = run.value.as_ref().map(|value| Blemishes {
            value,
            wrong,
            damage: &damage,
        });
        let issues = run.attempts.iter().flat_map(|attempt| &attempt.issues);
        let error_paths: BTreeSet<String> = issues.map(score::folded).collect();
        let error_paths = error_paths.iter().take(MOST_WRONG_FIELDS);
        Self {
            position,
            case: CaseText::of(run),
            id: lit::line(&run.id),
            judgement: Judgement::of(Effort::of(run), is_right),
            spent: spent(run),
            is_repaired: Effort::of(run) == Effort::AfterRepair,
            reason: lit::line(&run.reason),
            answer: blemishes.as_ref().map(Blemishes::in_answer),
            wrong: wrong_fields(wrong, &run.input),
            wrong_left_out: faults.len() - wrong.len(),
            damage: remarks(Light::Damage, &damage, damage.len()),
            attempts: attempts(run, checker, blemishes.as_ref()),
            error_paths: error_paths.map(|path| path_name(path)).collect(),
            field_paths,
        }
    }
}

impl CaseText {
    fn of(run: &Run) -> Self {
        let as_json = |value: &Value| LitText::plain(&json::pretty(value));
        let mut vars = None;
        if !run.vars.is_empty() {
            vars = Some(as_json(&run.vars.clone().into()));
        }
        let attachments = report::attachments(run);
        Self {
            hash: score::case_hash(run),
            input: LitText::plain(&run.input),
            vars,
            attachments: attachments.iter().map(|file| lit::line(file)).collect(),
            label: run.expect.as_ref().map(as_json),
        }
    }
}

fn spent(run: &Run) -> String {
    let mut parts = vec![match Effort::of(run) {
        Effort::Failed => run.outcome.to_string(),
        effort => effort.words().into(),
    }];
    parts.push(text::count(run.attempts.len(), "attempt"));
    if run.tokens() > 0 {
        parts.push(text::count(run.tokens(), "token"));
    }
    if run.ms() > 0 {
        parts.push(text::duration(run.ms()));
    }
    parts.join(" · ")
}

fn wrong_fields(wrong: &[GradedField<'_>], input: &str) -> Vec<WrongFieldSheet> {
    let mut finder = Finder::new(input);
    let spelt = |value: &Value| lit::line(&value.to_string());
    let mut sheets = Vec::new();
    for (index, field) in wrong.iter().enumerate() {
        let mut span = None;
        if index < MOST_SOURCES {
            let mut values = field.expected.into_iter().chain(field.got);
            span = values.find_map(|value| finder.find(value));
        }
        sheets.push(WrongFieldSheet {
            place: lit::line(&field.path.to_string()),
            expected: field.expected.map(spelt),
            got: field.got.map(spelt),
            source: span.map(|span| LitText::excerpt(input, span, SOURCE_CONTEXT_BYTES)),
        });
    }
    sheets
}

/// `total` may count more than `items` holds.
fn remarks(light: Light, items: &[impl ToString], total: usize) -> Vec<Remarked> {
    let mut remarks = Vec::new();
    for item in items.iter().take(MOST_REMARKS) {
        remarks.push(Remarked {
            light: Some(light),
            text: lit::line(&item.to_string()),
        });
    }
    if items.len() > MOST_REMARKS {
        remarks.push(note(&format!("and {} more", total - MOST_REMARKS)));
    }
    remarks
}

fn note(text: &str) -> Remarked {
    Remarked {
        light: None,
        text: lit::line(text),
    }
}

fn attempts(run: &Run, checker: &Checker, blemishes: Option<&Blemishes<'_>>) -> Vec<AttemptSheet> {
    let mut sheets = Vec::new();
    for (call, number) in run.calls().zip(1..) {
        let mut spots = spots_of(&call.issues, Light::Error);
        spots.extend(spots_of(&call.warnings, Light::Warning));
        if number == run.attempts.len()
            && let Some(blemishes) = blemishes
        {
            spots.extend(blemishes.in_reply(&call.raw, checker));
        }
        sheets.push(AttemptSheet {
            ask: call.ask,
            verdict: call.label().into(),
            is_valid: call.is_valid(),
            reply: LitText::new(&call.raw, &spots),
            remarks: remarks_on(call),
            feedback: call.feedback.as_deref().map(LitText::plain),
        });
    }
    sheets
}

fn spots_of(issues: &[Issue], light: Light) -> Vec<LitSpot> {
    let spans = issues.iter().take(MOST_REMARKS).map(|issue| issue.span);
    spans.map(|span| LitSpot { span, light }).collect()
}

fn remarks_on(call: &Attempt) -> Vec<Remarked> {
    let mut found = remarks(Light::Error, &call.issues, Issue::count(&call.issues));
    found.extend(remarks(Light::Warning, &call.warnings, call.warnings.len()));
    found.extend(remarks(Light::Damage, &call.damage, call.damage.len()));
    if !call.cleanups.is_empty() {
        found.push(note(&format!("cleanup mended: {}", call.cleanup_summary())));
    }
    found.extend(diagnostics::ruling(call).as_deref().map(note));
    for retry in &call.retries {
        found.push(note(&diagnostics::retry(retry)));
    }
    found
}

impl Blemishes<'_> {
    fn are_none(&self) -> bool {
        self.wrong.is_empty() && self.damage.is_empty()
    }

    fn in_answer(&self) -> LitText {
        let answer = json::pretty(self.value);
        if !self.are_none()
            && let Ok(document) = cleanup::strict(&answer)
        {
            return LitText::new(&answer, &self.spots(&document));
        }
        LitText::plain(&answer)
    }

    /// None if the reply does not spell the whole value, as a patch does not.
    fn in_reply(&self, raw: &str, checker: &Checker) -> Vec<LitSpot> {
        if !self.are_none()
            && let Ok(reply) = checker.read(raw, None)
            && json::same(&reply.document.value, self.value)
        {
            return self.spots(&reply.document);
        }
        Vec::new()
    }

    fn spots(&self, document: &Document) -> Vec<LitSpot> {
        let mut locator = Locator::new(document);
        let mut spots = Vec::new();
        for field in self.wrong {
            spots.push(self.spot_of(field, &mut locator));
        }
        for damage in self.damage.iter().take(MOST_REMARKS) {
            let path = Path::from_pointer(&damage.path, self.value);
            // The path is into an earlier value, and another item may have moved there since.
            if damage.kind == DamageKind::Changed
                && let Some(found) = path.get(self.value)
                && damage.message.contains(&json::brief(found))
            {
                spots.push(LitSpot {
                    span: locator.member(&path),
                    light: Light::Damage,
                });
            }
        }
        spots
    }

    /// What is missing is lit at the end of what should hold it.
    fn spot_of(&self, field: &GradedField<'_>, locator: &mut Locator<'_>) -> LitSpot {
        if field.got.is_some() {
            return LitSpot {
                span: locator.locate(&field.path, field.grade == Grade::Invented),
                light: Light::Wrong,
            };
        }
        // In an unordered list, the path of a missed item may lead to another item.
        let mut holder = field.path.clone();
        if holder.get(self.value).is_some() {
            holder = holder.enclosing_item();
            holder.0.pop();
        }
        let end = locator.value(&holder).end;
        LitSpot {
            span: Span::new(end.saturating_sub(1), end),
            light: Light::Missed,
        }
    }
}
