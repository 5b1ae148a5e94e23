//! An ONNX graph that takes one image.

use std::path::Path;

use rten::{Model, ModelOptions, ValueView};

use crate::{Cores, EngineError, Result};

pub(super) struct Graph {
    model: Model,
    cores: Cores,
}

impl Graph {
    pub fn load(file: &Path, cores: &Cores) -> Result<Self> {
        let model = cores.run(|| {
            ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load_file(file)
        });
        Ok(Self {
            model: model.map_err(|error| EngineError::weights(file, error))?,
            cores: cores.clone(),
        })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.model.metadata().get(key)
    }

    /// The output's shape and values, for three planes of this size.
    pub fn run<const N: usize>(
        &self,
        planes: &[f32],
        width: usize,
        height: usize,
    ) -> Result<([usize; N], Vec<f32>)> {
        let input =
            ValueView::from_shape([1, 3, height, width], planes).map_err(EngineError::model)?;
        let output = self
            .model
            .run_one(input.into(), Some(self.cores.options()))
            .map_err(EngineError::model)?;
        output.into_shape_vec().map_err(EngineError::model)
    }
}
