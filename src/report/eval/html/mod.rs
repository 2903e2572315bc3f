//! An eval's results as one page that needs no network.
//!
//! The figures are plain HTML. The cases are JSON, of which a script draws those in view, so that
//! the page opens as fast with thousands as with ten.

mod cases;
mod figures;
mod lit;
mod setup;
mod sheet;
#[cfg(test)]
mod tests;

pub use sheet::SideSheets;

use crate::prompt::template;
use crate::repair::{Job, Run};
use crate::report::escape_markup;
use crate::score::tally::Tally;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cases::PageCases;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Value, context};
use sha2::{Digest, Sha256};
use std::sync::Arc;

const PAGE: &str = include_str!("../../../../assets/report/page.html.jinja");
const STYLE: &str = include_str!("../../../../assets/report/page.css");
const SCRIPT: &str = include_str!("../../../../assets/report/page.js");

/// The runs of a batch. `job.checker` says what is right, and each run's `expect` is its label.
pub struct ReportSide {
    pub name: String,
    pub job: Arc<Job>,
    pub runs: Vec<Run>,
}

pub(super) struct PageSide<'s> {
    pub name: String,
    pub tally: &'s Tally,
    pub sheets: &'s SideSheets,
    /// The index of the side that this one is compared with.
    pub against: Option<usize>,
}

/// The page for one batch, or for one beside an earlier one.
pub fn html_of(baseline: Option<&ReportSide>, side: &ReportSide) -> String {
    let given = baseline.into_iter().chain([side]);
    let scored: Vec<_> = given.map(|side| (&side.name, side.score())).collect();
    let mut sides = Vec::new();
    for (index, (name, (tally, sheets))) in scored.iter().enumerate() {
        sides.push(PageSide {
            name: String::clone(name),
            tally,
            sheets,
            against: index.checked_sub(1),
        });
    }
    render(&sides, false)
}

impl ReportSide {
    fn score(&self) -> (Tally, SideSheets) {
        // The job may be today's, and the runs older.
        let task = self.runs.first().and_then(|run| run.task.as_ref());
        let mut tally = Tally::new(task.unwrap_or(&self.job.task), false);
        let mut sheets = SideSheets::judged_by(&self.job);
        for (position, run) in self.runs.iter().enumerate() {
            tally.add(position, run, &self.job.checker);
            sheets.add(position, run);
        }
        (tally, sheets)
    }
}

pub(super) fn render(sides: &[PageSide<'_>], incomplete: bool) -> String {
    // The template is reask's own, so this is a bug, and the reader should see that it is.
    fill(sides, incomplete).unwrap_or_else(|error| {
        let cause = escape_markup(&error.to_string());
        format!("<!doctype html>\n<p>reask could not draw this report: {cause}</p>\n")
    })
}

fn fill(sides: &[PageSide<'_>], incomplete: bool) -> Result<String, minijinja::Error> {
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build()?;
    let mut environment = Environment::new();
    environment.set_syntax(syntax);
    // Everything is escaped, except what is marked safe below.
    environment.set_formatter(|out, _, value| {
        match value.as_str() {
            Some(markup) if value.is_safe() => out.write_str(markup)?,
            _ => out.write_str(&escape_markup(&value.to_string()))?,
        }
        Ok(())
    });
    // A name that ends in .html makes what a macro returns safe.
    environment.add_template("page.html", PAGE)?;
    let page = environment.get_template("page.html")?.render(context! {
        figures => template::value(&figures::of(sides)),
        incomplete => incomplete,
        version => env!("CARGO_PKG_VERSION"),
        style_hash => hash(STYLE),
        script_hash => hash(SCRIPT),
        style => Value::from_safe_string(STYLE.into()),
        script => Value::from_safe_string(SCRIPT.into()),
        cases => Value::from_safe_string(embedded(&PageCases::of(sides))),
    })?;
    Ok(page + "\n")
}

/// By which the page's policy allows its own style and script, and no other.
fn hash(source: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(source)))
}

/// With no `<`, nothing in it can end its element or start a comment.
fn embedded(cases: &PageCases<'_>) -> String {
    // Writing to memory cannot fail.
    let json = serde_json::to_string(cases).unwrap_or_default();
    json.replace('<', "\\u003c")
}
