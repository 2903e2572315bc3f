//! How often a field came out right, wrong, invented and missed.

use crate::check::expect::{Grade, GradedField};

#[derive(Debug, Clone, Copy, Default)]
pub struct FieldScore {
    pub right: usize,
    pub rightly_empty: usize,
    pub wrong: usize,
    pub invented: usize,
    pub missed: usize,
    /// How often a label has the field, even as null.
    pub expected: usize,
}

impl FieldScore {
    pub fn of(fields: &[GradedField<'_>]) -> Self {
        let mut score = Self::default();
        for field in fields {
            score.add(field);
        }
        score
    }

    pub fn add(&mut self, field: &GradedField<'_>) {
        self.expected += usize::from(field.expected.is_some());
        match field.grade {
            Grade::Right => self.right += 1,
            Grade::RightlyEmpty => self.rightly_empty += 1,
            Grade::Wrong => self.wrong += 1,
            Grade::Invented => self.invented += 1,
            Grade::Missed => self.missed += 1,
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.right += other.right;
        self.rightly_empty += other.rightly_empty;
        self.wrong += other.wrong;
        self.invented += other.invented;
        self.missed += other.missed;
        self.expected += other.expected;
    }

    pub fn correct(self) -> usize {
        self.right + self.rightly_empty
    }

    pub fn faults(self) -> usize {
        self.wrong + self.invented + self.missed
    }

    /// A wrong value counts against both precision and recall. With nothing to find and nothing
    /// given, it is 1.
    pub fn f1(self) -> f64 {
        let total = 2 * (self.right + self.wrong) + self.invented + self.missed;
        if total == 0 {
            return 1.0;
        }
        (2 * self.right) as f64 / total as f64
    }
}
