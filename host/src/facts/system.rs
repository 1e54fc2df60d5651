//! The clock, and how full and busy the machine is.

use hookcage_contract::{Load, Space, Time};
use sysinfo::{MemoryRefreshKind, System};

pub fn now() -> Time {
    let now = jiff::ZonedDateTime::now();
    Time { unix: now.timestamp().as_second(), local: now.strftime("%FT%T%:z").to_string() }
}

pub fn disk(path: &str) -> Option<Space> {
    let found = rustix::fs::statvfs(path).ok()?;
    Some(Space {
        total: found.f_blocks * found.f_frsize,
        available: found.f_bavail * found.f_frsize,
    })
}

pub fn memory() -> Option<Space> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(Space { total: system.total_memory(), available: system.available_memory() })
}

pub fn load_average() -> Option<Load> {
    let load = System::load_average().ok()?;
    let [one, five, fifteen] =
        [load.one, load.five, load.fifteen].map(|mean| (mean * 100.0).round() as u32);
    Some(Load { one, five, fifteen })
}

pub fn uptime() -> Option<u64> {
    System::uptime().ok()
}
