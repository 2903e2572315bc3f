//! Cases, read one at a time so that a file of any length fits in memory.

mod answers;
mod cell;
mod columns;
mod folder;
mod json;
mod number_format;
mod quotes;
mod reading;
mod sheet;
mod splitter;
mod table;
mod workbook;
mod writing;

pub use answers::{is_answer_name, unscored_columns};
pub use cell::{loose_value, starts_like_container, starts_like_formula};
pub use json::{parse_case, read as from_json};
pub use quotes::{CellPadding, cell_spans};
pub use reading::{CaseOptions, CaseStream};
pub use splitter::Splitter;
pub use table::TableReader;
pub use workbook::is_workbook;
pub use writing::{require_savable, require_savable_name, save, to_lines};

use super::cannot_read;
use crate::error::Result;
use encoding_rs::Encoding;
use reading::DecodedText;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// JSON Lines, a JSON array, CSV, TSV, a workbook, or a folder of text files.
pub fn open(path: &Path, options: &CaseOptions<'_>) -> Result<CaseStream> {
    if path.is_dir() {
        return folder::read(path, options.encoding);
    }
    if is_workbook(path) {
        return workbook::read(path, options);
    }
    let mut source = decode(path, options.encoding)?;
    let start = source
        .fill_buf()
        .map_err(|error| cannot_read(path, &error))?;
    if is_json(path, start) {
        Ok(json::read(source, path, options.folder_of(path)))
    } else {
        table::read(source, path, options)
    }
}

fn decode(path: &Path, encoding: &'static Encoding) -> Result<DecodedText> {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .build(super::open(path)?);
    Ok(Box::new(BufReader::new(decoder)))
}

