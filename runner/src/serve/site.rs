//! The built page, from a folder.

use std::fs;
use std::io;
use std::net::TcpStream;
use std::path::Path;

use super::http::{self, Request, Status};

/// Only these kinds of file are served.
const MEDIA_TYPES: [(&str, &str); 13] = [
    ("html", "text/html; charset=utf-8"),
    ("js", "text/javascript; charset=utf-8"),
    ("mjs", "text/javascript; charset=utf-8"),
    ("css", "text/css; charset=utf-8"),
    ("wasm", "application/wasm"),
    ("xz", "application/x-xz"),
    ("json", "application/json"),
    ("webmanifest", "application/manifest+json"),
    ("txt", "text/plain; charset=utf-8"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("ico", "image/x-icon"),
    ("woff2", "font/woff2"),
];

const NO_SITE: &str = "This is wavefit's runner, which has no page to serve. Paste this link into the page's Runner \
    panel, having named that page with --page, or start the runner with the folder that `npm run build` writes.";

pub fn answer(stream: &mut TcpStream, request: &Request, site: Option<&Path>) -> io::Result<()> {
    let Some(site) = site else { return http::refuse(stream, Status::NotFound, NO_SITE) };
    if request.method != "GET" {
        return http::refuse(stream, Status::BadRequest, "Only GET is served.");
    }
    match file(site, &request.path) {
        Some((media_type, body)) => http::respond(stream, Status::Ok, media_type, &body),
        None => http::refuse(stream, Status::NotFound, "There is no such file."),
    }
}

/// Nothing hidden is served, and nothing that lies outside `site` once links are followed.
fn file(site: &Path, path: &str) -> Option<(&'static str, Vec<u8>)> {
    let name = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    if name.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
        return None;
    }
    let site = site.canonicalize().ok()?;
    let path = site.join(name).canonicalize().ok().filter(|path| path.starts_with(&site))?;
    let &(_, media_type) = MEDIA_TYPES.iter().find(|(extension, _)| path.extension() == Some(extension.as_ref()))?;
    Some((media_type, fs::read(path).ok()?))
}
