/// A function on 0..1 as a table.
pub struct Curve(Vec<f32>);

impl Curve {
    const STEPS: u16 = 4096;

    pub fn of(function: fn(f32) -> f32) -> Self {
        Self(
            (0..=Self::STEPS)
                .map(|step| function(f32::from(step) / f32::from(Self::STEPS)))
                .collect(),
        )
    }

    #[inline]
    pub fn at(&self, value: f32) -> f32 {
        let position = value * f32::from(Self::STEPS);
        let step = (position as u16).min(Self::STEPS - 1);
        let (low, high) = (self.0[usize::from(step)], self.0[usize::from(step) + 1]);
        low + (high - low) * (position - f32::from(step))
    }
}
