use crate::word_enum::word_enum;

word_enum! {
    pub enum JobStatus { Pending, Running, Completed, Failed, Canceled, Superseded }
}

impl JobStatus {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

word_enum! {
    pub enum AttemptOutcome { Running, Completed, RetryableFailed, Failed, Canceled, Superseded, LeaseExpired }
}

word_enum! {
    /// Why a finished job's result deserves another model.
    pub enum Advice { NoTextFound, MostlyDoubtful }
}
