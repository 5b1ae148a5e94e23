//! A TCP proxy with a fixed address, which can cut what is behind it off, or lose or delay its answers.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Open,
    Closed,
    /// A request gets through. Its connection is cut when the answer begins.
    LosingAnswers,
    /// A request gets through. Its answer waits until the flow changes.
    HoldingAnswers,
}

pub struct Valve {
    pub url: String,
    state: watch::Sender<(Flow, String)>,
    _accepting: AbortOnDropHandle<()>,
}

impl Valve {
    pub async fn before(url: &str) -> std::io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (own_url, (state, watching)) = (
            format!("http://{}", listener.local_addr()?),
            watch::channel((Flow::Open, url.to_owned())),
        );
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, watching.clone()));
            }
        });
        Ok(Self {
            url: own_url,
            state,
            _accepting: AbortOnDropHandle::new(accepting),
        })
    }

    pub fn set(&self, flow: Flow) {
        self.state.send_modify(|state| state.0 = flow);
    }

    pub fn lead_to(&self, url: &str) {
        self.state.send_modify(|state| state.1 = url.to_owned());
    }
}

async fn relay(
    mut client: TcpStream,
    mut state: watch::Receiver<(Flow, String)>,
) -> std::io::Result<()> {
    let address = state.borrow().1.trim_start_matches("http://").to_owned();
    let mut server = TcpStream::connect(address).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((mut requests, mut to_client), (mut answers, mut to_server)) =
        (client.split(), server.split());
    let mut now = state.clone();
    let answer = async {
        let mut buffer = vec![0; 64 << 10];
        while let count @ 1.. = answers.read(&mut buffer).await? {
            let flow = now.wait_for(|(flow, _)| *flow != Flow::HoldingAnswers);
            if !flow.await.is_ok_and(|state| state.0 == Flow::Open) {
                break;
            }
            to_client.write_all(&buffer[..count]).await?;
        }
        Ok(())
    };
    tokio::select! {
        biased;
        _ = state.wait_for(|(flow, _)| *flow == Flow::Closed) => Ok(()),
        sent = tokio::io::copy(&mut requests, &mut to_server) => sent.map(drop),
        answered = answer => answered,
    }
}
