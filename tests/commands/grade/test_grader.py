"""The grader that a program keeps open."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from failuremap import Grader, ProblemError, UsageError, workers
from support.archives import ATTEMPT, FAILURE, REPAIR

SLEEPS = f"import time\ntime.sleep(1)\n{REPAIR}"


@pytest.fixture
def started(monkeypatch):
    """Each worker process, as it is started."""
    processes, spawn = [], workers.spawn
    monkeypatch.setattr(workers, "spawn", lambda: processes.append(spawn()) or processes[-1])
    return processes


def test_threads_share_its_workers_and_each_gets_its_own_verdict(archive, started):
    archive.add()
    archive.add("other", ids=["FA-00002", "FA-00003"])
    numbers = range(60)

    def ask(n):
        reply = f"<think>{REPAIR}</think>```python\ndef solve(x):\n    return {n + 10}\n```"
        return grader.grade(f" fa-0000{n % 3 + 1}", reply).result

    with Grader(archive.root, jobs=2) as grader, ThreadPoolExecutor(8) as threads:
        for n, result in zip(numbers, threads.map(ask, numbers), strict=True):
            assert result.startswith(f'failed: FA-0000{n % 3 + 1} fixture 1 "three": got {n + 10},')
        assert grader.grade("FA-00001", REPAIR).passed is True
        assert grader.grade("FA-00001", ATTEMPT).same_as == ["attempt"]
        assert 1 <= len(started) <= 2 and all(each.poll() is None for each in started)
    assert all(each.poll() == 0 for each in started)
    with pytest.raises(UsageError, match="closed"):
        grader.grade("FA-00001", REPAIR)


def test_what_cannot_be_graded_raises_and_the_rest_goes_on(archive, monkeypatch):
    archive.add()
    archive.add("unfinished", front="draft = true")
    archive.add("broken", failure=REPAIR)
    archive.configure(sandbox="off")
    monkeypatch.chdir(archive.root)
    with Grader() as grader:
        monkeypatch.chdir("/")
        assert "running without" in grader.problems[0].message
        for task_id, reply, kind, words in [
            ("FA-9", REPAIR, UsageError, "no case has the id"),
            ("FA-00001", None, UsageError, "strings"),
            ("FA-00002", REPAIR, UsageError, "draft"),
            ("FA-00003", REPAIR, ProblemError, "the failure passes every fixture"),
        ]:
            with pytest.raises(kind, match=words):
                grader.grade(task_id, reply)
        assert grader.grade("FA-00001", REPAIR).passed
        with monkeypatch.context() as patch, pytest.raises(UsageError, match="forked"):
            patch.setattr(os, "getpid", lambda: 0)
            grader.grade("FA-00001", REPAIR)
    with pytest.raises(UsageError, match="cannot be drawn"):
        Grader(archive.root, draw=-1)


def test_it_outlives_a_dead_worker_and_an_interrupted_call(archive, started, monkeypatch):
    archive.add()

    def interrupted(stream):
        raise KeyboardInterrupt

    with Grader(archive.root, jobs=1) as grader:
        assert grader.grade("FA-00001", REPAIR).passed
        started[0].send_signal(signal.SIGKILL)
        started[0].wait()
        assert grader.grade("FA-00001", REPAIR).passed
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(workers, "received", interrupted)
            grader.grade("FA-00001", SLEEPS)
        assert grader.grade("FA-00001", FAILURE).same_as == ["failure"]

        received = workers.received
        monkeypatch.setattr(workers, "received", lambda pipe: grader.close() or received(pipe))
        with pytest.raises(UsageError, match="closed"):
            grader.grade("FA-00001", SLEEPS)
    assert all(each.poll() is not None for each in started)


def test_one_that_is_dropped_ends_its_workers(archive, started):
    archive.add()
    assert Grader(archive.root).grade("FA-00001", REPAIR).passed
    assert [each.poll() for each in started] == [0]
