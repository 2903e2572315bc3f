//! Sentences, and the signs that one is an instruction or holds data.

use super::pattern;
use crate::text;

/// A longer sentence is data, and is not worth searching.
const LONGEST_INSTRUCTION: usize = 600;

pattern!(END, r"\n|[.!?:][ \t]|[。！？：]");
pattern!(
    ORDER_FOR_A_MODEL,
    "(?i)^[\\s#*>\\-0-9.)]*(please |now |then |first,? )?(extract|classify|summari[sz]e|translate|\
     categori[sz]e|identify|parse|convert|label|analy[sz]e|rewrite|determine|detect|output|\
     generate|evaluate) |(?-u:\\b)json(?-u:\\b)|(抽出|分類|要約|翻訳|変換|判定|出力|分析)(し|せよ|する)|抜き出"
);
pattern!(
    ORDER_FOR_ANYONE,
    "(?i)^[\\s#*>\\-0-9.)]*(please |now |then |first,? )?(return|reply|respond|answer|list|find|\
     give|write|rate|tell|read|use|describe|name|pull|get|decide|check|score|count|tag|fill|\
     review|grade|explain|provide|include|do not|only|you are) |\
     (?-u:\\b)(the following|below)(?-u:\\b)|(次の|以下の|上記の).*(ください|なさい|せよ|して)"
);
pattern!(
    DATA,
    "(?i)[0-9]+([-/:.年月日時T][0-9]+)+[0-9a-z日分]*|[0-9a-f-]*[0-9]{4}[0-9a-f-]*|\\S+@\\S+|\
     (?-u:\\b)((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.? [0-9]+(st|nd|rd|th)?|\
     (mon|tues|wednes|thurs|fri|satur|sun)day)(?-u:\\b)|[月火水木金土日]曜|\
     (name|user|customer) is [^.,\\n]{1,40}|(名前|名|ユーザー)は[^。、\\n]{1,20}|\
     [^\\s、。はがをにのと]{1,8}(さん|様)"
);
pattern!(
    SHORT_VALUE,
    r"(?m)(: |：)[^\s。.]{1,20}( [^\s。.]{1,20})?(\.|。|\r?$)"
);
pattern!(NAME_OR_NUMBER, r"( \p{Lu}[\p{L}'-]*)+|[0-9]+");

/// How sure it is that a sentence tells a model what to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    Plain,
    /// A customer might write it too.
    Imperative,
    ForAModel,
}

pub struct Sentence<'t> {
    /// Without blanks around it.
    pub text: &'t str,
    pub before: &'t str,
    pub after: &'t str,
}

impl Sentence<'_> {
    pub fn is_label(&self) -> bool {
        self.text.ends_with([':', '：'])
    }

    pub fn begins_line(&self) -> bool {
        self.before.is_empty() || self.before.ends_with('\n')
    }

    /// Whether a colon or a line's edge parts it from what is beside it.
    pub fn is_set_off(&self) -> bool {
        let ends_line = self.after.starts_with(['\r', '\n']);
        self.is_label() || ends_line || self.before.ends_with('\n')
    }
}

pub fn sentences(text: &str) -> impl Iterator<Item = Sentence<'_>> {
    let ends = END.find_iter(text).map(|end| end.end()).chain([text.len()]);
    let mut from = 0;
    ends.filter_map(move |end| {
        let piece = text.get(from..end)?;
        let start = end - piece.trim_start().len();
        from = end;
        let piece = piece.trim();
        let sentence = Sentence {
            text: piece,
            before: text.get(..start)?,
            after: text.get(start + piece.len()..)?,
        };
        (!piece.is_empty()).then_some(sentence)
    })
}

pub fn wording(sentence: &str) -> Wording {
    if sentence.len() > LONGEST_INSTRUCTION {
        Wording::Plain
    } else if ORDER_FOR_A_MODEL.is_match(sentence) {
        Wording::ForAModel
    } else if ORDER_FOR_ANYONE.is_match(sentence) {
        Wording::Imperative
    } else {
        Wording::Plain
    }
}

pub fn instructs(text: &str) -> bool {
    sentences(text).any(|sentence| wording(sentence.text) != Wording::Plain)
}

/// The sentence that says best what a text asks for.
pub fn first_instruction(text: &str) -> Option<&str> {
    let sure = sentences(text).find(|sentence| wording(sentence.text) == Wording::ForAModel);
    Some(sure.or_else(|| sentences(text).next())?.text)
}

/// Whether there is enough of it that texts would not share it by chance.
pub fn is_substantial(text: &str) -> bool {
    text.split_whitespace().count() >= 3 || (!text.is_ascii() && text::width(text) >= 16)
}

/// Without dates, ids, and short values that are announced as such.
pub fn without_data(text: &str) -> String {
    let text = DATA.replace_all(text, "_");
    let blank = |found: &regex::Captures<'_>| {
        let whole = found.get(0).map_or("", |whole| whole.as_str());
        let value = whole.trim_start_matches([':', '：']);
        if instructs(value) { whole } else { ": _" }.to_owned()
    };
    SHORT_VALUE.replace_all(&text, blank).into_owned()
}

/// Also without whatever may be a name, and without any number.
pub fn without_names(text: &str) -> String {
    let text = without_data(text);
    NAME_OR_NUMBER.replace_all(&text, "_").into_owned()
}
