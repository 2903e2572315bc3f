//! An eval's results as JUnit XML, with a suite for each variant.

use super::{NamedTally, Results};
use crate::report::escape_markup;
use crate::score::Effort;
use crate::score::tally::CaseScore;
use std::collections::HashMap;

/// Without this, an eval that stopped early could pass for a good one.
const INCOMPLETE_SUITE: &str = "  <testsuite name=\"reask\" tests=\"1\" errors=\"1\">\
    <testcase classname=\"reask\" name=\"every case ran\">\
    <error message=\"some cases were not run; see stderr\">\
    some cases were not run; see stderr</error>\
    </testcase></testsuite>\n";

pub fn render(results: &Results<'_>) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    let mut suite_names = UniqueNames::default();
    for mut variant in results.named_variants() {
        variant.name = suite_names.take(&variant.name);
        add_suite(&mut xml, &variant);
    }
    if results.incomplete {
        xml += INCOMPLETE_SUITE;
    }
    xml + "</testsuites>\n"
}

fn add_suite(xml: &mut String, variant: &NamedTally<'_>) {
    let name = escape_markup(&variant.name);
    let tests = variant.tally.rows.len();
    let failures = variant.tally.count(|row| row.error.is_some());
    *xml += &format!("  <testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\">\n");
    let mut test_names = UniqueNames::default();
    for row in variant.tally.ordered() {
        *xml += &format!(
            "    <testcase classname=\"{name}\" name=\"{}\" time=\"{:.3}\">{}</testcase>\n",
            escape_markup(&test_names.take(&row.id)),
            row.ms as f64 / 1000.0,
            failure(row)
        );
    }
    *xml += "  </testsuite>\n";
}

fn failure(row: &CaseScore) -> String {
    let Some(error) = &row.error else {
        return String::new();
    };
    let kind = if row.effort == Effort::Failed {
        row.outcome.to_string()
    } else {
        "wrong".into()
    };
    let message = escape_markup(error);
    // Some readers show the attribute, and GitLab shows the text.
    format!("<failure type=\"{kind}\" message=\"{message}\">{message}</failure>")
}

/// GitLab keeps only the first test of a name, so a repeat that failed would pass unseen.
/// Each name that was given out is held with how often it was asked for.
#[derive(Default)]
struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    fn take(&mut self, wanted: &str) -> String {
        let count = self.0.entry(wanted.into()).or_default();
        *count += 1;
        match *count {
            1 => wanted.into(),
            // Another case may have that for its id.
            count => self.take(&format!("{wanted} ({count})")),
        }
    }
}
