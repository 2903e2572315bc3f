//! whole_request
