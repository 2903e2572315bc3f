//! Keeps a number's digits as they were written, so that release 3.10 does not become 3.1.
//!
//! minijinja computes only with floats, which forget their spelling, and an object that remembers
//! it cannot be computed with. So a variable is given as objects if the template is seen to treat
//! them like floats. Otherwise it stays floats, and their spelling is looked up when one is printed.

use super::{Binding, value, value_with};
use minijinja::State;
use minijinja::value::{Object, ObjectRepr};
use serde_json::{Number, Value};
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

/// Where the printer finds the variables that stayed floats. No template can spell this name.
const STILL_FLOATS: &str = "still floats";

pub type TemplateContext<'n> = Vec<(&'n str, Binding)>;

/// A variable that holds decimals, in each form that it may be given in.
#[derive(Debug)]
struct DecimalForms {
    floats: Binding,
    /// Objects that print as the floats do, so that any other difference shows.
    stand_ins: Binding,
    written: Binding,
    /// How each float was written, by how it prints. Nothing for one written in two ways.
    spellings: HashMap<String, Option<String>>,
    loses_digits: bool,
}

impl Object for DecimalForms {}

#[derive(Debug)]
pub struct Digits(pub String);

impl Object for Digits {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A JSON value as one whole variable of a [`super::Template`].
pub fn variable(json: &Value) -> Binding {
    let mut spellings = HashMap::new();
    let mut loses_digits = false;
    let stand_ins = value_with(json, &mut |number, float| {
        let printed = Binding::from(float).to_string();
        let written = as_written(number, float);
        loses_digits |= written != printed;
        let known = spellings.entry(printed.clone());
        let known = known.or_insert_with(|| Some(written.clone()));
        known.take_if(|known| *known != written);
        Binding::from_object(Digits(printed))
    });
    if spellings.is_empty() {
        return stand_ins;
    }
    let written = value_with(json, &mut |number, float| {
        Binding::from_object(Digits(as_written(number, float)))
    });
    Binding::from_object(DecimalForms {
        floats: value(json),
        stand_ins,
        written,
        spellings,
        loses_digits,
    })
}

/// An exponent is no digit of the user's: parsing has already rewritten it.
fn as_written(number: &Number, float: f64) -> String {
    if number.as_str().contains(['e', 'E']) {
        return Binding::from(float).to_string();
    }
    number.as_str().into()
}

/// Gives each [`variable`] of `context` the form that suits the template, which `fill` renders.
pub fn choose_forms(
    context: &mut TemplateContext<'_>,
    fill: &dyn Fn(&TemplateContext<'_>) -> Option<String>,
) {
    let mut decimals = Vec::new();
    for (index, (_, binding)) in context.iter_mut().enumerate() {
        if let Some(forms) = binding.downcast_object::<DecimalForms>() {
            *binding = forms.floats.clone();
            decimals.push((index, forms));
        }
    }
    if decimals.iter().all(|(_, forms)| !forms.loses_digits) {
        return;
    }
    let mut trial = context.clone();
    let Some(with_floats) = fill(&trial) else {
        return;
    };
    let mut still_floats = Vec::new();
    for (index, forms) in decimals {
        trial[index].1 = forms.stand_ins.clone();
        if fill(&trial).as_ref() == Some(&with_floats) {
            context[index].1 = forms.written.clone();
        } else {
            trial[index].1 = forms.floats.clone();
            still_floats.push(Binding::from_dyn_object(forms));
        }
    }
    context.push((STILL_FLOATS, still_floats.into()));
}

/// How the variables wrote the float that prints so, if they agree.
pub fn look_up(state: &State<'_, '_>, printed: &str) -> Option<String> {
    let mut found: Option<String> = None;
    for variable in state.lookup(STILL_FLOATS)?.try_iter().ok()? {
        let forms = variable.downcast_object_ref::<DecimalForms>()?;
        let Some(spelling) = forms.spellings.get(printed) else {
            continue;
        };
        let spelling = spelling.as_ref()?;
        if found.get_or_insert_with(|| spelling.clone()) != spelling {
            return None;
        }
    }
    found
}
