//! The code in a template's source, as tokens. minijinja keeps its own parser private.

/// One `{{ }}` or `{% %}`, outside comments and raw blocks.
pub struct CodeTag<'s> {
    /// With its delimiters.
    pub text: &'s str,
    pub tokens: Vec<CodeToken<'s>>,
}

/// A word, a string, or one other character.
#[derive(Clone, Copy)]
pub struct CodeToken<'s> {
    pub text: &'s str,
    pub start: usize,
    /// How many brackets are around it. A bracket is not inside itself.
    pub depth: usize,
}

impl CodeToken<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// `source` must be one that minijinja has accepted.
pub fn find(source: &str) -> Vec<CodeTag<'_>> {
    let mut tags = Vec::new();
    let mut at = 0;
    while let Some(distance) = source[at..].find('{') {
        at += distance;
        let rest = &source[at..];
        if rest.starts_with("{#") {
            at += rest.find("#}").unwrap_or(rest.len());
        } else if rest.starts_with("{{") || rest.starts_with("{%") {
            let tag = read_tag(source, at);
            at += tag.text.len();
            if rest.starts_with("{%") && matches!(tag.tokens[..], [only] if only.text == "raw") {
                at += raw_length(&source[at..]);
            } else {
                tags.push(tag);
            }
        } else {
            at += 1;
        }
    }
    tags
}

/// Up to the word that ends a raw block.
fn raw_length(text: &str) -> usize {
    for (start, _) in text.match_indices("{%") {
        let code = without_trim_mark(&text[start + 2..]).trim_start();
        if code.starts_with("endraw") {
            return text.len() - code.len();
        }
    }
    text.len()
}

fn without_trim_mark(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn read_tag(source: &str, start: usize) -> CodeTag<'_> {
    let mut tokens = Vec::new();
    let mut depth: usize = 0;
    let mut rest = without_trim_mark(&source[start + 2..]).trim_start();
    while !rest.is_empty() {
        let closer = without_trim_mark(rest);
        if depth == 0 && (closer.starts_with("}}") || closer.starts_with("%}")) {
            rest = &closer[2..];
            break;
        }
        let (text, after) = rest.split_at(token_length(rest));
        if matches!(text, ")" | "]" | "}") {
            depth = depth.saturating_sub(1);
        }
        let start = source.len() - rest.len();
        tokens.push(CodeToken { text, start, depth });
        if matches!(text, "(" | "[" | "{") {
            depth += 1;
        }
        rest = after.trim_start();
    }
    CodeTag {
        text: &source[start..source.len() - rest.len()],
        tokens,
    }
}

fn token_length(code: &str) -> usize {
    if code.starts_with(['"', '\'']) {
        return string_length(code);
    }
    // Outside strings, only a name can hold what is not ASCII.
    let ends_word = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    code.find(ends_word).unwrap_or(code.len()).max(1)
}

fn string_length(code: &str) -> usize {
    let bytes = code.as_bytes();
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    code.len().min(at + 1)
}
