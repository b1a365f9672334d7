"""kernel_starts.py COUNT CODE: starts the installed hotlens kernel COUNT times in a row, and runs CODE in each.

Prints, as JSON, each start's seconds until the kernel_info reply and until the end of the cell, and what it printed.
The first request is sent once only, so a kernel that misses it fails.
"""

import json
import sys
import time

from jupyter_client.manager import KernelManager

PATIENCE = 60


def start(code):
    manager = KernelManager(kernel_name="hotlens")
    began = time.monotonic()
    manager.start_kernel()
    client = manager.client()
    client.start_channels(hb=False)
    try:
        client.kernel_info(reply=True, timeout=PATIENCE)
        info = time.monotonic() - began
        # Output is lost until the client's subscription has reached the kernel, which this waits for.
        client.wait_for_ready(timeout=PATIENCE)
        printed = []
        reply = client.execute_interactive(
            code, timeout=PATIENCE, output_hook=lambda message: printed.append(message["content"].get("text", ""))
        )
        assert reply["content"]["status"] == "ok", reply["content"]
        return {"info": info, "cell": time.monotonic() - began, "printed": "".join(printed)}
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


print(json.dumps([start(sys.argv[2]) for _ in range(int(sys.argv[1]))]))
