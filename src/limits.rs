//! Every bound on what reask takes in. `docs/limits.md` gives them to users.

/// A reply, an input or any one file.
pub const TEXT_BYTES: usize = 32 << 20;
/// Arrays and objects inside one another. A run record wraps values a few levels deeper, and
/// must stay within the 128 that serde_json reads.
pub const NESTING: usize = 100;
pub const SCHEMA_BYTES: usize = 2 << 20;
/// The files that one schema refers to.
pub const SCHEMA_FILES: usize = 200;
/// References and branches that lead from one to the next before a value is looked into.
pub const REFERENCE_CHAIN: usize = 200;
/// The text of one rule, and the depth of its expression.
pub const RULE_BYTES: usize = 2000;
pub const RULE_NESTING: u16 = 32;
/// Evaluation steps of one rule over one reply.
pub const RULE_STEPS: u64 = 20_000_000;
/// minijinja also charges a step for each 64 bytes that it handles, so this bounds the output too.
pub const TEMPLATE_STEPS: u64 = 1_000_000;
/// Backtracking steps of one schema `pattern` on one string.
pub const PATTERN_STEPS: usize = 1_000_000;
/// Steps of working out a schema's `$ref`, `allOf` and `anyOf` for strict mode.
pub const OUTLINE_STEPS: usize = 500_000;
/// The errors that are kept of one reply, and the size of their text. The rest are counted.
pub const ERRORS: usize = 100_000;
pub const ERROR_BYTES: usize = 32 << 20;
/// Pairs of names compared in one reply, to say what its extra keys should be called.
pub const NAME_COMPARISONS: usize = 100_000;
/// Blanks in a row, and line breaks among them, before a streamed reply is hung up on.
pub const BLANKS: usize = 2000;
pub const LINE_BREAKS: usize = 200;
/// The same for one text written again and again, where no token limit is set.
pub const REPEATED_BYTES: usize = 64 << 10;
/// Errors listed in one piece of feedback.
pub const FEEDBACK_ERRORS: usize = 20;
/// For threads that check replies: a check recurses as deep as the value times the schema's references.
pub const STACK_BYTES: usize = 64 << 20;
