//! Where tapped runs go: to history as they grow, and to `--out` once they are over.

use super::warnings::TapWarnings;
use crate::error::Result;
use crate::files::cannot_write;
use crate::history::Recorder;
use crate::repair::Run;
use crate::wording::phrase;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub struct TapStore {
    recorder: Recorder,
    out: Option<OutFile>,
}

struct OutFile {
    path: PathBuf,
    file: File,
    /// Its last line has no end, so the next would run into it.
    is_mid_line: bool,
}

impl TapStore {
    pub fn open(recorder: Recorder, out: Option<PathBuf>) -> Result<Self> {
        let out = out.map(OutFile::open).transpose()?;
        Ok(Self { recorder, out })
    }

    /// `row` is the run's place in history, once it has one.
    pub fn update(&mut self, run: &Run, row: &mut Option<i64>, warnings: &mut TapWarnings) {
        if let Err(error) = self.recorder.store_growing(run, row) {
            warnings.add(phrase!("runs are not going to history: {error}", error));
        }
    }

    pub fn close(&mut self, run: &Run, warnings: &mut TapWarnings) {
        if let Some(out) = &mut self.out
            && let Err(error) = out.append(run)
        {
            let error = cannot_write(&out.path, &error);
            warnings.add(phrase!("runs are missing from --out: {error}", error));
        }
    }
}

impl OutFile {
    fn open(path: PathBuf) -> Result<Self> {
        let mut options = OpenOptions::new();
        // Inputs may hold personal data.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.append(true).create(true).open(&path);
        Ok(Self {
            file: file.map_err(|error| cannot_write(&path, &error))?,
            is_mid_line: path.is_file() && last_byte(&path).is_ok_and(|byte| byte != b'\n'),
            path,
        })
    }

    fn append(&mut self, run: &Run) -> io::Result<()> {
        let start = if self.is_mid_line { "\n" } else { "" };
        let line = format!("{start}{}\n", run.to_json());
        let written = self.file.write_all(line.as_bytes());
        self.is_mid_line = written.is_err();
        written
    }
}

fn last_byte(path: &Path) -> io::Result<u8> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::End(-1))?;
    let mut byte = [0];
    file.read_exact(&mut byte)?;
    Ok(u8::from_ne_bytes(byte))
}
