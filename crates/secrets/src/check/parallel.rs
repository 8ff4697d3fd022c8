//! Distributes the files of a search over threads.

use std::sync::{Mutex, mpsc};
use std::thread;

const MAX_THREADS: usize = 8;
/// Maximum number of items that a thread takes per lock acquisition.
const MAX_BATCH_SIZE: usize = 64;

/// Calls `process` once on each thread, with that thread's share of `items`, and returns the result
/// of every call. A panic in `process` is propagated.
pub(super) fn process_in_parallel<Item, Output: Send>(
    items: impl Iterator<Item = Item> + Send,
    process: impl Fn(&mut dyn Iterator<Item = Item>) -> Output + Sync,
) -> Vec<Output> {
    let items = Mutex::new(items.fuse());
    let take_batch = |round: usize| {
        // Batches start small, so that a few large files do not all go to one thread.
        let batch_size = MAX_BATCH_SIZE.min(1 + round / 4);
        let batch = Vec::from_iter(items.lock().ok()?.by_ref().take(batch_size));
        (!batch.is_empty()).then_some(batch)
    };
    let (sender, receiver) = mpsc::channel();
    let thread_count = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        for _ in 0..thread_count {
            scope.spawn(|| sender.send(process(&mut (0..).map_while(take_batch).flatten())));
        }
    });
    receiver.try_iter().collect()
}
