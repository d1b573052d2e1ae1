//! `wavefit serve`: the page's files and the runner's websocket, on one loopback port.
//!
//! Any web page that the user visits can send requests here, so each must pass three checks. Its
//! `Host` is a loopback name, which defeats DNS rebinding. A websocket's `Origin` is this server or
//! the one page that the user named. And its first message holds the token, which only the link has.

mod http;
mod queue;
mod session;
mod site;

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use tungstenite::http::Uri;
use wavefit_core::limits;
use wavefit_core::remote::{Machine, Pairing};

use self::http::{Request, Status};
use self::queue::Queue;
use crate::runner::Runner;
use crate::settings::Settings;

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
}

struct Shared {
    pairing: Pairing,
    /// The folder of the built page.
    site: Option<PathBuf>,
    /// The address of a page that is served elsewhere, and its origin.
    page: Option<(String, String)>,
    machine: Machine,
    queue: Arc<Queue>,
}

impl Server {
    /// Port 0 takes any free one. Jobs are confined, whatever `settings` says.
    pub fn bind(settings: Settings, port: u16, site: Option<PathBuf>, page: Option<&str>) -> Result<Server, String> {
        let page =
            page.map(|page| origin(page).map(|origin| (page.split('#').take(1).collect(), origin))).transpose()?;
        let failed = |error: io::Error| format!("cannot listen on port {port}: {error}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        let pairing = Pairing { port: listener.local_addr().map_err(failed)?.port(), token: token()? };
        let runner = Runner::new(Settings { confined: true, ..settings });
        let shared = Shared { pairing, site, page, machine: runner.machine(), queue: Queue::start(runner) };
        Ok(Server { listener, shared: Arc::new(shared) })
    }

    pub fn machine(&self) -> &Machine {
        &self.shared.machine
    }

    /// Opens the page with this runner paired. Whoever has it can use the runner.
    pub fn link(&self) -> String {
        let Shared { pairing, page, .. } = &*self.shared;
        let own = format!("http://127.0.0.1:{}/", pairing.port);
        format!("{}{}", page.as_ref().map_or(&own, |(address, _)| address), pairing.fragment())
    }

    /// Serves until the process ends.
    pub fn run(self) {
        for stream in self.listener.incoming().flatten() {
            // Each connection's thread holds one reference.
            if Arc::strong_count(&self.shared) <= limits::CONNECTIONS {
                let shared = Arc::clone(&self.shared);
                // A connection that fails concerns nobody else.
                _ = thread::Builder::new().spawn(move || shared.answer(stream));
            }
        }
    }
}

impl Shared {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let request = Request::read(&mut stream)?;
        if !request.header("host").is_some_and(|host| self.is_own_host(host)) {
            return http::refuse(&mut stream, Status::Forbidden, "The runner answers only as 127.0.0.1 or localhost.");
        }
        if request.path != Pairing::PATH {
            return site::answer(&mut stream, &request, self.site.as_deref());
        }
        if !request.header("origin").is_some_and(|origin| self.is_own_page(origin)) {
            return http::refuse(
                &mut stream,
                Status::Forbidden,
                "The runner was not started for this page: see --page.",
            );
        }
        if http::upgrade(&mut stream, &request)? {
            session::run(stream, &self.pairing.token, &self.machine, &self.queue);
        }
        Ok(())
    }

    fn is_own_host(&self, host: &str) -> bool {
        ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.pairing.port))
    }

    fn is_own_page(&self, origin: &str) -> bool {
        origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host))
            || self.page.as_ref().is_some_and(|(_, allowed)| allowed == origin)
    }
}

fn token() -> Result<String, String> {
    let mut bytes = [0; Pairing::TOKEN_DIGITS / 2];
    getrandom::fill(&mut bytes).map_err(|error| format!("cannot draw a token: {error}"))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// As a browser writes it: in lower case, and without a default port.
fn origin(page: &str) -> Result<String, String> {
    let uri: Option<Uri> = page.to_lowercase().parse().ok();
    match uri.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.host()?, uri.port_u16()))) {
        Some((scheme @ "http", host, None | Some(80)) | (scheme @ "https", host, None | Some(443))) => {
            Ok(format!("{scheme}://{host}"))
        }
        Some((scheme @ ("http" | "https"), host, Some(port))) => Ok(format!("{scheme}://{host}:{port}")),
        _ => Err(format!("`{page}` is not the address of a page, such as http://127.0.0.1:8080/")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelled_as_a_browser_spells_it() {
        assert_eq!(origin("https://Me.example:443/wavefit/#x").as_deref(), Ok("https://me.example"));
        assert_eq!(origin("http://localhost:8080").as_deref(), Ok("http://localhost:8080"));
        assert!(["*", "null", "file:///page", "localhost:8080"].iter().all(|page| origin(page).is_err()));
    }
}
