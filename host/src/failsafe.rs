//! Gives the agent a reply even if the hook panics, crashes or runs out of time.
//!
//! An agent runs the tool when its hook dies or is killed. So the replies for a crash and for the
//! deadline are encoded in advance, and a signal handler has only to write one and exit.

#![expect(unsafe_code, reason = "signal handling")]

use std::ffi::{CString, c_int};
use std::path::Path;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};
use std::time::Duration;
use std::{mem, panic, ptr};

use rustix::fd::BorrowedFd;
use rustix::fs::{Mode, Stat};
use rustix::io::Errno;
use rustix::stdio;

use crate::agent::Reply;
use crate::audit;

const BUG: &str =
    "This is a bug; please report it. The user can switch hookcage off with `hookcage uninstall`.";

/// The signals that would end the process with no reply, other than for a fault of its own.
const STOPS: [c_int; 5] = [libc::SIGTERM, libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGXCPU];

const CRASHES: [c_int; 7] = [
    libc::SIGABRT,
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGTRAP,
    libc::SIGSYS,
];

/// How long the agent has to take the reply. Then the exit code alone carries the verdict.
const TIME_TO_SEND: Duration = Duration::from_secs(5);

const REFUSED: c_int = 2;

/// The exit code to end with if the reply that is being sent does not get through, or else negative.
static SENDING: AtomicI32 = AtomicI32::new(-1);

struct Prepared {
    encode: Box<dyn Fn(&str) -> Reply + Sync>,
    crashed: Reply,
    late: Reply,
}

/// Null until [`prepare`] is called, and from then on a leaked box.
static PREPARED: AtomicPtr<Prepared> = AtomicPtr::new(ptr::null_mut());

/// The audit log's path, and its line for a failure. Null, or a leaked box.
static LAST_LINE: AtomicPtr<(CString, String)> = AtomicPtr::new(ptr::null_mut());

/// Sets the line that a failure adds to the audit log, if there is a log.
pub fn prepare_line(log: &Path, line: String) {
    if let Ok(path) = CString::new(log.as_os_str().as_encoded_bytes()) {
        LAST_LINE.store(Box::into_raw(Box::new((path, line))), Ordering::Release);
    }
}

/// Sets how the cause of a failure becomes a reply. Call it again once the event is better known.
pub fn prepare(deadline: u32, encode: impl Fn(&str) -> Reply + Sync + 'static) {
    let prepared = Prepared {
        crashed: encode(&format!("it crashed, was stopped, or ran out of memory or stack. {BUG}")),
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
            fail(&(prepared.encode)(&format!("it {}. {BUG}", info.to_string().replace('\n', " "))));
        }
    }));
    // wasmtime installs its own handlers later, and passes on the faults that are not a guest's.
    for signal in [libc::SIGALRM].into_iter().chain(CRASHES).chain(STOPS) {
        handle(signal, on_signal as *const () as usize);
    }
    // A write past `ulimit -f` then fails as on a full disk.
    handle(libc::SIGXFSZ, libc::SIG_IGN);
    // The parent's settings are inherited. Were they to ignore this, no child could be waited for.
    handle(libc::SIGCHLD, libc::SIG_DFL);
    // SAFETY: all zeroes is an empty set of signals.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &mem::zeroed(), ptr::null_mut()) };
    set_timer(Duration::from_secs(deadline.into()));
}

fn handle(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: all zeroes is a valid `sigaction`, and the only handler is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

/// Does work that has a time limit of its own, `most`, and does not count it against the deadline.
pub fn excusing<T>(most: Duration, work: impl FnOnce() -> T) -> T {
    let left = set_timer(Duration::ZERO);
    if !left.is_zero() {
        set_timer(left + most);
    }
    let done = work();
    set_timer(left);
    done
}

/// Gives the time that was left. Zero stands for no timer.
fn set_timer(time: Duration) -> Duration {
    // SAFETY: all zeroes is a valid `itimerval`, and both pointers are to one.
    let old = unsafe {
        let (mut new, mut old): (libc::itimerval, libc::itimerval) = mem::zeroed();
        (new.it_value.tv_sec, new.it_value.tv_usec) =
            (time.as_secs() as _, time.subsec_micros() as _);
        libc::setitimer(libc::ITIMER_REAL, &new, &mut old);
        old.it_value
    };
    Duration::new(old.tv_sec as u64, old.tv_usec as u32 * 1000)
}

/// It is async-signal-safe.
fn fail(reply: &Reply) -> ! {
    // SAFETY: the pointer is null, or from a box that is never changed or freed.
    if let Some((path, line)) = unsafe { LAST_LINE.load(Ordering::Acquire).as_ref() }
        && let Ok(log) = rustix::fs::open(&**path, audit::APPEND, Mode::empty())
    {
        let _ = rustix::io::write(log, line.as_bytes());
    }
    send(reply)
}

/// Writes the reply and ends the process. It is async-signal-safe.
pub fn send(reply: &Reply) -> ! {
    SENDING.store(reply.question.as_ref().map_or(reply.exit_code, |_| REFUSED), Ordering::Release);
    set_timer(TIME_TO_SEND);
    let is_sent = write_all(stdio::stdout(), &reply.stdout);
    // An agent that never hears of an ask runs the tool.
    if let Some(question) = reply.question.as_ref().filter(|_| !is_sent || is_discarded()) {
        write_all(stdio::stderr(), question);
        exit(REFUSED);
    }
    write_all(stdio::stderr(), &reply.stderr);
    exit(reply.exit_code)
}

/// Whether standard output is `/dev/null`, as the runtime makes one that was closed.
fn is_discarded() -> bool {
    let identity = |found: Stat| (found.st_dev, found.st_ino);
    rustix::fs::fstat(stdio::stdout()).map(identity) == rustix::fs::stat(c"/dev/null").map(identity)
}

fn exit(code: c_int) -> ! {
    // SAFETY: nothing is buffered, and the system frees the rest.
    unsafe { libc::_exit(code) }
}

fn prepared() -> Option<&'static Prepared> {
    // SAFETY: the pointer is null, or from a box that is never changed or freed.
    unsafe { PREPARED.load(Ordering::Acquire).as_ref() }
}

extern "C" fn on_signal(signal: c_int) {
    // A second reply would be mixed into the first.
    if let code @ 0.. = SENDING.load(Ordering::Acquire) {
        exit(code);
    }
    if let Some(prepared) = prepared() {
        fail(if signal == libc::SIGALRM { &prepared.late } else { &prepared.crashed });
    }
}

/// Whether it could be written.
fn write_all(stream: BorrowedFd, text: &str) -> bool {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        match rustix::io::write(stream, rest) {
            Ok(written) => rest = &rest[written..],
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(_) => return false,
        }
    }
    true
}
