//! `reask tap`: a proxy that an app's calls pass through, and the runs that they make.

mod exchange;
pub mod observer;

pub use exchange::{Exchange, ExchangeEnd};
