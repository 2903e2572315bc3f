//! Text from a user or a model as the page gets it: harmless, of bounded size, and cut into pieces
//! so that the script has no offsets to count.

use crate::issue::Span;
use crate::named::named_enum;
use crate::text;
use serde::Serialize;

/// A longer text keeps its start, its end, and what is around each lit place. All are in bytes.
const KEPT_WHOLE: usize = 8000;
const KEPT_AT_START: usize = 4000;
const KEPT_AT_END: usize = 1000;
const KEPT_AROUND_SPOT: usize = 160;
const LINE_CHARS: usize = 500;

named_enum!(
    /// Why a place is lit.
    Light {
        Error = "error",
        Warning = "warning",
        Wrong = "wrong",
        Missed = "missed",
        Damage = "damage",
        Source = "source",
    }
);

#[derive(Clone, Copy)]
pub struct LitSpot {
    pub span: Span,
    pub light: Light,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum LitPiece {
    Plain(String),
    Lit { text: String, light: Light },
    Gap { left_out: usize },
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct LitText(Vec<LitPiece>);

/// A name or a message.
pub fn line(text: &str) -> String {
    shown(&text::clip(text, LINE_CHARS))
}

fn shown(text: &str) -> String {
    text::inert(&text.replace("\r\n", "\n")).into_owned()
}

impl LitText {
    pub fn plain(text: &str) -> Self {
        Self::new(text, &[])
    }

    /// Where spots overlap, the narrowest shows.
    pub fn new(text: &str, spots: &[LitSpot]) -> Self {
        let spots: Vec<LitSpot> = spots.iter().map(|spot| spot.within(text)).collect();
        let kept = kept_spans(text, &spots);
        let spans = spots.iter().map(|spot| &spot.span).chain(&kept);
        let mut edges: Vec<usize> = spans.flat_map(|span| [span.start, span.end]).collect();
        edges.sort_unstable();
        edges.dedup();

        let mut lit = Self::default();
        for (&start, &end) in edges.iter().zip(edges.iter().skip(1)) {
            let covers = |span: &Span| span.start <= start && end <= span.end;
            let part = Span::new(start, end).of(text);
            if !kept.iter().any(covers) {
                lit.leave_out(part.chars().count());
                continue;
            }
            let covering = spots.iter().filter(|spot| covers(&spot.span));
            let narrowest = covering.min_by_key(|spot| spot.span.end - spot.span.start);
            lit.0.push(match narrowest {
                Some(spot) => LitPiece::Lit {
                    text: shown(part),
                    light: spot.light,
                },
                None => LitPiece::Plain(shown(part)),
            });
        }
        lit
    }

    /// The words at `span`, with so many bytes on each side.
    pub fn excerpt(text: &str, span: Span, context: usize) -> Self {
        let around = widened(text, span, context);
        let mut before = shown(Span::new(around.start, span.start).of(text));
        let mut after = shown(Span::new(span.end, around.end).of(text));
        if around.start > 0 {
            before.insert(0, '…');
        }
        if around.end < text.len() {
            after.push('…');
        }
        let found = LitPiece::Lit {
            text: line(span.of(text)),
            light: Light::Source,
        };
        Self(vec![LitPiece::Plain(before), found, LitPiece::Plain(after)])
    }

    fn leave_out(&mut self, characters: usize) {
        match self.0.last_mut() {
            Some(LitPiece::Gap { left_out }) => *left_out += characters,
            _ => self.0.push(LitPiece::Gap {
                left_out: characters,
            }),
        }
    }
}

impl LitSpot {
    /// A stored span may not fit its text. An empty one takes in a character, so that it shows.
    fn within(self, text: &str) -> Self {
        let mut span = widened(text, self.span, 0);
        if span.start >= span.end {
            let start = text.floor_char_boundary(span.start.min(text.len().saturating_sub(1)));
            span = widened(text, Span::new(start, start + 1), 0);
        }
        Self { span, ..self }
    }
}

fn widened(text: &str, span: Span, bytes: usize) -> Span {
    let start = text.floor_char_boundary(span.start.saturating_sub(bytes));
    let end = text.ceil_char_boundary(span.end.saturating_add(bytes));
    Span::new(start, end)
}

/// In order, and apart from one another.
fn kept_spans(text: &str, spots: &[LitSpot]) -> Vec<Span> {
    if text.len() <= KEPT_WHOLE {
        return vec![Span::new(0, text.len())];
    }
    let around = |offset, bytes| widened(text, Span::new(offset, offset), bytes);
    let mut wanted = vec![around(0, KEPT_AT_START), around(text.len(), KEPT_AT_END)];
    for spot in spots {
        wanted.push(around(spot.span.start, KEPT_AROUND_SPOT));
    }
    wanted.sort_by_key(|span| span.start);
    let mut kept: Vec<Span> = Vec::new();
    for span in wanted {
        match kept.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => kept.push(span),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn pieces(text: &str, spots: &[(usize, usize, Light)]) -> Value {
        let spot = |&(start, end, light)| LitSpot {
            span: Span::new(start, end),
            light,
        };
        let spots: Vec<LitSpot> = spots.iter().map(spot).collect();
        json!(LitText::new(text, &spots))
    }

    #[test]
    fn the_narrowest_spot_shows_inside_a_wider_one() {
        assert_eq!(
            pieces("a{茶}b", &[(1, 6, Light::Error), (2, 5, Light::Wrong)]),
            json!([
                "a",
                {"text": "{", "light": "error"},
                {"text": "茶", "light": "wrong"},
                {"text": "}", "light": "error"},
                "b"
            ])
        );
    }

    #[test]
    fn a_span_that_is_empty_or_does_not_fit_still_lights_a_character() {
        for (start, end) in [(4, 4), (2, 3), (90, 99), (3, 1), (usize::MAX, usize::MAX)] {
            assert_eq!(
                pieces("a茶", &[(start, end, Light::Error)]),
                json!(["a", {"text": "茶", "light": "error"}])
            );
        }
        assert_eq!(pieces("", &[(0, 0, Light::Error)]), json!([]));
    }

    #[test]
    fn a_huge_text_keeps_its_lit_places_and_counts_what_is_left_out() {
        let half = "茶".repeat(100_000);
        let text = format!("{half}bad{half}");
        let pieces = pieces(&text, &[(half.len(), half.len() + 3, Light::Error)]);
        assert_eq!(pieces[3], json!({"text": "bad", "light": "error"}));
        assert!(pieces.to_string().len() < KEPT_WHOLE);
        let mut characters = 0;
        for piece in pieces.as_array().unwrap() {
            characters += match piece.as_str().or(piece["text"].as_str()) {
                Some(text) => text.chars().count() as u64,
                None => piece["left_out"].as_u64().unwrap(),
            };
        }
        assert_eq!(characters, 200_003);
    }
}
