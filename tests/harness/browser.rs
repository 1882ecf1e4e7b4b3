//! Runs these tests in a page. `scripts/test-on browser` builds them so that waiting suspends the stack.

#![allow(unsafe_code, deprecated)]

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: &str);
}

unsafe extern "C" {
    /// The test harness's.
    fn main(count: i32, arguments: *const *const u8) -> i32;
}

/// The harness can print nothing here, and the first failure ends the run.
#[wasm_bindgen(jspi, js_name = runTests)]
pub fn run_tests() -> i32 {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    // SAFETY: it is called once, and with no arguments to read.
    unsafe { main(0, std::ptr::null()) }
}
