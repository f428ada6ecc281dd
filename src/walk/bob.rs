//! Adds head bob and easing to the eye, over the motion of the body.

/// Fades an offset of the eye. It has a linear term, since an exponential alone would never reach zero.
pub fn ease_to_zero(offset: f64, seconds: f64, eye_height: f64) -> f64 {
    const FRACTION_A_SECOND: f64 = 14.0;
    const EYE_HEIGHTS_A_SECOND: f64 = 0.25;
    let speed = offset.abs() * FRACTION_A_SECOND + EYE_HEIGHTS_A_SECOND * eye_height;
    (offset.abs() - speed * seconds).max(0.0).copysign(offset)
}

/// The rise and fall of the eye while jogging.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bob {
    degrees: f64,
    wave: f64,
    /// What was left of the wave when the walker last stopped.
    fading: f64,
}

impl Bob {
    pub fn jog(&mut self, degrees: f64, height: f64) {
        self.degrees = (self.degrees + degrees) % 360.0;
        self.wave = height * self.degrees.to_radians().sin();
    }

    pub fn halt(&mut self) {
        *self = Self { fading: self.offset(), ..Self::default() };
    }

    pub fn fade(&mut self, seconds: f64, eye_height: f64) {
        self.fading = ease_to_zero(self.fading, seconds, eye_height);
    }

    pub fn offset(&self) -> f64 {
        self.wave + self.fading
    }
}
