//! Each provider's part of an exported program.
