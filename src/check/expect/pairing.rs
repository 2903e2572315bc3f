//! The pairing of two lists that has the greatest total weight, by the Hungarian method.

/// For each row, its column. A pair that weighs nothing is no pair.
pub fn heaviest(weights: &[Vec<i64>]) -> Vec<Option<usize>> {
    let columns = weights.first().map_or(0, Vec::len);
    let size = weights.len().max(columns);
    let weight = |row: usize, column: usize| {
        let known = weights.get(row).and_then(|cells| cells.get(column));
        known.copied().unwrap_or(0)
    };
    let mut pairs = Pairs {
        row_prices: vec![0; size],
        column_prices: vec![0; size + 1],
        holders: vec![None; size + 1],
    };
    for row in 0..size {
        pairs.add(row, &|row, column| -weight(row, column));
    }
    let mut partners = vec![None; weights.len()];
    for column in 0..columns {
        if let Some(row) = pairs.holders[column]
            && weight(row, column) > 0
        {
            partners[row] = Some(column);
        }
    }
    partners
}

/// There is one column more than there are rows, where each new row starts.
struct Pairs {
    row_prices: Vec<i64>,
    column_prices: Vec<i64>,
    /// The row that holds each column.
    holders: Vec<Option<usize>>,
}

impl Pairs {
    /// Finds the cheapest chain of rows that must move to make room, and moves them.
    fn add(&mut self, new_row: usize, cost: &dyn Fn(usize, usize) -> i64) {
        let start = self.row_prices.len();
        let mut slack = vec![i64::MAX; start];
        let mut reached_from = vec![start; start];
        let mut open: Vec<usize> = (0..start).collect();
        let mut visited = Vec::new();
        let mut here = start;
        self.holders[start] = Some(new_row);
        while let Some(row) = self.holders[here] {
            visited.push((row, here));
            for &column in &open {
                let net = cost(row, column) - self.row_prices[row] - self.column_prices[column];
                if net < slack[column] {
                    slack[column] = net;
                    reached_from[column] = here;
                }
            }
            let Some(cheapest) = (0..open.len()).min_by_key(|index| slack[open[*index]]) else {
                return;
            };
            here = open.remove(cheapest);
            let rise = slack[here];
            for &(row, column) in &visited {
                self.row_prices[row] += rise;
                self.column_prices[column] -= rise;
            }
            for &column in &open {
                slack[column] -= rise;
            }
        }
        while here != start {
            self.holders[here] = self.holders[reached_from[here]];
            here = reached_from[here];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best_total(weights: &[Vec<i64>], taken: u32) -> i64 {
        let Some((row, rest)) = weights.split_first() else {
            return 0;
        };
        let free = (0..row.len()).filter(|column| taken & (1 << column) == 0);
        let totals = free.map(|column| row[column] + best_total(rest, taken | (1 << column)));
        totals.fold(best_total(rest, taken), i64::max)
    }

    #[test]
    fn no_other_pairing_weighs_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let columns = rng.usize(0..6);
            let weights: Vec<Vec<i64>> = (0..rng.usize(0..6))
                .map(|_| (0..columns).map(|_| rng.i64(0..5)).collect())
                .collect();
            let pairs = heaviest(&weights).into_iter().zip(&weights);
            let total: i64 = pairs.filter_map(|(column, row)| Some(row[column?])).sum();
            assert_eq!(total, best_total(&weights, 0), "{weights:?}");
        }
    }
}
