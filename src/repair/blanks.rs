//! What a blank cell in a table of cases stands for.
//!
//! It leaves its var unset, so that the task's `[vars]` and a template's fallback apply. Where
//! there is neither, it is empty text to print. No number is guessed from it.

use super::Job;
use crate::error::{Error, Result};
use crate::prompt::template::VarNeed;
use crate::task::{Case, Vars};
use crate::wording::{Phrase, phrase};

impl Job {
    /// Sets in `case` and in `vars` each blank that the templates cannot do without.
    pub(super) fn fill_blanks(&self, case: &mut Case, vars: &mut Vars) -> Result<()> {
        let unset: Vec<String> = unset_blanks(case, vars).cloned().collect();
        if unset.is_empty() || self.can_render(case, vars) {
            return Ok(());
        }
        let mut templates: Vec<_> = self.opening.templates().collect();
        templates.extend(self.feedback.template());
        for name in unset {
            for template in &templates {
                match template.need_of(&name) {
                    VarNeed::Nothing => {}
                    VarNeed::Number => {
                        return Err(blank(&name, phrase!("a template computes with it")));
                    }
                    VarNeed::Text => {
                        case.vars.insert(name.clone(), "".into());
                        vars.insert(name.clone(), "".into());
                    }
                }
            }
        }
        Ok(())
    }

    fn can_render(&self, case: &Case, vars: &Vars) -> bool {
        self.opening.render(&case.input, vars).is_ok() && self.feedback.require(vars).is_ok()
    }

    /// The error to give if a blank cell is why the rules lack a var.
    pub(super) fn blank_in_rules(&self, case: &Case, vars: &Vars) -> Option<Error> {
        let lacking = |vars: &Vars| self.checker.rules.undefined(vars).len();
        for name in unset_blanks(case, vars) {
            let mut filled = vars.clone();
            filled.insert(name.clone(), "".into());
            if lacking(&filled) < lacking(vars) {
                return Some(blank(name, phrase!("a rule needs it")));
            }
        }
        None
    }
}

fn unset_blanks<'c>(case: &'c Case, vars: &'c Vars) -> impl Iterator<Item = &'c String> {
    case.blank.iter().filter(|name| !vars.contains_key(*name))
}

fn blank(name: &str, reason: Phrase) -> Error {
    Error::new(phrase!(
        "the `{name}` cell is blank, and {reason}; fill it in, or give `{name}` a default under \
         [vars]",
        name,
        reason
    ))
}
