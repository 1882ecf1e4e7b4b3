//! C++'s `operator new` and `operator delete`, which meshoptimizer calls and a browser lacks.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};

/// What `new` must align to. The block's size is kept in this many bytes before it.
const HEADER: usize = 16;

#[unsafe(no_mangle)]
extern "C" fn _Znwm(size: usize) -> *mut u8 {
    let layout =
        Layout::from_size_align(size.saturating_add(HEADER), HEADER).expect("the block is too large");
    // SAFETY: the layout is not empty, and a block of it starts with aligned space for a `usize`.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        block.cast::<usize>().write(layout.size());
        block.add(HEADER)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn _ZdlPv(pointer: *mut u8) {
    if !pointer.is_null() {
        // SAFETY: C++ deletes only what `_Znwm` gave it.
        unsafe {
            let block = pointer.sub(HEADER);
            alloc::dealloc(block, Layout::from_size_align_unchecked(block.cast::<usize>().read(), HEADER));
        }
    }
}
