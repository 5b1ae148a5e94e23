//! What follows from the weights that the embedded worker has. A remote worker is taken to have those of every model
//! that its settings list, so that no choice changes while it is down.

use scribe_domain::ModelChoice;
use scribe_weights::{Folder, Missing, Model, PPOCR};

use super::{
    EMBEDDED, Registry,
    provider::{NEURAL, Provider},
};

impl Registry {
    /// The folder is looked at for each question, so weights that are pulled need no restart.
    pub fn with_weights(self, folder: Folder) -> Self {
        Self {
            weights: Some(folder),
            ..self
        }
    }

    pub fn require_weights(&self, choice: &ModelChoice) -> Result<(), Missing> {
        let segmenter = self
            .segmenter(&choice.segmentation_model)
            .zip(Some(choice.segmentation_model.as_str()));
        let transcriber = self
            .provider(&choice.transcription_provider)
            .zip(self.transcription_model(choice));
        self.require(segmenter.into_iter().chain(transcriber))
    }

    /// The name of the system context that is the default.
    pub fn system_default(&self) -> &'static str {
        let reader = self
            .provider(NEURAL)
            .filter(|provider| provider.model(PPOCR.name).is_some());
        let can_run = reader
            .zip(self.segmenter(PPOCR.name))
            .is_some_and(|(reader, segmenter)| {
                self.require([reader, segmenter].map(|provider| (provider, PPOCR.name)))
                    .is_ok()
            });
        if can_run { PPOCR.context } else { EMBEDDED }
    }

    fn require<'a>(
        &self,
        models: impl IntoIterator<Item = (&'a Provider, &'a str)>,
    ) -> Result<(), Missing> {
        let embedded = models
            .into_iter()
            .filter(|(provider, _)| provider.is_embedded());
        self.weights.as_ref().map_or(Ok(()), |folder| {
            folder.require(embedded.filter_map(|(_, it)| Model::named(it)))
        })
    }
}
