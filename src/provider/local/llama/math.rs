//! The arithmetic between the matrix products. A slice holds one row for each position, end to end.

use super::config::Heads;
use crate::provider::local::matrix::dot;

pub fn add(state: &mut [f32], changes: &[f32]) {
    for (value, change) in state.iter_mut().zip(changes) {
        *value += change;
    }
}

pub fn silu(value: f32) -> f32 {
    value / (1.0 + (-value).exp())
}

pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    for score in scores.iter_mut() {
        *score = (*score - highest).exp();
    }
    let total: f32 = scores.iter().sum();
    for score in scores {
        *score /= total;
    }
}

/// Scales each row to a root mean square of 1, and then each feature by its weight.
pub struct RmsNorm {
    pub weights: Vec<f32>,
    pub epsilon: f32,
}

impl RmsNorm {
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut normed = Vec::with_capacity(rows.len());
        for row in rows.chunks(self.weights.len().max(1)) {
            let mean_square = dot(row, row) / row.len() as f32;
            let scale = (mean_square + self.epsilon).sqrt().recip();
            let features = row.iter().zip(&self.weights);
            normed.extend(features.map(|(value, weight)| value * scale * weight));
        }
        normed
    }
}

/// The positions being read, with their rotary embedding, which is the same in every layer.
pub struct Positions {
    first: usize,
    pub count: usize,
    /// For each position, an angle for each pair of a head's features.
    angles: Vec<Angle>,
}

struct Angle {
    sin: f32,
    cos: f32,
}

impl Positions {
    pub fn new(first: usize, count: usize, frequencies: &[f32]) -> Self {
        let mut angles = Vec::with_capacity(count * frequencies.len());
        for position in first..first + count {
            for frequency in frequencies {
                let (sin, cos) = (position as f32 * frequency).sin_cos();
                angles.push(Angle { sin, cos });
            }
        }
        Self {
            first,
            count,
            angles,
        }
    }

    /// Turns every head of each row by the angles of that row's position.
    pub fn rotate(&self, rows: &mut [f32], head_size: usize) {
        let width = rows.len() / self.count;
        let angles_by_row = self.angles.chunks(head_size / 2);
        for (row, angles) in rows.chunks_mut(width).zip(angles_by_row) {
            for head in row.chunks_mut(head_size) {
                rotate_head(head, angles);
            }
        }
    }
}

/// Hugging Face's weights pair each feature with the one half a head further on.
fn rotate_head(head: &mut [f32], angles: &[Angle]) {
    let (xs, ys) = head.split_at_mut(angles.len());
    for ((x, y), Angle { sin, cos }) in xs.iter_mut().zip(ys).zip(angles) {
        let turned_x = *x * cos - *y * sin;
        let turned_y = *y * cos + *x * sin;
        *x = turned_x;
        *y = turned_y;
    }
}

/// Causal attention. `queries` has a row for each of `positions`, while `keys` and `values` have
/// the rows of all earlier positions too.
pub fn attend(
    queries: &[f32],
    keys: &[f32],
    values: &[f32],
    positions: &Positions,
    heads: Heads,
) -> Vec<f32> {
    let width = heads.key_value_width();
    let group_size = heads.query_count / heads.key_value_count;
    let scale = (heads.size as f32).sqrt();

    let mut mixed = vec![0.0; queries.len()];
    let mut weights = Vec::new();
    let by_head = queries.chunks(heads.size).zip(mixed.chunks_mut(heads.size));
    for (index, (query, sums)) in by_head.enumerate() {
        let position = positions.first + index / heads.query_count;
        let head = index % heads.query_count;
        let shared_head = head / group_size;
        let start = shared_head * heads.size;
        let end = start + heads.size;

        // A position sees itself and those before it.
        let seen_keys = keys.chunks(width).take(position + 1);
        weights.clear();
        weights.extend(seen_keys.map(|row| dot(query, &row[start..end]) / scale));
        softmax(&mut weights);

        for (weight, row) in weights.iter().zip(values.chunks(width)) {
            for (sum, value) in sums.iter_mut().zip(&row[start..end]) {
                *sum += weight * value;
            }
        }
    }
    mixed
}
