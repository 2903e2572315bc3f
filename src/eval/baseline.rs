//! The results of an earlier eval, to compare with.

use crate::error::{Result, bail};
use crate::files::cases::CaseStream;
use crate::files::{self, cannot_read};
use crate::repair::{Job, Run};
use crate::report::eval::{CaseDetail, SideSheets};
use crate::score::tally::{Tally, VariantName};
use crate::task::{Attachment, Vars};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

/// Each list has an item for each variant in an earlier `--out`.
#[derive(Default)]
pub struct EarlierEval {
    pub tallies: Vec<Tally>,
    pub sheets: Vec<SideSheets>,
}

impl EarlierEval {
    /// `job` and the labels of `cases` are today's, so that both sides are scored alike.
    pub fn read(
        path: &Path,
        job: &Arc<Job>,
        cases: CaseStream,
        detail: CaseDetail,
    ) -> Result<Self> {
        let labels = TodaysLabels::of(cases);
        let mut earlier = Self::default();
        for (index, line) in BufReader::new(files::open(path)?).lines().enumerate() {
            let line = line.map_err(|error| cannot_read(path, &error))?;
            if line.trim().is_empty() {
                continue;
            }
            let Ok(mut run) = Run::from_json(&line) else {
                bail!(
                    "{path}, line {number}: this is not a run record; give the --out of an \
                     earlier eval",
                    path = path.display(),
                    number = index + 1
                );
            };
            labels.lay_over(&mut run);
            let variant = earlier.variant_of(&run, job);
            earlier.tallies[variant].add(index, &run, &job.checker);
            if detail == CaseDetail::Attempts {
                earlier.sheets[variant].add(index, &run);
            }
        }
        if earlier.tallies.is_empty() {
            bail!(
                "{path} holds no results; give the --out of an earlier eval",
                path = path.display()
            );
        }
        Ok(earlier)
    }

    /// Its index. A variant that is new is added.
    fn variant_of(&mut self, run: &Run, job: &Arc<Job>) -> usize {
        let task = run.task.clone().unwrap_or_default();
        let name = VariantName::of(&task);
        if let Some(known) = self.tallies.iter().position(|tally| tally.variant == name) {
            return known;
        }
        self.tallies.push(Tally::new(&task, false));
        self.sheets.push(SideSheets::judged_by(job));
        self.tallies.len() - 1
    }
}

/// By the hash of a case's content: the id and the label of each case that has it. A label is kept
/// as JSON text, which takes far less memory.
struct TodaysLabels(HashMap<u64, Vec<(String, String)>>);

impl TodaysLabels {
    /// A case that cannot be read is named when the eval reaches it.
    fn of(cases: CaseStream) -> Self {
        let mut labels: HashMap<u64, Vec<_>> = HashMap::new();
        for case in cases.flatten() {
            if let Some(label) = case.expect {
                let content = content_hash(&case.input, &case.vars, &case.attachments);
                let alike = labels.entry(content).or_default();
                alike.push((case.id, label.to_string()));
            }
        }
        Self(labels)
    }

    fn lay_over(&self, run: &mut Run) {
        let content = content_hash(&run.input, &run.vars, &run.attachments);
        if let Some(alike) = self.0.get(&content)
            && let Some((_, label)) = alike.iter().find(|(id, _)| *id == run.id).or(alike.first())
        {
            run.expect = label.parse().ok();
        }
    }
}

fn content_hash(input: &str, vars: &Vars, attachments: &[Attachment]) -> u64 {
    // A run has empty text where its case had a blank cell.
    let mut vars = vars.clone();
    vars.retain(|_, value| value.as_str() != Some(""));
    let files: Vec<&String> = attachments.iter().map(|file| &file.sha256).collect();
    BuildHasherDefault::<DefaultHasher>::default().hash_one((input, vars, files))
}
