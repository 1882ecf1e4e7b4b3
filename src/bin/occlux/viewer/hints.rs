//! Plain advice from the counters.

use occlux::{Counters, Method};

/// Why a frame hid nothing, if it tried to.
pub fn why_nothing_is_hidden(counters: &Counters) -> Option<&'static str> {
    match counters.method {
        Method::BackedOff => Some("Too little is hidden here to pay for the test, so hybrid has backed off."),
        _ if counters.occluded > 0 => None,
        Method::Proxies | Method::Late if counters.occluders == 0 => {
            Some("No occluders taken: none is in view and large enough. Add some, or use hybrid.")
        }
        Method::Proxies | Method::Late => Some("Occluders taken, but nothing is wholly behind them."),
        Method::PredictFromHistory | Method::PredictFromProxies => Some("Nothing in view is wholly hidden."),
        _ => None,
    }
}

#[cfg(test)]
#[test]
fn only_modes_that_need_occluders_ask_for_them() {
    let hint = |method, occluders, occluded| {
        let mut counters = Counters::default();
        (counters.method, counters.occluders, counters.occluded) = (method, occluders, occluded);
        why_nothing_is_hidden(&counters).unwrap_or_default()
    };
    assert!(hint(Method::Proxies, 0, 0).starts_with("No occluders taken"));
    assert!(hint(Method::Proxies, 3, 0).starts_with("Occluders taken"));
    assert!(!hint(Method::PredictFromHistory, 0, 0).contains("ccluders"));
    assert_eq!([hint(Method::PredictFromHistory, 0, 9), hint(Method::Frustum, 0, 0)], ["", ""]);
}
