//! How long a server asks a client to wait.

use super::api::APIS;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::Duration;

/// The two older forms of an HTTP date, which a client must still read. Both are in UTC.
const OLD_DATE_FORMS: [&str; 2] = ["%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"];

/// A wait of nothing counts as none asked for, or every retry would be spent at once.
pub fn asked(headers: &HeaderMap, errors: &[Value]) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(wait) = header("retry-after-ms").and_then(parse_seconds) {
        return Some(wait / 1000);
    }
    if let Some(value) = header("retry-after")
        && let Some(wait) = parse_seconds(value).or_else(|| time_until(value))
    {
        return Some(wait);
    }
    let in_error = |error| APIS.iter().find_map(|api| api.wait_in_error(error));
    errors.iter().find_map(in_error)
}

fn time_until(date: &str) -> Option<Duration> {
    let then = parse_date(date.trim())?;
    seconds(Timestamp::now().duration_until(then).as_secs_f64())
}

fn parse_date(date: &str) -> Option<Timestamp> {
    if let Ok(usual) = jiff::fmt::rfc2822::parse(date) {
        return Some(usual.timestamp());
    }
    let old = OLD_DATE_FORMS
        .iter()
        .find_map(|form| DateTime::strptime(form, date).ok())?;
    Offset::UTC.to_timestamp(old).ok()
}

pub fn parse_seconds(text: &str) -> Option<Duration> {
    seconds(text.trim().parse().ok()?)
}

fn seconds(count: f64) -> Option<Duration> {
    let wait = Duration::try_from_secs_f64(count.clamp(0.0, 1e9)).ok()?;
    if wait.is_zero() { None } else { Some(wait) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_servers_wait_is_read_in_every_spelling() {
        let error = json!({"details": [{"retryDelay": "20s"}]});
        for (name, value, errors, ms) in [
            ("retry-after", "2", vec![], Some(2000)),
            ("retry-after", "0.5", vec![], Some(500)),
            ("retry-after-ms", "30", vec![], Some(30)),
            ("retry-after", "0", vec![], None),
            ("retry-after-ms", "-1", vec![], None),
            ("retry-after", "NaN", vec![], None),
            ("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT", vec![], None),
            ("retry-after", "0", vec![error], Some(20_000)),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(asked(&headers, &errors), ms.map(Duration::from_millis));
        }
    }

    #[test]
    fn a_date_is_read_in_all_three_forms() {
        for date in [
            "Tue, 04 Mar 2031 08:09:10 GMT",
            "Tuesday, 04-Mar-31 08:09:10 GMT",
            "Tue Mar  4 08:09:10 2031",
        ] {
            let read = parse_date(date).unwrap();
            assert_eq!(read.to_string(), "2031-03-04T08:09:10Z");
        }
    }
}
