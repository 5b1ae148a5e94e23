//! Reads of a published page, as IIIF and on the public site, against nginx serving the same bytes from a file.

use std::{io::Write, net::TcpListener, os::unix::fs::PermissionsExt};

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::{eventually, stdout};
use tokio::process::Command;

use super::{
    WINDOW, figure,
    pages::{Editor, TYPICAL_LINES},
    report,
};
use crate::lab::Lab;

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let page = Editor::of_new_page(lab.client(&server), TYPICAL_LINES).await?;
    let publish = pb::PublishItemImageEditsRequest {
        item_image_id: page.image,
        expected_revision: page.revision,
    };
    let url = page
        .client
        .call(rpc::PublishItemImageEdits, publish)
        .await?
        .public_url;
    let open = pb::UpdateSiteRequest {
        open: Some(true),
        ..Default::default()
    };
    page.client.call(rpc::UpdateSite, open).await?;
    let path = format!("/p/{}", page.image);
    let html = page.client.get(&path).send().await?.error_for_status()?;
    for (work, url, body) in [
        ("Read a published page, gzip", url, page.json.clone()),
        (
            "Read its page on the site, gzip",
            format!("{}{path}", server.url),
            html.text().await?,
        ),
    ] {
        let (baseline, rate) = (nginx(&body).await?, wrk(&url).await?);
        let measured = format!(
            "{rate:.0}/s; nginx {baseline:.0}/s; {:.2}×",
            rate / baseline
        );
        report(work, measured, "0.8×", rate >= 0.8 * baseline);
    }
    Ok(())
}

async fn wrk(url: &str) -> Result<f64> {
    let seconds = WINDOW.as_secs().to_string();
    let output = stdout(Command::new("wrk").args([
        "-t",
        "1",
        "-c",
        "64",
        "-d",
        &seconds,
        "-H",
        "Accept-Encoding: gzip",
        url,
    ]))
    .await;
    ensure!(!output.contains("Non-2xx"), "{output}");
    figure(&output, "Requests/sec:")
}

async fn nginx(page: &str) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755))?;
    let mut packed = GzEncoder::new(
        std::fs::File::create(folder.path().join("page.json.gz"))?,
        Compression::default(),
    );
    packed.write_all(page.as_bytes())?;
    packed.finish()?;
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let settings = format!(
        "daemon off; pid nginx.pid; worker_processes auto; events {{}}
         http {{ access_log off; keepalive_requests 1000000; server {{ listen {address}; root .; gzip_static always; }} }}"
    );
    std::fs::write(folder.path().join("nginx.conf"), settings)?;
    let mut nginx = Command::new("nginx")
        .args(["-c", "nginx.conf", "-e", "stderr", "-p"])
        .arg(folder.path())
        .spawn()?;
    eventually("nginx", async || {
        tokio::net::TcpStream::connect(address).await.ok()
    })
    .await;
    let rate = wrk(&format!("http://{address}/page.json")).await;
    if let Some(pid) = nginx.id() {
        kill(Pid::from_raw(pid as i32), Signal::SIGTERM)?;
    }
    nginx.wait().await?;
    rate
}
