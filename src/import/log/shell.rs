//! Cuts shell text into commands and words. Nothing is run, and nothing is expanded.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Default)]
pub struct ShellCommand {
    pub line: u64,
    /// With its `$'…'` rewritten as plain quotes, which is all that shlex does not read.
    text: String,
    /// A here-document anywhere in its pipeline.
    pub here_text: Option<String>,
}

impl ShellCommand {
    /// Nothing if a quote is never closed.
    pub fn words(&self) -> Option<Vec<String>> {
        shlex::split(&self.text)
    }
}

pub fn commands(source: &str) -> Vec<ShellCommand> {
    let source = source.replace("\r\n", "\n");
    let mut reader = ShellReader {
        rest: source.chars().peekable(),
        line: 1,
    };
    let mut commands = Vec::new();
    while reader.rest.peek().is_some() {
        commands.push(reader.command());
    }
    commands
}

struct ShellReader<'s> {
    rest: Peekable<Chars<'s>>,
    line: u64,
}

impl ShellReader<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.next();
        if next == Some('\n') {
            self.line += 1;
        }
        next
    }

    fn skips(&mut self, sought: char) -> bool {
        self.rest.peek() == Some(&sought) && self.next().is_some()
    }

    fn command(&mut self) -> ShellCommand {
        let mut command = ShellCommand {
            line: self.line,
            ..ShellCommand::default()
        };
        let text = &mut command.text;
        let mut here_end = None;
        while let Some(next) = self.next() {
            match next {
                '\n' => break,
                ';' if here_end.is_none() => break,
                '#' if text.is_empty() || text.ends_with([' ', '\t']) => {
                    self.rest_of_line();
                    break;
                }
                '\\' => self.escaped(text),
                '\'' | '"' => self.quoted(next, text),
                '$' if self.skips('\'') => *text += &in_quotes(&self.with_escapes()),
                '<' if self.skips('<') => here_end = self.here_mark(text),
                '|' => *text += " | ",
                other => text.push(other),
            }
        }
        command.here_text = here_end.map(|end| self.here_text(&end));
        command
    }

    fn rest_of_line(&mut self) -> String {
        std::iter::from_fn(|| self.next().filter(|next| *next != '\n')).collect()
    }

    fn escaped(&mut self, text: &mut String) {
        // Copying often leaves blanks after the backslash that continues a line.
        let mut ahead = self.rest.clone();
        if ahead.find(|next| *next != ' ') == Some('\n') {
            self.rest_of_line();
        } else if let Some(next) = self.next() {
            text.extend(['\\', next]);
        }
    }

    fn quoted(&mut self, quote: char, text: &mut String) {
        text.push(quote);
        while let Some(next) = self.next() {
            text.push(next);
            if next == quote {
                return;
            }
            if next == '\\' && quote == '"' {
                text.extend(self.next());
            }
        }
    }

    /// What `$'…'` stands for.
    fn with_escapes(&mut self) -> String {
        let mut bytes = Vec::new();
        while let Some(next) = self.next() {
            match next {
                '\'' => break,
                '\\' => self.escape(&mut bytes),
                other => bytes.extend(other.to_string().bytes()),
            }
        }
        // Some browsers write a Latin-1 letter as one `\x` escape.
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().iter().copied().map(char::from));
        }
        text
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) {
        if self.rest.peek().is_some_and(|next| next.is_digit(8)) {
            return bytes.push(self.number(8, 3) as u8);
        }
        let text = match self.next() {
            Some('x') => return bytes.push(self.number(16, 2) as u8),
            Some('u') => character(self.number(16, 4)),
            Some('U') => character(self.number(16, 8)),
            Some('n') => "\n".into(),
            Some('r') => "\r".into(),
            Some('t') => "\t".into(),
            Some(itself @ ('\\' | '\'' | '"' | '?')) => itself.into(),
            Some(other) => format!("\\{other}"),
            None => String::new(),
        };
        bytes.extend(text.bytes());
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> u32 {
        let digits = std::iter::from_fn(|| self.rest.next_if(|next| next.is_digit(radix)));
        let digits: String = digits.take(most_digits).collect();
        u32::from_str_radix(&digits, radix).unwrap_or_default()
    }

    /// After `<<`: the word that will end the here-document. A here-string is left as a word.
    fn here_mark(&mut self, text: &mut String) -> Option<String> {
        if self.skips('<') {
            *text += " <<< ";
            return None;
        }
        self.skips('-');
        while self.skips(' ') {}
        let mark: String =
            std::iter::from_fn(|| self.rest.next_if(|next| !next.is_whitespace())).collect();
        Some(mark.trim_matches(['\'', '"', '\\']).into())
    }

    fn here_text(&mut self, end: &str) -> String {
        let mut text = String::new();
        while self.rest.peek().is_some() {
            let line = self.rest_of_line();
            if line.trim() == end {
                break;
            }
            text += &line;
            text.push('\n');
        }
        text
    }
}

/// Half of a surrogate pair stays an escape, which JSON reads in the same way.
fn character(code: u32) -> String {
    char::from_u32(code).map_or_else(|| format!("\\u{code:04x}"), String::from)
}

fn in_quotes(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
