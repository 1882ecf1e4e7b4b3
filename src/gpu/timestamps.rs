//! Shares sets of timestamp queries, because Metal loses the device when a process makes its 33rd.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::owned::Owned;

/// The queries of one user, which is two for each pass that it times.
pub(crate) const QUERIES_PER_USER: u32 = 40;
const USERS_PER_SET: u32 = wgpu::QUERY_SET_MAX_QUERIES / QUERIES_PER_USER;

/// How many sets there are, on every device of this process.
static LIVE_SETS: AtomicU32 = AtomicU32::new(0);

struct Set {
    queries: Owned<wgpu::QuerySet>,
}

impl Drop for Set {
    fn drop(&mut self) {
        LIVE_SETS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// [`QUERIES_PER_USER`] queries in a set that others use too. They are free again when this is dropped.
pub(crate) struct Queries {
    set: Arc<Set>,
    pub(crate) first: u32,
}

impl Queries {
    pub(crate) fn set(&self) -> &wgpu::QuerySet {
        &self.set.queries
    }
}

/// Every range of queries that has been handed out. One is free while nothing else holds it.
#[derive(Default)]
pub(crate) struct QuerySets(Vec<Arc<Queries>>);

impl QuerySets {
    /// Returns `None` if it would take a new set, and the process already has `most_sets`.
    #[allow(clippy::arc_with_non_send_sync)] // In a browser wgpu's types are `Send` only if the host asks.
    pub(crate) fn take(&mut self, device: &wgpu::Device, most_sets: u32) -> Option<Arc<Queries>> {
        if let Some(free) = self.0.iter().find(|queries| Arc::strong_count(queries) == 1) {
            return Some(free.clone());
        }
        let user = self.0.len() as u32 % USERS_PER_SET;
        let set = match self.0.last() {
            Some(last) if user != 0 => last.set.clone(),
            _ => {
                let one_more = |live| (live < most_sets).then_some(live + 1);
                LIVE_SETS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
                let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("occlux timestamps"),
                    ty: wgpu::QueryType::Timestamp,
                    count: wgpu::QUERY_SET_MAX_QUERIES,
                });
                Arc::new(Set { queries: queries.into() })
            }
        };
        self.0.push(Arc::new(Queries { set, first: user * QUERIES_PER_USER }));
        self.0.last().cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_fill_one_set_before_the_next_and_a_process_stays_within_its_limit() {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let (device, _) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();

        let (mut one, mut other) = (QuerySets::default(), QuerySets::default());
        let mut taken: Vec<_> = (0..USERS_PER_SET + 1).map(|_| one.take(&device, 2).unwrap()).collect();
        assert_eq!(LIVE_SETS.load(Ordering::Relaxed), 2);
        assert!(other.take(&device, 2).is_none());

        let given_back = taken.remove(7).first;
        assert_eq!(one.take(&device, 2).unwrap().first, given_back);
        drop((one, taken));
        assert!(other.take(&device, 2).is_some());
    }
}
