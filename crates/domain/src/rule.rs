//! The conditions of a rule that picks a context from an item's metadata.

use serde::{Deserialize, Serialize};

use crate::word_enum::word_enum;

word_enum! {
    pub enum Operator { Eq, Neq, Contains, StartsWith, EndsWith }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub field: String,
    pub operator: Operator,
    pub value: String,
}

impl Condition {
    /// For a field with several values: `neq` must hold of them all, and the others of one.
    pub fn holds_of(&self, values: Vec<&str>) -> bool {
        let mut holds = values.iter().map(|value| self.holds(Some(value)));
        match self.operator {
            Operator::Neq => !values.is_empty() && holds.all(|it| it),
            _ => holds.any(|it| it),
        }
    }

    /// A missing field fails every condition, `neq` too.
    pub fn holds(&self, found: Option<&str>) -> bool {
        found.is_some_and(|found| match self.operator {
            Operator::Eq => found == self.value,
            Operator::Neq => found != self.value,
            Operator::Contains => found.contains(&self.value),
            Operator::StartsWith => found.starts_with(&self.value),
            Operator::EndsWith => found.ends_with(&self.value),
        })
    }
}
