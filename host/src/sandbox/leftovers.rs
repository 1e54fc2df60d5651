//! Instances that have run, and are left for the system to free when the process ends. That is
//! far quicker than unmapping each. None is ever run again.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most that are left. Each keeps a file open.
const MOST: usize = 16;

/// Bytes of linear memory past which one is freed at once. A standard policy starts with 1.4 MB.
const MOST_MEMORY: usize = 2 << 20;

/// How many more may be left. By default, none.
#[derive(Clone, Default)]
pub struct Leftovers(Arc<AtomicUsize>);

impl Leftovers {
    pub fn allowed() -> Self {
        Self(Arc::new(MOST.into()))
    }

    pub fn dispose<T>(&self, instance: T, memory: usize) {
        let take_one = |room: usize| room.checked_sub(1).filter(|_| memory <= MOST_MEMORY);
        if self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, take_one).is_ok() {
            mem::forget(instance);
        }
    }
}

#[test]
fn only_a_few_small_instances_are_left() {
    let left = |leftovers: Leftovers, memory| {
        let instance = Arc::new(());
        (0..100).for_each(|_| leftovers.clone().dispose(instance.clone(), memory));
        Arc::strong_count(&instance) - 1
    };
    assert_eq!(left(Leftovers::allowed(), MOST_MEMORY), MOST);
    assert_eq!(left(Leftovers::allowed(), MOST_MEMORY + 1), 0);
    assert_eq!(left(Leftovers::default(), 0), 0);
}
