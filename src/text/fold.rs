//! Text with its letter case, character width and spacing taken out.

use crate::issue::Span;
use icu_normalizer::DecomposingNormalizerBorrowed;

const DECOMPOSER: DecomposingNormalizerBorrowed<'static> =
    DecomposingNormalizerBorrowed::new_nfkd();

/// Equal for two texts that differ only in letter case, character width and spacing.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        push_folded(character, &mut folded);
    }
    folded
}

/// Decomposed, since half-width `ｶﾞ` is two characters and `ガ` is one.
pub fn push_folded(character: char, folded: &mut String) {
    if character.is_whitespace() {
        return;
    }
    if character.is_ascii() {
        return folded.push(character.to_ascii_lowercase());
    }
    for part in DECOMPOSER.normalize_iter(std::iter::once(character)) {
        for lower in part.to_lowercase() {
            match lower {
                'ß' => folded.push_str("ss"),
                'ς' => folded.push('σ'),
                ' ' => {}
                other => folded.push(other),
            }
        }
    }
}

/// A folded text that can say where each of its parts came from.
pub struct FoldedText {
    folded: String,
    /// For each byte of that, where its character starts in the original.
    origins: Vec<u32>,
}

impl FoldedText {
    pub fn of(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len());
        let mut origins = Vec::with_capacity(text.len());
        for (offset, character) in text.char_indices() {
            push_folded(character, &mut folded);
            origins.resize(folded.len(), offset as u32);
        }
        Self { folded, origins }
    }

    /// Where `needle`, which is folded, stands in `original`, as whole characters.
    pub fn find<'f>(&'f self, original: &'f str, needle: &'f str) -> impl Iterator<Item = Span> {
        self.folded
            .match_indices(needle)
            .filter_map(|(start, found)| {
                let end = start + found.len();
                let first = *self.origins.get(start)?;
                let last = *self.origins.get(end.checked_sub(1)?)?;
                let begins_inside = start > 0 && self.origins[start - 1] == first;
                let ends_inside = self.origins.get(end) == Some(&last);
                if begins_inside || ends_inside || self.folded[end..].starts_with(is_combining) {
                    return None;
                }
                let last = last as usize;
                let width = original.get(last..)?.chars().next()?.len_utf8();
                Some(Span::new(first as usize, last + width))
            })
    }
}

/// An accent, or a kana's voicing mark.
fn is_combining(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_case_width_and_spacing_are_lost() {
        assert_eq!(fold("ＡＢＣ　Ｌｔｄ. ｶﾞｽ"), fold("abc ltd.ガス"));
        assert_eq!(fold("STRASSE Cafe\u{301}"), fold("Straße café"));
        assert_ne!(fold("カス"), fold("ガス"));
        assert_ne!(fold("cafe"), fold("café"));
    }
}
