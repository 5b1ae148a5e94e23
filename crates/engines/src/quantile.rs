//! Typical values, which a few stray ones do not move.

/// Of values with weights, the one that `share` of the weight does not exceed.
pub(crate) fn quantile(weighted: impl Iterator<Item = (f32, f32)>, share: f32) -> Option<f32> {
    let mut sorted: Vec<_> = weighted.collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * sorted.iter().map(|(_, weight)| weight).sum::<f32>();
    let reached = |(_, weight): &(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    sorted.into_iter().find(reached).map(|(value, _)| value)
}

pub(crate) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    quantile(values.map(|value| (value, 1.0)), 0.5)
}
