//! An eval's results as a table for people, with a column for each variant.

use super::{Matchup, NamedTally, Results};
use crate::score::tally::Tally;
use crate::score::{self, Effort, interval, readable, share};
use crate::wording::{shown, tr};
use crate::{report, text};
use std::collections::{BTreeSet, HashMap};

const PATHS_SHOWN: usize = 8;
const FIELDS_SHOWN: usize = 12;
const CASES_NAMED: usize = 20;
const WRONG_CASES_SHOWN: usize = 10;
const PATH_CHARS: usize = 40;
const BAR_WIDTH: usize = 10;
const NO_FIGURE: &str = "–";

pub fn render(results: &Results<'_>) -> String {
    let mut table = ResultTable::new(&results.columns());
    table.add_rates();
    table.add_spending();
    table.add_attempts();
    table.add_error_paths();
    table.add_fields();
    let mut out = report::table(&table.rows);
    out += &tr!("Brackets hold 95% intervals.\n");
    for variant in results.named_variants() {
        out += &wrong_cases(&variant);
        out += &doubts(&variant);
    }
    for matchup in results.matchups() {
        out += &changes(&matchup);
    }
    out
}

struct ResultTable<'r> {
    tallies: Vec<&'r Tally>,
    rows: Vec<Vec<String>>,
}

