//! A batch's output file, whose lines come in any order and are found by `custom_id`.

use super::{line, objects, open};
use crate::error::Result;
use crate::import::entry::{LogEntry, LoggedAnswer, Whence};
use crate::import::remarks::Remarks;
use crate::import::spool::Spool;
use crate::wording::phrase;
use std::collections::HashMap;
use std::path::Path;

pub struct Replies {
    name: String,
    answers: Spool<LoggedAnswer>,
    /// By id: the line in the file, and the place in `answers`.
    places: HashMap<String, (Whence, u64)>,
}

impl Replies {
    pub fn read(path: &Path, remarks: &mut Remarks) -> Result<Self> {
        let name = path.display().to_string();
        let mut answers = Spool::new()?;
        let mut places = HashMap::new();
        let (_, source) = open(path)?;
        objects(source, &mut |whence, object| {
            let problem = match object.map(|line| (line::id_of(&line), line::response_in(&line))) {
                Err(problem) => problem,
                Ok((None, _)) => phrase!("it has no `custom_id`"),
                Ok((_, LoggedAnswer::Absent)) => phrase!("it has no `response`"),
                Ok((Some(id), _)) if places.contains_key(&id) => {
                    phrase!("an earlier line has its `custom_id`")
                }
                Ok((Some(id), answer)) => {
                    places.insert(id, (whence, answers.push(&answer)?));
                    return Ok(());
                }
            };
            remarks.add(
                whence,
                phrase!("skipped in {name}: {problem}", name, problem),
            );
            Ok(())
        })?;
        Ok(Self {
            name,
            answers,
            places,
        })
    }

    /// Gives `entry` the reply that has its id.
    pub fn join(&mut self, entry: &mut LogEntry) -> Result<()> {
        if let Some((_, place)) = entry.id.as_ref().and_then(|id| self.places.remove(id)) {
            entry.answer = self.answers.at(place)?;
        }
        Ok(())
    }

    pub fn remark_on_unused(self, remarks: &mut Remarks) {
        let mut lines: Vec<Whence> = self.places.into_values().map(|(line, _)| line).collect();
        lines.sort();
        let remark = phrase!(
            "skipped in {name}: no request has its `custom_id`",
            name = self.name
        );
        for line in lines {
            remarks.add(line, &remark);
        }
    }
}
