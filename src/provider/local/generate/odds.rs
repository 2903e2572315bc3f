//! How likely each token was, before temperature and `top_p`, as servers give it.

use crate::check::evidence::TokenOdds;
use crate::issue::Span;
use crate::provider::local::llama::softmax;
use tokenizers::Tokenizer;

#[derive(Default)]
pub struct OddsLog {
    tokens: Vec<TokenOdds>,
    /// The tokens of a character that is not whole yet, as one.
    pending: Option<TokenOdds>,
}

impl OddsLog {
    /// `text` is what the token added to the reply.
    pub fn add(&mut self, mut scores: Vec<f32>, token: u32, text: &str, tokenizer: &Tokenizer) {
        softmax(&mut scores);
        let logprob = |token: u32| {
            let chance = scores.get(token as usize).copied().unwrap_or_default();
            f64::from(chance.max(f32::MIN_POSITIVE)).ln()
        };
        let start = self.tokens.last().map_or(0, |last| last.span.end);
        let mut odds = self.pending.take().unwrap_or_else(|| {
            let spelt = |other: u32| {
                (
                    tokenizer.decode(&[other], false).unwrap_or_default(),
                    logprob(other),
                )
            };
            TokenOdds {
                span: Span::default(),
                logprob: 0.0,
                alternatives: likeliest(&scores).into_iter().map(spelt).collect(),
            }
        });
        odds.logprob += logprob(token);
        odds.span = Span::new(start, start + text.len());
        if text.is_empty() {
            self.pending = Some(odds);
        } else {
            self.tokens.push(odds);
        }
    }

    /// Less those of a stop sequence.
    pub fn within(mut self, reply: &str) -> Vec<TokenOdds> {
        self.tokens.retain(|token| token.span.start < reply.len());
        if let Some(last) = self.tokens.last_mut() {
            last.span.end = last.span.end.min(reply.len());
        }
        self.tokens
    }
}

fn likeliest(chances: &[f32]) -> Vec<u32> {
    let mut top: Vec<(u32, f32)> = Vec::new();
    for (token, chance) in (0..).zip(chances) {
        let place = top.partition_point(|(_, other)| other >= chance);
        if place < TokenOdds::ALTERNATIVES {
            top.insert(place, (token, *chance));
            top.truncate(TokenOdds::ALTERNATIVES);
        }
    }
    top.into_iter().map(|(token, _)| token).collect()
}
