//! How much memory searches may take when the user does not say.
//!
//! Linux tells us through files. Elsewhere they are missing, and a fixed size is assumed.

use std::fs::read_to_string;
use std::path::Path;

/// The stack of every thread that runs rules, which may nest deeply.
pub const STACK_BYTES: usize = 64 << 20;

const ASSUMED_BYTES: usize = 4 << 30;
/// The address space that a thread takes before it does anything: a stack and an allocator's arena,
/// which is twice as large while it is being aligned.
const THREAD_BYTES: usize = STACK_BYTES + (128 << 20);
/// The address space of the program itself, with its first stack.
const PROGRAM_BYTES: usize = STACK_BYTES + (32 << 20);

pub struct Memory {
    /// What can be used before the system swaps or ends the process.
    resident: usize,
    /// What `ulimit -v` and `ulimit -d` leave for searches and further threads.
    address_space: usize,
}

impl Memory {
    pub fn of_machine() -> Self {
        let available =
            number_after("/proc/meminfo", "MemAvailable:").map(|kib| kib.saturating_mul(1024));
        let limits = ["Max address space", "Max data size"]
            .map(|name| number_after("/proc/self/limits", name));
        let address_space = limits.into_iter().flatten().min().unwrap_or(usize::MAX);
        Self {
            resident: available.unwrap_or(ASSUMED_BYTES).min(cgroup_limit().unwrap_or(usize::MAX)),
            address_space: address_space.saturating_sub(PROGRAM_BYTES),
        }
    }

    /// As many of the threads wanted as take at most a quarter of the address space.
    pub fn threads(&self, wanted: usize) -> usize {
        wanted.min(1 + self.address_space / 4 / THREAD_BYTES)
    }

    /// What the searches of so many threads may hold between them. The rest is a margin for the
    /// input, the output, and what the allocator keeps.
    pub fn allowance(&self, threads: usize) -> usize {
        let address_space = self.address_space - (threads - 1) * THREAD_BYTES;
        (self.resident / 4 * 3).min(address_space / 2)
    }
}

/// The number that follows a name at the start of a line.
fn number_after(path: impl AsRef<Path>, name: &str) -> Option<usize> {
    let text = read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// The tightest limit of this process's control group and of those above it.
fn cgroup_limit() -> Option<usize> {
    let groups = read_to_string("/proc/self/cgroup").ok()?;
    let limit = |line: &str| {
        let (root, file, group) = match line.split_once(':')?.1.split_once(':')? {
            ("", group) => ("/sys/fs/cgroup", "memory.max", group),
            ("memory", group) => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => return None,
        };
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| number_after(Path::new(root).join(group).join(file), "")).min()
    };
    groups.lines().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_and_searches_fit_a_small_address_space() {
        for mebibytes in [0, 100, 700, 1000, 5000] {
            let memory = Memory { resident: 64 << 30, address_space: mebibytes << 20 };
            let threads = memory.threads(64);
            assert!((threads - 1) * THREAD_BYTES + memory.allowance(threads) <= mebibytes << 20);
            assert!(memory.allowance(threads) >= (mebibytes << 20) / 3);
        }
    }
}
