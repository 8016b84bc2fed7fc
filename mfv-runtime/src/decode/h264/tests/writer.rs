//! Writes small valid streams with any marking of references. Each macroblock is taken from a
//! reference chosen at random, so a decoder that holds the wrong ones shows a wrong picture.

use std::collections::BTreeSet;

/// In macroblocks.
const WIDTH: u32 = 8;
const HEIGHT: u32 = 6;
/// Both `frame_num` and the low bits of the order have four bits, so that they wrap often.
const PERIOD: u32 = 16;

/// `pic_order_cnt_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OrderType {
    LowBits = 0,
    Cycle = 1,
    FrameNumber = 2,
}

#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(&mut self, value: u32, width: u32) -> &mut Self {
        self.0.extend((0..width).rev().map(|bit| value >> bit & 1 == 1));
        self
    }

    fn unsigned(&mut self, values: &[u32]) -> &mut Self {
        for value in values {
            self.fixed(value + 1, 2 * (value + 1).ilog2() + 1);
        }
        self
    }

    fn signed(&mut self, values: &[i32]) -> &mut Self {
        for &value in values {
            self.unsigned(&[2 * value.unsigned_abs() - u32::from(value > 0)]);
        }
        self
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(8), false);
    }

    fn write_unit(&mut self, header: u8, stream: &mut Vec<u8>) {
        self.fixed(1, 1).align();
        stream.extend([0, 0, 0, 1, header]);
        for bits in self.0.chunks(8) {
            let byte = bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
            if byte <= 3 && stream.ends_with(&[0, 0]) {
                stream.push(3);
            }
            stream.push(byte);
        }
    }
}

/// An IDR slice for `OrderType::FrameNumber`, with no macroblocks. `start` is its header up to
/// `frame_num`, and `flags` is what lies between `idr_pic_id` and the quantiser.
pub(super) fn bare_slice(start: &[u32], flags: &[u8]) -> Vec<u8> {
    let mut bits = Bits::default();
    bits.unsigned(start).fixed(0, 4).unsigned(&[0]);
    for &flag in flags {
        bits.fixed(flag.into(), 1);
    }
    let mut unit = Vec::new();
    bits.signed(&[0]).fixed(0xff, 8).write_unit(0x65, &mut unit);
    unit
}

pub(super) struct Writer {
    pub(super) stream: Vec<u8>,
    random: fastrand::Rng,
    order: OrderType,
    capacity: usize,
    /// Since the last IDR picture or restart: reference frames, and all frames.
    frames: u32,
    shown: u32,
    was_spare: bool,
    /// Each one's `frames`, oldest first.
    short_term: Vec<u32>,
    long_term: BTreeSet<u32>,
    long_term_end: u32,
}

impl Writer {
    pub(super) fn new(seed: u64, order: OrderType, references: u32) -> Self {
        let mut stream = Vec::new();
        let mut sps = Bits::default();
        // Main, level 3.
        sps.fixed(77, 8).fixed(0, 8).fixed(30, 8).unsigned(&[0, 0, order as u32]);
        match order {
            OrderType::LowBits => sps.unsigned(&[0]),
            OrderType::Cycle => sps.fixed(0, 1).signed(&[1, 0]).unsigned(&[3]).signed(&[4, 9, 6]),
            OrderType::FrameNumber => &mut sps,
        };
        sps.unsigned(&[references]).fixed(0, 1).unsigned(&[WIDTH - 1, HEIGHT - 1]);
        sps.fixed(0b1100, 4).write_unit(0x67, &mut stream);
        // CAVLC, with the bottom field's order in each slice.
        let mut pps = Bits::default();
        pps.unsigned(&[0, 0]).fixed(0b01, 2).unsigned(&[0, 0, 0]).fixed(0, 3);
        pps.signed(&[0, 0, 0]).fixed(0, 3).write_unit(0x68, &mut stream);
        Self {
            stream,
            random: fastrand::Rng::with_seed(seed),
            order,
            capacity: references as usize,
            frames: 0,
            shown: 0,
            was_spare: false,
            short_term: Vec::new(),
            long_term: BTreeSet::new(),
            long_term_end: 0,
        }
    }

    pub(super) fn random(mut self, pictures: u32, restarts: bool) -> Vec<u8> {
        for at in 0..pictures {
            let choice = self.random.u32(..60);
            match choice {
                _ if at % 70 == 0 => self.idr(choice.is_multiple_of(2)),
                0..2 if restarts && self.frames > 1 => self.restart(),
                2..12 if !self.was_spare => self.predicted(None),
                12..28 if self.can_slide() => self.predicted(Some(&[])),
                _ => self.mark_at_random(),
            }
        }
        self.stream
    }

    pub(super) fn idr(&mut self, is_long_term: bool) {
        self.forget();
        let mut bits = self.header(true);
        bits.fixed(is_long_term.into(), 2).signed(&[0]);
        for _ in 1..WIDTH * HEIGHT {
            // Intra 16x16 by the mean, with no coefficients.
            bits.unsigned(&[3, 0]).signed(&[0]).fixed(1, 1);
        }
        self.paint(bits.unsigned(&[25]));
        bits.write_unit(0x65, &mut self.stream);
        if is_long_term {
            self.long_term.insert(0);
            self.long_term_end = 1;
        } else {
            self.short_term.push(0);
        }
        self.advance(true);
    }

