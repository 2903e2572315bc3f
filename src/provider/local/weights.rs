//! Quantises a model's weights to eight bits, once, into a file that later runs load.

use candle_core::quantized::{GgmlDType, QTensor, gguf_file};
use candle_core::safetensors::BufferedSafetensors;
use candle_core::{Device, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

pub const INDEX: &str = "model.safetensors.index.json";

/// The weight files that an index names, or the one of a model that has no index.
pub fn file_names(index: Option<&Value>) -> BTreeSet<String> {
    let Some(index) = index else {
        return ["model.safetensors".into()].into();
    };
    let names = index["weight_map"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, name)| name.as_str());
    names
        .filter(|name| name.ends_with(".safetensors") && !name.contains(['/', '\\', ':']))
        .map(String::from)
        .collect()
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let index: Option<Value> = std::fs::read(folder.join(INDEX))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    file_names(index.as_ref())
        .into_iter()
        .map(|name| folder.join(name))
        .collect()
}

/// Changes when the weights in a user's folder do.
pub fn fingerprint(folder: &Path) -> String {
    let stamp = |file: &PathBuf| {
        format!(
            "{:?}",
            (
                file.canonicalize().ok(),
                file.metadata()
                    .ok()
                    .map(|metadata| (metadata.len(), metadata.modified().ok()))
            )
        )
    };
    crate::text::hex(&Sha256::digest(files(folder).iter().map(stamp).collect::<String>())[..8])
}

/// `go_on` is asked before each tensor, and returns false to cancel.
pub fn quantise(folder: &Path, target: &Path, go_on: &dyn Fn(usize) -> bool) -> Result<()> {
    let mut tensors = Vec::new();
    for file in files(folder) {
        let source = BufferedSafetensors::new(
            std::fs::read(&file)
                .map_err(|error| candle_core::Error::from(error).with_path(&file))?,
        )?;
        for (name, _) in source.tensors() {
            if !go_on(tensors.len()) {
                candle_core::bail!("cancelled");
            }
            let tensor = source.load(&name, &Device::Cpu)?;
            let fits_blocks = matches!(tensor.dims(), [_, columns] if columns % GgmlDType::Q8_0.block_size() == 0);
            tensors.push((
                name,
                QTensor::quantize(
                    &tensor,
                    if fits_blocks {
                        GgmlDType::Q8_0
                    } else {
                        GgmlDType::F32
                    },
                )?,
            ));
        }
    }
    let parent = target.parent().unwrap_or(folder);
    std::fs::create_dir_all(parent)?;
    let file = tempfile::NamedTempFile::new_in(parent)?;
    let mut writer = std::io::BufWriter::new(file.as_file());
    gguf_file::write(
        &mut writer,
        &[],
        &tensors
            .iter()
            .map(|(name, tensor)| (name.as_str(), tensor))
            .collect::<Vec<_>>(),
    )?;
    writer.flush()?;
    drop(writer);
    file.as_file().sync_all()?;
    file.persist(target).map_err(std::io::Error::from)?;
    Ok(())
}
