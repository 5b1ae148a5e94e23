//! The bytes of uploads, in a folder or in S3. An upload is a folder, `<two hex digits>/<name>/`, that holds the
//! source and its previews. An empty preview stands for one that is made on request.

use std::{
    io::ErrorKind,
    path::{Path as FilePath, PathBuf},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::{
    ClientOptions, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder,
    buffered::BufWriter, local::LocalFileSystem, path::Path, prefix::PrefixStore,
};
use scribe_domain::UploadName;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::io::{AsyncWriteExt, BufReader};

use crate::{Error, Result, Timestamp};

/// The longest that one request to S3 may take, a 100 MiB body included.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// The `[blobs]` settings. With neither `dir` nor `s3`, blobs are kept in the data folder.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BlobSettings {
    pub dir: Option<PathBuf>,
    pub s3: Option<S3Settings>,
    /// What new work must leave free on the disks of the blobs and of the data folder.
    pub reserve_bytes: u64,
}

impl Default for BlobSettings {
    fn default() -> Self {
        Self {
            dir: None,
            s3: None,
            reserve_bytes: 1 << 30,
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct S3Settings {
    pub bucket: String,
    #[serde(default)]
    pub prefix: String,
    /// For a server other than Amazon's.
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub access_key_id: Option<String>,
    pub secret_access_key: Option<SecretString>,
    /// Takes credentials from the `AWS_*` variables or the machine's metadata service, which is never asked otherwise.
    #[serde(default)]
    pub ambient_credentials: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Source,
    Display,
    Thumb,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Source, Self::Display, Self::Thumb];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Display => "display.jpg",
            Self::Thumb => "thumb.jpg",
        }
    }
}

pub struct Blob {
    pub size: u64,
    pub modified: Timestamp,
    pub body: BoxStream<'static, Result<Bytes>>,
}

#[derive(Clone)]
pub struct Blobs {
    objects: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
    data: PathBuf,
    reserve: u64,
}

impl Blobs {
    pub fn open(settings: &BlobSettings, data: &FilePath) -> Result<Self> {
        if let Some(s3) = &settings.s3 {
            return Ok(Self {
                objects: Arc::new(PrefixStore::new(connect(s3)?, &*s3.prefix)),
                folder: None,
                data: data.to_owned(),
                reserve: settings.reserve_bytes,
            });
        }
        let folder = settings.dir.clone().unwrap_or_else(|| data.join("blobs"));
        std::fs::create_dir_all(&folder)
            .map_err(|error| failure(format!("{}: {error}", folder.display())))?;
        let objects = Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true));
        Ok(Self {
            objects,
            folder: Some(folder),
            data: data.to_owned(),
            reserve: settings.reserve_bytes,
        })
    }

    /// On the fuller of the disks that hold the blobs and the data folder. `None` if neither is on this machine.
    pub fn free_bytes(&self) -> Option<u64> {
        let disks = self
            .folder
            .iter()
            .chain([&self.data])
            .filter_map(|folder| rustix::fs::statvfs(folder).ok());
        disks
            .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
            .min()
    }

    pub(crate) fn require_room(&self, bytes: i64) -> Result<()> {
        let needed = self.reserve.saturating_add(bytes.try_into().unwrap_or(0));
        if self.free_bytes().is_some_and(|free| free < needed) {
            Err(Error::DiskFull)
        } else {
            Ok(())
        }
    }

    /// The bytes are durable when this returns.
    pub async fn put(&self, name: &UploadName, part: Part, bytes: Bytes) -> Result<()> {
        self.objects.put(&path(name, part), bytes.into()).await?;
        Ok(())
    }

    /// A source of any size, in parts.
    pub async fn put_file(&self, name: &UploadName, file: &FilePath) -> Result<()> {
        let mut writer =
            BufWriter::new(self.objects.clone(), path(name, Part::Source)).with_max_concurrency(2);
        let written = async {
            tokio::io::copy_buf(
                &mut BufReader::with_capacity(1 << 20, tokio::fs::File::open(file).await?),
                &mut writer,
            )
            .await?;
            writer.shutdown().await
        };
        Ok(written.await.map_err(|error| failure(error.to_string()))?)
    }

    pub async fn read(&self, name: &UploadName, part: Part) -> Result<Bytes> {
        Ok(self.objects.get(&path(name, part)).await?.bytes().await?)
    }

    /// A blob to stream, or `None` if it is not there. With `head`, the body is not fetched.
    pub async fn stream(&self, name: &UploadName, part: Part, head: bool) -> Result<Option<Blob>> {
        match self
            .objects
            .get_opts(
                &path(name, part),
                GetOptions {
                    head,
                    ..GetOptions::default()
                },
            )
            .await
        {
            Ok(found) => Ok(Some(Blob {
                size: found.meta.size,
                modified: found.meta.last_modified,
                body: found.into_stream().err_into().boxed(),
            })),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Removes whatever there is of an upload.
    pub async fn remove(&self, name: &UploadName) -> Result<()> {
        if let Some(folder) = &self.folder {
            // The whole folder, since a write that was cut off leaves a temporary file that the store does not list.
            return match tokio::fs::remove_dir_all(folder.join(directory(name))).await {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    Err(failure(error.to_string()).into())
                }
                _ => Ok(()),
            };
        }
        for part in Part::ALL {
            match self.objects.delete(&path(name, part)).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Every part of every upload, with its size. Files that Scribe did not name are left out.
    pub fn list(&self) -> BoxStream<'static, Result<(UploadName, Part, u64)>> {
        let parts = self
            .objects
            .list(None)
            .err_into()
            .try_filter_map(|object| async move {
                let mut segments = object.location.as_ref().rsplit('/');
                let part = segments
                    .next()
                    .and_then(|file| Part::ALL.into_iter().find(|part| part.file_name() == file));
                let name = segments.next().and_then(|name| name.parse().ok());
                Ok(name.zip(part).map(|(name, part)| (name, part, object.size)))
            });
        parts.boxed()
    }
}

fn directory(name: &UploadName) -> String {
    format!("{}/{name}", &name.as_str()[..2])
}

fn path(name: &UploadName, part: Part) -> Path {
    format!("{}/{}", directory(name), part.file_name()).into()
}

fn connect(settings: &S3Settings) -> object_store::Result<impl ObjectStore + use<>> {
    let mut builder = match (&settings.access_key_id, &settings.secret_access_key) {
        (Some(id), Some(secret)) => AmazonS3Builder::new()
            .with_access_key_id(id)
            .with_secret_access_key(secret.expose_secret()),
        _ if settings.ambient_credentials => AmazonS3Builder::from_env(),
        _ => {
            return Err(failure(
                "set blobs.s3.access_key_id and blobs.s3.secret_access_key, or blobs.s3.ambient_credentials".into(),
            ));
        }
    };
    if let Some(endpoint) = &settings.endpoint {
        builder = builder.with_endpoint(endpoint);
    }
    if let Some(region) = &settings.region {
        builder = builder.with_region(region);
    }
    builder
        .with_bucket_name(&settings.bucket)
        // Blobs are removed one at a time, and some compatible stores have no other way.
        .with_disable_bulk_delete(true)
        .with_client_options(
            ClientOptions::new()
                .with_timeout(TIMEOUT)
                .with_allow_http(true),
        )
        .with_retry(RetryConfig {
            max_retries: 2,
            retry_timeout: TIMEOUT,
            ..RetryConfig::default()
        })
        .build()
}

fn failure(message: String) -> object_store::Error {
    object_store::Error::Generic {
        store: "blob",
        source: message.into(),
    }
}
