//! Serves the page and its socket, on loopback, to whoever has the token.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use subtle::ConstantTimeEq;
use tokio::sync::{Semaphore, mpsc, watch};

use super::messages::{Notice, Request, Status};
use crate::{Failure, page, terminal};

/// The most bytes in a message from a tab. One more closes its socket.
const MAX_MESSAGE: usize = 4096;
const MAX_TABS: usize = 32;
/// The most bytes of the trace that a tab is sent at once. With more, one that is catching up is slow to be heard.
const MAX_CHUNK: usize = 1 << 20;
/// How many notices wait for a slow tab. Any more are dropped.
const MAX_NOTICES: usize = 8;
const TOKEN_BYTES: usize = 24;
/// The path at which the ticket is exchanged for the token.
const ENTRANCE: &str = "/open";
/// How long a browser has to start. More leaves a ticket that no browser has spent open to others for longer.
const TICKET_LIFE: Duration = Duration::from_secs(30);

/// All that every tab is to have.
#[derive(Default)]
pub(super) struct Feed {
    /// How many traces have come before this one.
    epoch: u64,
    pieces: Vec<u8>,
    status: Status,
}

/// One open page.
#[derive(Clone)]
pub(super) struct Tab {
    pub(super) number: u64,
    notices: mpsc::Sender<Notice>,
}

impl Tab {
    pub(super) fn tell(&self, notice: Notice) {
        _ = self.notices.try_send(notice);
    }
}

/// The fight's end of the server.
pub(super) struct Server {
    feed: watch::Sender<Feed>,
}

struct Shared {
    token: String,
    /// Stands in for the token once. Other users can read the command line that opens the browser, so that has only this.
    ticket: Mutex<Option<String>>,
    ticket_expires: Instant,
    port: u16,
    feed: watch::Receiver<Feed>,
    on_request: Box<dyn Fn(Tab, Request) + Send + Sync>,
    tabs_opened: AtomicU64,
    seats: Arc<Semaphore>,
}

fn secret() -> Result<String, Failure> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| format!("cannot make a token: {error}"))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

impl Server {
    /// Listens on a port, or with 0 on any. It prints the page's address, and opens that. `on_request` must not wait.
    pub(super) fn start(port: u16, on_request: impl Fn(Tab, Request) + Send + Sync + 'static) -> Result<Self, Failure> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let token = secret()?;
        let ticket = secret()?;
        let address = format!("http://127.0.0.1:{port}/?token={token}");

        let (feed, followed) = watch::channel(Feed::default());
        let shared = Arc::new(Shared {
            token,
            ticket: Mutex::new(Some(ticket.clone())),
            ticket_expires: Instant::now() + TICKET_LIFE,
            port,
            feed: followed,
            on_request: Box::new(on_request),
            tabs_opened: AtomicU64::new(0),
            seats: Arc::new(Semaphore::new(MAX_TABS)),
        });
        let router = Router::new()
            .route("/", get(serve_page))
            .route(ENTRANCE, get(redirect))
            .route("/socket", get(open_socket))
            .layer(middleware::from_fn_with_state(shared.clone(), admit))
            .with_state(shared);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Small messages are not held back, since each is a key press or a tick.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, router).await }));

        terminal::print(&format!("{address}\n"))?;
        terminal::tell("Open that address in a browser. Ctrl-C stops.");
        page::open(format!("http://127.0.0.1:{port}{ENTRANCE}?token={ticket}").as_ref());
        Ok(Self { feed })
    }

    /// Has every tab drop its trace, and begin another.
    pub(super) fn start_over(&self) {
        self.feed.send_modify(|feed| {
            feed.epoch += 1;
            feed.pieces = Vec::new();
        });
    }

    pub(super) fn add(&self, pieces: &[u8]) {
        self.feed.send_modify(|feed| feed.pieces.extend_from_slice(pieces));
    }

    pub(super) fn set_status(&self, status: Status) {
        self.feed.send_if_modified(|feed| std::mem::replace(&mut feed.status, status) != feed.status);
    }
}

impl Shared {
    /// Whether a request has the token, and is neither for another host's name nor from another site's page.
    fn admits(&self, request: &extract::Request) -> bool {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        let host = text(header::HOST).unwrap_or("");
        let is_own_host = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_own_origin = text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
        let token = request.uri().query().and_then(|query| query.strip_prefix("token=")).unwrap_or("");
        let is_given = |secret: &str| bool::from(token.as_bytes().ct_eq(secret.as_bytes()));
        let spends_ticket = || self.ticket.lock().is_ok_and(|mut ticket| ticket.take_if(|own| is_given(own)).is_some());
        let is_entering = request.uri().path() == ENTRANCE && Instant::now() < self.ticket_expires;
        is_own_host && is_own_origin && if is_entering { spends_ticket() } else { is_given(&self.token) }
    }
}

