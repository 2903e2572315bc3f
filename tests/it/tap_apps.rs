//! tap_apps
