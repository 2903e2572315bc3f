use super::*;
use crate::error::Part;
use crate::issue::Span;
use serde_json::json;

const OUTPUT: &str = r#"{"subtotal": 19.99, "discount": 5.00, "total": 15.99, "n": 3, "合計": 1e2, "huge": 1e400, "none": null,
    "items": [{"name": "茶", "price": 0.10, "qty": 3}, {"name": "茶", "price": 19.69, "qty": 1}], "due": "2026-03-01"}"#;

fn run(path: &str, check: &str, message: Option<&str>) -> Result<Vec<String>> {
    let rule = Rule {
        path: path.into(),
        check: check.into(),
        message: message.map(String::from),
        may_remove: None,
    };
    let rules = RuleSet::new(&[rule], &json!({}))?;
    let vars = json!({"team": ["佐藤"], "day": "2026-03-02"});
    let vars = vars.as_object().unwrap();
    if let Some(error) = rules.undefined(vars).into_iter().next() {
        return Err(error);
    }
    let issues = rules.check(
        &OUTPUT.parse().unwrap(),
        Facts {
            input: "お茶を三つ",
            vars,
        },
        &mut |_, _| Span::default(),
    )?;
    Ok(issues.iter().map(Issue::to_string).collect())
}

#[test]
fn true_expressions_pass_and_their_negations_fail() {
    for check in [
        "14.99 == output.subtotal - output.discount",
        "3 == output.n && output.n == 3.0 && 100 - 200 == -100 && 7 / 2 == 3.5 && 7 % 4 == 3",
        "output.items.map(i, i.price * i.qty).sum() == output.subtotal",
        "output['合計'] in [100, 200] && output.items[1].qty == 1",
        "output.items.all(i, i.name in input) && !output.items.exists(i, i.qty > 3)",
        "output.items.exists_one(i, i.qty == 1) && size(output.items.filter(i, i.price < 1)) == 1",
        "output.items.map(i, i.name).distinct() == ['茶'] && max(1, 2.5) == 2.5 && [2, 1].min() == 1",
        "round(2.345, 2) == 2.35 && floor(-1.5) == -2 && ceil(1.1) == 2 && abs(-1) == 1 && int(12.7) == 12",
        "timestamp(day) - timestamp(output.due) == duration('24h') && output.due < day",
        "input.matches('^お.+つ$') && input.contains('三') && input.size() == 5 && 'A b'.lowerAscii().split(' \
         ').join('-') == 'a-b'",
        r"'3'.matches(r'^\d$') && !'３'.matches(r'\d') && !'３'.matches(r'[\d-]') && '３'.matches(r'^[^\d]$')",
        r"!'茶'.matches(r'\w') && '茶　'.matches(r'^\W\S$') && '茶a'.matches(r'茶\ba') && '茶茶'.matches(r'茶\B茶')",
        r"'\\d'.matches(r'^\\d$') && '３ '.matches(r'^\p{Nd}\s$') && '３'.matches(r'\D')",
        "has(output.none) && !has(output.other) && (output.none > 1 || true) && {'a': 1}.a == 1",
        "[null, 5].exists(n, n > 1) && ![null, 5].all(n, n < 1) && [[null], [null, 2]].exists(l, l.exists(n, n > 1))",
        "[[1]].all(earlier, 1 in earlier) && [{'a': 1}].all(output, output.a == 1)",
        "int('08') == 8 && int('+5') == 5 && int('-007') == -7 && int(double('-1.9')) == -1 && uint('3') == 3",
        "double('07.50') == 7.5 && double('.5') == 0.5 && double('5.') == 5 && double('+01.5E+2') == 150 && double('-.5e-1') == -0.05",
        "string(output['合計']) == '100' && string(output.discount) == '5' && string(-4.5e-3) == '-0.0045' && string('1.0') == '1.0'",
        "duration('0') == 0 && duration('.5s') == 0.5 && duration('-1.5h10m') == -6000 && duration('30m1h') == 5400",
        "timestamp(86400) == timestamp('1970-01-02') && duration(duration('1m')) == 60 && bool('True') && !bool('0') && dyn(1) == 1",
        "(output.n > 2 ? 'big' : 'small') == 'big'",
    ] {
        assert_eq!(run("", check, None).unwrap(), [""; 0], "{check}");
        assert_eq!(
            run("", &format!("!({check})"), None).unwrap().len(),
            1,
            "{check}"
        );
    }
}

