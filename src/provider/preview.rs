//! A request as it would be sent, with no call.
