//! What to offer in place of a name that is not known.

use crate::wording::{Phrase, phrase};

/// No known word is longer, and edit distance is quadratic.
const LONGEST_WORD_CHARS: usize = 64;

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    if length > LONGEST_WORD_CHARS {
        return None;
    }
    let word = word.to_lowercase();
    let distance_to = |other: &str| strsim::damerau_levenshtein(&word, &other.to_lowercase());
    // A slip changes up to a third of a word, and never all of it.
    let most_edits = (length / 3).max(1);
    let (distance, closest) = known
        .into_iter()
        .filter(|other| other.chars().count().abs_diff(length) <= most_edits)
        .map(|other| (distance_to(other), other))
        .min_by_key(|(distance, _)| *distance)?;
    if distance > most_edits || distance >= length {
        return None;
    }
    Some(closest)
}

/// The end of a message about an unknown name: the nearest known one, or else all of them.
pub fn suggest(word: &str, known: &[&str]) -> Phrase {
    match nearest(word, known.iter().copied()) {
        Some(other) => phrase!("did you mean `{near}`?", near = other),
        None if known.is_empty() => phrase!("none is defined"),
        None => phrase!("choose from {names}", names = known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_are_near_or_list_everything() {
        assert_eq!(
            suggest("promt", &["prompt", "schema"]),
            "did you mean `prompt`?"
        );
        assert_eq!(
            suggest("zzz", &["prompt", "schema"]),
            "choose from prompt, schema"
        );
    }
}
