//! `reask improve`.

use super::Exit;
use crate::error::Result;
use clap::Args;

#[derive(Debug, Args)]
pub struct ImproveArgs {}

pub async fn improve(_args: ImproveArgs) -> Result<Exit> {
    Ok(Exit::Mistake)
}
