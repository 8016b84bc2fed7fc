//! The host's queue, and how the command buffers that were put on it ended.

use std::collections::VecDeque;

use objc2::{rc::autoreleasepool, runtime::ProtocolObject};
use objc2_metal::{
    MTLCommandBuffer, MTLCommandBufferError, MTLCommandBufferStatus, MTLCommandQueue,
};

use super::{Id, Point};
use crate::{Error, Result};

/// A command buffer that has been committed.
#[derive(Clone)]
pub(super) struct Work(Id<dyn MTLCommandBuffer>);

// SAFETY: it is only asked for its status and waited for, under the renderer's lock.
unsafe impl Send for Work {}

pub(super) enum Ending {
    Done,
    /// The app is in the background, where iOS runs nothing on the GPU
    /// (preparing-your-metal-app-to-run-in-the-background).
    Discarded,
    Failed(Error),
}

impl Work {
    /// `None` until the GPU has finished with it.
    pub(super) fn ending(&self) -> Option<Ending> {
        match self.0.status() {
            MTLCommandBufferStatus::Completed => Some(Ending::Done),
            MTLCommandBufferStatus::Error => Some(autoreleasepool(|_| self.failure())),
            _ => None,
        }
    }

    fn failure(&self) -> Ending {
        let Some(error) = self.0.error() else {
            return Ending::Failed(Error::Graphics("a command buffer failed".into()));
        };
        match MTLCommandBufferError(error.code() as _) {
            MTLCommandBufferError::NotPermitted => Ending::Discarded,
            // No later command buffer will run either (mtlcommandbuffererror).
            MTLCommandBufferError::DeviceRemoved | MTLCommandBufferError::AccessRevoked => {
                Ending::Failed(Error::DeviceLost)
            }
            _ => Ending::Failed(Error::Graphics(error.localizedDescription().to_string())),
        }
    }
}

pub(super) struct Queue {
    queue: Id<dyn MTLCommandQueue>,
    /// One for each point after `completed`.
    pending: VecDeque<Work>,
    completed: Point,
}

impl Queue {
    pub(super) fn new(queue: Id<dyn MTLCommandQueue>) -> Self {
        Self { queue, pending: VecDeque::new(), completed: 0 }
    }

    /// A queue runs its buffers in the order of their commits (mtlcommandbuffer/commit()).
    pub(super) fn submit(
        &mut self,
        encode: impl FnOnce(&ProtocolObject<dyn MTLCommandBuffer>) -> Result<()>,
    ) -> Result<(Work, Point)> {
        autoreleasepool(|_| {
            // This kind retains the textures that it uses. The call waits only while the queue is
            // full, which is 64 buffers by default (mtlcommandqueue/makecommandbuffer()).
            let work = Work(self.queue.commandBuffer().ok_or(Error::DeviceLost)?);
            encode(&work.0)?;
            work.0.commit();
            self.pending.push_back(work.clone());
            Ok((work, self.completed + self.pending.len() as Point))
        })
    }

    /// A failure that leaves the device usable is left to the clip whose pass it was.
    pub(super) fn completed(&mut self) -> Result<Point> {
        while let Some(ending) = self.pending.front().and_then(Work::ending) {
            if let Ending::Failed(Error::DeviceLost) = ending {
                return Err(Error::DeviceLost);
            }
            self.pending.pop_front();
            self.completed += 1;
        }
        Ok(self.completed)
    }

    pub(super) fn wait(&self) {
        self.pending.iter().for_each(|work| work.0.waitUntilCompleted());
    }
}
