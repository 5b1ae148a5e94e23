//! The PP-OCR recogniser as a network that can learn: one line at a time, forwards and backwards.
//!
//! Lines are never padded into a batch, because the gates and the attention see the whole line.

mod activation;
mod architecture;
mod attention;
mod backward;
pub(crate) mod ctc;
mod dense;
mod depthwise;
mod forward;
mod grid;
mod layer;
mod moments;
mod norm;
mod onnx;
mod peak;
mod product;
mod stem;
mod step;
#[cfg(test)]
mod tests;
mod vector;

pub(crate) use architecture::{Network, STRIDE, normalised};
pub(crate) use grid::{Grid, Spare, Spares};
pub(crate) use layer::Layer;
pub(crate) use moments::Moments;
pub(crate) use peak::Peak;
pub(crate) use product::{SIZES_MATCH, matrix};
pub(crate) use vector::vectorised;