/// By the file's extension, or else by how its text starts.
pub fn is_json(path: &Path, start: &[u8]) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    match extension.to_lowercase().as_str() {
        "json" | "jsonl" | "ndjson" => true,
        "csv" | "tsv" => false,
        _ => matches!(start.trim_ascii_start().first(), None | Some(b'{' | b'[')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Case;
    use serde_json::Value;

    fn read(name: &str, bytes: &[u8], encoding: &'static Encoding) -> Vec<Result<Case, String>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let options = CaseOptions {
            encoding,
            sheet: None,
            vars_in_use: &|| Ok(["n".into(), "day".into()].into()),
            folder: None,
        };
        let cases = open(&folder.path().join(name), &options)
            .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        cases
            .map(|case| case.map_err(|error| error.message.rsplit(name).next().unwrap().into()))
            .collect()
    }

    #[test]
    fn files_as_people_save_them_give_the_same_cases() {
        let jsonl = "{\"id\": \"a\", \"input\": \"見積, \\\"至急\\\"\\n二行目\", \"vars\": {\"day\": \"2026-03-02\", \"limit\": 50}, \"expect\": {\"n\": 1}}\n{\"id\": \"b\", \"input\": \"\", \"blank\": [\"day\", \"limit\"]}\n";
        let clean = read("c.jsonl", jsonl.as_bytes(), encoding_rs::UTF_8);
        assert_eq!(clean.iter().flatten().count(), 2);
        let csv = "id,input,day,limit,expect\na,\"見積, \"\"至急\"\"\n二行目\",2026-03-02,50,\"{\"\"n\"\": 1}\"\nb,,,,\n";
        let separated = |mark: &str| csv.replace(", ", "@").replace(',', mark).replace('@', ", ");
        let values: Vec<Value> = jsonl.lines().map(|line| line.parse().unwrap()).collect();
        let utf16: Vec<u8> = format!("\u{feff}{}", separated("\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (name, bytes) in [
            (
                "c.jsonl",
                format!("\u{feff}\r\n{}", jsonl.replace('\n', "\r\n\r\n")).into_bytes(),
            ),
            ("c.json", format!("{:#}", Value::from(values)).into_bytes()),
            ("c.csv", csv.into()),
            (
                "c.CSV",
                format!("\u{feff}{}", csv.replace('\n', "\r\n")).into_bytes(),
            ),
            (
                "c.csv",
                format!(
                    "sep=;\nMy cases;;\n;;;;\n\n{};;;;\n",
                    separated(";").replace("id;input;day", " ID ;Input;Day")
                )
                .into_bytes(),
            ),
            ("c.csv", csv.replace("2026-03-02", "2026/3/2").into_bytes()),
            ("c.txt", utf16),
        ] {
            assert_eq!(
                read(name, &bytes, encoding_rs::UTF_8),
                clean,
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
        let shift_jis = encoding_rs::SHIFT_JIS.encode(csv).0;
        assert_eq!(read("c.csv", &shift_jis, encoding_rs::SHIFT_JIS), clean);
        assert!(
            read("c.csv", &shift_jis, encoding_rs::UTF_8)[0]
                .as_ref()
                .unwrap_err()
                .starts_with(", line 2: the text is not in the expected encoding")
        );
    }

    #[test]
    fn a_space_after_each_separator_is_no_part_of_a_cell() {
        let case = |table: &str| read("c.csv", table.as_bytes(), encoding_rs::UTF_8).remove(0);
        for (table, input) in [
            ("id, input\na, x\n", "x"),
            ("id; input; n\na; \"x; y\"; 1\n", "x; y"),
            ("id, input\na,   x\n", "  x"),
            ("id,input\na, x\n", " x"),
        ] {
            assert_eq!(case(table).unwrap().input, input, "{table}");
        }
    }

    #[test]
    fn a_bad_case_names_its_line_and_the_rest_are_read() {
        let cases = read(
            "c.jsonl",
            b"{\"input\": \"a\"\n{\"inptu\": \"b\"}\n{\"input\": \"c\nnope\n{\"input\": \"d\"}",
            encoding_rs::UTF_8,
        );
        let shown: Vec<String> = cases
            .into_iter()
            .map(|case| case.map_or_else(|error| error[..9].into(), |case| case.input))
            .collect();
        assert_eq!(
            shown,
            [", line 1:", ", line 2:", ", line 3:", ", line 4:", "d"]
        );
    }

    #[test]
    fn a_stray_quote_is_named_and_the_rows_after_it_are_read() {
        for rows in [
            "a\t\"Best, she said\nb\tThe 5\" lid\n",
            "a\t\"Best, she said\nb\tIt is 5\"\n",
            "a\t\"Great\" is not the word\r\n",
        ] {
            let table = format!("id\tinput\n{rows}c\tA 5\" lid\nd\t\"x\"\"y\"\n");
            let mut cases = read("c.tsv", table.as_bytes(), encoding_rs::UTF_8);
            let error = cases.remove(0).unwrap_err();
            assert!(error.starts_with(", line 2: a quote"), "{error}");
            let inputs: Vec<String> = cases.into_iter().map(|case| case.unwrap().input).collect();
            assert_eq!(inputs, ["A 5\" lid", "x\"y"]);
        }
    }

    #[test]
    fn a_case_that_the_saver_has_not_seen_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("c.jsonl");
        let theirs = "{\"id\": \"a\", \"input\": \"theirs\"}\n";
        std::fs::write(&path, theirs).unwrap();
        let mine = Case {
            id: "a".into(),
            ..Case::of("mine")
        };
        let error = save(&path, &[mine], &[]).unwrap_err();
        assert!(error.message.contains("has a case `a`"), "{error}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), theirs);
    }

    #[test]
    fn an_ambiguous_table_is_refused_by_cause() {
        for (table, words) in [
            ("a,b\n1,2\n", "no column is named `input`"),
            ("id,input\n1,x,y\n", "line 2: has 3 cells"),
            ("input,Input\n", "twice"),
            ("input;n\nx;1.200\n", "thousands or decimals"),
            ("input,n\nx,\"1,200\"\n", "thousands or decimals"),
            ("input,n\nx,#DIV/0!\n", "holds the error"),
            ("id,input,n\nTotal,,9\n", "totals"),
            ("input,day\nx,3/4/2026\n", "day or the month"),
            ("id,input\n1,\"x\n2,y\n", "never closed"),
        ] {
            let error = read("c.csv", table.as_bytes(), encoding_rs::UTF_8)
                .remove(0)
                .unwrap_err();
            assert!(error.contains(words), "{table}: {error}");
        }
    }
}
