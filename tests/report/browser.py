"""Headless Chromium, driven through its DevTools protocol over a pipe."""

import fcntl
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run", "--disable-quic", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-extensions", "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1000,900",
]


class Browser:
    """One tab. `errors` and `requests` are those since the last `open`."""

    def __init__(self, profile: Path) -> None:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        if program is None:
            raise FileNotFoundError("chromium is not on PATH: install it, or name it in $CHROMIUM")
        commands, to_browser = os.pipe()
        from_browser, replies = os.pipe()

        def connect() -> None:
            """Chromium reads descriptor 3 and writes 4."""
            for place, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (commands, replies)], start=3):
                os.dup2(end, place)

        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])  # As root it does not start otherwise.
        self.process = subprocess.Popen([program, *flags, f"--user-data-dir={profile}", "about:blank"], close_fds=False,
                                        preexec_fn=connect, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.output = os.fdopen(to_browser, "wb")
        self.input = os.fdopen(from_browser, "rb", buffering=0)
        self.unread = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.loaded = False
        self.errors: list[Any] = []
        self.requests: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            part = self.input.read(1 << 20)
            if not part:
                raise EOFError("Chromium has ended")
            self.unread += part
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.errors.append(message["params"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event == "Page.loadEventFired":
            self.loaded = True
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        self.output.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode())
        self.output.write(b"\0")
        self.output.flush()
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, page: Path) -> None:
        self.loaded, self.errors, self.requests = False, [], []
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not self.loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def close(self) -> None:
        self.output.close()  # Chromium ends with its pipe.
        self.process.wait()
        self.input.close()
