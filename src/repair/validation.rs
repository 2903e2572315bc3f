//! The verdict of the user's own program, added to an attempt that passed the rest.
