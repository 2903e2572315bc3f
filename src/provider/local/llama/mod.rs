//! The Llama architecture. candle does the quantised products, which are nearly all of the work;
//! the rest is plain loops, which saves building candle-transformers and its hundred other models.

use candle_core::quantized::{QMatMul, gguf_file};
use candle_core::{Device, Module, Result, Tensor, bail};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

/// The part of `config.json` that the weights do not show.
#[derive(Debug, Deserialize)]
pub struct Shape {
    model_type: String,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rms_norm_eps: f32,
    rope_theta: Option<f32>,
    #[serde(default, alias = "rope_parameters")]
    rope_scaling: Value,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    pub max_position_embeddings: usize,
}

impl Shape {
    pub fn require_llama(&self) -> Result<()> {
        if self.model_type != "llama" || self.attention_bias || self.mlp_bias {
            bail!(
                "it is a `{}` model, and only plain Llama is built in; run it with Ollama or llama.cpp",
                self.model_type
            );
        }
        let kv_heads = self.num_key_value_heads.unwrap_or(self.num_attention_heads);
        if kv_heads == 0
            || self.num_attention_heads < kv_heads
            || !self.num_attention_heads.is_multiple_of(kv_heads)
            || self.head_size() < 2
        {
            bail!("its config.json has impossible head counts");
        }
        self.frequencies().map(drop)
    }

    fn head_size(&self) -> usize {
        self.head_dim
            .unwrap_or(self.hidden_size / self.num_attention_heads.max(1))
    }

    /// The rotary embedding's angle per position, for each pair of a head's features.
    fn frequencies(&self) -> Result<Vec<f32>> {
        let setting = |name: &str| self.rope_scaling[name].as_f64().map(|value| value as f32);
        let (size, theta) = (
            self.head_size(),
            self.rope_theta
                .or(setting("rope_theta"))
                .unwrap_or(10_000.0),
        );
        let plain = (0..size / 2).map(|pair| theta.powf(-2.0 * pair as f32 / size as f32));
        let [factor, low, high, context] = [
            "factor",
            "low_freq_factor",
            "high_freq_factor",
            "original_max_position_embeddings",
        ]
        .map(|name| setting(name).unwrap_or(1.0));
        match self.rope_scaling["rope_type"]
            .as_str()
            .or(self.rope_scaling["type"].as_str())
        {
            None | Some("default") => Ok(plain.collect()),
            Some("llama3") => {
                let kept = |frequency: f32| {
                    ((context * frequency / std::f32::consts::TAU - low) / (high - low))
                        .clamp(0.0, 1.0)
                };
                Ok(plain
                    .map(|frequency| {
                        frequency * (kept(frequency) + (1.0 - kept(frequency)) / factor)
                    })
                    .collect())
            }
            Some(other) => {
                bail!("its `{other}` rope scaling is not built in; run it with Ollama or llama.cpp")
            }
        }
    }
}

struct Layer {
    norms: [Vec<f32>; 2],
    /// Query, key, value and output.
    attention: [QMatMul; 4],
    /// Gate, up and down.
    mlp: [QMatMul; 3],
    /// One row for each position read so far.
    keys: Vec<f32>,
    values: Vec<f32>,
}

pub struct Llama {
    pub shape: Shape,
    frequencies: Vec<f32>,
    embedding: QMatMul,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    head: QMatMul,
    /// The tokens whose keys and values are held.
    tokens: Vec<u32>,
}

impl Llama {
    pub fn load(shape: Shape, path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path)?;
        let content = gguf_file::Content::read(&mut std::io::BufReader::new(&file))?;
        let tensor =
            |name: &str| content.tensor(&mut &file, &format!("{name}.weight"), &Device::Cpu);
        let matrix = |name: &str| QMatMul::from_qtensor(tensor(name)?);
        let vector = |name: &str| tensor(name)?.dequantize(&Device::Cpu)?.to_vec1::<f32>();
        let layer = |index: usize| {
            let (matrix, vector) = (
                |name: &str| matrix(&format!("model.layers.{index}.{name}_proj")),
                |name: &str| vector(&format!("model.layers.{index}.{name}_layernorm")),
            );
            Ok(Layer {
                norms: [vector("input")?, vector("post_attention")?],
                attention: [
                    matrix("self_attn.q")?,
                    matrix("self_attn.k")?,
                    matrix("self_attn.v")?,
                    matrix("self_attn.o")?,
                ],
                mlp: [matrix("mlp.gate")?, matrix("mlp.up")?, matrix("mlp.down")?],
                keys: Vec::new(),
                values: Vec::new(),
            })
        };
        let embedding = matrix("model.embed_tokens")?;
        let head = if content.tensor_infos.contains_key("lm_head.weight") {
            matrix("lm_head")?
        } else {
            embedding.clone()
        };
        let (layers, norm) = (
            (0..shape.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            vector("model.norm")?,
        );
        let width = |name: &str| {
            content
                .tensor_infos
                .get(&format!("model.layers.0.self_attn.{name}_proj.weight"))
                .and_then(|info| info.shape.dims().first().copied())
        };
        let kv_width = shape
            .num_key_value_heads
            .unwrap_or(shape.num_attention_heads)
            * shape.head_size();
        if norm.len() != shape.hidden_size
            || [width("q"), width("k"), width("v")]
                != [
                    shape.num_attention_heads * shape.head_size(),
                    kv_width,
                    kv_width,
                ]
                .map(Some)
        {
            bail!("its config.json does not match its weights");
        }
        Ok(Self {
            frequencies: shape.frequencies()?,
            shape,
            embedding,
            layers,
            norm,
            head,
            tokens: Vec::new(),
        })
    }

