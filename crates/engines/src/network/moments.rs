//! How large the values are that go into a layer and come out of it.

/// The share of the channels' mean variance that is added to each, so that a quiet channel gets no huge steps.
const FLOOR: f64 = 0.1;

#[derive(Clone, Default)]
pub(crate) struct Moments {
    pub input: Spread,
    pub output: Spread,
}

/// Sums for each channel.
#[derive(Clone, Default)]
pub(crate) struct Spread {
    count: f64,
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Spread {
    pub(super) fn observe(&mut self, values: &[f32], channels: usize) {
        self.sums.resize(channels, 0.0);
        self.squares.resize(channels, 0.0);
        for place in values.chunks_exact(channels) {
            self.count += 1.0;
            for ((sum, square), &value) in self.sums.iter_mut().zip(&mut self.squares).zip(place) {
                *sum += f64::from(value);
                *square += f64::from(value * value);
            }
        }
    }

    pub fn means(&self) -> Vec<f32> {
        let mean = |sum: &f64| (sum / self.count) as f32;
        self.sums.iter().map(mean).collect()
    }

    pub fn deviations(&self) -> Vec<f32> {
        let variance = |(sum, square): (&f64, &f64)| {
            (square / self.count - (sum / self.count).powi(2)).max(0.0)
        };
        let variances: Vec<_> = self.sums.iter().zip(&self.squares).map(variance).collect();
        let floor = FLOOR * variances.iter().sum::<f64>() / variances.len() as f64 + 1e-8;
        let deviation = |variance: &f64| (variance + floor).sqrt() as f32;
        variances.iter().map(deviation).collect()
    }
}
