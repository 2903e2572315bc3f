//! The listening socket. It is served on its own thread, so that no front end holds up a call.

use super::backlog::Backlog;
use super::forward;
use super::observer::{Observer, TapNews, TapSummary};
use super::route::Routes;
use crate::error::{Error, Result};
use crate::provider::passage::Passage;
use crate::wording::phrase;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

/// After a failure to accept, which usually means that no file can be opened just now.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);

/// A port that is taken, and not yet served.
pub struct TapSocket {
    listener: std::net::TcpListener,
    address: SocketAddr,
    routes: Routes,
}

pub struct OpenTap {
    /// Dropping it stops the server.
    keep_open: oneshot::Sender<Infallible>,
    summary: oneshot::Receiver<TapSummary>,
}

impl TapSocket {
    /// Port 0 is any that is free.
    pub fn bind(port: u16, passages: Vec<Passage>) -> Result<Self> {
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let listener = std::net::TcpListener::bind(wanted).map_err(|error| {
            Error::new(phrase!(
                "cannot listen on {wanted}: {error}; choose another --port, or leave it out",
                wanted,
                error
            ))
        })?;
        listener.set_nonblocking(true).map_err(cannot_start)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(cannot_start)?;
        let secret = format!("{:032x}", u128::from_le_bytes(secret));
        Ok(Self {
            address: listener.local_addr().map_err(cannot_start)?,
            listener,
            routes: Routes { secret, passages },
        })
    }

    /// The unguessable part of the address.
    pub fn secret(&self) -> &str {
        &self.routes.secret
    }

    /// What an app's environment needs for its calls to come here.
    pub fn variables(&self) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        for passage in &self.routes.passages {
            let url = format!("http://{}{}", self.address, self.routes.path_of(passage));
            variables.push((passage.variable.into(), url));
        }
        variables.extend(proxy_exemptions(&self.address.ip().to_string()));
        variables
    }

    pub fn open(self, observer: Observer, news: UnboundedSender<TapNews>) -> Result<OpenTap> {
        let (backlog, summary) = Backlog::start(observer, news).map_err(cannot_start)?;
        let (keep_open, closed) = oneshot::channel();
        // With one thread, calls join the backlog in the order in which they end.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(cannot_start)?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(self.listener).map_err(cannot_start)?
        };
        runtime.spawn(accept(listener, Arc::new(self.routes), backlog));
        let serve = move || {
            let _ = runtime.block_on(closed);
            // This drops the calls that are still out, and waits for no name to be looked up.
            runtime.shutdown_background();
        };
        let thread = std::thread::Builder::new().name("proxy".into());
        thread.spawn(serve).map_err(cannot_start)?;
        Ok(OpenTap { keep_open, summary })
    }
}

impl OpenTap {
    /// Hangs up on any call that is still out, and waits until all are recorded.
    pub async fn close(self) -> Result<TapSummary> {
        drop(self.keep_open);
        let lost = phrase!("a bug in reask kept the last runs from being recorded");
        self.summary.await.map_err(|_| Error::new(lost))
    }
}

fn cannot_start(error: impl std::fmt::Display) -> Error {
    Error::new(phrase!("cannot start the tap: {error}", error))
}

/// Keeps an app from asking its HTTP proxy for `host`. Programs differ on the spelling they read.
fn proxy_exemptions(host: &str) -> Vec<(String, String)> {
    let read = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
    let secure_proxies = ["HTTPS_PROXY", "https_proxy"];
    let mut names = proxies.into_iter().chain(secure_proxies);
    if !names.any(|name| read(name).is_some()) {
        return Vec::new();
    }
    let mut variables = Vec::new();
    for (name, other) in [("NO_PROXY", "no_proxy"), ("no_proxy", "NO_PROXY")] {
        let hosts = match read(name).or_else(|| read(other)) {
            // A star means every host only while it stands alone.
            Some(hosts) if hosts.trim() == "*" => hosts,
            Some(hosts) => format!("{hosts},{host}"),
            None => host.into(),
        };
        variables.push((name.into(), hosts));
    }
    variables
}

async fn accept(listener: TcpListener, routes: Arc<Routes>, backlog: Backlog) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve(stream, routes.clone(), backlog.clone()))),
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}

async fn serve(stream: TcpStream, routes: Arc<Routes>, backlog: Backlog) {
    // Without it, a small piece of a stream would wait for the next.
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(forward::answer(request, &routes, &backlog).await)
    });
    // A connection fails when either end breaks off, and the call's record says so.
    let _ = http1::Builder::new()
        .auto_date_header(false)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades()
        .await;
}
