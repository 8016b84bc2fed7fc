use std::{fmt, sync::Arc};

use crate::sync::{Lock, Signal};

/// The most that all of a runtime's sessions may hold together, until they are retired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Open clips, queued ones included. Default: 8.
    pub sessions: u32,
    /// The sum of their encoded areas, which is what loads decoders. Default: 2^25, or ten 1080p
    /// clips with alpha.
    pub encoded_pixels: u64,
    /// Memory in all layers. Default: 1 GiB.
    pub bytes: u64,
}

impl Budget {
    /// No limits: for tools.
    pub const UNLIMITED: Self =
        Self { sessions: u32::MAX, encoded_pixels: u64::MAX, bytes: u64::MAX };

    fn holds(&self, usage: Usage) -> bool {
        usage.sessions <= self.sessions
            && usage.encoded_pixels <= self.encoded_pixels
            && usage.memory.total() <= self.bytes
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self { sessions: 8, encoded_pixels: 1 << 25, bytes: 1 << 30 }
    }
}

/// Bytes by layer. A decoder's working memory and a driver's alignment come on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The decoder's reference frames.
    pub decoder: u64,
    /// Decoded frames on their way to the output.
    pub surfaces: u64,
    /// Decoded frames kept for going backwards.
    pub reverse_cache: u64,
    /// Display-size RGBA pictures.
    pub output: u64,
    /// Input that was copied.
    pub input: u64,
    /// Decoded sound, from when it is first pulled.
    pub sound: u64,
}

impl Memory {
    /// All layers together.
    pub fn total(&self) -> u64 {
        self.decoder + self.surfaces + self.reverse_cache + self.output + self.input + self.sound
    }
}

/// An amount of the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Sessions.
    pub sessions: u32,
    /// The sum of their encoded areas.
    pub encoded_pixels: u64,
    /// Their memory.
    pub memory: Memory,
}

impl Usage {
    pub(crate) fn plus(self, other: Self) -> Self {
        self.combine(other, |a, b| a + b)
    }

    fn minus(self, other: Self) -> Self {
        self.combine(other, |a, b| a - b)
    }

    fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        let (ours, theirs) = (self.memory, other.memory);
        Self {
            sessions: by(self.sessions.into(), other.sessions.into()) as u32,
            encoded_pixels: by(self.encoded_pixels, other.encoded_pixels),
            memory: Memory {
                decoder: by(ours.decoder, theirs.decoder),
                surfaces: by(ours.surfaces, theirs.surfaces),
                reverse_cache: by(ours.reverse_cache, theirs.reverse_cache),
                output: by(ours.output, theirs.output),
                input: by(ours.input, theirs.input),
                sound: by(ours.sound, theirs.sound),
            },
        }
    }

    fn of_cache(reverse_cache: u64) -> Self {
        Self { memory: Memory { reverse_cache, ..Memory::default() }, ..Self::default() }
    }
}

/// A request that did not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shortfall {
    /// What the clip needs, as far as was known: its size is read only once it has a session.
    pub needed: Usage,
    /// What other sessions held.
    pub in_use: Usage,
    /// The limits.
    pub budget: Budget,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { needed, in_use, budget } = self;
        write!(
            f,
            "over budget: {} of {} sessions, {} of {} encoded pixels and {} of {} bytes are in use, \
             and ",
            in_use.sessions,
            budget.sessions,
            in_use.encoded_pixels,
            budget.encoded_pixels,
            in_use.memory.total(),
            budget.bytes,
        )?;
        let bytes = needed.memory.total();
        match needed.encoded_pixels {
            _ if needed.memory.sound > 0 => write!(f, "the clip's sound needs {bytes} bytes"),
            0 => f.write_str("the clip needs a session"),
            pixels => write!(f, "the clip needs a session, {pixels} pixels and {bytes} bytes"),
        }
    }
}

/// What all sessions hold.
pub(crate) struct Ledger {
    budget: Budget,
    accounts: Lock<Accounts>,
}

#[derive(Default)]
struct Accounts {
    in_use: Usage,
    waiting: Vec<Arc<Signal>>,
}

impl Ledger {
    pub(crate) fn new(budget: Budget) -> Arc<Self> {
        Arc::new(Self { budget, accounts: Lock::default() })
    }

    pub(crate) fn in_use(&self) -> Usage {
        self.accounts.lock().in_use
    }
}

/// One session's share of the budget, returned when dropped.
pub(crate) struct Quota {
    ledger: Arc<Ledger>,
    held: Usage,
}

impl Quota {
    pub(crate) fn empty(ledger: &Arc<Ledger>) -> Self {
        Self { ledger: ledger.clone(), held: Usage::default() }
    }

    pub(crate) fn held(&self) -> Usage {
        self.held
    }

    /// Takes `more` and returns `true`. If there is no room now but could be, and a `waiter` is
    /// given, returns `false` and raises it when something is given back.
    pub(crate) fn grow(
        &mut self,
        more: Usage,
        waiter: Option<&Arc<Signal>>,
    ) -> Result<bool, Box<Shortfall>> {
        let budget = self.ledger.budget;
        let mut accounts = self.ledger.accounts.lock();
        let needed = self.held.plus(more);
        if budget.holds(accounts.in_use.plus(more)) {
            accounts.in_use = accounts.in_use.plus(more);
            self.held = needed;
            return Ok(true);
        }
        let Some(waiter) = waiter.filter(|_| budget.holds(needed)) else {
            let in_use = accounts.in_use.minus(self.held);
            return Err(Box::new(Shortfall { needed, in_use, budget }));
        };
        if !accounts.waiting.iter().any(|other| Arc::ptr_eq(other, waiter)) {
            accounts.waiting.push(waiter.clone());
        }
        Ok(false)
    }

    /// Moves the reverse cache as near to `pictures` as there is room for; returns how many it has.
    pub(crate) fn resize_cache(&mut self, pictures: u64, picture_bytes: u64) -> u64 {
        let held = self.held.memory.reverse_cache / picture_bytes;
        if pictures < held {
            self.give_back(Usage::of_cache((held - pictures) * picture_bytes));
            return pictures;
        }
        let mut accounts = self.ledger.accounts.lock();
        let room = (self.ledger.budget.bytes - accounts.in_use.memory.total()) / picture_bytes;
        let added = room.min(pictures - held);
        accounts.in_use = accounts.in_use.plus(Usage::of_cache(added * picture_bytes));
        self.held = self.held.plus(Usage::of_cache(added * picture_bytes));
        held + added
    }

    pub(crate) fn give_back_all(&mut self) {
        if self.held != Usage::default() {
            self.give_back(self.held);
        }
    }

    fn give_back(&mut self, part: Usage) {
        self.held = self.held.minus(part);
        let mut accounts = self.ledger.accounts.lock();
        accounts.in_use = accounts.in_use.minus(part);
        accounts.waiting.drain(..).for_each(|waiter| waiter.raise());
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        self.give_back_all();
    }
}
