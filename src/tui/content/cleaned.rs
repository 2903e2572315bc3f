//! The Cleaned tab: the value that was checked, under the edits that led to it from the reply.

use crate::issue::Span;
use crate::json;
use crate::repair::Attempt;
use crate::text::clip;
use crate::wording::{tr, translated};

const EDITS_LISTED: usize = 200;

pub fn describe(attempt: &Attempt) -> String {
    let Some(value) = attempt.value() else {
        return tr!("No value could be read from this reply.");
    };
    let mut text = edits(attempt);
    if !attempt.patch_paths.is_empty() {
        text += &tr!("the patch, merged into the attempt before:\n");
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text + &json::pretty(value)
}

fn edits(attempt: &Attempt) -> String {
    let mut text = String::new();
    let mut line = 1;
    let mut counted_to = 0;
    for edit in attempt.cleanups.iter().take(EDITS_LISTED) {
        let passed = Span::new(counted_to, edit.span.start).of(&attempt.raw);
        line += passed.matches('\n').count();
        counted_to = counted_to.max(edit.span.start);
        let kind = translated(edit.kind.name());
        let deed = if edit.kind.removes() {
            tr!("line {line}: removed {kind}", line, kind)
        } else {
            tr!("line {line}: mended {kind}", line, kind)
        };
        let excerpt = clip(edit.span.of(&attempt.raw), 40).replace('\n', "⏎");
        text += &format!("{deed}  {excerpt}\n");
    }
    if attempt.cleanups.len() > EDITS_LISTED {
        text += &tr!(
            "and {more} more edits\n",
            more = attempt.cleanups.len() - EDITS_LISTED
        );
    }
    text
}
