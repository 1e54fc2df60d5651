//! Gives the agent a reply even if the hook panics, crashes or runs out of time.
//!
//! An agent runs the tool when its hook dies or is killed. So the replies for a crash and for the
//! deadline are encoded in advance, and a signal handler has only to write one and exit.

#![expect(unsafe_code, reason = "signal handling")]

use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, panic, ptr};

use rustix::fd::BorrowedFd;
use rustix::io::Errno;
use rustix::stdio;

use crate::agent::Reply;

const BUG: &str =
    "This is a bug; please report it. The user can switch hookcage off with `hookcage uninstall`.";

struct Prepared {
    encode: Box<dyn Fn(&str) -> Reply + Sync>,
    crashed: Reply,
    late: Reply,
}

/// Null until [`prepare`] is called, and from then on a leaked box.
static PREPARED: AtomicPtr<Prepared> = AtomicPtr::new(ptr::null_mut());

/// Sets how the cause of a failure becomes a reply. Call it again once the event is better known.
pub fn prepare(deadline: u32, encode: impl Fn(&str) -> Reply + Sync + 'static) {
    let prepared = Prepared {
        crashed: encode(&format!("it crashed, or ran out of memory or stack. {BUG}")),
        late: encode(&format!(
            "it was not done after its deadline of {deadline} s. Try again; if it keeps \
             happening, ask the user to run `hookcage verify`."
        )),
        encode: Box::new(encode),
    };
    PREPARED.store(Box::into_raw(Box::new(prepared)), Ordering::Release);
}

/// From here on a panic, a crash, or the passing of `deadline` seconds sends a prepared reply.
pub fn arm(deadline: u32) {
    panic::set_hook(Box::new(|info| {
        if let Some(prepared) = prepared() {
            send(&(prepared.encode)(&format!("it {}. {BUG}", info.to_string().replace('\n', " "))));
        }
    }));
    // wasmtime installs its own handlers later, and passes on the faults that are not a guest's.
    for signal in
        [libc::SIGALRM, libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE]
    {
        // SAFETY: all zeroes is a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm(deadline) };
}

/// Writes the reply and ends the process. It is async-signal-safe.
pub fn send(reply: &Reply) -> ! {
    // SAFETY: it only cancels the timer, whose reply would otherwise be mixed into this one.
    unsafe { libc::alarm(0) };
    write_all(stdio::stdout(), &reply.stdout);
    write_all(stdio::stderr(), &reply.stderr);
    // SAFETY: nothing is buffered, and the system frees the rest.
    unsafe { libc::_exit(reply.exit_code) }
}

fn prepared() -> Option<&'static Prepared> {
    // SAFETY: the pointer is null, or from a box that is never changed or freed.
    unsafe { PREPARED.load(Ordering::Acquire).as_ref() }
}

extern "C" fn on_signal(signal: c_int) {
    if let Some(prepared) = prepared() {
        send(if signal == libc::SIGALRM { &prepared.late } else { &prepared.crashed });
    }
}

/// A stream that cannot be written is given up, since the exit code still carries the verdict.
fn write_all(stream: BorrowedFd, text: &str) {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        match rustix::io::write(stream, rest) {
            Ok(written) => rest = &rest[written..],
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(_) => return,
        }
    }
}
