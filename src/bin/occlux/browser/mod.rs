//! What `web/site/worker.js` calls.

mod cxx;
mod files;

use std::process::ExitCode;

use clap::Parser;
use wasm_bindgen::prelude::*;

use crate::cli::output;
use crate::cli::page::{self, Page};
use crate::commands::soak::{self, SoakArgs};

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| page::with(|page| page.crash(&panic.to_string()))));
}

/// Shows the viewer for as long as it can, and returns why it stopped.
#[cfg(feature = "viewer")]
#[wasm_bindgen]
pub async fn view(page: Page, canvas: web_sys::OffscreenCanvas) -> String {
    page::connect(page);
    occlux::import::set_file_system(files::Files);
    let Err(failure) = crate::viewer::browser::run(canvas).await;
    failure.to_string()
}

/// Runs `occlux soak` with these options, and says whether it passed.
#[wasm_bindgen]
pub async fn soak(page: Page, options: Vec<String>) -> bool {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Options {
        #[command(flatten)]
        soak: SoakArgs,
    }
    page::connect(page);
    match Options::try_parse_from(options) {
        Ok(options) => {
            soak::run(&options.soak).await.map_err(|failure| output::report(&failure))
                == Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            output::note(error);
            false
        }
    }
}
