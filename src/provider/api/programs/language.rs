//! How Python and TypeScript spell a value.

use crate::text::inert_json;
use serde_json::Value;

/// A list or a mapping that is no longer than this stays on one line.
const ONE_LINE_BYTES: usize = 72;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProgramLanguage {
    Python,
    TypeScript,
}

impl ProgramLanguage {
    pub fn pick<T>(self, python: T, typescript: T) -> T {
        match self {
            Self::Python => python,
            Self::TypeScript => typescript,
        }
    }

    /// Both languages read a JSON string as the same text.
    pub fn string(self, text: &str) -> String {
        inert_json(&Value::from(text).to_string()).into_owned()
    }

    /// `special` may give the source of any part.
    pub fn literal(self, value: &Value, special: &impl Fn(&Value) -> Option<String>) -> String {
        if let Some(source) = special(value) {
            return source;
        }
        match value {
            Value::Null => self.pick("None", "null").into(),
            Value::Bool(true) => self.pick("True", "true").into(),
            Value::Bool(false) => self.pick("False", "false").into(),
            Value::Number(number) => number.to_string(),
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|item| self.literal(item, special))
                    .collect();
                format!("[{}]", self.listed(&items))
            }
            Value::Object(members) => {
                let mut sources = Vec::new();
                for (key, member) in members {
                    sources.push((key.as_str(), self.literal(member, special)));
                }
                self.mapping(&sources)
            }
        }
    }

    /// Of keys, and the source of each one's value.
    pub(super) fn mapping(self, members: &[(&str, String)]) -> String {
        let member = |(key, source): &(&str, String)| format!("{}: {source}", self.key(key));
        let members: Vec<String> = members.iter().map(member).collect();
        format!("{{{}}}", self.listed(&members))
    }

    fn key(self, key: &str) -> String {
        // Written plainly, this one would set the object's prototype.
        if self == Self::TypeScript && key == "__proto__" {
            return format!("[{}]", self.string(key));
        }
        self.string(key)
    }

    /// Keyword arguments, or an object of options.
    pub(super) fn arguments(self, options: &[(&str, String)]) -> String {
        let sign = self.pick("=", ": ");
        let option = |(name, source): &(&str, String)| format!("{name}{sign}{source}");
        let listed = self.listed(&options.iter().map(option).collect::<Vec<_>>());
        self.pick(listed.clone(), format!("{{{listed}}}"))
    }

    /// An environment variable that must be set.
    pub(super) fn variable(self, name: &str) -> String {
        let name = self.string(name);
        self.pick(
            format!("os.environ[{name}]"),
            format!("process.env[{name}]"),
        )
    }

    pub(super) fn variable_or(self, name: &str, fallback: &str) -> String {
        let (name, fallback) = (self.string(name), self.string(fallback));
        self.pick(
            format!("os.environ.get({name}, {fallback})"),
            format!("process.env[{name}] ?? {fallback}"),
        )
    }

    /// One level deeper, after its first line. No string holds a line break of its own.
    pub fn indented(self, source: &str) -> String {
        source.replace('\n', self.pick("\n    ", "\n  "))
    }

    fn listed(self, items: &[String]) -> String {
        let line = items.join(", ");
        if line.len() <= ONE_LINE_BYTES && !line.contains('\n') {
            return line;
        }
        self.indented(&format!("\n{},", items.join(",\n"))) + "\n"
    }
}
