//! `reask export`: a task as a request or a program.

use crate::named::named_enum;

named_enum!(
    /// What a task is exported as.
    Target { Json = "json", Curl = "curl", Python = "python", TypeScript = "typescript" }
);