    /// A P picture: no reference if `operations` is `None`, and by the sliding window if it is empty.
    pub(super) fn predicted(&mut self, operations: Option<&[u32]>) {
        self.write_predicted(self.held(), operations);
        if operations.is_some() {
            if self.held() == self.capacity {
                self.short_term.remove(0);
            }
            self.short_term.push(self.frames);
        }
        self.advance(operations.is_some());
    }

    pub(super) fn restart(&mut self) {
        self.write_predicted(self.held(), Some(&[5]));
        self.forget();
        self.short_term.push(0);
        self.advance(true);
    }

    fn held(&self) -> usize {
        self.short_term.len() + self.long_term.len()
    }

    /// No frame may be held until its number comes round again.
    fn is_stale(&self) -> bool {
        self.short_term.first().is_some_and(|&oldest| self.frames - oldest >= PERIOD - 2)
    }

    fn can_slide(&self) -> bool {
        !self.is_stale() && (self.held() < self.capacity || !self.short_term.is_empty())
    }

    fn mark_at_random(&mut self) {
        let held = self.held();
        let mut operations = Vec::new();
        if self.long_term_end == 0 || self.random.u32(..6) == 0 {
            self.long_term_end = self.random.u32(1..=self.capacity as u32);
            self.long_term.retain(|&index| index < self.long_term_end);
            operations.extend([4, self.long_term_end]);
        }
        if !self.short_term.is_empty() && self.random.u32(..3) == 0 {
            let frame = self.short_term.remove(self.random.usize(..self.short_term.len()));
            let index = self.random.u32(..self.long_term_end);
            self.long_term.insert(index);
            operations.extend([3, self.frames - frame - 1, index]);
        }
        while self.is_stale() {
            operations.extend([1, self.frames - self.short_term.remove(0) - 1]);
        }
        while self.held() >= self.capacity || (self.held() > 0 && operations.is_empty()) {
            let at = self.random.usize(..self.held());
            if at < self.short_term.len() {
                operations.extend([1, self.frames - self.short_term.remove(at) - 1]);
            } else {
                operations.extend([2, self.long_term.pop_last().unwrap()]);
            }
        }
        let unused = (0..self.long_term_end).find(|index| !self.long_term.contains(index));
        match unused.filter(|_| self.random.u32(..4) == 0) {
            Some(index) => {
                self.long_term.insert(index);
                operations.extend([6, index]);
            }
            None => self.short_term.push(self.frames),
        }
        self.write_predicted(held, Some(&operations));
        self.advance(true);
    }

    fn forget(&mut self) {
        self.frames = 0;
        self.shown = 0;
        self.short_term.clear();
        self.long_term.clear();
        self.long_term_end = 0;
    }

    fn advance(&mut self, is_reference: bool) {
        self.frames += u32::from(is_reference);
        self.shown += 1;
        self.was_spare = !is_reference;
    }

    fn header(&mut self, is_idr: bool) -> Bits {
        let mut bits = Bits::default();
        bits.unsigned(&[0, if is_idr { 7 } else { 5 }, 0]).fixed(self.frames % PERIOD, 4);
        if is_idr {
            bits.unsigned(&[self.random.u32(..999)]);
        }
        let to_bottom = i32::from(self.shown % 3 == 2);
        match self.order {
            OrderType::LowBits => bits.fixed(self.shown * 3 % PERIOD, 4).signed(&[to_bottom]),
            OrderType::Cycle => bits.signed(&[i32::from(self.shown % 4 == 3), to_bottom]),
            OrderType::FrameNumber => &mut bits,
        };
        bits
    }

    fn write_predicted(&mut self, references: usize, operations: Option<&[u32]>) {
        let last = references as u32 - 1;
        let mut bits = self.header(false);
        bits.fixed(1, 1).unsigned(&[last]).fixed(0, 1);
        match operations {
            None => &mut bits,
            Some([]) => bits.fixed(0, 1),
            Some(operations) => bits.fixed(1, 1).unsigned(operations).unsigned(&[0]),
        };
        bits.signed(&[0]);
        let painted = self.random.u32(1..WIDTH * HEIGHT);
        for block in 0..WIDTH * HEIGHT {
            if block == painted {
                self.paint(bits.unsigned(&[0, 30]));
                continue;
            }
            bits.unsigned(&[0, 0]);
            let reference = self.random.u32(..=last);
            match last {
                0 => &mut bits,
                1 => bits.fixed(1 - reference, 1),
                _ => bits.unsigned(&[reference]),
            };
            // The other blocks take their motion from the first, which spreads the paint about.
            let motion = [(); 2].map(|()| if block == 0 { self.random.i32(-40..=40) } else { 0 });
            bits.signed(&motion).unsigned(&[0]);
        }
        bits.write_unit(if operations.is_some() { 0x41 } else { 0x01 }, &mut self.stream);
    }

    /// The samples of a macroblock of one grey, which `mfv import` takes as a mask too.
    fn paint(&mut self, bits: &mut Bits) {
        bits.align();
        let grey = self.random.u32(40..216);
        for sample in 0..384 {
            bits.fixed(if sample < 256 { grey } else { 128 }, 8);
        }
    }
}
