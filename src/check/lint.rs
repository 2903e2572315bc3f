//! Mistakes in a task that would otherwise pass in silence. Each has its place and its fix.

use super::Checker;
use crate::error::{Error, Part};
use crate::issue::Span;
use crate::json::{Locator, Path, Step, schema_tree as tree};
use crate::prompt::feedback::Feedback;
use crate::prompt::template::Template;
use crate::task::{TaskSpec, Vars};
use crate::text;
use serde_json::Value;

/// `vars` are the task's, with those that its cases or flags supply.
pub fn lint(task: &TaskSpec, checker: &Checker, vars: &Vars) -> Vec<Error> {
    let root = &checker.schema.document.value;
    let mut locator = Locator::new(&checker.schema.document);
    let mut findings = Vec::new();
    tree::walk(root, &mut |path, node| {
        let mut report = |place: Path, message: String| {
            findings.push(
                Error::new(message)
                    .within(Part::Schema)
                    .at(locator.member(&place)),
            )
        };
        keywords(path, node, &mut report);
        constraints(path, node, &mut report);
        objects(root, path, node, &mut report);
        examples(task, checker, path, node, &mut report);
    });
    let known: Vec<&str> = ["input", "schema"]
        .into_iter()
        .chain(vars.keys().map(String::as_str))
        .collect();
    for (part, source) in [(Part::System, &task.system), (Part::Prompt, &task.prompt)] {
        let errors = Template::new(source)
            .map_or_else(|error| vec![error], |template| template.undefined(&known));
        let single_braces = known.iter().filter_map(|name| {
            let (at, written) = source
                .match_indices(&format!("{{{name}}}"))
                .find(|(at, _)| !source[..*at].ends_with('{'))?;
            Some(
                Error::new(format!(
                    "`{written}` is sent as it stands; write `{{{{ {name} }}}}`"
                ))
                .at(Span::new(at, at + written.len())),
            )
        });
        findings.extend(
            errors
                .into_iter()
                .chain(single_braces)
                .map(|error| error.within(part)),
        );
    }
    findings.extend(
        Feedback::new(task.feedback.as_deref())
            .and_then(|feedback| feedback.require(vars))
            .err(),
    );
    findings.extend(checker.rules.undefined(vars));
    findings.extend(checker.rules.unknown_fields(&checker.schema.value));
    findings
}

fn keywords(path: &Path, node: &Value, report: &mut dyn FnMut(Path, String)) {
    let unknown = node
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(keyword, _)| {
            !tree::KEYWORDS.contains(&keyword.as_str()) && !keyword.starts_with("x-")
        });
    for (keyword, value) in unknown {
        let fix = match (
            keyword.as_str(),
            text::nearest(keyword, tree::KEYWORDS.iter().copied()),
        ) {
            ("nullable", _) => "add \"null\" to `type`".into(),
            ("min" | "max", _) => format!("did you mean `{keyword}imum`?"),
            (_, Some(near)) => format!("did you mean `{near}`?"),
            _ if value.get("type").is_some() => {
                "if it is a field, move it under `properties`".into()
            }
            _ => "remove it, or start its name with `x-`".into(),
        };
        report(
            path.key(keyword),
            format!("`{keyword}` is not a keyword, so it is ignored; {fix}"),
        );
    }
    if let Some(format) = node["format"]
        .as_str()
        .filter(|format| !FORMATS.contains(format))
    {
        report(
            path.key("format"),
            format!(
                "the format `{format}` is unknown, so it is not checked; {}",
                text::suggest(format, FORMATS)
            ),
        );
    }
}

/// For each type, its lower and upper bound, and then the other keywords that apply to it alone.
const CONSTRAINTS: [(&str, &[&str]); 4] = [
    ("string", &["minLength", "maxLength", "pattern"]),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
    ("array", &["minItems", "maxItems", "items", "uniqueItems"]),
    (
        "object",
        &["minProperties", "maxProperties", "properties", "required"],
    ),
];

fn constraints(path: &Path, node: &Value, report: &mut dyn FnMut(Path, String)) {
    let Some(members) = node.as_object() else {
        return;
    };
    let types: Vec<String> = tree::types(members)
        .iter()
        .map(|name| name.replace("integer", "number"))
        .collect();
    for (applies_to, keywords) in CONSTRAINTS {
        let (lower, upper) = (keywords[0], keywords[1]);
        if node[lower]
            .as_f64()
            .zip(node[upper].as_f64())
            .is_some_and(|(lower, upper)| lower > upper)
        {
            report(
                path.key(lower),
                format!("`{lower}` is above `{upper}`, so no {applies_to} can pass; swap them"),
            );
        }
        if !members.contains_key("type") || types.iter().any(|name| name == applies_to) {
            continue;
        }
        for (place, keyword) in keywords
            .iter()
            .enumerate()
            .filter(|(_, keyword)| members.contains_key(**keyword))
        {
            let meant = CONSTRAINTS
                .iter()
                .find(|(other, _)| place < 2 && types.iter().any(|name| name == other));
            let fix = meant.map_or("remove it, or change `type`".into(), |(_, own)| {
                format!("did you mean `{}`?", own[place])
            });
            report(
                path.key(keyword),
                format!("`{keyword}` is for {applies_to}s only, so it is ignored here; {fix}"),
            );
        }
    }
}

