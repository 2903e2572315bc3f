//! Where a run's replies came from.

use crate::wording::{Phrase, marked, phrase};
use serde::{Deserialize, Serialize};
use std::fmt;

const RECORDED: &str = marked!("recorded from ");
const BRANCHED: &str = marked!("begun from a run that was ");

/// A record stores this as words, under `label`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Origin {
    #[default]
    Live,
    Scripted,
    /// With the model that gave them.
    Recorded(String),
    Replayed,
    Saved,
    /// An app made the calls, through `reask tap`.
    Tapped,
    /// A branch from a run that was not live, with that run's origin in words.
    Branched(String),
    /// A label that someone else wrote.
    Other(String),
}

impl Origin {
    pub fn is_live(&self) -> bool {
        *self == Self::Live
    }

    pub fn of_branch(&self) -> Self {
        match self {
            Self::Live | Self::Branched(_) => self.clone(),
            stored => Self::Branched(stored.to_string()),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Live => Ok(()),
            Self::Scripted => phrase!("scripted").fmt(formatter),
            Self::Recorded(model) => write!(formatter, "{}{model}", Phrase::of_marked(RECORDED)),
            Self::Replayed => phrase!("replayed").fmt(formatter),
            Self::Saved => phrase!("saved run").fmt(formatter),
            Self::Tapped => phrase!("tapped").fmt(formatter),
            Self::Branched(trunk) => write!(formatter, "{}{trunk}", Phrase::of_marked(BRANCHED)),
            Self::Other(label) => formatter.write_str(label),
        }
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> Self {
        origin.to_string()
    }
}

impl From<String> for Origin {
    fn from(label: String) -> Self {
        if let Some(model) = label.strip_prefix(RECORDED) {
            return Self::Recorded(model.into());
        }
        if let Some(trunk) = label.strip_prefix(BRANCHED) {
            return Self::Branched(trunk.into());
        }
        [
            Self::Live,
            Self::Scripted,
            Self::Replayed,
            Self::Saved,
            Self::Tapped,
        ]
        .into_iter()
        .find(|origin| origin.to_string() == label)
        .unwrap_or(Self::Other(label))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_of_version_1_read_and_write_unchanged() {
        for (label, origin) in [
            ("", Origin::Live),
            ("scripted", Origin::Scripted),
            ("recorded from m", Origin::Recorded("m".into())),
            ("replayed", Origin::Replayed),
            ("saved run", Origin::Saved),
            (
                "begun from a run that was scripted",
                Origin::Scripted.of_branch().of_branch(),
            ),
            ("mine", Origin::Other("mine".into())),
        ] {
            assert_eq!(origin.to_string(), label);
            assert_eq!(Origin::from(label.to_owned()), origin);
        }
    }
}
