//! A workspace as the fragment of a URL: `v1.`, then its JSON, deflated, in URL-safe base64.
//!
//! Browsers never send a fragment to a server. The zlib framing tells a link that was cut short
//! from one that was altered, and inflating stops at a limit, so a small link cannot fill memory.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{self, TINFLStatus};

use crate::limits;
use crate::workspace::Workspace;

const VERSION: u32 = 1;
/// zlib's default.
pub const COMPRESSION_LEVEL: u8 = 6;
/// Discord's limit on a message, which is the lowest among the common chat tools.
const CHAT_SAFE_LENGTH: usize = 2_000;
/// Chromium opens no longer URL.
pub const BROWSER_SAFE_LENGTH: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    NotALink,
    Newer { version: u32 },
    Truncated,
    Corrupt(String),
    Oversized,
}

impl std::fmt::Display for LinkError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            LinkError::NotALink => write!(out, "The part of the address after # is not a wavefit link."),
            LinkError::Newer { version } => write!(
                out,
                "This link comes from a newer wavefit: it has format {version}, and this one reads up to {VERSION}."
            ),
            LinkError::Truncated => write!(
                out,
                "This link is cut short, as chat and mail tools do to long ones. Ask for the workspace as a file."
            ),
            LinkError::Corrupt(cause) => write!(out, "This link is damaged: {cause}."),
            LinkError::Oversized => {
                write!(out, "This link holds more than {} MiB, which is the limit.", limits::LINK_BYTES >> 20)
            }
        }
    }
}

/// The fragment, without its `#`.
pub fn encode(workspace: &Workspace) -> Result<String, LinkError> {
    let json = workspace.to_json();
    if json.len() > limits::LINK_BYTES {
        return Err(LinkError::Oversized);
    }
    Ok(pack(json.as_bytes()))
}

/// What may go wrong in sending a link of this length.
pub fn length_warning(url: &str) -> Option<String> {
    let risk = match url.len() {
        length if length > BROWSER_SAFE_LENGTH => "browsers will not open it",
        length if length > CHAT_SAFE_LENGTH => "some chat tools will cut it short",
        _ => return None,
    };
    Some(format!("This link has {} characters, so {risk}.", url.len()))
}

fn pack(json: &[u8]) -> String {
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(json, COMPRESSION_LEVEL);
    format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(deflated))
}

pub fn decode(fragment: &str) -> Result<Workspace, LinkError> {
    let (version, payload) = fragment.strip_prefix('v').and_then(|it| it.split_once('.')).ok_or(LinkError::NotALink)?;
    match version.parse() {
        Ok(VERSION) => {}
        Ok(version) if version > VERSION => return Err(LinkError::Newer { version }),
        _ => return Err(LinkError::NotALink),
    }
    // A full stop or a bracket comes along when a link is copied out of a sentence.
    let payload = payload.trim_end_matches(['.', ',', ')', '>']);
    let deflated = URL_SAFE_NO_PAD.decode(payload).map_err(|error| match error {
        base64::DecodeError::InvalidByte(..) => LinkError::Corrupt("it has a character that no link has".into()),
        _ => LinkError::Truncated,
    })?;
    let json =
        inflate::decompress_to_vec_zlib_with_limit(&deflated, limits::LINK_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Truncated,
                TINFLStatus::HasMoreOutput => LinkError::Oversized,
                _ => LinkError::Corrupt("some of its characters have been changed".into()),
            }
        })?;
    Workspace::from_json(&json).map_err(LinkError::Corrupt)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workspace() -> Workspace {
        Workspace::new("é.hip", "__global__ void k(float* out) {\r\n\tout[0] = 1; // \u{1F30A} \"<b>\"\r\n}\r\n")
    }

    #[test]
    fn a_link_holds_its_workspace_exactly() {
        let link = encode(&workspace()).unwrap();
        assert_eq!(decode(&link), Ok(workspace()));
        assert_eq!(decode(&format!("{link}).")), Ok(workspace()));
    }

    #[test]
    fn every_cut_is_called_a_cut() {
        let link = encode(&workspace()).unwrap();
        for length in "v1.".len()..link.len() {
            assert_eq!(decode(&link[..length]), Err(LinkError::Truncated), "at {length}");
        }
    }

    #[test]
    fn a_changed_character_never_gives_another_workspace() {
        let link = encode(&workspace()).unwrap();
        for (at, replacement) in (0..link.len()).flat_map(|at| ["A", "z", "%", "é"].map(|it| (at, it))) {
            let mut changed = link.clone();
            changed.replace_range(at..=at, replacement);
            assert!(decode(&changed).ok().is_none_or(|found| found == workspace()), "{changed}");
        }
    }

    #[test]
    fn each_refusal_has_its_own_cause() {
        assert_eq!(decode("section-2"), Err(LinkError::NotALink));
        assert_eq!(decode("v2.AAAA"), Err(LinkError::Newer { version: 2 }));
        assert_eq!(decode(&pack(&vec![b' '; limits::LINK_BYTES + 1])), Err(LinkError::Oversized));
        let empty = decode(&pack(br#"{"files": []}"#)).unwrap_err().to_string();
        assert_eq!(empty, "This link is damaged: it has 0 files, and a workspace has 1 to 1000.");
    }
}
