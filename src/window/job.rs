//! Background work in which the latest request wins.

use super::update::{Mailbox, Update};
use std::sync::mpsc::{Receiver, Sender, channel};

type Task = Box<dyn FnOnce() + Send>;

/// Runs requests on a thread of its own, and skips those that are overtaken while they wait.
/// Each request has its own channel for the answer, so a stale answer has nowhere to go.
pub struct Job<T> {
    worker: Option<Sender<Task>>,
    answer: Option<Receiver<T>>,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { worker: None, answer: None }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(&mut self, window: &Mailbox, work: impl FnOnce() -> T + Send + 'static) {
        let worker = self.worker.get_or_insert_with(|| {
            let (worker, tasks) = channel::<Task>();
            std::thread::spawn(move || {
                tasks.iter().for_each(|first| tasks.try_iter().last().unwrap_or(first)())
            });
            worker
        });
        let ((reply, answer), window) = (channel(), window.clone());
        let task = move || _ = reply.send(work()).map(|()| window.send(Update::Ready));
        self.answer = worker.send(Box::new(task)).ok().map(|()| answer);
    }

    pub fn is_pending(&self) -> bool {
        self.answer.is_some()
    }

    /// Gives up on the latest request.
    pub fn cancel(&mut self) {
        self.answer = None;
    }

    /// Takes the answer to the latest request, if it has come.
    pub fn answer(&mut self) -> Option<T> {
        self.answer.as_ref()?.try_recv().ok().inspect(|_| self.cancel())
    }
}
