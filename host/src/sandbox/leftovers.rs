//! The last few instances that have run, which are left for the system to free when the process
//! ends. That is far quicker than unmapping each. None is ever run again.

use std::collections::VecDeque;
use std::sync::Mutex;

/// The most that are mapped at once, with the one that is running. Each takes some 400 KB.
const MOST: usize = 4;

/// Bytes of linear memory past which one is freed at once. A standard policy starts with 1.4 MB.
const MOST_MEMORY: usize = 2 << 20;

pub static LEFTOVERS: Leftovers = Leftovers::new();

pub struct Leftovers(Mutex<VecDeque<Box<dyn Send>>>);

impl Leftovers {
    const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    pub fn make_room(&self) {
        if let Ok(mut all) = self.0.lock()
            && all.len() >= MOST
        {
            all.pop_front();
        }
    }

    pub fn add(&self, instance: impl Send + 'static, memory: usize) {
        if memory <= MOST_MEMORY
            && let Ok(mut all) = self.0.lock()
        {
            all.push_back(Box::new(instance));
        }
    }
}

#[test]
fn only_a_few_small_instances_are_left() {
    use std::sync::Arc;

    for (memory, left) in [(MOST_MEMORY, MOST), (MOST_MEMORY + 1, 0)] {
        let (leftovers, instance) = (Leftovers::new(), Arc::new(()));
        for _ in 0..100 {
            leftovers.make_room();
            leftovers.add(instance.clone(), memory);
        }
        assert_eq!(Arc::strong_count(&instance) - 1, left);
    }
}
