//! Names the cause behind a token that does not belong where it stands.

use super::Fault;
use super::parser::Parser;
use crate::issue::FaultKind;
use crate::text;
use crate::wording::for_model;

const OPERATORS: [char; 10] = ['+', '-', '*', '/', '×', '÷', '%', '^', '|', '?'];

impl Parser<'_> {
    /// The fault for the next token, which is not what was `expected`.
    pub fn unexpected(&self, expected: &str) -> Box<Fault> {
        let token = self.next_token();
        let got = text::clip(token.of(self.text), 40);
        if self.is_at_non_finite() {
            let message = for_model!(
                "is {got}, which JSON does not have; give a finite number",
                got
            );
            Fault::new(FaultKind::NonFinite, token, message)
        } else if self.is_at_placeholder() {
            Fault::placeholder(token)
        } else if self.is_at_cut() {
            Fault::cut_off(self.text, self.at)
        } else if self.is_at_expression() {
            Fault::expression(token)
        } else {
            let message = for_model!("expected {expected}; got {got}", expected, got);
            Fault::new(FaultKind::Unexpected, token, message)
        }
    }

    fn is_at_non_finite(&self) -> bool {
        let word = self.next_word_unsigned();
        matches!(word.as_str(), "nan" | "inf" | "infinity") || self.rest().starts_with('∞')
    }

    /// `...`, `<name>` or `etc.`
    fn is_at_placeholder(&self) -> bool {
        let rest = self.rest();
        let is_etc = self.next_word_unsigned().trim_end_matches('.') == "etc";
        is_etc || rest.starts_with("..") || rest.starts_with(['…', '⋯', '<'])
    }

    /// Whether the JSON stops here, or in the next word, as it does in `[tru`.
    fn is_at_cut(&self) -> bool {
        let rest = self.rest();
        if rest.is_empty() || rest.starts_with("```") {
            return true;
        }
        let word = self.next_word();
        let after_word = &rest[word.len()..];
        self.is_in_container() && !word.is_empty() && after_word.trim_start().is_empty()
    }

    /// An operator, a call, or JavaScript's `new`.
    fn is_at_expression(&self) -> bool {
        let is_call = self.text[self.next_token().end..].starts_with('(');
        is_call || self.rest().starts_with(OPERATORS) || self.next_word() == "new"
    }

    /// In lower case.
    fn next_word_unsigned(&self) -> String {
        self.next_word().trim_start_matches('-').to_lowercase()
    }
}
