use super::*;

const VARS: &str = r#"{"old": 3.1, "new": 3.10, "price": 19.90, "zero": 0.00, "n": 2, "word": " Tea ",
    "long": 0.12345678901234567890123, "sizes": [1.50, 2.0], "labels": {"a": "first", "b": 2.50}}"#;

fn filled(source: &str) -> Result<String> {
    let vars: Value = VARS.parse().unwrap();
    Template::new(source)?.render(&|name| vars.get(name).map(variable), &Vec::new)
}

#[test]
fn a_number_prints_as_it_was_written_and_still_computes() {
    for (source, text) in [
        ("{{ old }} to {{ new }}", "3.1 to 3.10"),
        ("{{ 'v' ~ new }} {{ new | string }}", "v3.10 3.10"),
        ("{{ long }}", "0.12345678901234567890123"),
        (
            "{{ sizes }} {{ sizes | join('/') }}",
            "[1.50, 2.0] 1.50/2.0",
        ),
        ("{{ labels }}", r#"{"a": "first", "b": 2.50}"#),
        (
            "{{ price }} x {{ n }} = {{ price * n }}",
            "19.90 x 2 = 39.8",
        ),
        ("{{ price * n }} for {{ 'v' ~ new }}", "39.8 for v3.10"),
        ("{% if price < 20 %}{{ price }}{% endif %}", "19.90"),
        ("{% if price > 20 %}dear{% else %}cheap{% endif %}", "cheap"),
        ("{% for s in sizes if s < 2 %}{{ s }}{% endfor %}", "1.50"),
        ("{% if zero %}some{% else %}{{ zero }}{% endif %}", "0.00"),
        ("{{ old == new }} {{ old }}", "true 3.1"),
    ] {
        assert_eq!(filled(source).unwrap(), text, "{source}");
    }
}

#[test]
fn pythons_methods_work_and_a_missing_one_is_named() {
    for (source, text) in [
        ("{{ word.strip().upper() }}", "TEA"),
        ("{{ word.split() }}", r#"["Tea"]"#),
        ("{{ labels.get('c', 'none') }}", "none"),
        ("{{ labels.keys() }}", r#"["a", "b"]"#),
        (
            "{% for key, text in labels.items() %}{{ key }}={{ text }};{% endfor %}",
            "a=first;b=2.50;",
        ),
    ] {
        assert_eq!(filled(source).unwrap(), text, "{source}");
    }
    let error = filled("{{ word.zfill(9) }}").unwrap_err().message;
    assert!(
        error.contains("zfill") && error.contains("filter"),
        "{error}"
    );
}

#[test]
fn only_the_variable_itself_counts_as_a_mention() {
    for before in [
        "{% if hints %}{% endif %}",
        "{{ the_hint | default('') }}",
        "{{ hints.hint | default('') }}",
        "{{ 'if hint }}' }}",
        "{# {% if hint %} #}",
        "{% raw %}{% if hint %}{% endraw %}",
        "if hint, ",
    ] {
        let source = format!("{before}{{{{- hint -}}}}");
        let errors = Template::new(&source)
            .unwrap()
            .undefined(&["hints", "the_hint"]);
        let starts: Vec<usize> = errors
            .iter()
            .map(|error| error.span.unwrap().start)
            .collect();
        assert_eq!(starts, [before.len() + 4], "{source}");
    }
}

#[test]
fn a_variable_with_a_fallback_need_not_be_set() {
    for source in [
        "{{ hint|d('x') }}",
        "{{ hint\n | default('x') }}",
        "{{ hint or 'x' }}",
        "{% if not hint %}x{% endif %}",
        "{% if hint is not defined %}x{% endif %}",
    ] {
        assert_eq!(Template::new(source).unwrap().undefined(&[]), []);
        assert_eq!(filled(source).unwrap(), "x");
    }
}

#[test]
fn no_construct_hides_a_variable() {
    for (source, text) in [
        ("{{ word[1:3] }}", "Te"),
        ("{{ word [::-1][1:][:2] | upper }}", "AE"),
        ("{{ word[1:[3, 4][1:][0]] }}", "Tea"),
        ("{% for word in word[1:3] %}{{ word }},{% endfor %}", "T,e,"),
        ("{{ {'a': {'b': ':]'}}.a.b ~ word[1:2] }}", ":]T"),
        (
            "{% raw %}{{ a[:1] }}{% endraw %}{{ word[1:2] }}",
            "{{ a[:1] }}T",
        ),
        ("{%- set word = word | trim -%}{{ word }}", "Tea"),
        ("{% set a, word = 1, word | trim %}{{ word }}", "Tea"),
        (
            "{% set word | trim %}{{ word }}{% endset %}{{ word }}",
            "Tea",
        ),
        (
            "{% with word = word | trim, b = word %}{{ b }}{% endwith %}",
            "Tea",
        ),
        (
            "{% filter replace('x', word) %}(x){% endfilter %}",
            "( Tea )",
        ),
        (
            "{% set a | replace('x', word) %}x{% endset %}{{ a }}",
            " Tea ",
        ),
        (
            "{% set a = word %}{% macro m() %}{{ a[1:3] }}{% endmacro %}{{ m() }}",
            "Te",
        ),
    ] {
        assert_eq!(filled(source).unwrap(), text, "{source}");
        let template = Template::new(source).unwrap();
        assert_eq!(Vec::from_iter(template.variables()), ["word"], "{source}");
    }
    let source = "{% macro m(word=word) %}{{ word }}{% endmacro %}{{ m() }}";
    assert_eq!(filled(source).unwrap(), " Tea ");
}

#[test]
fn a_variable_may_have_the_name_of_a_function() {
    let given = |name: &str| (name == "range").then(|| "1-5".into());
    for (source, text) in [
        ("{{ range }}", "1-5"),
        ("{{ range(2) }}", "[0, 1]"),
        ("{% if debug %}on{% endif %}", ""),
    ] {
        let template = Template::new(source).unwrap();
        assert_eq!(template.render(&given, &Vec::new).unwrap(), text);
    }
}

#[test]
fn a_slice_of_what_is_not_set_is_an_error_in_its_place() {
    for (source, place) in [
        ("{{ word[:1] }}{{ typo[:2] }}", "typo"),
        ("{{ word[:1] }}{{ labels.typo[:2] }}é", "[:2]"),
        ("{{ word[:1] }}{{ n[:2] }}é", "[:2]"),
    ] {
        let shown = filled(source).unwrap_err().span.unwrap().of(source);
        assert!(shown.ends_with(place), "{source}: {shown}");
    }
    assert_eq!(
        filled("{% if hint %}{{ hint[:2] }}{% endif %}").unwrap(),
        ""
    );
}
