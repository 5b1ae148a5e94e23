//! What is kept of the recogniser's answer for one step along a line.

use crate::network::Peak;

pub(super) struct Frame {
    /// The likeliest.
    pub class: usize,
    /// Its probability.
    pub confidence: f32,
    /// The probability of a space, which is the last class.
    pub space: f32,
}

impl Frame {
    /// From each class's probability.
    pub fn of_odds(odds: &[f32]) -> Self {
        let peak = Peak::of(odds);
        Self {
            class: peak.class,
            confidence: peak.score,
            space: odds[odds.len() - 1],
        }
    }

    /// From the scores that a softmax would make probabilities of.
    pub fn of_scores(scores: &[f32]) -> Self {
        let peak = Peak::of(scores);
        let confidence = peak.probability(scores);
        Self {
            class: peak.class,
            confidence,
            space: confidence * (scores[scores.len() - 1] - peak.score).exp(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_give_the_frame_of_their_softmax() {
        let frame =
            Frame::of_scores(&[0.1_f32, 0.6, 0.0, 0.3].map(|odd| odd.ln().max(-200.0) + 9.0));

        assert_eq!(frame.class, 1);
        assert!((frame.confidence - 0.6).abs() < 1e-5 && (frame.space - 0.3).abs() < 1e-5);
    }
}
