//! What a network is made of. A number is the index of a layer.

use super::{activation::Activation, attention::Attention, depthwise::Depthwise, norm::Norm};

#[derive(Clone)]
pub(super) enum Step {
    /// The same linear layer at every place.
    Dense(usize),
    Depthwise(usize, Depthwise),
    Activate(Activation),
    Norm(Norm),
    Attend(Attention),
    /// The sum of two branches. An empty one passes its input on.
    Sum(Vec<Step>, Vec<Step>),
    /// Scales each channel by what these steps make of the channels' means.
    Gate(Vec<Step>),
    /// The mean of all rows, and of this many columns at a time.
    Pool(usize),
}
