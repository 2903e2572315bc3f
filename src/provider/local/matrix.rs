//! A matrix of weights, and the products with it that are nearly all of a model's work.
//! A tensor library for this one product would be a sixth of the time that reask takes to build.

use crate::error::{Result, bail};
use half::f16;
use rayon::prelude::*;
use wide::{f32x8, i8x16, i16x16};

pub const BLOCK_LENGTH: usize = 32;
const HALF_BLOCK: usize = BLOCK_LENGTH / 2;

/// Neighbouring values as multiples of one scale, as in llama.cpp's Q8_0.
pub struct QuantisedBlock {
    pub scale: f32,
    pub multiples: [i8; BLOCK_LENGTH],
}

impl QuantisedBlock {
    fn of(values: &[f32; BLOCK_LENGTH]) -> Self {
        let largest = values.iter().copied().map(f32::abs).fold(0.0, f32::max);
        let scale = largest / f32::from(i8::MAX);
        let inverse = if scale == 0.0 { 0.0 } else { scale.recip() };
        Self {
            // No more precise than it is stored.
            scale: f16::from_f32(scale).to_f32(),
            multiples: values.map(|value| (value * inverse).round() as i8),
        }
    }

    #[inline(always)]
    fn widened(&self) -> WideBlock {
        let (halves, _) = self.multiples.as_chunks::<HALF_BLOCK>();
        WideBlock {
            scale: self.scale,
            front: i16x16::from_i8x16(i8x16::from_array(halves[0])),
            back: i16x16::from_i8x16(i8x16::from_array(halves[1])),
        }
    }
}

/// A block in the form that vector instructions multiply.
struct WideBlock {
    scale: f32,
    front: i16x16,
    back: i16x16,
}

/// Row after row.
pub enum Entries {
    Exact(Vec<f32>),
    Quantised(Vec<QuantisedBlock>),
}

pub struct Matrix {
    pub rows: usize,
    /// Never zero. If the entries are quantised, it is a whole number of blocks.
    pub columns: usize,
    pub entries: Entries,
}

pub fn quantised(values: &[f32]) -> Vec<QuantisedBlock> {
    let (blocks, _) = values.as_chunks();
    blocks.iter().map(QuantisedBlock::of).collect()
}

impl Matrix {
    pub fn row(&self, index: usize) -> Result<Vec<f32>> {
        if index >= self.rows {
            bail!(
                "its weights have no row {index}, only {rows}",
                index,
                rows = self.rows
            );
        }
        let start = index * self.columns;
        let end = start + self.columns;
        match &self.entries {
            Entries::Exact(values) => Ok(values[start..end].to_vec()),
            Entries::Quantised(blocks) => {
                let mut row = Vec::with_capacity(self.columns);
                for block in &blocks[start / BLOCK_LENGTH..end / BLOCK_LENGTH] {
                    row.extend(block.multiples.map(|one| f32::from(one) * block.scale));
                }
                Ok(row)
            }
        }
    }

    /// The product with each of `count` vectors. They lie end to end, and so do the results.
    pub fn multiply(&self, vectors: &[f32], count: usize) -> Result<Vec<f32>> {
        if count == 0 || vectors.len() != count * self.columns {
            bail!("its weights are not of sizes that fit together");
        }
        // By row of the matrix, so that each row is fetched from memory once.
        let mut by_row = vec![0.0; self.rows * count];
        let results = by_row.par_chunks_mut(count);
        match &self.entries {
            Entries::Exact(values) => {
                let rows = values.par_chunks(self.columns);
                results.zip(rows).for_each(|(results, row)| {
                    for (result, vector) in results.iter_mut().zip(vectors.chunks(row.len())) {
                        *result = dot(row, vector);
                    }
                });
            }
            Entries::Quantised(blocks) => {
                let vectors = quantised(vectors);
                let vectors: Vec<WideBlock> = vectors.iter().map(QuantisedBlock::widened).collect();
                let rows = blocks.par_chunks(self.columns / BLOCK_LENGTH);
                results.zip(rows).for_each(|(results, row)| {
                    for (result, vector) in results.iter_mut().zip(vectors.chunks(row.len())) {
                        *result = dot_of_blocks(row, vector);
                    }
                });
            }
        }
        let mut by_vector = Vec::with_capacity(by_row.len());
        for vector in 0..count {
            by_vector.extend(by_row.iter().skip(vector).step_by(count));
        }
        Ok(by_vector)
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_lanes, a_rest) = a.as_chunks();
    let (b_lanes, b_rest) = b.as_chunks();
    let mut sums = f32x8::ZERO;
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums += f32x8::from_array(*a) * f32x8::from_array(*b);
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    sums.reduce_add() + rest
}

fn dot_of_blocks(row: &[QuantisedBlock], vector: &[WideBlock]) -> f32 {
    let mut sums = f32x8::ZERO;
    for (a, b) in row.iter().zip(vector) {
        let a = a.widened();
        let products = a.front.dot(b.front) + a.back.dot(b.back);
        sums += products.round_float() * f32x8::splat(a.scale * b.scale);
    }
    sums.reduce_add()
}
