//! As much HTTP as static files and a websocket take: one request to a connection.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use tungstenite::handshake::derive_accept_key;
use wavefit_core::limits;

const MOST_HEADERS: usize = 64;

pub struct Request {
    pub method: String,
    /// Without its query.
    pub path: String,
    headers: Vec<(String, String)>,
}

#[derive(Clone, Copy)]
pub enum Status {
    Ok,
    BadRequest,
    Forbidden,
    NotFound,
}

impl Request {
    /// Reads a head. Browsers send nothing after one until they are answered.
    pub fn read(stream: &mut TcpStream) -> io::Result<Request> {
        let patience = Duration::from_secs(limits::HANDSHAKE_SECONDS);
        stream.set_write_timeout(Some(patience))?;
        let (start, mut head, mut length) = (Instant::now(), vec![0; limits::REQUEST_HEAD_BYTES], 0);
        loop {
            // With no time left this is an error, as is a full buffer below.
            stream.set_read_timeout(Some(patience.saturating_sub(start.elapsed())))?;
            length += match stream.read(&mut head[length..])? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                more => more,
            };
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut parsed = httparse::Request::new(&mut headers);
            if parsed.parse(&head[..length]).map_err(io::Error::other)?.is_complete() {
                let owned =
                    |header: &httparse::Header| (header.name.into(), String::from_utf8_lossy(header.value).into());
                return Ok(Request {
                    method: parsed.method.unwrap_or_default().into(),
                    path: parsed.path.unwrap_or_default().split('?').take(1).collect(),
                    headers: parsed.headers.iter().map(owned).collect(),
                });
            }
        }
    }

    /// `None` also where it is given twice.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut values = self.headers.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        values.next().filter(|_| values.next().is_none()).map(|(_, value)| value.as_str())
    }
}

pub fn respond(stream: &mut TcpStream, status: Status, media_type: &str, body: &[u8]) -> io::Result<()> {
    let status = match status {
        Status::Ok => "200 OK",
        Status::BadRequest => "400 Bad Request",
        Status::Forbidden => "403 Forbidden",
        Status::NotFound => "404 Not Found",
    };
    // A paired page in another site's frame could be clicked on unawares.
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\nCache-Control: no-cache\r\n\
         X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), body].concat())
}

pub fn refuse(stream: &mut TcpStream, status: Status, reason: &str) -> io::Result<()> {
    respond(stream, status, "text/plain; charset=utf-8", reason.as_bytes())
}

/// Whether the connection is now a websocket.
pub fn upgrade(stream: &mut TcpStream, request: &Request) -> io::Result<bool> {
    let Some(key) = request.header("sec-websocket-key") else {
        return refuse(stream, Status::BadRequest, "This is the runner's websocket.").map(|()| false);
    };
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        derive_accept_key(key.as_bytes())
    );
    stream.write_all(head.as_bytes()).map(|()| true)
}
