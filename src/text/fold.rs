//! Text with its letter case, character width and spacing taken out.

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
