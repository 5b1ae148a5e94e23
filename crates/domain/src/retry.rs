use std::time::Duration;

/// Bounded retries with a delay that doubles.
#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    pub max_attempts: u32,
    pub first_delay: Duration,
    pub max_delay: Duration,
}

impl RetryPolicy {
    /// The pause after the `failures`th failure in a row.
    pub fn delay(&self, failures: u32) -> Duration {
        self.first_delay
            .saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)))
            .min(self.max_delay)
    }

    /// The pause before another attempt, or `None` when `attempts` was the last.
    pub fn retry_after(&self, attempts: u32) -> Option<Duration> {
        (attempts < self.max_attempts).then(|| self.delay(attempts))
    }
}