async fn admit(State(shared): State<Arc<Shared>>, request: extract::Request, next: Next) -> Response {
    if shared.admits(&request) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "Refused. Open the whole address that fireteam printed, with its token.\n").into_response()
}

async fn redirect(State(shared): State<Arc<Shared>>) -> Redirect {
    Redirect::to(&format!("/?token={}", shared.token))
}

async fn serve_page(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let headers = [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    ];
    (headers, Html(page::live_html(shared.port)))
}

async fn open_socket(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(seat) = shared.seats.clone().try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("There are {MAX_TABS} tabs open already.\n")).into_response();
    };
    upgrade.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE).on_upgrade(async move |socket| {
        let (notices, inbox) = mpsc::channel(MAX_NOTICES);
        let tab = Tab { number: shared.tabs_opened.fetch_add(1, Ordering::Relaxed), notices };
        // An error is the tab's going away.
        _ = converse(socket, &tab, inbox, &shared).await;
        drop(seat);
    })
}

/// How much of the feed a tab has.
#[derive(Default)]
struct Progress {
    epoch: Option<u64>,
    bytes: usize,
    status: Option<Status>,
}

impl Progress {
    /// The next message that the tab lacks.
    fn advance(&mut self, feed: &Feed, tab: &Tab) -> Option<Message> {
        if self.epoch.replace(feed.epoch) != Some(feed.epoch) {
            self.bytes = 0;
            return Some(text(&Notice::Start { tab: tab.number }));
        }
        if self.status.as_ref() != Some(&feed.status) {
            self.status = Some(feed.status.clone());
            return Some(text(&Notice::Status(feed.status.clone().into())));
        }
        let chunk = feed.pieces[self.bytes..].chunks(MAX_CHUNK).next()?;
        self.bytes += chunk.len();
        Some(Message::binary(chunk.to_vec()))
    }
}

fn text(notice: &Notice) -> Message {
    Message::text(serde_json::to_string(notice).unwrap_or_default())
}

async fn converse(
    mut socket: WebSocket,
    tab: &Tab,
    mut inbox: mpsc::Receiver<Notice>,
    shared: &Shared,
) -> Result<(), Failure> {
    let mut feed = shared.feed.clone();
    let mut progress = Progress::default();
    feed.mark_changed();
    loop {
        tokio::select! {
            message = socket.recv() => match message.ok_or("it has closed")?? {
                Message::Text(message) => match serde_json::from_str(&message) {
                    Ok(request) => (shared.on_request)(tab.clone(), request),
                    Err(error) => tab.tell(Notice::Note { text: format!("The message was not understood: {error}") }),
                },
                Message::Close(_) => return Ok(()),
                _ => {}
            },
            Some(notice) = inbox.recv() => socket.send(text(&notice)).await?,
            changed = feed.changed() => {
                changed?;
                let next = progress.advance(&feed.borrow_and_update(), tab);
                if let Some(message) = next {
                    socket.send(message).await?;
                    feed.mark_changed();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of these requests, made in turn, are admitted.
    fn admitted<const N: usize>(ticket_life: Duration, uris: [&str; N]) -> [bool; N] {
        let shared = Shared {
            token: "token".into(),
            ticket: Mutex::new(Some("ticket".into())),
            ticket_expires: Instant::now() + ticket_life,
            port: 1,
            feed: watch::channel(Feed::default()).1,
            on_request: Box::new(|_, _| {}),
            tabs_opened: AtomicU64::new(0),
            seats: Arc::new(Semaphore::new(1)),
        };
        uris.map(|uri| {
            shared.admits(&extract::Request::get(uri).header("host", "127.0.0.1:1").body(().into()).unwrap())
        })
    }

    #[test]
    fn the_ticket_admits_once_and_only_at_the_entrance() {
        let uris = ["/?token=ticket", "/open?token=", "/open?token=ticket", "/open?token=ticket", "/?token=token"];
        assert_eq!(admitted(TICKET_LIFE, uris), [false, false, true, false, true]);
    }

    #[test]
    fn the_ticket_expires_and_the_token_does_not() {
        assert_eq!(admitted(Duration::ZERO, ["/open?token=ticket", "/?token=token"]), [false, true]);
    }
}
