//! A steady frame allocates nothing in Occlux's own code. wgpu allocates for every command, so each
//! allocation is charged to the innermost caller that is not the standard library.

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::RefCell;

use occlux::headless::{Canvas, Gpu};
use occlux::model::Proxies;
use occlux::{Camera, RenderView, Renderer, Settings, scenes};

thread_local! {
    static TRACES: RefCell<Option<Vec<Backtrace>>> = const { RefCell::new(None) };
}

struct Tracing;

// SAFETY: every call is passed on to the system allocator unchanged.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for Tracing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // While a trace is being taken the cell is borrowed, so its own allocations are not traced.
        _ = TRACES.try_with(|cell| {
            cell.try_borrow_mut()
                .map(|mut traces| traces.iter_mut().for_each(|all| all.push(Backtrace::force_capture())))
        });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Tracing = Tracing;

/// The functions of Occlux that allocate while `work` runs.
fn allocators(work: impl FnOnce()) -> Vec<String> {
    TRACES.set(Some(Vec::new()));
    work();
    // A frame shows as its function's full name or, if it was inlined, as its file.
    let is_ours = |line: &str| {
        line.contains(": occlux::") || line.contains(": <occlux::") || line.contains("at ./src/")
    };
    let caller = |trace: Backtrace| {
        trace.to_string().lines().find(|line| is_ours(line) || line.contains("wgpu")).map(str::to_owned)
    };
    TRACES.take().unwrap().into_iter().filter_map(caller).filter(|line| is_ours(line)).collect()
}

#[test]
#[expect(unsafe_code)]
fn a_steady_frame_allocates_nothing() {
    // wgpu takes backtraces of its own when they are enabled, and one cannot be taken inside another.
    // SAFETY: this is the only test here, and it has started no thread yet.
    unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "0") };
    let (gpu, model) = (Gpu::new().unwrap(), scenes::offices());
    let (mut renderer, canvas) =
        (Renderer::new(&gpu.device, &gpu.queue).unwrap(), Canvas::new(&gpu, 160, 90).unwrap());
    model.stage(&mut renderer, Proxies::Both).unwrap();
    let cameras = [30, 31].map(|frame| {
        Camera::look_at(model.tour[frame].eye, model.tour[frame].target, 1.0, 1.8, 0.1).unwrap()
    });
    assert!(
        !allocators(|| drop(RenderView::new(&renderer, Settings::default()))).is_empty(),
        "allocations can be seen"
    );

    for mode in ["hybrid", "portal+proxy"] {
        let mut settings: Settings = mode.parse().unwrap();
        (settings.timing, settings.always_cull) = (true, true);
        let mut view = RenderView::new(&renderer, settings);
        let mut frame = |number: usize| {
            let mut encoder = gpu.encoder();
            renderer.render(&mut encoder, &mut view, &cameras[number % 2], &canvas.target()).unwrap();
            view.take_changes(renderer.culler(), |_, _| {});
            encoder
        };
        (0..6).for_each(|number| gpu.finish(frame(number)).unwrap());
        let mut encoder = None;
        assert_eq!(allocators(|| encoder = Some(frame(6))), Vec::<String>::new(), "{mode}");
        gpu.finish(encoder.unwrap()).unwrap();
        assert!(view.counters().unwrap().occluded > 1000);
    }
}
