//! Quantises a model's weights to eight bits, once, into a file that later runs load.

use candle_core::quantized::{GgmlDType, QMatMul, QTensor, gguf_file};
use candle_core::safetensors::BufferedSafetensors;
use candle_core::{Device, Error, Result, Tensor, bail};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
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
        let bytes = fs::read(&file).map_err(|error| Error::from(error).with_path(&file))?;
        let source = BufferedSafetensors::new(bytes)?;
        for (name, _) in source.tensors() {
            if !go_on(tensors.len()) {
                bail!("cancelled");
            }
            let tensor = source.load(&name, &Device::Cpu)?;
            tensors.push((name, QTensor::quantize(&tensor, stored_type(&tensor))?));
        }
    }

    // Only a whole file takes the target's name, since later runs trust whatever has it.
    let parent = target.parent().unwrap_or(folder);
    fs::create_dir_all(parent)?;
    let temporary = NamedTempFile::new_in(parent)?;
    write_gguf(temporary.as_file(), &tensors)?;
    temporary.persist(target).map_err(io::Error::from)?;
    Ok(())
}

/// Only a matrix whose rows divide into whole blocks can be quantised.
fn stored_type(tensor: &Tensor) -> GgmlDType {
    match tensor.dims() {
        [_, columns] if columns.is_multiple_of(GgmlDType::Q8_0.block_size()) => GgmlDType::Q8_0,
        _ => GgmlDType::F32,
    }
}

fn write_gguf(file: &File, tensors: &[(String, QTensor)]) -> Result<()> {
    let borrowed: Vec<_> = tensors
        .iter()
        .map(|(name, tensor)| (name.as_str(), tensor))
        .collect();
    let mut writer = BufWriter::new(file);
    gguf_file::write(&mut writer, &[], &borrowed)?;
    writer.flush()?;
    file.sync_all()?;
    Ok(())
}

/// A file that [`quantise`] wrote. Tensors go by their Hugging Face names, less `.weight`.
pub struct QuantisedFile {
    file: File,
    content: gguf_file::Content,
}

impl QuantisedFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let content = gguf_file::Content::read(&mut BufReader::new(&file))?;
        Ok(Self { file, content })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.info(name).is_some()
    }

    pub fn row_count(&self, name: &str) -> Option<usize> {
        self.info(name)?.shape.dims().first().copied()
    }

    pub fn matrix(&self, name: &str) -> Result<QMatMul> {
        QMatMul::from_qtensor(self.tensor(name)?)
    }

    pub fn vector(&self, name: &str) -> Result<Vec<f32>> {
        self.tensor(name)?.dequantize(&Device::Cpu)?.to_vec1()
    }

    fn info(&self, name: &str) -> Option<&gguf_file::TensorInfo> {
        self.content.tensor_infos.get(&format!("{name}.weight"))
    }

    fn tensor(&self, name: &str) -> Result<QTensor> {
        let name = format!("{name}.weight");
        self.content.tensor(&mut &self.file, &name, &Device::Cpu)
    }
}
