//! `reask export`.

use super::Exit;
use crate::error::Result;
use clap::Args;

#[derive(Debug, Args)]
pub struct ExportArgs {}

pub async fn export(_args: ExportArgs) -> Result<Exit> {
    Ok(Exit::Mistake)
}
