//! With `PGBOUNCER` naming the program, the servers of all tests reach Postgres through it, in transaction mode.

use std::{net::TcpListener, path::Path, process::Stdio};

use tokio::process::{Child, Command};

use super::eventually;

pub struct Pooler {
    pub port: u16,
    _process: Child,
}

impl Pooler {
    /// `folder` is the data folder of the cluster.
    pub async fn start(folder: &Path) -> Option<Self> {
        let program = std::env::var_os("PGBOUNCER")?;
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let user = if nix::unistd::geteuid().is_root() {
            "user = postgres"
        } else {
            ""
        };
        let settings = format!(
            "[databases]\n* = host={} user=scribe\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = any\npool_mode = transaction\nmax_prepared_statements = 200\n\
             ignore_startup_parameters = extra_float_digits\nmax_client_conn = 1000\n{user}",
            folder.join("postgres").display()
        );
        std::fs::write(folder.join("pgbouncer.ini"), settings).unwrap();
        // Its input closes when the tests end, however they do.
        let with_the_tests = r#""$0" "$1" & read -r _; kill -KILL $!"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", with_the_tests])
            .arg(program)
            .arg(folder.join("pgbouncer.ini"));
        let process = command
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually("PgBouncer", async || {
            tokio::net::TcpStream::connect(("127.0.0.1", port))
                .await
                .ok()
        })
        .await;
        Some(Self {
            port,
            _process: process,
        })
    }
}
