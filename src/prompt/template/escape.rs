//! Text that stays text in a template.

/// Source that [`super::Template::untrimmed`] renders as `text`, whatever is put on either side.
pub fn literal(text: &str) -> String {
    let mut source = String::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let (before, from_brace) = rest.split_at(start);
        let after = from_brace.trim_start_matches('{');
        let (braces, _) = from_brace.split_at(from_brace.len() - after.len());
        source += before;
        // A brace at the very end would open a tag with what is joined to it.
        if braces.len() > 1 || after.is_empty() || after.starts_with(['%', '#']) {
            source += &format!("{{{{ '{braces}' }}}}");
        } else {
            source += braces;
        }
        rest = after;
    }
    source + rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prompt::template::Template;

    #[test]
    fn ordinary_text_is_left_as_it_is() {
        let text = "Give {\"a\": {\"b\": 1}}, 100% #1\r\n日本語\n";
        assert_eq!(literal(text), text);
    }

    #[test]
    fn any_text_renders_as_itself_around_the_input() {
        let pieces: Vec<&str> = "{|}|{{|}}|{%|%}|{#|#}|%|#|-|+|raw|endraw|{% raw %}|{% endraw %}|\
             {{ input }}|'|\"|\\| |\n|\r\n|\r|\t|\0|\u{1b}|\u{feff}|日|[1:]"
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || -> String {
            let length = random.usize(..7);
            let picked = (0..length).map(|_| pieces[random.usize(..pieces.len())]);
            picked.collect()
        };
        for _ in 0..3000 {
            let (before, input, after) = (text(), text(), text());
            let source = [&literal(&before), "{{ input }}", &literal(&after)].concat();
            let template = Template::untrimmed(&source).unwrap();
            let rendered = template.render(&|_| Some(input.as_str().into()), &Vec::new);
            assert_eq!(rendered.unwrap(), before + &input + &after, "{source:?}");
            assert!(template.variables().eq(["input"].iter()), "{source:?}");
        }
    }
}
