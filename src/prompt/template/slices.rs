//! Rewrites `text[:5]` as a method call.
//!
//! minijinja overlooks what is sliced when it lists the variables of a template or of a macro, and
//! slices an undefined value into `[]`. It has neither fault with a method.

use super::Binding;
use super::tags::{self, CodeToken};
use minijinja::{Environment, Error, ErrorKind};

pub const METHOD: &str = "__slice";

/// The text that replaces the byte at each offset, in order.
#[derive(Debug, Default)]
pub struct SliceEdits(Vec<(usize, String)>);

impl SliceEdits {
    pub fn find(source: &str) -> Self {
        let mut edits = Self::default();
        for tag in tags::find(source) {
            for (index, token) in tag.tokens.iter().enumerate() {
                if token.text == "[" {
                    edits.add_if_slice(token, &tag.tokens[index + 1..]);
                }
            }
        }
        edits.0.sort();
        edits
    }

    fn add_if_slice(&mut self, open: &CodeToken<'_>, after: &[CodeToken<'_>]) {
        let Some(close) = after.iter().position(|token| token.depth == open.depth) else {
            return;
        };
        let is_colon = |token: &CodeToken<'_>| token.text == ":" && token.depth == open.depth + 1;
        if !after[..close].iter().any(is_colon) {
            return;
        }
        self.0.push((open.start, format!(" .{METHOD}(")));
        let mut lacks_bound = true;
        for (index, token) in after[..=close].iter().enumerate() {
            let ends_bound = index == close || is_colon(token);
            if ends_bound {
                let bound = if lacks_bound { "none" } else { "" };
                let mark = if index == close { ')' } else { ',' };
                self.0.push((token.start, format!("{bound}{mark}")));
            }
            lacks_bound = ends_bound;
        }
    }

    pub fn apply(&self, source: &str) -> String {
        let mut rewritten = String::new();
        let mut copied = 0;
        for (offset, text) in &self.0 {
            rewritten += &source[copied..*offset];
            rewritten += text;
            copied = offset + 1;
        }
        rewritten + &source[copied..]
    }

    /// Where an offset into the rewritten source lies in the user's.
    pub fn original(&self, mut offset: usize) -> usize {
        for (start, text) in &self.0 {
            if offset <= *start {
                break;
            }
            offset = offset.saturating_sub(text.len() - 1).max(*start);
        }
        offset
    }
}

/// The method, which leaves the slicing itself to minijinja.
pub fn call(
    environment: &Environment<'_>,
    value: &Binding,
    bounds: &[Binding],
) -> Result<Binding, Error> {
    if value.is_undefined() {
        return Err(ErrorKind::UndefinedError.into());
    }
    let bound = |index: usize| bounds.get(index).cloned().unwrap_or(Binding::from(()));
    let context = Binding::from_pairs([
        ("value", value.clone()),
        ("start", bound(0)),
        ("stop", bound(1)),
        ("step", bound(2)),
    ]);
    let sliced = environment
        .compile_expression("value[start:stop:step]")?
        .eval(context);
    // An error without a place is given that of the call.
    sliced.map_err(|error| Error::new(error.kind(), error.detail().unwrap_or_default().to_owned()))
}
