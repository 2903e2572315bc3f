//! Joins the rest of a reply to the start that a token limit cut off.

use super::Reply;
use crate::issue::Span;

/// A continuation that begins with this much of what came before is repeating it.
const SHORTEST_OVERLAP: usize = 6;
const LONGEST_OVERLAP: usize = 400;

/// Puts the cut-off text in front of its continuation, unless the model began again or repeated
/// itself: joined inside a string, that would pass as data. Such a reply is judged alone.
pub fn join(cut: &str, reply: &mut Reply) {
    let rest = reply.text.trim_start();
    if begins_again(cut, rest) || repeats_the_end(cut, rest) {
        return;
    }
    reply.text.insert_str(0, cut);
    for token in &mut reply.logprobs {
        token.span = Span::new(token.span.start + cut.len(), token.span.end + cut.len());
    }
    reply.continued_at = Some(cut.len());
}

fn begins_again(cut: &str, rest: &str) -> bool {
    let may_close_a_fence = cut.trim_end().ends_with(['}', ']']);
    if rest.starts_with("```") && !may_close_a_fence {
        return true;
    }
    let answer = &cut[cut.find(['{', '[']).unwrap_or(0)..];
    let head = &answer[..answer.floor_char_boundary(2 * SHORTEST_OVERLAP)];
    // The next item may well begin as the first one did.
    let awaits_an_item = cut.trim_end().ends_with([',', '[', ':']);
    rest.starts_with(head) && !awaits_an_item
}

fn repeats_the_end(cut: &str, rest: &str) -> bool {
    (SHORTEST_OVERLAP..=LONGEST_OVERLAP)
        .filter_map(|length| rest.get(..length))
        .any(|start| cut.trim_end().ends_with(start))
}
