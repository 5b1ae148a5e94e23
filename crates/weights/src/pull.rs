//! Downloads that go on from where they broke off, and count only with the pinned digest.

use std::{
    error::Error,
    fs::{self, File},
    io::{Read, Write},
    path::Path,
    time::Duration,
};

use reqwest::{StatusCode, header::RANGE};
use sha2::{Digest, Sha256};

use crate::{Hub, Pinned, Result, Staging, WeightsError, error::at, folder};

/// For one file. The pause between them starts at `PAUSE`, and doubles.
const TRIES: u32 = 4;
const PAUSE: Duration = Duration::from_millis(250);

impl Pinned {
    pub fn is_at(&self, path: &Path) -> bool {
        let digest = || {
            let (mut file, mut hasher, mut chunk) =
                (File::open(path).ok()?, Sha256::new(), vec![0; 1 << 20]);
            while let count @ 1.. = file.read(&mut chunk).ok()? {
                hasher.update(&chunk[..count]);
            }
            Some(hex::encode(hasher.finalize()))
        };
        length(path) == self.bytes && digest().is_some_and(|digest| digest == self.sha256)
    }

    fn label(&self) -> String {
        format!("{}/{}", self.repository, self.path)
    }
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

impl Hub {
    /// Fills `staging` with its model's pinned files. `progress` is told how many of their bytes are there.
    ///
    /// It writes and hashes on the calling thread, so it is for a command, not a server.
    pub async fn pull(&self, staging: &Staging, progress: impl Fn(u64)) -> Result<()> {
        let mut done = 0;
        for file in staging.model.files {
            self.fetch(file, &staging.path().join(file.name), |bytes| {
                progress(done + bytes)
            })
            .await?;
            done += file.bytes;
            progress(done);
        }
        Ok(())
    }

    async fn fetch(&self, file: &Pinned, path: &Path, progress: impl Fn(u64)) -> Result<()> {
        if let Some(cached) = self.cached(file).filter(|cached| file.is_at(cached)) {
            return folder::copy(&cached, path);
        }
        let mut tries = 0;
        loop {
            let is_resumed = length(path) > 0;
            let outcome = if length(path) < file.bytes {
                self.download(file, path, &progress).await
            } else {
                Ok(())
            };
            tries += 1;
            match outcome {
                Ok(()) if file.is_at(path) => return Ok(()),
                Ok(()) => {
                    fs::remove_file(path).map_err(at(path))?;
                    // What was there before may have been at fault.
                    if !is_resumed || tries >= TRIES {
                        return Err(WeightsError::Altered(file.label()));
                    }
                }
                Err(WeightsError::Interrupted { .. }) if tries < TRIES => {
                    tokio::time::sleep(PAUSE * (1 << (tries - 1))).await
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Adds to the file until the answer ends, or has gone beyond the pinned size.
    async fn download(&self, file: &Pinned, path: &Path, progress: impl Fn(u64)) -> Result<()> {
        let interrupted = |cause: String| WeightsError::Interrupted {
            file: file.label(),
            cause,
        };
        let broken = |error: reqwest::Error| {
            let error = error.without_url();
            let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
            interrupted(causes.last().map(ToString::to_string).unwrap_or_default())
        };
        let (mut have, mut request) = (length(path), self.request(file)?);
        if have > 0 {
            request = request.header(RANGE, format!("bytes={have}-"));
        }
        let mut answer = request.send().await.map_err(broken)?;
        match answer.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => have = 0,
            status if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                return Err(interrupted(format!("the hub answered {status}")));
            }
            status => {
                return Err(WeightsError::Refused {
                    file: file.label(),
                    status: status.as_u16(),
                });
            }
        }
        let mut out = File::options()
            .create(true)
            .append(true)
            .open(path)
            .map_err(at(path))?;
        out.set_len(have).map_err(at(path))?;
        while have <= file.bytes
            && let Some(chunk) = answer.chunk().await.map_err(broken)?
        {
            out.write_all(&chunk).map_err(at(path))?;
            have += chunk.len() as u64;
            progress(have.min(file.bytes));
        }
        Ok(())
    }
}
