"""A Dask scheduler or worker that stays on loopback: dask_node.py [SCHEDULER [SETUP]]

Prints its address when it is ready, and ends when its input closes.
"""

import asyncio
import os
import sys
import threading

from distributed import Scheduler, Worker

HOST = "127.0.0.1"


def stay_on_loopback(event, arguments):
    address = arguments[1] if event in ("socket.connect", "socket.bind", "socket.sendto") else None
    if isinstance(address, tuple) and address[0] != HOST:
        os.write(2, f"{event} {address}\n".encode())
        os._exit(1)


async def serve(scheduler=None, setup=""):
    sys.addaudithook(stay_on_loopback)
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    exec(setup)
    options = {"host": HOST, "port": 0, "dashboard": False, "dashboard_address": f"{HOST}:0"}
    node = Worker(scheduler, nthreads=2, **options) if scheduler else Scheduler(**options)
    async with node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
