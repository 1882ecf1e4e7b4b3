//! The renderer on a page's canvas, in a browser.
//!
//! `scripts/web --example`

#[cfg(target_family = "wasm")]
mod yard;

fn main() {
    #[cfg(not(target_family = "wasm"))]
    println!("This example runs in a browser: scripts/web --example");
}
