use std::ops::{Add, AddAssign, Neg, Sub};

use serde::{Deserialize, Serialize};

use crate::word_enum::word_enum;

word_enum! {
    /// What a quota counts. The names are those of the settings.
    pub enum Resource { UploadBytes, DatabaseBytes, Items, Images, ActiveJobs }
}

/// An amount of each resource: in use, reserved, allowed, or a change to one of those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Usage {
    pub upload_bytes: i64,
    pub database_bytes: i64,
    pub items: i64,
    pub images: i64,
    pub active_jobs: i64,
}

impl Usage {
    pub const NONE: Self = Self {
        upload_bytes: 0,
        database_bytes: 0,
        items: 0,
        images: 0,
        active_jobs: 0,
    };

    pub fn database_bytes(bytes: i64) -> Self {
        Self {
            database_bytes: bytes,
            ..Self::NONE
        }
    }

    pub fn get(&self, resource: Resource) -> i64 {
        match resource {
            Resource::UploadBytes => self.upload_bytes,
            Resource::DatabaseBytes => self.database_bytes,
            Resource::Items => self.items,
            Resource::Images => self.images,
            Resource::ActiveJobs => self.active_jobs,
        }
    }

    /// The first resource that `growth` took past `limit`, `self` being the total afterwards. What did not grow is
    /// not judged, so that a full workspace can still shrink.
    pub fn excess(&self, growth: &Self, limit: &Self) -> Option<Resource> {
        Resource::ALL
            .iter()
            .copied()
            .find(|&one| growth.get(one) > 0 && self.get(one) > limit.get(one))
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            upload_bytes: combine(self.upload_bytes, other.upload_bytes),
            database_bytes: combine(self.database_bytes, other.database_bytes),
            items: combine(self.items, other.items),
            images: combine(self.images, other.images),
            active_jobs: combine(self.active_jobs, other.active_jobs),
        }
    }
}

/// The most that one workspace, and all of them together, may hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quotas {
    pub workspace: Usage,
    pub deployment: Usage,
}

impl Quotas {
    /// Twice the workspace's, so that a full workspace can still be corrected.
    pub fn for_corrections(&self) -> Usage {
        self.workspace + self.workspace
    }
}

impl Default for Quotas {
    fn default() -> Self {
        let workspace = Usage {
            upload_bytes: 100 << 30,
            database_bytes: 20 << 30,
            items: 50_000,
            images: 500_000,
            active_jobs: 50_000,
        };
        Self {
            workspace,
            deployment: workspace.zip(Usage::NONE, |limit, _| limit * 10),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i64::saturating_add)
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::saturating_sub)
    }
}

impl Neg for Usage {
    type Output = Self;

    fn neg(self) -> Self {
        Self::NONE - self
    }
}
