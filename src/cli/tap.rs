//! `reask tap`.

use super::Exit;
use crate::error::Result;
use clap::Args;

#[derive(Debug, Args)]
pub struct TapArgs {}

pub async fn tap(_args: TapArgs) -> Result<Exit> {
    Ok(Exit::Mistake)
}
