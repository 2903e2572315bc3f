//! A saved reply is read as it was asked for, whatever the task would ask today.

use super::{Call, Run};
use crate::task::settings::{OnDamage, Settings};

impl Run {
    /// Lays over `settings` those that decided which calls this run made.
    pub(crate) fn restore_settings(&self, settings: &mut Settings) {
        let Some(task) = &self.task else {
            return;
        };
        let saved = &task.settings;
        settings.mode = saved.mode;
        settings.strategy = saved.strategy;
        settings.on_truncation = saved.on_truncation;
        settings.max_tokens = saved.max_tokens;
        settings.top_p = saved.top_p;
        settings.seed = saved.seed;
        settings.stop = saved.stop.clone();
        settings.reasoning = saved.reasoning;
        settings.max_tokens_ceiling = saved.max_tokens_ceiling;
        settings.max_total_tokens = saved.max_total_tokens;
        settings.max_seconds = saved.max_seconds;
        // A branch may have gone past the limit.
        let made = u32::try_from(self.attempts.len()).unwrap_or(u32::MAX);
        settings.max_attempts = saved.max_attempts.max(made);
        // This is also a check, and today's checks are never loosened.
        if saved.on_damage == OnDamage::Reject {
            settings.on_damage = OnDamage::Reject;
        }
    }

    /// Makes `call` ask for what its saved reply answers: the rest, a patch, or a tool call.
    pub(crate) fn restore_request(&self, call: &mut Call) {
        if let Some(saved) = self.attempts.get(call.number)
            && let Some(mode) = saved.mode
        {
            call.request.mode = mode;
            call.request.ask = saved.ask;
            call.request.patch_paths = saved.patch_paths.clone();
        }
    }
}
