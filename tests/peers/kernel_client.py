"""Drives the installed hotlens kernel with Jupyter's own client. kernel_test.ts runs it."""

import os
import signal
import subprocess
import unittest

import nbclient
import nbformat
import zmq
from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session

PATIENCE = 60


class KernelTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(kernel_name="hotlens")
        cls.addClassCleanup(cls.manager.shutdown_kernel, now=True)
        cls.addClassCleanup(cls.client.stop_channels)

    def published(self, request):
        """Yields what a request publishes between its busy and idle statuses."""
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["msg_type"] != "status":
                yield message["msg_type"], message["content"]
            elif message["content"]["execution_state"] == "idle":
                return

    def reply(self, request, receive=None):
        while True:
            message = (receive or self.client.get_shell_msg)(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") == request:
                return message["content"]

    def send(self, channel, kind, content):
        message = self.client.session.msg(kind, content)
        channel.send(message)
        return message["header"]["msg_id"]

    def execute(self, code, **options):
        request = self.client.execute(code, **options)
        return list(self.published(request)), self.reply(request)

    def value(self, code):
        outputs, _ = self.execute(code)
        return dict(outputs)["execute_result"]["data"]["text/plain"]

    def start_printing(self, code):
        """Starts a cell, and returns once its first output has come."""
        request = self.client.execute(code)
        next(kind for kind, _ in self.published(request) if kind == "stream")
        return request

    def test_kernel_info_on_shell_and_on_control_while_busy(self):
        info = self.reply(self.client.kernel_info())
        self.assertEqual((info["protocol_version"], info["language_info"]["name"]), ("5.3", "typescript"))
        busy = self.start_printing("console.log('go'); for (;;);")
        control, receive = self.client.control_channel, self.client.get_control_msg
        self.assertEqual(self.reply(self.send(control, "kernel_info_request", {}), receive), info)
        self.assertEqual(self.reply(self.send(control, "interrupt_request", {}), receive), {"status": "ok"})
        self.assertEqual(self.reply(busy)["ename"], "Interrupted")

    def test_heartbeat(self):
        with zmq.Context() as context, context.socket(zmq.REQ) as socket:
            socket.connect(f"tcp://{self.manager.ip}:{self.manager.hb_port}")
            socket.send(b"ping")
            self.assertTrue(socket.poll(PATIENCE * 1000))
            self.assertEqual(socket.recv(), b"ping")

    def test_execute_publishes_input_output_and_result(self):
        outputs, reply = self.execute("console.log('out'); 6 * 7", user_expressions={"a": "1 + 1", "b": "absent"})
        count = reply["execution_count"]
        self.assertEqual(outputs, [
            ("execute_input", {"code": "console.log('out'); 6 * 7", "execution_count": count}),
            ("stream", {"name": "stdout", "text": "out\n"}),
            ("execute_result", {"data": {"text/plain": "42"}, "metadata": {}, "execution_count": count}),
        ])
        self.assertEqual(reply["user_expressions"]["a"]["data"], {"text/plain": "2"})
        self.assertEqual(reply["user_expressions"]["b"]["ename"], "ReferenceError")

    def test_silent_and_store_history(self):
        count = self.execute("'kept'")[1]["execution_count"]
        outputs, reply = self.execute("const quiet = 5; console.log(1); 2", silent=True)
        self.assertEqual((outputs, reply["execution_count"]), ([], count))
        outputs, reply = self.execute("quiet", store_history=False)
        self.assertEqual((outputs[-1][1]["data"]["text/plain"], reply["execution_count"]), ("5", count))
        history = self.reply(self.client.history(hist_access_type="tail", n=1, output=True))["history"]
        self.assertEqual([entry[1:] for entry in history], [[count, ["'kept'", '"kept"']]])

    def test_stop_on_error(self):
        for stop, expected in (True, "aborted"), (False, "ok"):
            failing = self.client.execute("await new Promise((r) => setTimeout(r, 200)); throw 1", stop_on_error=stop)
            queued = self.client.execute("1")
            self.assertEqual([self.reply(failing)["status"], self.reply(queued)["status"]], ["error", expected])
            self.assertEqual(self.value("2"), "2")

    def test_complete_inspect_is_complete_and_comms(self):
        self.assertEqual(self.reply(self.client.complete("HotlensErr"))["matches"], ["HotlensError"])
        self.assertIn("An immutable list", self.reply(self.client.inspect("Table"))["data"]["text/plain"])
        self.assertEqual(self.reply(self.client.is_complete("if (a) {")), {"status": "incomplete", "indent": "  "})
        self.assertEqual(self.reply(self.client.comm_info()), {"status": "ok", "comms": {}})
        opened = self.send(self.client.shell_channel, "comm_open", {"comm_id": "c", "target_name": "t", "data": {}})
        self.assertEqual(list(self.published(opened)), [("comm_close", {"comm_id": "c", "data": {}})])

    def test_prompt(self):
        request = self.client.execute("prompt('Name?') + '!'", allow_stdin=True)
        self.assertEqual(self.client.get_stdin_msg(timeout=PATIENCE)["content"], {"prompt": "Name? ", "password": False})
        self.client.input("é😀")
        self.assertEqual(list(self.published(request))[-1][1]["data"]["text/plain"], '"é😀!"')

    def test_interrupt_keeps_variables(self):
        self.execute("const kept = 41")
        interrupts = self.manager.interrupt_kernel, lambda: os.kill(self.manager.provisioner.pid, signal.SIGINT)
        for interrupt in interrupts:
            for code in "for (;;);", "await new Promise(() => {})":
                request = self.start_printing("console.log('go');" + code)
                interrupt()
                self.assertEqual(self.reply(request)["ename"], "Interrupted")
                self.assertEqual(self.value("kept + 1"), "42")

    def test_a_bad_signature_is_never_run_and_an_unknown_message_is_harmless(self):
        self.execute("let forged = false")
        Session(key=b"another key").send(self.client.shell_channel.socket, "execute_request", {"code": "forged = true"})
        self.assertEqual(list(self.published(self.send(self.client.shell_channel, "unheard_of_request", {}))), [])
        self.assertEqual(self.value("forged"), "false")

    def test_100000_lines_arrive_in_order(self):
        outputs, _ = self.execute("for (let i = 0; i < 100_000; i++) console.log(`line ${i}`)")
        text = "".join(content["text"] for kind, content in outputs if kind == "stream")
        self.assertTrue(text == "".join(f"line {i}\n" for i in range(100_000)))

    def test_only_loopback_is_listened_on(self):
        processes = f"pid={self.manager.provisioner.pid},", f"pid={self.value('Deno.pid')},"
        listing = subprocess.check_output(["ss", "--listening", "--tcp", "--udp", "--numeric", "--processes"], text=True)
        ours = [line.split()[4] for line in listing.splitlines() if any(process in line for process in processes)]
        self.assertEqual([address.rsplit(":", 1)[0] for address in ours], ["127.0.0.1"] * 6)

    def test_restart_forgets_and_shutdown_exits(self):
        self.execute("const forgotten = 1")
        process = self.manager.provisioner.process
        self.manager.restart_kernel()
        self.assertEqual(process.returncode, 0)
        self.client.wait_for_ready(timeout=PATIENCE)
        outputs, reply = self.execute("typeof forgotten")
        self.assertEqual((outputs[-1][1]["data"]["text/plain"], reply["execution_count"]), ('"undefined"', 1))

    def test_nbclient_updates_and_clears_displays_and_writes_a_valid_notebook(self):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in [
            "await Deno.jupyter.display({ 'text/plain': 'old' }, { raw: true, display_id: 'x' })",
            "await Deno.jupyter.display(Deno.jupyter.html`<b>new</b>`, { update: true, display_id: 'x' })",
            "console.log('gone'); await Deno.jupyter.broadcast('clear_output', { wait: true }); console.log('stays')",
        ]])
        nbclient.execute(notebook, kernel_name="hotlens", timeout=PATIENCE)
        nbformat.validate(notebook)
        self.assertEqual([output.data["text/html"] for output in notebook.cells[0].outputs], ["<b>new</b>"])
        self.assertEqual([output.text for output in notebook.cells[2].outputs], ["stays\n"])


if __name__ == "__main__":
    unittest.main()
