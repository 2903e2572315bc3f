//! own_app
