//! The cases screen: a grid of results, the bars, the top paths, and the list.

use super::{draw_scrolled, frame_block, span};
use crate::score::tally::Tally;
use crate::score::{self, Effort, share};
use crate::tui::app::cases::Filter;
use crate::tui::app::{App, Target};
use crate::tui::theme;
use crate::tui::widget::text_view::Look;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

const GRID_ROWS: usize = 3;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let (cases, all) = (&app.cases, &app.workspace.cases);
    let per_row = usize::from(area.width.saturating_sub(3) / 2).max(1);
    // A grid too large for its rows follows the results as they come.
    let skipped = cases
        .tally
        .rows
        .len()
        .div_ceil(per_row)
        .saturating_sub(GRID_ROWS);
    let cell = |case| {
        let glyph = format!(" {}", cases.glyph_of(case));
        span(&glyph, theme::of_mark(&glyph))
    };
    let grid: Vec<Line<'_>> = all
        .chunks(per_row)
        .skip(skipped)
        .take(GRID_ROWS)
        .map(|row| row.iter().map(cell).collect())
        .collect();
    let summary_height = if area.height > 14 { 7 } else { 0 };
    let [top, summary, list] = Layout::vertical([
        Constraint::Length(grid.len() as u16 + 2),
        Constraint::Length(summary_height),
        Constraint::Fill(1),
    ])
    .areas(area);
    let [bars, paths] =
        Layout::horizontal([Constraint::Length(47), Constraint::Fill(1)]).areas(summary);
    let titled = |title: &str, is_focused: bool| {
        frame_block(is_focused).title(span(
            &format!(" {title} "),
            theme::STRONG.remove_modifier(ratatui::style::Modifier::DIM),
        ))
    };
    let progress = format!(
        "{} of {} run{}",
        all.iter()
            .filter(|case| cases.glyph_of(case) != '·')
            .count(),
        all.len(),
        if cases.running.is_some() {
            ", running…"
        } else {
            ""
        }
    );
    frame.render_widget(Paragraph::new(grid).block(titled(&progress, false)), top);
    let title = if cases.before.is_some() {
        "Results, against before the last edit"
    } else {
        "Results"
    };
    frame.render_widget(
        Paragraph::new(result_lines(&cases.tally, cases.before.as_ref()))
            .block(titled(title, false)),
        bars,
    );
    let top_paths = score::top(&cases.tally.paths, 5)
        .into_iter()
        .map(|(path, count)| {
            Line::from(span(
                &format!("{count:>4} {}", score::readable(&path)),
                theme::PLAIN,
            ))
        });
    frame.render_widget(
        Paragraph::new(top_paths.collect::<Vec<_>>()).block(titled("Top error paths", false)),
        paths,
    );
    let block = titled(
        &match &cases.filter {
            Filter::All => "Cases".into(),
            Filter::Failures => "Cases that failed or are wrong".into(),
            Filter::Path(path) => format!("Cases with an error at {}", score::readable(path)),
        },
        true,
    );
    let inner = block.inner(list);
    frame.render_widget(block, list);
    draw_scrolled(
        frame,
        &mut app.cases.list,
        inner,
        Look {
            has_signs: true,
            ..Look::default()
        },
    );
    app.targets.push((inner, Target::CaseList));
}

fn result_lines(tally: &Tally, before: Option<&Tally>) -> Vec<Line<'static>> {
    let counts = |tally: &Tally| {
        Effort::ALL
            .map(|effort| (tally.with_effort(effort), tally.rows.len()))
            .into_iter()
            .chain([tally.right()])
            .collect::<Vec<_>>()
    };
    let labels = [
        "✓ first try",
        "~ after cleanup",
        "↻ after repair",
        "✗ failed",
        "  right (⚠ not)",
    ];
    let earlier = before.map(counts);
    let line = |(index, (count, total)): (usize, (usize, usize))| {
        let was = earlier
            .as_ref()
            .map(|earlier| format!("  was {}", earlier[index].0))
            .unwrap_or_default();
        Line::from(span(
            &format!(
                " {:<16}{} {count}/{total}{was}",
                labels[index],
                score::bar(share(count, total), 12)
            ),
            theme::of_mark(labels[index]),
        ))
    };
    counts(tally).into_iter().enumerate().map(line).collect()
}
