//! Jinja as transformers sets it up, since chat templates are written for that.

use crate::limits;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, Value};
use regex::Regex;

pub fn render(source: &str, variables: Value) -> Result<String, Error> {
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build()?;
    let mut environment = Environment::new();
    environment.set_syntax(syntax);
    environment.set_fuel(Some(limits::TEMPLATE_STEPS));
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_function("raise_exception", raise_exception);
    environment.add_function("strftime_now", strftime_now);
    environment.add_filter("tojson", tojson);
    environment.render_str(&without_generation_tags(source)?, variables)
}

/// `{% generation %}` marks text for training, and prints it unchanged. minijinja takes no new
/// tags, so it becomes a `with` block, which treats blanks and variables in the same way.
fn without_generation_tags(source: &str) -> Result<String, Error> {
    let tag = Regex::new(r"(\{%[-+]?\s*(?:end)?)generation(\s*[-+]?%\})").map_err(failed)?;
    Ok(tag.replace_all(source, "${1}with${2}").into_owned())
}

fn raise_exception(message: String) -> Result<String, Error> {
    Err(failed(message))
}

fn strftime_now(format: &str) -> Result<String, Error> {
    jiff::fmt::strtime::format(format, &jiff::Zoned::now()).map_err(failed)
}

/// minijinja's own filter also escapes what HTML would misread, and the model never saw that.
fn tojson(value: &Value, options: Kwargs) -> Result<String, Error> {
    let ensure_ascii = options.get::<Option<bool>>("ensure_ascii")? == Some(true);
    let escaped = minijinja::filters::tojson(value, None, options)?.to_string();
    // An escaped backslash begins no escape.
    let pieces: Vec<String> = escaped.split(r"\\").map(without_html_escapes).collect();
    let json = pieces.join(r"\\");
    Ok(if ensure_ascii { in_ascii(&json) } else { json })
}

fn without_html_escapes(json: &str) -> String {
    json.replace(r"\u003c", "<")
        .replace(r"\u003e", ">")
        .replace(r"\u0026", "&")
        .replace(r"\u0027", "'")
}

fn in_ascii(json: &str) -> String {
    let mut ascii = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii += &format!(r"\u{unit:04x}"),
        }
    }
    ascii
}

fn failed(problem: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, problem.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(source: &str, text: &str) -> String {
        render(source, Value::from_pairs([("text", text)])).unwrap()
    }

    #[test]
    fn pythons_methods_and_the_loop_controls_work() {
        let source = "{% for word in text.strip().split(' ') %}\
            {% if word.startswith('a') %}{% continue %}{% endif %}\
            {% if word == 'end' %}{% break %}{% endif %}\
            {{ word.upper() }}{% endfor %}";
        assert_eq!(rendered(source, " ant bee end cat "), "BEE");
    }

    #[test]
    fn a_generation_block_prints_what_it_holds() {
        let source = "a\n  {% generation %}\n{{ text }} {%- endgeneration -%} generation";
        assert_eq!(rendered(source, "b"), "a\nbgeneration");
    }

    #[test]
    fn the_date_is_todays() {
        let before = jiff::Zoned::now().date();
        let date = rendered("{{ strftime_now('%d %b %Y') }}", "");
        let date = jiff::civil::Date::strptime("%d %b %Y", date).unwrap();
        assert!((before..=jiff::Zoned::now().date()).contains(&date));
    }

    #[test]
    fn json_is_written_as_python_writes_it() {
        let text = r"<é> & it's \u003c";
        assert_eq!(
            rendered("{{ {'a': [text, 1]} | tojson }}", text),
            r#"{"a": ["<é> & it's \\u003c", 1]}"#
        );
        assert_eq!(
            rendered("{{ [text] | tojson(indent=1, ensure_ascii=true) }}", "é"),
            "[\n \"\\u00e9\"\n]"
        );
    }
}
