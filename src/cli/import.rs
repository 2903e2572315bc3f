//! `reask import`.

use super::Exit;
use crate::error::Result;
use clap::Args;

#[derive(Debug, Args)]
pub struct ImportArgs {}

pub async fn import(_args: ImportArgs) -> Result<Exit> {
    Ok(Exit::Mistake)
}
