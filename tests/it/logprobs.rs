//! logprobs
