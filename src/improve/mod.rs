//! `reask improve`: finds a better task, with evidence that it is better.
