//! The damage that the accepted value still carries.

use super::Run;
use crate::check::damage::{self, Damage};
use crate::json::{Path, canonical, diff};
use crate::repair::judge::Baseline;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// A folded path, and the value that stands there.
type PlacedValue = (String, String);

impl Run {
    /// The damage of any attempt that no later one undid. There is none without a value.
    pub(crate) fn lasting_damage(&self) -> Vec<&Damage> {
        let Some(accepted) = &self.value else {
            return Vec::new();
        };
        let mut lasting = Vec::new();
        let mut restored = HashSet::new();
        for (index, attempt) in self.attempts.iter().enumerate() {
            if attempt.damage.is_empty() {
                continue;
            }
            let Some(before) = Baseline::among(&self.attempts[..index]) else {
                lasting.extend(&attempt.damage);
                continue;
            };
            let remains = DamagedPlaces::of(&damage::find(before.value, before.issues, accepted));
            // Putting a value back is a change that no error asked for, so it is recorded too.
            let put_back = places_put_back(before.value, accepted, &restored);
            for one in &attempt.damage {
                if !remains.touch(&one.path) {
                    let path = Path::from_pointer(&one.path, before.value);
                    restored.extend(path.get(before.value).map(|old| placed(&path, old)));
                } else if !put_back.contains(&one.path) {
                    lasting.push(one);
                }
            }
        }
        lasting
    }
}

fn placed(path: &Path, value: &Value) -> PlacedValue {
    (path.folded(), canonical(value))
}

/// The pointers into `before` at which `accepted` has one of the `restored` values.
fn places_put_back(
    before: &Value,
    accepted: &Value,
    restored: &HashSet<PlacedValue>,
) -> HashSet<String> {
    let mut pointers = HashSet::new();
    for change in diff::changes(before, accepted) {
        if let Some(after) = change.after
            && restored.contains(&placed(&change.path, after))
        {
            pointers.insert(change.path.pointer());
        }
    }
    pointers
}

/// By pointer, whether the damage is at that place or only somewhere under it.
struct DamagedPlaces(HashMap<String, DamageDepth>);

#[derive(PartialEq)]
enum DamageDepth {
    Here,
    Below,
}

impl DamagedPlaces {
    fn of(damage: &[Damage]) -> Self {
        let mut places = HashMap::new();
        for one in damage {
            for ancestor in ancestors(&one.path) {
                places.entry(ancestor.into()).or_insert(DamageDepth::Below);
            }
            places.insert(one.path.clone(), DamageDepth::Here);
        }
        Self(places)
    }

    /// An item that came back altered, or whose list then went too, was not restored.
    fn touch(&self, pointer: &str) -> bool {
        self.0.contains_key(pointer)
            || ancestors(pointer).any(|above| self.0.get(above) == Some(&DamageDepth::Here))
    }
}

fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.match_indices('/').map(|(end, _)| &pointer[..end])
}

#[cfg(test)]
mod tests {
    use crate::repair::{Finish, Job, Loop, Next, Reply, Trace};
    use crate::task::settings::OnDamage;
    use crate::task::{Case, TaskSpec};
    use serde_json::{Value, json};

    /// The places of the lasting damage. Every `n` must be an integer.
    fn lasting(on_damage: OnDamage, replies: &[Value]) -> Vec<String> {
        let counted = json!({"properties": {"n": {"type": "integer"}}});
        let schema = json!({"properties": {"n": {"type": "integer"}, "list": {"items": counted}}});
        let mut task = TaskSpec {
            schema: schema.to_string(),
            ..TaskSpec::default()
        };
        task.settings.on_damage = on_damage;
        task.settings.max_attempts = replies.len().try_into().unwrap();
        let mut state = Loop::new(Job::new(task).unwrap(), Case::of("x")).unwrap();
        loop {
            match state.next().unwrap() {
                Next::Stop(outcome, reason) => break state.end(outcome, reason),
                Next::Ask(plan) => {
                    let call = state.call(plan);
                    let reply = Reply::new(replies[call.number].to_string(), Finish::Complete);
                    state
                        .receive(call.request, Trace::default(), reply)
                        .unwrap();
                }
            }
        }
        let run = state.run;
        assert_eq!(run.attempts.len(), replies.len(), "{}", run.reason);
        assert!(!run.attempts[1].damage.is_empty());
        let damage = run.lasting_damage();
        damage.iter().map(|one| one.place.clone()).collect()
    }

    fn named(name: &str, n: impl Into<Value>) -> Value {
        json!({"name": name, "n": n.into()})
    }

    #[test]
    fn damage_lasts_through_an_attempt_that_leaves_it() {
        let replies = [named("太郎", "a"), named("Taro", "b"), named("Taro", 1)];
        assert_eq!(lasting(OnDamage::Warn, &replies), ["name"]);
        let replies = [named("太郎", "a"), named("Taro", 1)];
        assert_eq!(lasting(OnDamage::Warn, &replies), ["name"]);
    }

    #[test]
    fn a_value_that_is_put_back_is_no_damage() {
        let replies = [named("太郎", "a"), named("Taro", "b"), named("太郎", 1)];
        for on_damage in [OnDamage::Warn, OnDamage::Reject] {
            assert_eq!(lasting(on_damage, &replies), [""; 0]);
        }
    }

    #[test]
    fn an_item_is_restored_only_if_it_comes_back_as_it_was_or_mended() {
        let first = json!({"n": "a", "list": [named("A", 1), named("B", "two")]});
        let dropped = json!({"n": "b", "list": [named("A", 1)]});
        for (last, expected) in [
            (json!([named("A", 1), named("B", 2)]), &[][..]),
            (json!([named("B", 2), named("A", 1)]), &[]),
            (json!([named("A", 1), named("C", 2)]), &["list[1]"]),
            (json!([named("A", 1)]), &["list[1]"]),
            (json!(null), &["list[1]", "list"]),
        ] {
            let last = json!({"n": 1, "list": last});
            let replies = [first.clone(), dropped.clone(), last];
            assert_eq!(lasting(OnDamage::Warn, &replies), expected);
        }
    }

    #[test]
    fn a_run_with_no_value_carries_none() {
        let replies = [named("太郎", "a"), named("Taro", "b")];
        assert_eq!(lasting(OnDamage::Warn, &replies), [""; 0]);
    }
}