impl<'r> ResultTable<'r> {
    fn new(columns: &[NamedTally<'r>]) -> Self {
        let mut names = vec![String::new()];
        names.extend(columns.iter().map(|column| column.name.clone()));
        Self {
            tallies: columns.iter().map(|column| column.tally).collect(),
            rows: vec![names],
        }
    }

    fn row(&mut self, label: String, cell: impl Fn(&Tally) -> String) {
        let mut row = vec![label];
        row.extend(self.tallies.iter().copied().map(cell));
        self.rows.push(row);
    }

    fn heading(&mut self, title: String) {
        self.row(title, |_| String::new());
    }

    fn add_rates(&mut self) {
        self.row(tr!("cases"), |tally| tally.rows.len().to_string());
        for effort in Effort::ALL {
            self.row(shown(effort.words()), |tally| {
                rate(tally.with_effort(effort), tally.rows.len())
            });
        }
        self.row(tr!("right"), |tally| {
            let (right, expected) = tally.right();
            rate(right, expected)
        });
        if self.tallies.iter().any(|tally| tally.f1().is_some()) {
            self.row(tr!("field F1"), |tally| match tally.f1() {
                Some(f1) => format!("{f1:.2}"),
                None => NO_FIGURE.into(),
            });
        }
        self.row(tr!("damaged"), |tally| tally.damaged.to_string());
        let doubtful = |tally: &Tally| tally.count(|row| row.warning.is_some());
        if self.tallies.iter().any(|tally| doubtful(tally) > 0) {
            self.row(tr!("doubtful"), |tally| doubtful(tally).to_string());
        }
    }

    fn add_spending(&mut self) {
        self.row(tr!("calls"), |tally| {
            tally.total(|row| row.calls.into()).to_string()
        });
        if self.tallies.iter().any(|tally| tally.shared_calls > 0) {
            self.row(tr!("  shared, not paid again"), |tally| {
                tally.shared_calls.to_string()
            });
        }
        self.row(tr!("tokens"), |tally| {
            tally.total(|row| row.tokens).to_string()
        });
        if self.tallies.iter().any(|tally| tally.cost.is_some()) {
            self.row(tr!("cost"), |tally| match tally.cost {
                Some(cost) => format!("{cost:.4}"),
                None => NO_FIGURE.into(),
            });
        }
        self.row(tr!("median, p95"), |tally| {
            let median = text::duration(tally.latency_ms(50));
            let p95 = text::duration(tally.latency_ms(95));
            format!("{median}, {p95}")
        });
    }

    fn add_attempts(&mut self) {
        self.heading(tr!("Attempts"));
        let mut numbers_seen = BTreeSet::new();
        for tally in &self.tallies {
            numbers_seen.extend(tally.histogram().into_keys());
        }
        for attempts in numbers_seen {
            self.row(format!("  {attempts}"), |tally| {
                let count = tally.count(|row| row.attempts == attempts);
                let bar = score::bar(share(count, tally.rows.len()), BAR_WIDTH);
                format!("{bar} {count}")
            });
        }
    }

    fn add_error_paths(&mut self) {
        let mut errors = HashMap::new();
        for &tally in &self.tallies {
            for (path, count) in &tally.paths {
                *errors.entry(path).or_default() += count;
            }
        }
        if errors.is_empty() {
            return;
        }
        self.heading(tr!("Top error paths"));
        for (path, _) in score::top(&errors, PATHS_SHOWN) {
            self.row(path_label(path), |tally| {
                tally.paths.get(path).unwrap_or(&0).to_string()
            });
        }
    }

    /// The fields with the most faults.
    fn add_fields(&mut self) {
        let mut faults = HashMap::new();
        for &tally in &self.tallies {
            for (path, field) in &tally.fields {
                *faults.entry(path).or_default() += field.faults();
            }
        }
        if faults.is_empty() {
            return;
        }
        self.row(tr!("Fields"), |_| tr!("right wrong invented missed"));
        for (path, _) in score::top(&faults, FIELDS_SHOWN) {
            self.row(path_label(path), |tally| match tally.fields.get(path) {
                Some(field) => format!(
                    "{:>5} {:>5} {:>8} {:>6}",
                    field.right, field.wrong, field.invented, field.missed
                ),
                None => NO_FIGURE.into(),
            });
        }
    }
}

fn path_label(path: &str) -> String {
    format!("  {}", text::clip(&readable(path), PATH_CHARS))
}

/// `17 85% (64–95)`.
fn rate(count: usize, total: usize) -> String {
    if total == 0 {
        return NO_FIGURE.into();
    }
    let (low, high) = interval(count, total);
    format!(
        "{count} {:.0}% ({:.0}–{:.0})",
        share(count, total) * 100.0,
        low * 100.0,
        high * 100.0
    )
}

fn wrong_cases(variant: &NamedTally<'_>) -> String {
    let tally = variant.tally;
    let total = tally.count(|row| row.is_right == Some(false) && row.effort != Effort::Failed);
    if total == 0 {
        return String::new();
    }
    let mut out = tr!("\nValid but wrong in {name}\n", name = variant.name);
    for (id, reason) in tally.wrong_cases.values().take(WRONG_CASES_SHOWN) {
        out += &tr!("  case {id}: {reason}\n", id, reason);
    }
    if total > WRONG_CASES_SHOWN {
        let more = total - WRONG_CASES_SHOWN;
        out += &tr!("  and {more} more; --format csv lists them all\n", more);
    }
    out
}

fn doubts(variant: &NamedTally<'_>) -> String {
    let warnings = variant.tally.warnings();
    if warnings.is_empty() {
        return String::new();
    }
    let mut out = tr!("\nDoubtful values of {name}\n", name = variant.name);
    for (id, warning) in warnings.iter().take(CASES_NAMED) {
        out += &tr!("  case {id}: {warning}\n", id, warning);
    }
    if warnings.len() > CASES_NAMED {
        let more = warnings.len() - CASES_NAMED;
        out += &tr!("  and {more} more; --format json lists them all\n", more);
    }
    out
}

fn changes(matchup: &Matchup<'_>) -> String {
    tr!(
        "\n{variant} against {against}, on {in_common} in common\n  better: {better}\n  worse: \
         {worse}\n  {test}\n",
        variant = matchup.variant,
        against = matchup.against,
        in_common = matchup.comparison.in_common,
        better = id_list(&matchup.comparison.better),
        worse = id_list(&matchup.comparison.worse),
        test = matchup.comparison.test
    )
}

fn id_list(ids: &[&str]) -> String {
    if ids.is_empty() {
        return tr!("none");
    }
    if ids.len() <= CASES_NAMED {
        return ids.join(", ");
    }
    let (named, rest) = ids.split_at(CASES_NAMED);
    tr!(
        "{named} and {count} more",
        named = named.join(", "),
        count = rest.len()
    )
}
