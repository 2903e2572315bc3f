//! Enums in the database, where they are text, spelt as in a run record.

use super::review::ReviewState;
use crate::named::Named;
use crate::repair::Outcome;
use crate::score::{self, Effort};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::de::{DeserializeOwned, IntoDeserializer};

fn from_text<T: DeserializeOwned>(value: ValueRef<'_>) -> FromSqlResult<T> {
    T::deserialize(value.as_str()?.into_deserializer())
        .map_err(|error: serde::de::value::Error| FromSqlError::Other(error.into()))
}

impl FromSql for Outcome {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        from_text(value)
    }
}

impl ToSql for Outcome {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        score::outcome_name(*self).to_sql(target)
    }
}

impl FromSql for Effort {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        from_text(value)
    }
}

impl ToSql for Effort {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.name().to_sql(target)
    }
}

impl FromSql for ReviewState {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        from_text(value)
    }
}

impl ToSql for ReviewState {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.name().to_sql(target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_stored_as_version_1_spelt_them() {
        let connection = rusqlite::Connection::open_in_memory().unwrap();
        for (outcome, text) in [
            (Outcome::Valid, "valid"),
            (Outcome::Invalid, "invalid"),
            (Outcome::Truncated, "truncated"),
            (Outcome::Refused, "refused"),
            (Outcome::OverBudget, "over_budget"),
            (Outcome::ProviderError, "provider_error"),
            (Outcome::Cancelled, "cancelled"),
        ] {
            let read: (Outcome, String) = connection
                .query_row("SELECT ?1, ?1", [outcome], |row| row.try_into())
                .unwrap();
            assert_eq!(read, (outcome, text.into()));
        }
    }
}
