//! Cases, read one at a time so that a file of any length fits in memory.

use super::{cannot_read, read_encoded, table, write_atomically};
use crate::error::{Error, Result, bail};
use crate::task::Case;
use crate::{limits, text};
use encoding_rs::Encoding;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// A case that cannot be read is an error of its own, and reading goes on after it.
pub type CaseStream = Box<dyn Iterator<Item = Result<Case>> + Send>;
pub(super) type Source = Box<dyn BufRead + Send>;

pub(super) const FIELDS: [&str; 4] = ["id", "input", "vars", "expect"];

/// JSON Lines, a JSON array, CSV, TSV, or a folder of text files.
pub fn open(path: &Path, encoding: &'static Encoding) -> Result<CaseStream> {
    if path.is_dir() {
        return from_folder(path, encoding);
    }
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .build(super::open(path)?);
    let mut source = BufReader::new(decoder);
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let start = source
        .fill_buf()
        .map_err(|error| cannot_read(path, &error))?;
    if start.starts_with(b"PK\x03\x04") {
        bail!(
            "{} is a workbook or an archive; save it as CSV UTF-8",
            path.display()
        );
    }
    let looks_like_json = matches!(start.trim_ascii_start().first(), None | Some(b'{' | b'['));
    match extension.as_str() {
        "json" | "jsonl" | "ndjson" => Ok(from_json(Box::new(source), path)),
        "csv" | "tsv" => table::read(Box::new(source), path),
        _ if looks_like_json => Ok(from_json(Box::new(source), path)),
        _ => table::read(Box::new(source), path),
    }
}

pub(super) fn at_line(
    path: &Path,
    line: impl std::fmt::Display,
    problem: impl std::fmt::Display,
) -> Error {
    Error::new(format!("{}, line {line}: {problem}", path.display()))
}

/// The decoder leaves this mark wherever bytes did not fit the encoding.
pub(super) fn require_decoded(text: &str) -> Result<(), &'static str> {
    let is_garbled = text.contains([char::REPLACEMENT_CHARACTER, '\0']);
    if is_garbled {
        Err(
            "the text is not in the expected encoding; save it as UTF-8, or pass --encoding (such as shift_jis)",
        )
    } else {
        Ok(())
    }
}

/// An array or a sequence of objects, however they are laid out in lines.
pub fn from_json(source: Source, path: &Path) -> CaseStream {
    let mut splitter = Splitter {
        bytes: source.bytes(),
        line: 1,
        held: None,
    };
    let (path, mut number) = (path.to_owned(), 0);
    Box::new(std::iter::from_fn(move || {
        let (line, text) = splitter.next_object()?;
        number += 1;
        Some(
            text.and_then(|text| parse_case(&text, number))
                .map_err(|problem| at_line(&path, line, problem)),
        )
    }))
}

struct Splitter {
    bytes: std::io::Bytes<Source>,
    line: usize,
    held: Option<u8>,
}

impl Splitter {
    /// The line and text of the next object. A broken one ends where the next line opens another.
    fn next_object(&mut self) -> Option<(usize, Result<String, String>)> {
        let (mut text, mut first_line) = (Vec::new(), self.line);
        let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
        while let Some(byte) = self.held.take().map(Ok).or_else(|| self.bytes.next()) {
            let byte = match byte {
                Ok(byte) => byte,
                Err(error) => {
                    self.bytes = (Box::new(std::io::empty()) as Source).bytes();
                    return Some((self.line, Err(error.to_string())));
                }
            };
            self.line += usize::from(byte == b'\n');
            if text.is_empty() && (byte.is_ascii_whitespace() || b"[],".contains(&byte)) {
                first_line = self.line;
                continue;
            }
            let follows_a_value = || {
                text.ends_with(b"\n")
                    && !matches!(text.trim_ascii_end().last(), Some(b'[' | b',' | b':'))
            };
            if byte == b'{' && follows_a_value() {
                self.held = Some(byte);
                break;
            }
            text.extend((text.len() <= limits::TEXT_BYTES).then_some(byte));
            match byte {
                b'\n' if in_string || depth == 0 => break,
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                b'{' if !in_string => depth += 1,
                b'}' if !in_string && depth <= 1 => break,
                b'}' if !in_string => depth -= 1,
                _ => {}
            }
        }
        if text.len() > limits::TEXT_BYTES {
            return Some((
                first_line,
                Err(format!(
                    "the case is larger than the limit of {} MB; split it",
                    limits::TEXT_BYTES >> 20
                )),
            ));
        }
        (!text.is_empty()).then(|| (first_line, Ok(String::from_utf8_lossy(&text).into_owned())))
    }
}

