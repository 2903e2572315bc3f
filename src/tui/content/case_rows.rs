//! A case as one row of the list.

use super::case_preview::{answer, on_one_line};
use crate::text::{clip, width};
use crate::tui::parts::{CaseBoard, CaseChange, CaseGrade, CaseResult};
use crate::wording::{marked, tr, translated};

const ID_CHARS: usize = 20;
const STATUS_COLUMNS: usize = 12;
const CHANGE_COLUMNS: usize = 10;
/// The rest of a wide row is for the answer.
const INPUT_CHARS: usize = 60;

pub fn all(board: &CaseBoard) -> String {
    of(board, board.rows()).join("\n")
}

/// With their columns in line.
pub fn of(board: &CaseBoard, cases: &[usize]) -> Vec<String> {
    let id = |case: usize| on_one_line(&board.cases()[case].id, ID_CHARS);
    let widest_id = cases.iter().map(|case| width(&id(*case))).max();
    let mut rows = Vec::new();
    for &case in cases {
        let result = board.result(case);
        let mut row = format!("{} ", symbol(result));
        row += &padded(&id(case), widest_id.unwrap_or(0) + 2);
        if board.baseline().is_some() {
            row += &padded(
                translated(board.change(case).map_or("", change_name)),
                CHANGE_COLUMNS,
            );
        }
        row += &padded(&result.map(status).unwrap_or_default(), STATUS_COLUMNS);
        row += &on_one_line(&board.cases()[case].input, INPUT_CHARS);
        if let Some(run) = board.run(case) {
            row += &format!(" → {}", clip(&answer(run), 3 * INPUT_CHARS));
        }
        rows.push(row);
    }
    rows
}

pub fn symbol(result: Option<&CaseResult>) -> char {
    result.map_or('·', CaseResult::symbol)
}

pub fn padded(text: &str, columns: usize) -> String {
    let gap = columns.saturating_sub(width(text)).max(1);
    format!("{text}{}", " ".repeat(gap))
}

fn change_name(change: CaseChange) -> &'static str {
    match change {
        CaseChange::Fixed => marked!("▲ fixed"),
        CaseChange::Broken => marked!("▼ broken"),
        CaseChange::Easier => marked!("△ easier"),
        CaseChange::Harder => marked!("▽ harder"),
    }
}

fn status(result: &CaseResult) -> String {
    let grade = match result.grade {
        CaseGrade::Right => tr!("right"),
        CaseGrade::Wrong => tr!("wrong ×{fields}", fields = result.wrong_fields.len()),
        CaseGrade::Unlabelled if result.doubts > 0 => {
            tr!("no label ?{doubts}", doubts = result.doubts)
        }
        CaseGrade::Unlabelled => tr!("no label"),
        CaseGrade::Failed => tr!("failed"),
    };
    if result.is_damaged {
        tr!("{grade} ⚠ damage", grade)
    } else {
        grade
    }
}
