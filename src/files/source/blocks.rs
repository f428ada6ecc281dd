//! A parallel pipeline: parses the blocks of a file on every core, and hands them over in order.

use crate::base::diagnostic::Result;
use crate::files::source::{Blocks, Opened};
use std::collections::VecDeque;
use std::sync::mpsc::sync_channel;

/// Stops early when `interpret` returns false.
pub fn parse_in_order<T: Send>(
    file: Opened,
    longest_line: usize,
    progress: &dyn Fn(f64),
    parse: impl Fn(Vec<u8>) -> T + Sync,
    mut interpret: impl FnMut(T) -> bool,
) -> Result<()> {
    let (size, mut done) = (file.size.max(1) as f64, 0.0);
    let mut blocks = Blocks::new(file, longest_line);
    let ahead = 8 * rayon::current_num_threads();
    let parse = &parse;
    rayon::in_place_scope_fifo(|scope| {
        let mut queue = VecDeque::new();
        loop {
            for block in blocks.by_ref().take(ahead - queue.len()) {
                let (block, (sender, parsed)) = (block?, sync_channel(1));
                queue.push_back((block.len(), parsed));
                // Nobody is listening after an early stop.
                scope.spawn_fifo(move |_| drop(sender.send(parse(block))));
            }
            let Some((length, parsed)) = queue.pop_front() else { return Ok(()) };
            if !parsed.recv().is_ok_and(&mut interpret) {
                return Ok(());
            }
            done += length as f64;
            progress((done / size).min(1.0));
        }
    })
}