#[test]
fn every_pair_of_cents_subtracts_exactly() {
    let rule = Rule {
        path: "/*".into(),
        check: "value[2] == value[0] - value[1]".into(),
        ..Rule::default()
    };
    let money = |cents: u32| {
        format!("{}.{:02}", cents / 100, cents % 100)
            .parse::<Value>()
            .unwrap()
    };
    let rows: Value = (0..2000)
        .step_by(7)
        .flat_map(|a| {
            (0..a)
                .step_by(31)
                .map(move |b| json!([money(a), money(b), money(a - b)]))
        })
        .collect();
    let facts = Facts {
        input: "",
        vars: &Vars::new(),
    };
    assert_eq!(
        RuleSet::new(&[rule], &json!({}))
            .unwrap()
            .check(&rows, facts, &mut |_, _| Span::default())
            .unwrap(),
        []
    );
}

#[test]
fn failures_give_the_values_involved() {
    for (path, check, message, expected) in [
        (
            "/total",
            "value == output.subtotal - output.discount",
            Some("must equal subtotal - discount"),
            "total: must equal subtotal - discount (19.99 - 5.00 = 14.99); got 15.99",
        ),
        (
            "/due",
            "value == null || value >= day",
            Some("must not be early"),
            r#"due: must not be early (day is "2026-03-02"); got "2026-03-01""#,
        ),
        (
            "items[0].name",
            "value in team",
            Some("must be one of {{ team }}"),
            r#"items[0].name: must be one of ["佐藤"]; got "茶""#,
        ),
        (
            "/items/*/name",
            "!(value in earlier)",
            Some("is a duplicate"),
            r#"items[1].name: is a duplicate; got "茶""#,
        ),
        (
            "",
            "output.discount > output.total",
            None,
            "(root): must satisfy `output.discount > output.total` (discount is 5.00, total is 15.99)",
        ),
        (
            "/huge",
            "value > 1",
            None,
            "huge: holds 1e+400, which has too many digits to check; use at most 28",
        ),
    ] {
        assert_eq!(run(path, check, message).unwrap(), [expected]);
    }
}

#[test]
fn a_broken_rule_is_the_users_error() {
    let loops = (0..7).fold("true".to_owned(), |body, level| {
        format!("'abcdefghijklmnop'.split('').all(x{level}, {body})")
    });
    for (check, expected) in [
        ("output.合計 > 1", "in brackets"),
        ("output.n = 1", "compare with =="),
        ("output.n >", "ends too early"),
        ("taem == 1", "did you mean `team`?"),
        ("sizee(input) > 1", "did you mean `size`?"),
        ("output.totl > 1", "did you mean `total`?"),
        ("output.none > 1", "allow for null"),
        ("[null, 0].exists(n, n > 1)", "allow for null"),
        ("[5, null].all(n, n > 1)", "allow for null"),
        ("[null, 5].exists_one(n, n > 1)", "allow for null"),
        ("int('1.9') == 1", "whole number"),
        ("int('1e3') == 1000", "whole number"),
        ("double('1_0') == 10", "does not hold a number"),
        ("uint(-1) == 1", "negative"),
        ("duration('5') == 5", "not a duration"),
        ("duration('h') == 0", "not a duration"),
        ("true || _f(1)", "there is no function `_f`"),
        ("output.n", "true or false"),
        ("1 / 0 == 1", "divides by zero"),
        ("input.matches('(')", "not valid"),
        (
            &format!("{}1{}", "(".repeat(500), ")".repeat(500)),
            "nested deeper",
        ),
        (&format!("1{} > 0", "+1".repeat(900)), "nested deeper"),
        (&loops, "more than the limit"),
    ] {
        let error = run("", check, None).unwrap_err();
        assert!(error.message.contains(expected), "{check}: {error}");
        assert_eq!(error.part, Some(Part::Rule(0)));
    }
}

#[test]
fn a_path_that_could_never_match_is_refused() {
    let schema =
        json!({"properties": {"tasks": {"type": "array", "items": {"properties": {"title": {}}}}}});
    assert_eq!(
        selector::parse("/tasks/*/title", &schema).unwrap(),
        ["tasks", "*", "title"]
    );
    assert!(
        selector::parse("/tasks/*/titel", &schema)
            .unwrap_err()
            .contains("did you mean `title`?")
    );
    assert!(
        selector::parse("/tasks/title", &schema)
            .unwrap_err()
            .contains("`*/title`")
    );
}
