//! first_replies
