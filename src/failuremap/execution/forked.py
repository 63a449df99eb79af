"""The builder's side of a fork server."""

import contextlib
import os
import select
import shutil
import socket
import subprocess
import tempfile

from failuremap.execution.forkserver import ASK_STATUS, NEXT_CHILD, NUMBER, RUNNING
from failuremap.execution.harness.fresh import clean_environment

QUICK_RUN_MS = 40


class ForkServer:
    """Starts one process at a time, and stands for it until it is stopped."""

    def __init__(self) -> None:
        """Makes nothing yet, so that its owner can close it wherever `open` is interrupted."""
        name = f"failuremap-{os.urandom(8).hex()}"
        self.scratch = os.path.join(os.path.realpath(tempfile.gettempdir()), name)
        self.server: subprocess.Popen[bytes] | None = None
        self.control, self.theirs = socket.socketpair()
        self.pid = self.output = -1

    def open(self, command: list[str], hash_seed: int) -> None:
        os.mkdir(self.scratch, 0o700)
        with self.theirs:
            self.server = subprocess.Popen(
                command,
                stdin=self.theirs.fileno(),
                stdout=subprocess.PIPE,  # Python must see a pipe here, as its children will
                stderr=subprocess.STDOUT,
                cwd=self.scratch,
                env=clean_environment(self.scratch, hash_seed),
                start_new_session=True,
            )

    def start(self, job: bytes) -> "ForkServer":
        message, pipes, _, _ = socket.recv_fds(self.control, NUMBER.size, 2)
        self.pid = self.number(message)
        to_job, self.output = pipes
        try:
            unsent = memoryview(job)
            while unsent:
                unsent = unsent[os.write(to_job, unsent) :]
        finally:
            os.close(to_job)
        # Most runs are over at once. Waiting for the pipe to close, rather than for each report,
        # saves two task switches per fixture.
        self.poller = select.poll()
        self.poller.register(self.output, 0)
        self.poller.poll(QUICK_RUN_MS)
        self.poller.modify(self.output, select.POLLIN)
        return self

    def read(self, seconds: float) -> bytes | None:
        return os.read(self.output, 1 << 16) if self.poller.poll(seconds * 1000) else None

    def status(self) -> int | None:
        self.control.send(ASK_STATUS)
        status = self.number(self.control.recv(NUMBER.size))
        return None if status == RUNNING else status

    def stop(self) -> None:
        # Not waited for: the server forks the next child while the builder judges this one.
        os.close(self.output)
        self.control.send(NEXT_CHILD)

    def close(self) -> None:
        self.control.close()
        self.theirs.close()
        if self.server:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.server.communicate(timeout=10)
            self.server.kill()
            self.server.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)

    @staticmethod
    def number(message: bytes) -> int:
        if len(message) != NUMBER.size:
            raise ConnectionError("the process that starts runs has ended")
        return int(NUMBER.unpack(message)[0])