    /// Forgets what `prompt` does not begin with, and returns how many tokens need no reading again.
    /// A repair shares most of its prompt with the attempt before.
    pub fn rewind_to(&mut self, prompt: &[u32]) -> usize {
        let shared = self
            .tokens
            .iter()
            .zip(prompt)
            .take_while(|(a, b)| a == b)
            .count()
            .min(prompt.len().saturating_sub(1));
        let width = self
            .shape
            .num_key_value_heads
            .unwrap_or(self.shape.num_attention_heads)
            * self.shape.head_size();
        for layer in &mut self.layers {
            layer.keys.truncate(shared * width);
            layer.values.truncate(shared * width);
        }
        self.tokens.truncate(shared);
        shared
    }

    /// Reads more tokens, and returns the scores for the one after them.
    pub fn read(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let (rows, start, epsilon, head_size) = (
            tokens.len(),
            self.tokens.len(),
            self.shape.rms_norm_eps,
            self.shape.head_size(),
        );
        let input = |values: Vec<f32>| Tensor::from_vec(values, (rows, ()), &Device::Cpu);
        let apply = |matrix: &QMatMul, input: &Tensor| {
            matrix.forward(input)?.flatten_all()?.to_vec1::<f32>()
        };
        let add = |state: &mut [f32], change: Vec<f32>| {
            state
                .iter_mut()
                .zip(change)
                .for_each(|(value, change)| *value += change)
        };
        let turns: Vec<(f32, f32)> = (start..start + rows)
            .flat_map(|position| {
                self.frequencies
                    .iter()
                    .map(move |frequency| (position as f32 * frequency).sin_cos())
            })
            .collect();
        let mut state = self
            .embedding
            .embedding(&Tensor::new(tokens, &Device::Cpu)?)?
            .flatten_all()?
            .to_vec1::<f32>()?;
        for layer in &mut self.layers {
            let ([query, key, value, output], [gate, up, down]) = (&layer.attention, &layer.mlp);
            let normed = input(rms_norm(&state, &layer.norms[0], epsilon))?;
            let queries = rotate(apply(query, &normed)?, &turns, head_size);
            layer
                .keys
                .extend(rotate(apply(key, &normed)?, &turns, head_size));
            layer.values.extend(apply(value, &normed)?);
            add(
                &mut state,
                apply(
                    output,
                    &input(attend(
                        &queries,
                        &layer.keys,
                        &layer.values,
                        (start, rows),
                        head_size,
                    ))?,
                )?,
            );
            let normed = input(rms_norm(&state, &layer.norms[1], epsilon))?;
            let gated = apply(gate, &normed)?
                .into_iter()
                .zip(apply(up, &normed)?)
                .map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up);
            add(&mut state, apply(down, &input(gated.collect())?)?);
        }
        self.tokens.extend(tokens);
        let last = rms_norm(&state[state.len() - self.norm.len()..], &self.norm, epsilon);
        apply(&self.head, &Tensor::from_vec(last, (1, ()), &Device::Cpu)?)
    }
}

/// In eight running sums, so that the compiler can use vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a_blocks
        .iter()
        .zip(b_blocks)
        .fold([0.0; 8], |sums: [f32; 8], (a, b)| {
            std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
        });
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

fn rms_norm(state: &[f32], weights: &[f32], epsilon: f32) -> Vec<f32> {
    let mut normed = Vec::with_capacity(state.len());
    for row in state.chunks(weights.len().max(1)) {
        let scale = (dot(row, row) / row.len() as f32 + epsilon).sqrt().recip();
        normed.extend(
            row.iter()
                .zip(weights)
                .map(|(value, weight)| value * scale * weight),
        );
    }
    normed
}

/// Hugging Face's weights pair each feature with the one half a head further on.
fn rotate(mut rows: Vec<f32>, turns: &[(f32, f32)], head_size: usize) -> Vec<f32> {
    let width = rows.len() / (turns.len() / (head_size / 2));
    for (row, turns) in rows.chunks_mut(width).zip(turns.chunks(head_size / 2)) {
        for (first, second) in row
            .chunks_mut(head_size)
            .map(|head| head.split_at_mut(head_size / 2))
        {
            for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(turns) {
                (*a, *b) = (*a * cos - *b * sin, *b * cos + *a * sin);
            }
        }
    }
    rows
}

/// Causal attention for `rows` positions from `start`, with groups of heads sharing keys and values.
fn attend(
    queries: &[f32],
    keys: &[f32],
    values: &[f32],
    (start, rows): (usize, usize),
    head_size: usize,
) -> Vec<f32> {
    let (heads, kv_width) = (
        queries.len() / rows / head_size,
        keys.len() / (start + rows),
    );
    let (mut mixed, mut scores) = (vec![0.0; queries.len()], Vec::new());
    for (index, (query, mixed)) in queries
        .chunks(head_size)
        .zip(mixed.chunks_mut(head_size))
        .enumerate()
    {
        let offset = index % heads * (kv_width / head_size) / heads * head_size;
        scores.clear();
        scores.extend(
            keys.chunks(kv_width)
                .take(start + index / heads + 1)
                .map(|key| {
                    dot(query, &key[offset..offset + head_size]) / (head_size as f32).sqrt()
                }),
        );
        softmax(&mut scores);
        for (weight, value) in scores.iter().zip(values.chunks(kv_width)) {
            mixed
                .iter_mut()
                .zip(&value[offset..])
                .for_each(|(sum, value)| *sum += weight * value);
        }
    }
    mixed
}

pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores
        .iter_mut()
        .for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

#[cfg(test)]
mod tests;