const FORMATS: &[&str] = &[
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "idn-email",
    "hostname",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "iri",
    "iri-reference",
    "uri-template",
    "uuid",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

fn objects(root: &Value, path: &Path, node: &Value, report: &mut dyn FnMut(Path, String)) {
    let is_key = |step: &Step, names: &[&str]| matches!(step, Step::Key(key) if names.contains(&key.as_str()));
    // Such a schema is one piece of the description of its value, so it need not be complete.
    let owner = match path.0.as_slice() {
        [owner @ .., keyword, Step::Index(_)] if is_key(keyword, &["allOf", "anyOf", "oneOf"]) => {
            Some(owner)
        }
        [.., parent, _] if is_key(parent, &["properties"]) => None,
        [owner @ .., keyword] if is_key(keyword, &["if", "then", "else", "not"]) => Some(owner),
        _ => None,
    };
    let owner = owner.and_then(|steps| Path(steps.to_vec()).get(root));
    let is_branch = matches!(path.0.as_slice(), [.., keyword, Step::Index(_)] if is_key(keyword, &["anyOf", "oneOf"]));
    let is_piece = owner.is_some_and(|owner| !is_branch || owner.get("properties").is_some());
    let names = |schema| -> Vec<&str> {
        tree::alternatives(root, vec![schema])
            .into_iter()
            .filter_map(|one| one["properties"].as_object())
            .flatten()
            .map(|(name, _)| name.as_str())
            .collect()
    };
    if let Some(required) = node["required"].as_array() {
        let declared = names(owner.filter(|_| is_piece).unwrap_or(node));
        let is_declared: std::collections::HashSet<&str> = declared.iter().copied().collect();
        for (index, name) in required
            .iter()
            .enumerate()
            .filter_map(|(index, name)| Some((index, name.as_str()?)))
            .filter(|(_, name)| !is_declared.contains(name))
        {
            let fix = text::nearest(name, declared.iter().copied())
                .map_or("add it under `properties`".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            report(
                path.key("required").index(index),
                format!("`{name}` is required but is not a property; {fix}"),
            );
        }
    }
    let pieces = node["allOf"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, piece)| (path.key("allOf").index(index), piece));
    for (place, piece) in pieces.chain(node.get("allOf").map(|_| (path.clone(), node))) {
        let closed = piece["$ref"]
            .as_str()
            .and_then(|reference| tree::target(root, reference))
            .unwrap_or(piece);
        let shut_out = names(node)
            .into_iter()
            .find(|name| closed["properties"].get(name).is_none());
        if let Some(name) = shut_out.filter(|_| closed["additionalProperties"] == false) {
            let message = format!(
                "`additionalProperties: false` does not see across `allOf`, so it forbids `{name}`; use \
                 `unevaluatedProperties: false` beside `allOf`"
            );
            report(place.key("additionalProperties"), message);
        }
    }
    let is_combined = ["allOf", "$ref"]
        .iter()
        .any(|keyword| node.get(keyword).is_some());
    if node["properties"]
        .as_object()
        .is_none_or(serde_json::Map::is_empty)
        || is_piece
        || is_combined
    {
        return;
    }
    if node.get("required").is_none() {
        report(
            path.key("properties"),
            "no key is required, so `{}` passes; add `required`, or `\"required\": []` if that is meant".into(),
        );
    }
    if node.get("additionalProperties").is_none() && node.get("unevaluatedProperties").is_none() {
        report(
            path.key("properties"),
            "invented and misspelt keys pass; add `\"additionalProperties\": false`, or `true` if that is meant".into(),
        );
    }
}

fn examples(
    task: &TaskSpec,
    checker: &Checker,
    path: &Path,
    node: &Value,
    report: &mut dyn FnMut(Path, String),
) {
    let Some(examples) = node["examples"].as_array() else {
        return;
    };
    let subschema;
    let checker = if path.0.is_empty() {
        checker
    } else {
        let Some(schema) = at_root(&checker.schema.value, node) else {
            return;
        };
        let Ok(compiled) = Checker::new(&TaskSpec {
            schema: schema.to_string(),
            assert_formats: task.assert_formats,
            ..TaskSpec::default()
        }) else {
            return;
        };
        subschema = compiled;
        &subschema
    };
    for (index, example) in examples.iter().enumerate() {
        // Rules may read the input, which an example does not have.
        if let Some(issue) = checker
            .schema
            .check(example, &mut |_, _| Span::default())
            .ok()
            .and_then(|issues| issues.into_iter().next())
        {
            report(
                path.key("examples").index(index),
                format!(
                    "this example fails its own schema, and the model will copy it; mend {issue}"
                ),
            );
        }
    }
}

/// `node` as a schema of its own, with the definitions that it may refer to.
fn at_root(root: &Value, node: &Value) -> Option<Value> {
    let mut schema = node.as_object()?.clone();
    schema.extend(
        ["$schema", "$defs", "definitions"]
            .into_iter()
            .filter_map(|keyword| Some((keyword.into(), root.get(keyword)?.clone()))),
    );
    Some(schema.into())
}
