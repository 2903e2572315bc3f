//! What a check is handed, beside the value.

use crate::issue::Span;
use crate::json::Path;
use crate::task::Vars;

/// What rules may refer to, beside the reply.
#[derive(Clone, Copy)]
pub struct Facts<'f> {
    pub input: &'f str,
    pub vars: &'f Vars,
}

/// Gives the span of the value at a path, with its key if asked.
pub type Locate<'l> = dyn FnMut(&Path, bool) -> Span + 'l;
