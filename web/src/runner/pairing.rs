//! The runner's port and token. They come in the address, leave it at once, and stay with this tab.

use gloo::events::EventListener;
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use wavefit_core::remote::Pairing;
use web_sys::Event;

use crate::browser::Store;

const KEY: &str = "runner";
/// Fired on the window when the pairing changes.
const CHANGED: &str = "wavefit-pairing";

thread_local! {
    /// For a browser that forbids storage.
    static CURRENT: std::cell::RefCell<Option<Pairing>> =
        Store::Session.get(KEY).and_then(|it| Pairing::from_link(&it)).into();
}

/// To be called before anything else reads the address.
pub fn take_from_address() {
    let location = window().location();
    if let Some(pairing) = Pairing::from_link(&location.hash().unwrap_or_default()) {
        let plain = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
        history().replace_state_with_url(&JsValue::NULL, "", Some(&plain)).ok();
        set(Some(pairing));
    }
}

pub fn set(pairing: Option<Pairing>) {
    match &pairing {
        Some(pairing) => _ = Store::Session.set(KEY, &pairing.fragment()),
        None => Store::Session.remove(KEY),
    }
    CURRENT.set(pairing);
    Event::new(CHANGED).and_then(|event| window().dispatch_event(&event)).ok();
}

/// Calls `apply` with the pairing, now and on each change, while the result is kept.
pub fn follow(apply: impl Fn(Option<Pairing>) + 'static) -> EventListener {
    apply(CURRENT.with_borrow(Clone::clone));
    EventListener::new(&window(), CHANGED, move |_| apply(CURRENT.with_borrow(Clone::clone)))
}
