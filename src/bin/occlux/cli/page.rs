//! The page round the program in a browser. `web/site/worker.js` implements it.

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Page;

    /// Standard output and standard error.
    #[wasm_bindgen(method)]
    pub fn print(this: &Page, line: &str);
    #[wasm_bindgen(method)]
    pub fn note(this: &Page, line: &str);
    #[wasm_bindgen(method)]
    pub fn crash(this: &Page, cause: &str);

    /// Waits for an event or for some milliseconds, and then for the next frame. Gives the events as a JSON list.
    #[wasm_bindgen(method)]
    pub async fn events(this: &Page, most_milliseconds: f64) -> JsValue;
    /// Waits until what was drawn has been shown.
    #[wasm_bindgen(method, js_name = nextFrame)]
    pub async fn next_frame(this: &Page);
    /// Takes a message for the page, as JSON.
    #[wasm_bindgen(method)]
    pub fn tell(this: &Page, message: &str);
    #[wasm_bindgen(method)]
    pub fn progress(this: &Page, name: &str, share: f32);

    /// Opens the browser's dialog. The files come as an event.
    #[wasm_bindgen(method)]
    pub fn choose(this: &Page);
    /// Says which set of files the next two calls read from.
    #[wasm_bindgen(method, js_name = useFiles)]
    pub fn use_files(this: &Page, set: u32);
    /// Gives a number, or else a text that says why there is no such file.
    #[wasm_bindgen(method, js_name = fileSize)]
    pub fn file_size(this: &Page, path: &str) -> JsValue;
    #[wasm_bindgen(method, catch)]
    pub fn read(this: &Page, path: &str, position: f64, into: &mut [u8]) -> Result<usize, JsValue>;
    #[wasm_bindgen(method)]
    pub fn download(this: &Page, name: &str, bytes: &[u8]);
}

thread_local!(static PAGE: OnceCell<Page> = const { OnceCell::new() });

pub fn connect(page: Page) {
    PAGE.with(|slot| _ = slot.set(page));
}

pub fn with<T>(call: impl FnOnce(&Page) -> T) -> T {
    PAGE.with(|slot| call(slot.get().expect("every entry point connects its page first")))
}
