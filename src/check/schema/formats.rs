//! The values of `format` that are checked.

use super::dialect;
use crate::json::schema_tree as tree;
use jsonschema::{ValidationOptions, Validator};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::net::IpAddr;

/// Those of draft 2020-12.
pub const STANDARD: &[&str] = &[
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

/// Pydantic's name for an address of either version.
const ANY_ADDRESS: &str = "ipvanyaddress";

pub fn is_checked(name: &str) -> bool {
    STANDARD.contains(&name) || name == ANY_ADDRESS || uuid_version(name).is_some()
}

/// Adds a check for each format in `schema` that the validator would skip.
pub fn add_checks(
    mut options: ValidationOptions<'static>,
    schema: &Value,
) -> ValidationOptions<'static> {
    let mut names = BTreeSet::new();
    tree::walk(schema, &mut |_, node| names.extend(node["format"].as_str()));
    for name in names {
        if name == ANY_ADDRESS {
            options = options.with_format(name, |text| text.parse::<IpAddr>().is_ok());
        } else if let Some(version) = uuid_version(name)
            && let Some(uuid) = standard_check("uuid")
        {
            options = options.with_format(name, move |text| {
                uuid.is_valid(&text.into()) && has_version(text, version)
            });
        } else if dialect::is_old(schema)
            && let Some(check) = standard_check(name)
        {
            // An old draft skips the formats that came after it.
            options = options.with_format(name, move |text| check.is_valid(&text.into()));
        }
    }
    options
}

fn standard_check(name: &str) -> Option<Validator> {
    let options = jsonschema::options().should_validate_formats(true);
    options.build(&json!({"format": name})).ok()
}

/// The digit of Pydantic's `uuid1` to `uuid8`.
fn uuid_version(name: &str) -> Option<u8> {
    match name.strip_prefix("uuid")?.as_bytes() {
        [digit @ b'1'..=b'8'] => Some(*digit),
        _ => None,
    }
}

/// The third group starts with the version, which counts only if the fourth starts with 8 to b.
fn has_version(uuid: &str, version: u8) -> bool {
    let start_of_group = |index: usize| uuid.split('-').nth(index)?.bytes().next();
    start_of_group(2) == Some(version)
        && start_of_group(3).is_some_and(|variant| b"89abAB".contains(&variant))
}
