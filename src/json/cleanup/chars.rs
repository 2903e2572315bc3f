//! The classes of character that cleanup tells apart.

/// The ASCII punctuation that a character stands for.
pub(super) fn narrow(c: char) -> char {
    match c {
        '｛' => '{',
        '｝' => '}',
        '［' => '[',
        '］' => ']',
        '：' => ':',
        '，' | '、' => ',',
        other => other,
    }
}

pub(super) fn opens_container(c: char) -> bool {
    matches!(narrow(c), '{' | '[')
}

/// The quote that closes a string which `opener` opens.
pub(super) fn closing_quote(opener: char) -> Option<char> {
    match opener {
        '"' | '\'' | '＂' | '＇' | '”' | '’' => Some(opener),
        '“' => Some('”'),
        '„' => Some('“'),
        '‘' => Some('’'),
        '「' => Some('」'),
        _ => None,
    }
}

pub(super) fn opens_string(c: char) -> bool {
    closing_quote(c).is_some()
}

/// Whether `c` may be part of an unquoted key or a literal.
pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '-' | '.' | '・')
}

/// Any space, and the characters that take no room.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}'
        )
}

/// The four spaces that JSON allows between tokens.
pub(super) fn is_json_space(c: char) -> bool {
    matches!(c, ' ' | '\n' | '\r' | '\t')
}

/// The characters that a JSON string may hold only as escapes.
pub(super) fn is_json_control(c: char) -> bool {
    c < ' '
}
