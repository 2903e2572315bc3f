//! `reask tap`: a proxy that an app's calls pass through, and the runs that they make.

mod backlog;
mod exchange;
mod forward;
pub mod observer;
mod proxy;
mod recording;
mod relay;
mod route;

pub use exchange::{Exchange, ExchangeEnd};
pub use proxy::{OpenTap, TapSocket};
