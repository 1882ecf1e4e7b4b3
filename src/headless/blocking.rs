//! Waits for a future, where that can be done.
//!
//! The tests are built for a browser with `--cfg occlux_suspends`. Waiting then suspends the whole
//! stack by JavaScript promise integration, so that the same tests run there.

use crate::core::error::Error;

pub(super) const CAN_BLOCK: bool = cfg!(any(not(target_family = "wasm"), occlux_suspends));

#[cfg(not(occlux_suspends))]
pub(super) fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    if !CAN_BLOCK {
        return Err(Error::Order("a browser cannot block: await `Gpu::request` and `Capture::picture`"));
    }
    pollster::block_on(work)
}

#[cfg(occlux_suspends)]
#[allow(deprecated)] // That is how wasm-bindgen marks what is experimental.
pub(super) fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    use std::task::{Context, Poll, Waker};
    let next_task = js_sys::Function::new_no_args("return new Promise((done) => setTimeout(done))");
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
        let promise = next_task.call0(&wasm_bindgen::JsValue::NULL).map(js_sys::Promise::from);
        let waited = promise.and_then(|promise| js_sys::futures::jspi_block_on_promise(&promise));
        waited.map_err(|error| Error::Lost(format!("{error:?}")))?;
    }
}
