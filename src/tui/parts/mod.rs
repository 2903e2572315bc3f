//! The parts of the workbench's state. Each owns its fields, and none knows of the whole `App`.

mod board;
mod buffers;
mod dialog;
mod feed;
mod focus;
mod grading;
mod improving;
mod labelling;
mod mouse;
mod overlay;
mod previews;
mod probe;
mod rulings;
mod runs;
mod slideshow;
mod workspace;

pub use board::{
    BatchTotals, CaseBatch, CaseBoard, CaseChange, CaseGrade, CaseResult, Duel, version_of,
};
pub use buffers::{Buffers, TabTexts};
pub use dialog::{Choice, Dialog, DialogOutcome};
pub use feed::{Feed, RUNS_KEPT};
pub use focus::Focus;
pub use grading::Grading;
pub use improving::Improving;
pub use labelling::{Deed, Labelling, ReadBack};
pub use mouse::{Mouse, Target};
pub use overlay::{Overlay, PageKind};
pub use previews::{ImagePreview, MOST_PREVIEWS, Previews, Thumbnail};
pub use probe::{Probe, Probed};
pub use rulings::{Petition, Rulings};
pub use runs::{BranchId, Runs, branch_name};
pub use slideshow::Slideshow;
pub use workspace::{Absorbed, Opened, Overrides, Problem, ProblemKind, Workspace};

/// Names one piece of background work, so that news of work that was given up can be ignored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Ticket(u64);

impl Ticket {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// What the status line says until the next key.
pub enum Notice {
    Remark(String),
    Complaint(String),
}
