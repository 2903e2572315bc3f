//! An eval's results as text, JSON, JUnit and CSV.

use crate::named::named_enum;
use crate::report::{escape_markup, table};
use crate::score::tally::{Comparison, Row, Tally};
use crate::score::{self, Effort, interval, readable, share};
use crate::text;
use serde_json::{Value, json};
use std::collections::HashMap;

named_enum!(Format { Text = "text", Json = "json", Junit = "junit", Csv = "csv" });

const PATHS_SHOWN: usize = 8;
const FIELDS_SHOWN: usize = 12;
const CASES_NAMED: usize = 20;

pub struct Results<'r> {
    pub baseline: &'r [Tally],
    pub variants: &'r [Tally],
    /// Whether some cases were not run, or could not be read.
    pub incomplete: bool,
}

impl Results<'_> {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::inert(&self.text()).into_owned(),
            Format::Json => text::inert_json(&format!("{:#}\n", self.json())).into_owned(),
            Format::Junit => self.junit(),
            Format::Csv => self.csv(),
        }
    }

    /// Each tally with a name made of what sets it apart.
    fn named(&self) -> Vec<(String, &Tally)> {
        let differs = |part: usize| {
            self.variants
                .iter()
                .chain(self.baseline.iter().filter(|_| self.baseline.len() > 1))
                .any(|tally| tally.variant[part] != self.variants[0].variant[part])
        };
        let name = |tally: &Tally| {
            (0..4)
                .filter(|part| differs(*part))
                .map(|part| tally.variant[part].as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let baseline = self.baseline.iter().map(|tally| {
            (
                format!(
                    "baseline {}",
                    if self.baseline.len() > 1 {
                        name(tally)
                    } else {
                        String::new()
                    }
                )
                .trim()
                .into(),
                tally,
            )
        });
        let variants = self
            .variants
            .iter()
            .zip(1..)
            .map(|(tally, number): (_, usize)| match name(tally) {
                name if !name.is_empty() => (name, tally),
                _ if self.variants.len() > 1 => (format!("{} {number}", tally.variant[0]), tally),
                _ => (tally.variant[0].clone(), tally),
            });
        baseline.chain(variants).collect()
    }

    /// Each variant against its baseline, or else against the first, with the names of both.
    fn comparisons(&self) -> Vec<([String; 2], Comparison<'_>)> {
        let named = self.named();
        let compare = |(index, (name, tally)): (usize, &(String, &'_ Tally))| {
            let against = self
                .baseline
                .iter()
                .position(|old| old.variant == tally.variant)
                .unwrap_or(0);
            (
                [name.clone(), named[against].0.clone()],
                self.variants[index - self.baseline.len()].against(named[against].1),
            )
        };
        named
            .iter()
            .enumerate()
            .skip(self.baseline.len().max(1))
            .map(compare)
            .collect()
    }

    fn text(&self) -> String {
        let named = self.named();
        let rate = |count: usize, total: usize| {
            let (low, high) = interval(count, total);
            if total == 0 {
                "–".into()
            } else {
                format!(
                    "{count} {:.0}% ({:.0}–{:.0})",
                    share(count, total) * 100.0,
                    low * 100.0,
                    high * 100.0
                )
            }
        };
        let mut rows: Vec<Vec<String>> = vec![
            std::iter::once(String::new())
                .chain(named.iter().map(|(name, _)| name.clone()))
                .collect(),
        ];
        let mut row = |label: &str, cell: &dyn Fn(&Tally) -> String| {
            rows.push(
                std::iter::once(label.into())
                    .chain(named.iter().map(|(_, tally)| cell(tally)))
                    .collect(),
            )
        };
        row("cases", &|tally| tally.rows.len().to_string());
        for effort in Effort::ALL {
            row(&effort.words(), &|tally| {
                rate(tally.with_effort(effort), tally.rows.len())
            });
        }
        row("right", &|tally| rate(tally.right().0, tally.right().1));
        row("damaged", &|tally| tally.damaged.to_string());
        row("calls", &|tally| {
            tally.total(|row| row.calls.into()).to_string()
        });
        row("tokens", &|tally| tally.total(|row| row.tokens).to_string());
        if named.iter().any(|(_, tally)| tally.cost.is_some()) {
            row("cost", &|tally| {
                tally.cost.map_or("–".into(), |cost| format!("{cost:.4}"))
            });
        }
        row("median, p95", &|tally| {
            format!(
                "{}, {}",
                text::duration(tally.latency_ms().0),
                text::duration(tally.latency_ms().1)
            )
        });
        row("Attempts", &|_| String::new());
        for attempts in named
            .iter()
            .flat_map(|(_, tally)| tally.histogram().into_keys())
            .collect::<std::collections::BTreeSet<_>>()
        {
            row(&format!("  {attempts}"), &|tally| {
                let count = tally.count(|row| row.attempts == attempts);
                format!("{} {count}", score::bar(share(count, tally.rows.len()), 10))
            });
        }
        let mut errors = HashMap::new();
        named
            .iter()
            .flat_map(|(_, tally)| &tally.paths)
            .for_each(|(path, count)| *errors.entry(path).or_default() += count);
        if !errors.is_empty() {
            row("Top error paths", &|_| String::new());
        }
        for (path, _) in score::top(&errors, PATHS_SHOWN) {
            row(
                &format!("  {}", text::clip(&readable(path), 40)),
                &|tally| tally.paths.get(path).unwrap_or(&0).to_string(),
            );
        }
        let mut fields: Vec<(&String, &(usize, usize))> = self
            .variants
            .iter()
            .take(1)
            .flat_map(|tally| &tally.fields)
            .collect();
        fields.sort_by(|(_, a), (_, b)| share(a.0, a.1).total_cmp(&share(b.0, b.1)));
        if !fields.is_empty() {
            row("Right by field", &|_| String::new());
        }
        for (path, _) in fields.into_iter().take(FIELDS_SHOWN) {
            row(
                &format!("  {}", text::clip(&readable(path), 40)),
                &|tally| {
                    tally
                        .fields
                        .get(path)
                        .map_or("–".into(), |(right, expected)| {
                            format!("{right}/{expected}")
                        })
                },
            );
        }
        let list = |ids: &[&str]| {
            let more = if ids.len() > CASES_NAMED {
                format!(" and {} more", ids.len() - CASES_NAMED)
            } else {
                String::new()
            };
            if ids.is_empty() {
                "none".into()
            } else {
                ids[..ids.len().min(CASES_NAMED)].join(", ") + &more
            }
        };
        let changes =
            self.comparisons().into_iter().map(|([name, against], Comparison { better, worse, in_common })| {
                format!(
                    "\n{name} against {against}, on {in_common} in common\n  better: {}\n  worse: {}\n",
                    list(&better),
                    list(&worse)
                )
            });
        format!(
            "{}Brackets hold 95% intervals.\n{}",
            table(&rows),
            changes.collect::<String>()
        )
    }

    fn json(&self) -> Value {
        let changes = self.comparisons().into_iter().map(
            |(
                [name, against],
                Comparison {
                    better,
                    worse,
                    in_common,
                },
            )| {
                json!({
                    "variant": name,
                    "against": against,
                    "better": better,
                    "worse": worse,
                    "in_common": in_common,
                })
            },
        );
        let named: Vec<Value> = self
            .named()
            .into_iter()
            .map(|(name, tally)| variant_json(&name, tally))
            .collect();
        let (baseline, variants) = named.split_at(self.baseline.len());
        json!({
            "variants": variants,
            "baseline": baseline,
            "changes": changes.collect::<Value>(),
            "incomplete": self.incomplete,
        })
    }

    /// The variants by name, with their rows in the order of the cases.
    fn ordered(&self) -> impl Iterator<Item = (String, Vec<&Row>)> {
        self.named()
            .into_iter()
            .skip(self.baseline.len())
            .map(|(name, tally)| (name, tally.ordered()))
    }

    fn junit(&self) -> String {
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
        for (name, rows) in self.ordered() {
            let name = escape_markup(&name);
            xml += &format!(
                "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{}\">\n",
                rows.len(),
                rows.iter().filter(|row| row.error.is_some()).count()
            );
            for row in rows {
                let kind = if row.effort == Effort::Failed {
                    row.outcome.to_string()
                } else {
                    "wrong".into()
                };
                let failure = row
                    .error
                    .as_ref()
                    .map(|error| {
                        format!(
                            "<failure type=\"{kind}\" message=\"{}\"/>",
                            escape_markup(error)
                        )
                    })
                    .unwrap_or_default();
                xml += &format!(
                    "    <testcase classname=\"{name}\" name=\"{}\" time=\"{:.3}\">{failure}</testcase>\n",
                    escape_markup(&row.id),
                    row.ms as f64 / 1000.0
                );
            }
            xml += "  </testsuite>\n";
        }
        if self.incomplete {
            xml += "  <testsuite name=\"reask\" tests=\"1\" errors=\"1\"><testcase name=\"every case ran\">";
            xml +=
                "<error message=\"some cases were not run; see stderr\"/></testcase></testsuite>\n";
        }
        xml + "</testsuites>\n"
    }

    fn csv(&self) -> String {
        // A spreadsheet would run a cell that starts like a formula.
        let as_text = |cell: &str| {
            format!(
                "{}{}",
                if cell
                    .trim_start()
                    .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
                    || cell.starts_with('\t')
                {
                    "'"
                } else {
                    ""
                },
                text::inert(cell)
            )
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        let _ = writer.write_record([
            "variant", "id", "outcome", "result", "correct", "calls", "tokens", "ms", "error",
            "change",
        ]);
        let comparisons = self.comparisons();
        for (name, rows) in self.ordered() {
            let mut changes = HashMap::new();
            if let Some((_, Comparison { better, worse, .. })) =
                comparisons.iter().find(|([own, _], _)| *own == name)
            {
                changes.extend(
                    better
                        .iter()
                        .map(|id| (*id, "better"))
                        .chain(worse.iter().map(|id| (*id, "worse"))),
                );
            }
            for row in rows {
                let (outcome, is_right) = (
                    row.outcome.to_string().replace(' ', "_"),
                    row.is_right
                        .map(|right| right.to_string())
                        .unwrap_or_default(),
                );
                let error = as_text(row.error.as_deref().unwrap_or_default());
                let _ = writer.write_record([
                    as_text(&name),
                    as_text(&row.id),
                    outcome,
                    row.effort.to_string(),
                    is_right,
                    row.calls.to_string(),
                    row.tokens.to_string(),
                    row.ms.to_string(),
                    error,
                    changes.get(&*row.id).copied().unwrap_or_default().into(),
                ]);
            }
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }
}

fn variant_json(name: &str, tally: &Tally) -> Value {
    let ([task, model, mode, strategy], cases, (right, expected)) =
        (&tally.variant, tally.rows.len(), tally.right());
    let mut variant = json!({"name": name, "task": task, "model": model, "mode": mode, "strategy": strategy, "cases": cases});
    let mut intervals = json!({"correct": (expected > 0).then(|| interval(right, expected))});
    for effort in Effort::ALL {
        variant[effort.to_string()] = tally.with_effort(effort).into();
        intervals[effort.to_string()] = json!(interval(tally.with_effort(effort), cases));
    }
    let rest = json!({
        "correct": right, "with_expect": expected, "intervals": intervals, "damaged": tally.damaged,
        "calls": tally.total(|row| row.calls.into()), "tokens": tally.total(|row| row.tokens), "cost": tally.cost,
        "latency_ms": {"median": tally.latency_ms().0, "p95": tally.latency_ms().1}, "attempts": tally.histogram(),
        "top_paths": score::top(&tally.paths, 20).into_iter().map(|(path, count)| json!({
            "path": path,
            "count": count,
        })).collect::<Value>(),
        "fields": tally.fields.iter().map(|(path, (right, expected))| json!({
            "path": path,
            "correct": right,
            "expected": expected,
        })).collect::<Value>(),
    });
    rest.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, value)| variant[key] = value.clone());
    variant
}
