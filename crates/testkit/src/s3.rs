//! A real S3 server: SeaweedFS, if its `weed` is on the PATH.

use std::{io::ErrorKind, net::TcpListener, process::Stdio};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{eventually, skip};

const KEY: &str = "only-for-tests";

pub struct S3 {
    pub endpoint: String,
    server: Child,
    _folder: TempDir,
}

impl S3 {
    /// `None` after a [`skip`].
    pub async fn start() -> Option<Self> {
        // Another process may take a port between our choosing it and the server's binding it.
        for _ in 0..3 {
            let (mut s3, filer) = Self::spawn()?;
            let is_ready = tokio::select! {
                () = ready(&filer, &s3.endpoint) => true,
                _ = s3.server.wait() => false,
            };
            if is_ready {
                return Some(s3);
            }
        }
        panic!("SeaweedFS exited at each start");
    }

    /// With its filer's address.
    fn spawn() -> Option<(Self, String)> {
        let folder = TempDir::new().unwrap();
        let flags = [
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc",
            "s3.port",
        ];
        let ports = flags
            .map(|_| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|it| it.local_addr().unwrap().port());
        let mut command = Command::new("weed");
        command
            .args([
                "server",
                "-s3",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=64",
            ])
            .args([
                "-master.telemetry=false",
                "-s3.port.iceberg=0",
                "-master.peers=none",
            ])
            .args(
                flags
                    .iter()
                    .zip(ports)
                    .map(|(flag, port)| format!("-{flag}={port}")),
            )
            .envs([("AWS_ACCESS_KEY_ID", KEY), ("AWS_SECRET_ACCESS_KEY", KEY)])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let server = match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                skip("what needs S3 is left out, since SeaweedFS's weed is not on the PATH");
                return None;
            }
            server => server.unwrap(),
        };
        let [filer, endpoint] = [ports[4], ports[7]].map(|port| format!("http://127.0.0.1:{port}"));
        Some((
            Self {
                endpoint,
                server,
                _folder: folder,
            },
            filer,
        ))
    }

    /// All but the prefix.
    pub fn settings(&self) -> [(&str, &str); 4] {
        [
            ("blobs.s3.endpoint", &self.endpoint),
            ("blobs.s3.bucket", "scribe"),
            ("blobs.s3.access_key_id", KEY),
            ("blobs.s3.secret_access_key", KEY),
        ]
    }
}

async fn ready(filer: &str, endpoint: &str) {
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    // A folder of the filer is a bucket, and a file that has been stored shows that the volume is ready.
    let first_file = format!("{filer}/buckets/scribe/ready");
    eventually("a bucket", async || {
        http.put(&first_file)
            .body("ready")
            .send()
            .await
            .ok()?
            .error_for_status()
            .ok()
    })
    .await;
    eventually("the S3 server", async || {
        http.get(endpoint).send().await.ok()
    })
    .await;
}
