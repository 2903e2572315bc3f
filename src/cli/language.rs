//! Chooses the language of the interface.

use super::console;
use crate::wording::{self, Language, tr};

const VARIABLE: &str = "REASK_LANG";

/// Follows `REASK_LANG`, then the locale. A locale that reask has no words for gets English.
pub fn choose() {
    let asked = std::env::var_os(VARIABLE).unwrap_or_default();
    let asked = asked.to_string_lossy();
    let chosen = Language::of_locale(&asked);
    let of_system = || Language::of_locale(&sys_locale::get_locale()?);
    wording::set_interface(chosen.or_else(of_system).unwrap_or_default());
    if chosen.is_none() && !asked.is_empty() {
        console::warning(tr!(
            "REASK_LANG is `{asked}`, and is ignored; set it to en or ja",
            asked
        ));
    }
}
