//! Quantises a model's weights to eight bits, once, into a file that later runs load.

use super::gguf::{self, GgufFile, NamedTensor};
use super::matrix::{self, BLOCK_LENGTH, Entries, Matrix};
use crate::error::{Error, Result, bail};
use crate::files::in_file;
use half::{bf16, f16};
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::NamedTempFile;

/// Says which file holds each tensor, in a model that has several.
pub const INDEX: &str = "model.safetensors.index.json";

/// The weight files that an index names, or the one of a model that has no index.
pub fn file_names(index: Option<&Value>) -> BTreeSet<String> {
    let Some(index) = index else {
        return BTreeSet::from(["model.safetensors".into()]);
    };
    let Some(file_by_tensor) = index["weight_map"].as_object() else {
        return BTreeSet::new();
    };
    file_by_tensor
        .values()
        .filter_map(Value::as_str)
        .filter(|name| is_weight_file(name))
        .map(String::from)
        .collect()
}

/// An index may be a stranger's, so no name in it may lead out of the model's folder.
pub fn is_weight_file(name: &str) -> bool {
    name.ends_with(".safetensors") && !name.contains(['/', '\\', ':'])
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    file_names(read_index(folder).as_ref())
        .into_iter()
        .map(|name| folder.join(name))
        .collect()
}

fn read_index(folder: &Path) -> Option<Value> {
    let bytes = fs::read(folder.join(INDEX)).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// Changes when the weights in a user's folder do.
pub fn fingerprint(folder: &Path) -> String {
    let mut hasher = Sha256::new();
    for file in files(folder) {
        let path = file.canonicalize().ok();
        let metadata = file.metadata().ok();
        let version = metadata.map(|metadata| (metadata.len(), metadata.modified().ok()));
        hasher.update(format!("({path:?}, {version:?})"));
    }
    crate::text::hex(&hasher.finalize()[..8])
}

/// Before each tensor, `go_on` is told how many are done, and returns false to cancel.
pub fn quantise(folder: &Path, target: &Path, go_on: &dyn Fn(usize) -> bool) -> Result<()> {
    let mut tensors = Vec::new();
    for file in files(folder) {
        let bytes = fs::read(&file).map_err(|error| in_file(&file, error))?;
        let source = SafeTensors::deserialize(&bytes).map_err(|error| in_file(&file, error))?;
        for (name, tensor) in source.tensors() {
            if !go_on(tensors.len()) {
                bail!("cancelled");
            }
            tensors.push(NamedTensor {
                entries: entries(&tensor).map_err(|error| in_file(&file, error))?,
                shape: tensor.shape().into(),
                name,
            });
        }
    }
    write_whole(target, &tensors).map_err(|error| in_file(target, error))
}

/// Only a whole file takes the target's name, since later runs trust whatever has it.
fn write_whole(target: &Path, tensors: &[NamedTensor]) -> io::Result<()> {
    let parent = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let temporary = NamedTempFile::new_in(parent)?;
    gguf::write(temporary.as_file(), tensors)?;
    temporary.persist(target)?;
    Ok(())
}

fn entries(tensor: &TensorView<'_>) -> Result<Entries> {
    let data = tensor.data();
    let values = match tensor.dtype() {
        Dtype::F32 => floats(data, f32::from_le_bytes),
        Dtype::F16 => floats(data, |bytes| f16::from_le_bytes(bytes).to_f32()),
        Dtype::BF16 => floats(data, |bytes| bf16::from_le_bytes(bytes).to_f32()),
        Dtype::F64 => floats(data, |bytes| f64::from_le_bytes(bytes) as f32),
        other => bail!(
            "it has weights of type {other}; choose a model that is not quantised",
            other = format!("{other:?}")
        ),
    };
    // Only a matrix whose rows divide into whole blocks can be quantised.
    match tensor.shape() {
        [_, columns] if columns.is_multiple_of(BLOCK_LENGTH) => {
            Ok(Entries::Quantised(matrix::quantised(&values)))
        }
        _ => Ok(Entries::Exact(values)),
    }
}

fn floats<const N: usize>(data: &[u8], read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    let (values, _) = data.as_chunks();
    values.iter().copied().map(read).collect()
}

/// A file that [`quantise`] wrote. Tensors go by their Hugging Face names, less `.weight`.
pub struct QuantisedFile(GgufFile);

impl QuantisedFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = GgufFile::open(path).map_err(|error| in_file(path, error))?;
        Ok(Self(file))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&format!("{name}.weight"))
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let matrix = self.0.matrix(&format!("{name}.weight"));
        matrix.map_err(|error| Error::new(error.to_string()))
    }

    pub fn vector(&self, name: &str) -> Result<Vec<f32>> {
        self.matrix(name)?.row(0)
    }
}
