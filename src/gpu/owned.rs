//! Destroys buffers, textures and query sets in a browser, where wgpu leaves what is dropped to the garbage
//! collector, which does not feel the GPU's memory. Everywhere else an [`Owned`] is just its resource.
//!
//! WebGPU refuses an encoder that uses something destroyed. So what is dropped waits for every
//! encoder that was [announced](in_use_by) before.

use std::ops::Deref;

/// A resource that ends with the last clone of this. A bind group, or a clone of the
/// resource itself, does not keep it.
#[derive(Debug, Clone)]
pub(crate) struct Owned<T> {
    resource: T,
    #[cfg(target_family = "wasm")]
    _last: std::sync::Arc<browser::Last>,
}

macro_rules! own {
    ($($kind:ident)+) => {$(
        impl From<wgpu::$kind> for Owned<wgpu::$kind> {
            fn from(resource: wgpu::$kind) -> Self {
                Self {
                    #[cfg(target_family = "wasm")]
                    _last: browser::Last(browser::Resource::$kind(resource.clone())).into(),
                    resource,
                }
            }
        }
    )+};
}
own!(Buffer Texture QuerySet);

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl<T: PartialEq> PartialEq for Owned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.resource == other.resource
    }
}

/// Keeps all that is dropped from now on, until this encoder has run or is itself dropped.
pub(crate) fn in_use_by(_encoder: &wgpu::CommandEncoder) {
    #[cfg(target_family = "wasm")]
    {
        let ticket = browser::Ticket::new();
        _encoder.on_submitted_work_done(move || drop(ticket));
    }
}

#[cfg(target_family = "wasm")]
#[allow(clippy::arc_with_non_send_sync)] // A host can make wgpu's types `Send`, and then expects ours to be.
mod browser {
    use std::cell::RefCell;
    use std::collections::{BTreeSet, VecDeque};

    #[derive(Debug, Clone)]
    pub(super) enum Resource {
        Buffer(wgpu::Buffer),
        Texture(wgpu::Texture),
        QuerySet(wgpu::QuerySet),
    }

    #[derive(Default)]
    struct Waiting {
        next_ticket: u64,
        open_tickets: BTreeSet<u64>,
        /// Each with the first ticket that cannot be using it.
        dropped: VecDeque<(u64, Resource)>,
    }

    thread_local!(static WAITING: RefCell<Waiting> = RefCell::default());

    impl Waiting {
        fn destroy_unused(&mut self) {
            let oldest = self.open_tickets.first().copied().unwrap_or(u64::MAX);
            while let Some((_, resource)) = self.dropped.pop_front_if(|(ticket, _)| *ticket <= oldest) {
                match resource {
                    Resource::Buffer(buffer) => buffer.destroy(),
                    Resource::Texture(texture) => texture.destroy(),
                    Resource::QuerySet(queries) => crate::gpu::compat::destroy_queries(&queries),
                }
            }
        }
    }

    #[derive(Debug)]
    pub(super) struct Last(pub(super) Resource);

    impl Drop for Last {
        fn drop(&mut self) {
            WAITING.with_borrow_mut(|waiting| {
                waiting.dropped.push_back((waiting.next_ticket, self.0.clone()));
                waiting.destroy_unused();
            });
        }
    }

    /// Stands for an encoder that has yet to run.
    pub(super) struct Ticket(u64);

    impl Ticket {
        pub(super) fn new() -> Self {
            WAITING.with_borrow_mut(|waiting| {
                waiting.open_tickets.insert(waiting.next_ticket);
                waiting.next_ticket += 1;
                Self(waiting.next_ticket - 1)
            })
        }
    }

    impl Drop for Ticket {
        fn drop(&mut self) {
            WAITING.with_borrow_mut(|waiting| {
                waiting.open_tickets.remove(&self.0);
                waiting.destroy_unused();
            });
        }
    }
}
