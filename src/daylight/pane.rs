//! The optics of one thin pane of glass, by Fresnel's equations, with every reflection inside it.

const REFRACTIVE_INDEX: f32 = 1.52;

#[derive(Clone, Copy)]
pub struct Pane {
    /// What is left of light after it has crossed the glass once, head on.
    transmissivity: f32,
    /// Above 1 for a pane that passes more than plain glass can, as a coated one does.
    gain: f32,
}

/// The shares of light that a pane passes and reflects.
pub struct Split {
    pub passed: f32,
    pub reflected: f32,
}

impl Pane {
    /// The pane that passes this share of light head on.
    pub fn passing(transmittance: f32) -> Self {
        let face = ((REFRACTIVE_INDEX - 1.0) / (REFRACTIVE_INDEX + 1.0)).powi(2);
        let entering = (1.0 - face).powi(2);
        // The root of transmittance = entering × t / (1 - (face × t)²).
        let needed = 2.0 * transmittance / (entering + entering.hypot(2.0 * transmittance * face));
        let clearest = entering / (1.0 - face * face);
        Self { transmissivity: needed.min(1.0), gain: (transmittance / clearest).max(1.0) }
    }

    /// `cosine` is that of the angle between the light and the pane's normal.
    pub fn split(self, cosine: f32) -> Split {
        let (outer, n) = (cosine.clamp(1e-3, 1.0), REFRACTIVE_INDEX);
        let inner = (1.0 - (1.0 - outer * outer) / (n * n)).sqrt();
        let left = self.transmissivity.powf(inner.recip());
        let polarised = |(a, b): (f32, f32)| {
            let face = ((a - b) / (a + b)).powi(2);
            let passed = (1.0 - face).powi(2) * left / (1.0 - (face * left).powi(2));
            [passed, face * (1.0 + left * passed)]
        };
        let [across, along] = [(outer, n * inner), (inner, n * outer)].map(polarised);
        let passed = self.gain * (across[0] + along[0]) / 2.0;
        Split { passed, reflected: ((across[1] + along[1]) / 2.0).min(1.0 - passed).max(0.0) }
    }
}
