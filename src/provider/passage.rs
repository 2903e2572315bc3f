//! What the tap needs of a provider: where its calls go, and a client that changes nothing.
