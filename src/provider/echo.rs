//! Tells a server's own words from those that its error hands back.

/// What sets a quotation off from the rest of a message.
const MARKS: [char; 4] = ['"', '\'', '`', ':'];
/// With no marks, this many bytes beside a phrase must be the user's too.
const NEIGHBOURS: usize = 16;

/// Whether `message` has `phrase` anywhere but in a quotation. All three are in lower case.
pub fn is_said(phrase: &str, message: &str, users_text: &str) -> bool {
    const MOST_PLACES: usize = 20;
    // The input may be a log that holds this very error.
    let is_all_in_users_text = users_text.contains(message);
    let mut places = message.match_indices(phrase).take(MOST_PLACES);
    places.any(|(start, _)| {
        let place = Occurrence {
            message,
            start,
            end: start + phrase.len(),
        };
        let is_echo =
            place.is_in_data() || place.is_quoted(users_text) || place.is_copied(users_text);
        is_all_in_users_text || !is_echo
    })
}

struct Occurrence<'m> {
    message: &'m str,
    start: usize,
    end: usize,
}

impl Occurrence<'_> {
    /// Inside JSON that is not another server's error, such as what the model wrote.
    fn is_in_data(&self) -> bool {
        let Some((_, json)) = self.message[..self.start].split_once('{') else {
            return false;
        };
        let is_open = json.matches('{').count() >= json.matches('}').count();
        is_open
            && !["error", "message", "detail"]
                .iter()
                .any(|key| json.contains(key))
    }

    fn is_quoted(&self, users_text: &str) -> bool {
        let Some(opening) = self.message[..self.start].rfind(MARKS) else {
            return false;
        };
        let after = &self.message[self.end..];
        let closing = self.end + after.find(MARKS).unwrap_or(after.len());
        let quoted = self.message[opening + 1..closing].trim_matches([' ', '.']);
        if quoted.contains(' ') || quoted.len() > self.end - self.start {
            return users_text.contains(quoted);
        }
        // Servers quote the names of their own fields too, so one word must be all of a key or line.
        users_text.contains(&format!("\"{quoted}\""))
            || users_text.lines().any(|line| line == quoted)
    }

    fn is_copied(&self, users_text: &str) -> bool {
        [0, NEIGHBOURS / 2, NEIGHBOURS].into_iter().any(|before| {
            let end = self.end + NEIGHBOURS - before;
            if before > self.start || end > self.message.len() {
                return false;
            }
            let start = self.message.floor_char_boundary(self.start - before);
            users_text.contains(&self.message[start..self.message.ceil_char_boundary(end)])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::is_said;

    #[test]
    fn a_word_that_the_user_also_wrote_is_still_the_servers() {
        for (phrase, message, sent) in [
            (
                "flagged",
                "input flagged by moderation",
                "was it flagged by moderation?",
            ),
            (
                "flagged",
                "input flagged by moderation",
                "log: input flagged by moderation",
            ),
            (
                "grammar",
                "failed to parse grammar",
                "fix the grammar: he are",
            ),
            (
                "tool_choice",
                "'tool_choice' is not supported",
                "log: tool_choice=none",
            ),
            (
                "tool_choice",
                "unknown field: tool_choice",
                "what is tool_choice?",
            ),
            ("tool_choice", r#"{"a":1} is no tool_choice"#, ""),
            ("grammar", r#"upstream: {"error":"bad grammar"}"#, "grammar"),
            (
                "grammar",
                "'fix the grammar' broke the grammar",
                "fix the grammar",
            ),
        ] {
            assert!(is_said(phrase, message, sent), "{message}");
        }
    }

    #[test]
    fn a_quoted_word_is_not() {
        for (phrase, message, sent) in [
            ("grammar", "bad key 'grammar'", r#"{"grammar":{}}"#),
            (
                "grammar",
                "cannot read: fix the grammar.",
                "fix the grammar",
            ),
            (
                "grammar",
                "died near 日本語の文法 grammar の本を読む here",
                "日本語の文法 grammar の本を読む",
            ),
            ("grammar", r#"cannot read {"topic":"grammar""#, ""),
        ] {
            assert!(!is_said(phrase, message, sent), "{message}");
        }
    }
}
