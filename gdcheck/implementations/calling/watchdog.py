"""`python watchdog.py PARENT_PID PROGRAM ARGS...` runs a program, and sees that nothing it started outlives it.

A process of its own can do so even when the parent is killed outright and the program is stuck in C code.
"""

import ctypes
import os
import resource
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36


def attempt_kill(pid: int) -> None:
    try:  # noqa: SIM105 (importing contextlib would slow every start)
        os.kill(pid, signal.SIGKILL)
    except OSError:
        pass


def kill_adopted() -> None:
    """Kill descendants that left the program's process group. Each one that dies hands us its own children."""
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            return
        for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            try:
                os.waitid(os.P_PID, int(pid), os.WEXITED | os.WNOHANG | os.WNOWAIT)  # fails unless it is our child
            except ChildProcessError:
                continue
            attempt_kill(int(pid))


def watch(parent: int, argv: list[str]) -> int:
    """The program's exit status, or minus the signal that ended it."""
    events = {signal.SIGCHLD, signal.SIGTERM, signal.SIGALRM}
    signal.pthread_sigmask(signal.SIG_BLOCK, events)
    try:
        program = os.posix_spawnp(argv[0], argv, os.environ, setpgroup=0, setsigmask=(), setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"{argv[0]}: {error.strerror}", file=sys.stderr)
        return 127
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    ended = 0
    while ended != program:
        if signal.sigwait(events) == signal.SIGTERM or os.getppid() != parent:
            attempt_kill(program)
        ended, status = os.waitpid(program, os.WNOHANG)
    attempt_kill(-program)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a campaign may crash a target thousands of times
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    code = watch(int(sys.argv[1]), sys.argv[2:])
    if sys.platform == "linux":
        kill_adopted()
    if code < 0:  # end as the program did
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
    sys.exit(code)
