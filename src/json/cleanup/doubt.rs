//! A last look at the chosen value, for signs that it is not what the model meant.

use super::asked::Sought;
use super::string::StringRole;
use super::{Cleaned, Fault, Parsed, garbled, impostors, thousands};
use crate::issue::Span;
use crate::json::Step;
use crate::json::spans::Spans;
use serde_json::Value;

/// What speaks against a value that could be read.
pub(super) enum Doubt {
    /// The reply is refused.
    Grave(Box<Fault>),
    /// The value stands, and the user is told.
    Slight(Box<Fault>),
}

/// How sure a sign is. Only what is all but certain may refuse a reply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Odds {
    Possible,
    Certain,
}

/// Fails on a grave doubt, and otherwise returns the first slight one.
pub(super) fn weigh(raw: &str, answer: &Cleaned, sought: Sought<'_>) -> Parsed<Option<Box<Fault>>> {
    let mut search = DoubtSearch {
        raw,
        has_escapes: answer.span().of(raw).contains('\\'),
        is_plain_json: answer.edits.is_empty(),
        slight: None,
    };
    search.note(impostors::doubt(answer, sought))?;
    search.visit(answer.value(), &answer.document.spans)?;
    Ok(search.slight)
}

struct DoubtSearch<'t> {
    raw: &'t str,
    /// Without any, no string needs reading again.
    has_escapes: bool,
    is_plain_json: bool,
    slight: Option<Box<Fault>>,
}

impl DoubtSearch<'_> {
    fn note(&mut self, doubt: Option<Doubt>) -> Parsed<()> {
        match doubt {
            Some(Doubt::Grave(fault)) => return Err(fault),
            Some(Doubt::Slight(fault)) if self.slight.is_none() => self.slight = Some(fault),
            _ => {}
        }
        Ok(())
    }

    fn visit(&mut self, value: &Value, spans: &Spans) -> Parsed<()> {
        match value {
            Value::String(text) => self.visit_text(text, spans.value, StringRole::Value)?,
            Value::Array(items) => {
                if let Some(fault) = thousands::find(self.raw, items, &spans.children) {
                    // JSON itself says what these commas mean.
                    let doubt = if self.is_plain_json {
                        Doubt::Slight(fault)
                    } else {
                        Doubt::Grave(fault)
                    };
                    self.note(Some(doubt))?;
                }
                for (index, (item, spans)) in items.iter().zip(&spans.children).enumerate() {
                    self.visit_child(item, spans, || Step::Index(index))?;
                }
            }
            Value::Object(members) => {
                for ((key, member), spans) in members.iter().zip(&spans.children) {
                    if self.has_escapes {
                        let span = Span::new(spans.member_start, spans.value.start);
                        self.visit_text(key, span, StringRole::Key)?;
                    }
                    self.visit_child(member, spans, || Step::Key(key.clone()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_text(&mut self, text: &str, span: Span, role: StringRole) -> Parsed<()> {
        if !span.of(self.raw).contains('\\') {
            return Ok(());
        }
        self.note(garbled::doubt(text, span, role))
    }

    /// Puts what is found in the child under its `step`, which is made only then.
    fn visit_child(&mut self, child: &Value, spans: &Spans, step: impl Fn() -> Step) -> Parsed<()> {
        let may_hold_doubt = match child {
            Value::Array(_) | Value::Object(_) => true,
            Value::String(_) => self.has_escapes,
            _ => false,
        };
        if !may_hold_doubt {
            return Ok(());
        }
        let had_slight = self.slight.is_some();
        self.visit(child, spans)
            .map_err(|fault| fault.under(step()))?;
        if !had_slight && let Some(fault) = self.slight.take() {
            self.slight = Some(fault.under(step()));
        }
        Ok(())
    }
}