fn parse_case(text: &str, number: usize) -> Result<Case, String> {
    const FORM: &str = r#"write each case as {"input": "…"}"#;
    require_decoded(text)?;
    let value = crate::json::cleanup::strict(text).map_err(|fault| {
        format!("the case {}", fault.message).replace("the case expected", "expected")
    });
    let Value::Object(members) = value
        .map_err(|problem| {
            if text.starts_with('{') {
                problem
            } else {
                format!("this is not a case; {FORM}")
            }
        })?
        .value
    else {
        return Err(format!("this is not an object; {FORM}"));
    };
    let (mut case, mut has_input) = (
        Case {
            id: number.to_string(),
            ..Case::default()
        },
        false,
    );
    for (key, value) in members {
        match (key.trim().to_lowercase().as_str(), value) {
            ("id" | "vars", Value::Null) => {}
            ("id", Value::String(id)) => case.id = id,
            ("id", Value::Number(id)) => case.id = id.to_string(),
            ("input", Value::String(input)) => (case.input, has_input) = (input, true),
            ("vars", Value::Object(vars)) => case.vars = vars,
            ("expect", value) => case.expect = Some(value),
            (field @ ("id" | "input"), _) => {
                return Err(format!("`{field}` must be a string; put it in quotes"));
            }
            ("vars", _) => return Err("`vars` must be an object of names and values".into()),
            (other, _) => {
                return Err(format!(
                    "unknown key `{key}` (other values go under `vars`); {}",
                    text::suggest(other, &FIELDS)
                ));
            }
        }
    }
    if has_input {
        Ok(case)
    } else {
        Err(format!("`input` is missing; {FORM}"))
    }
}

fn from_folder(folder: &Path, encoding: &'static Encoding) -> Result<CaseStream> {
    let entries = std::fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))?;
    let is_case = |name: &str| {
        !name.starts_with(['.', '~'])
            && !["thumbs.db", "desktop.ini"].contains(&name.to_lowercase().as_str())
    };
    let mut paths: Vec<PathBuf> = entries
        .flatten()
        .filter(|entry| is_case(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .collect();
    paths.sort();
    Ok(Box::new(paths.into_iter().map(move |path| {
        let input = read_encoded(&path, encoding, limits::TEXT_BYTES)?.replace("\r\n", "\n");
        Ok(Case {
            id: path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            input,
            ..Case::default()
        })
    })))
}

/// Writes cases to a JSON Lines file. Each replaces the one with its id, or is added at the end.
pub fn save(path: &Path, cases: &[Case]) -> Result<()> {
    let source = if path.is_file() {
        super::read_text(path)?
    } else {
        String::new()
    };
    let mut lines: Vec<String> = source
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(String::from)
        .collect();
    let ids: Result<Vec<String>, String> = lines
        .iter()
        .zip(1..)
        .map(|(line, number)| parse_case(line, number).map(|case| case.id))
        .collect();
    let Some(ids) = ids.ok().filter(|_| {
        path.extension()
            .is_some_and(|extension| extension == "jsonl")
    }) else {
        bail!(
            "cases can be saved only to a .jsonl file of one case a line, and {} is not one; edit it by hand",
            path.display()
        );
    };
    for case in cases {
        let line = serde_json::to_string(case).unwrap_or_default();
        match ids.iter().position(|id| *id == case.id) {
            Some(index) => lines[index] = line,
            None => lines.push(line),
        }
    }
    write_atomically(path, &(lines.join("\n") + "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, bytes: &[u8], encoding: &'static Encoding) -> Vec<Result<Case, String>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let cases = open(&folder.path().join(name), encoding)
            .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        cases
            .map(|case| case.map_err(|error| error.message.rsplit(name).next().unwrap().into()))
            .collect()
    }

    #[test]
    fn files_as_people_save_them_give_the_same_cases() {
        let jsonl = "{\"id\": \"a\", \"input\": \"見積, \\\"至急\\\"\\n二行目\", \"vars\": {\"day\": \"2026-03-02\", \"limit\": 50}, \"expect\": {\"n\": 1}}\n{\"id\": \"b\", \"input\": \"\"}\n";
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
    fn an_ambiguous_table_is_refused_by_cause() {
        for (table, words) in [
            ("a,b\n1,2\n", "no column is named `input`"),
            ("id,input\n1,x,y\n", "line 2: has 3 cells"),
            ("input,Input\n", "twice"),
            ("input;n\nx;1.200\n", "thousands or decimals"),
            ("input,n\nx,\"1,200\"\n", "thousands or decimals"),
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
