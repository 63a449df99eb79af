"""Runs builds that get SIGKILL: one for each line of input, each in a fork of this process.

A line is `operation N`, to be killed just before the Nth change to a file, or `seconds S`, to be
killed after that long with two workers. The answer is the exit code. A build that lives to the
end lists its operations in report.json.
"""

import json
import os
import signal
import sys
import threading

from failuremap import build

CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "sqlite3.connect")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def doomed(root, kind, when):
    operations = []

    def watch(event, arguments):
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            if len(operations) == when:
                die()
            operations.append(f"{event} {arguments[:2]}")

    if kind == "operation":
        sys.addaudithook(watch)
    else:
        threading.Timer(when, die).start()
    summary = build(root, jobs=1 if kind == "operation" else 2)
    return {"operations": operations, "seconds": summary.seconds}


def main(root, scratch):
    build(root, output=f"{scratch}/site", cache=f"{scratch}/cache", jobs=1)  # forks start warm
    for line in sys.stdin:
        kind, when = line.split()
        if not (child := os.fork()):
            with open(f"{scratch}/report.json", "w") as report:
                json.dump(doomed(root, kind, float(when)), report)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
