//! The websocket to the runner. One that breaks is opened again, at growing intervals, until the
//! runner refuses the token.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use wavefit_core::limits;
use wavefit_core::remote::{Failure, PROTOCOL_VERSION, Pairing, Reply, Request};
use web_sys::{Event, MessageEvent, WebSocket};
use yew::UseReducerDispatcher;

use super::state::{Link, State};

const FIRST_RETRY_MS: u32 = 250;
const LONGEST_RETRY_MS: u32 = 8_000;

pub struct Socket {
    state: UseReducerDispatcher<State>,
    phase: RefCell<Phase>,
    retry_ms: Cell<u32>,
    last_id: Cell<u32>,
}

/// Dropping one stops it.
enum Phase {
    Idle,
    Open(Connection),
    Waiting { _retry: Timeout },
}

struct Connection {
    socket: WebSocket,
    _listeners: [EventListener; 3],
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.socket.close().ok();
    }
}

impl Socket {
    pub fn new(state: UseReducerDispatcher<State>) -> Socket {
        Socket { state, phase: Phase::Idle.into(), retry_ms: FIRST_RETRY_MS.into(), last_id: 0.into() }
    }

    pub fn next_id(&self) -> u32 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    pub fn pair(self: &Rc<Socket>, pairing: Option<Pairing>) {
        self.retry_ms.set(FIRST_RETRY_MS);
        self.enter(Phase::Idle, if pairing.is_some() { Link::Connecting } else { Link::Unpaired });
        if let Some(pairing) = pairing {
            self.connect(pairing);
        }
    }

    pub fn send(&self, request: &Request) -> Result<(), Failure> {
        let text = serde_json::to_string(request).map_err(|error| Failure::invalid(error.to_string()))?;
        if text.len() > limits::MESSAGE_BYTES {
            return Err(Failure::invalid(format!("The runner takes at most {} MiB.", limits::MESSAGE_BYTES >> 20)));
        }
        match &*self.phase.borrow() {
            Phase::Open(Connection { socket, .. }) if socket.ready_state() == WebSocket::OPEN => {
                socket.send_with_str(&text).ok()
            }
            _ => None,
        }
        .ok_or_else(|| Failure::unavailable("The runner is not connected."))
    }

    fn enter(&self, phase: Phase, link: Link) {
        self.phase.replace(phase);
        self.state.dispatch(Box::new(|state| state.set_link(link)));
    }

    fn connect(self: &Rc<Socket>, pairing: Pairing) {
        let Ok(socket) = WebSocket::new(&pairing.socket_url()) else {
            return self
                .enter(Phase::Idle, Link::Refused("This browser does not let this page reach a runner.".into()));
        };
        let listen = |name, handle: fn(&Rc<Socket>, &Pairing, &Event)| {
            let (this, pairing) = (Rc::downgrade(self), pairing.clone());
            EventListener::new(&socket, name, move |event| {
                this.upgrade().iter().for_each(|this| handle(this, &pairing, event))
            })
        };
        let _listeners =
            [listen("open", Socket::greet), listen("message", Socket::receive), listen("close", Socket::retry)];
        self.phase.replace(Phase::Open(Connection { socket, _listeners }));
    }

    fn greet(self: &Rc<Socket>, pairing: &Pairing, _: &Event) {
        // A failure is followed by the socket's closing.
        _ = self.send(&Request::Hello { version: PROTOCOL_VERSION, token: pairing.token.clone() });
    }

    fn receive(self: &Rc<Socket>, _: &Pairing, event: &Event) {
        let text = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        match serde_json::from_slice(text.as_bytes()) {
            Ok(Reply::Refused { message }) => self.enter(Phase::Idle, Link::Refused(message)),
            Ok(reply) => {
                self.retry_ms.set(FIRST_RETRY_MS);
                self.state.dispatch(Box::new(|state| state.receive(reply)));
            }
            Err(error) => {
                self.enter(Phase::Idle, Link::Refused(format!("The runner's answer cannot be read: {error}.")))
            }
        }
    }

    fn retry(self: &Rc<Socket>, pairing: &Pairing, _: &Event) {
        let delay = self.retry_ms.replace(LONGEST_RETRY_MS.min(2 * self.retry_ms.get()));
        let (this, pairing): (Weak<Socket>, _) = (Rc::downgrade(self), pairing.clone());
        let _retry =
            Timeout::new(delay, move || this.upgrade().into_iter().for_each(|this| this.connect(pairing.clone())));
        self.enter(Phase::Waiting { _retry }, Link::Lost);
    }
}
