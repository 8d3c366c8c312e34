"""A minimal client of the language server protocol, for the benchmark and the tests."""

import json
import queue
import subprocess
import threading


class LspClient:
    def __init__(self, command, timeout=60, **process_options):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **process_options)
        self.notifications = []
        """Every message with a method that has been received."""
        self._timeout, self._request_id, self._messages = timeout, 0, queue.SimpleQueue()
        threading.Thread(target=self._read_messages, daemon=True).start()

    def _read_messages(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                while stream.readline().strip():
                    pass
                self._messages.put(json.loads(stream.read(int(header.removeprefix(b"Content-Length:")))))
        self._messages.put(None)

    def send_body(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send_message(self, **fields):
        self.send_body(json.dumps({"jsonrpc": "2.0", **fields}).encode())

    def send_notification(self, method, **params):
        self.send_message(method=method, params=params)

    def wait_for_message(self, predicate):
        while (message := self._messages.get(timeout=self._timeout)) is not None:
            if "method" in message:
                self.notifications.append(message)
            if predicate(message):
                return message
        raise EOFError("the server has closed its standard output")

    def send_request(self, method, **params):
        """Return the result, or raise RuntimeError with the error."""
        self._request_id += 1
        self.send_message(id=self._request_id, method=method, params=params or None)
        response = self.wait_for_message(lambda item: "method" not in item and item["id"] == self._request_id)
        if "error" in response:
            raise RuntimeError(response["error"])
        return response["result"]

    def initialize_server(self, **params):
        result = self.send_request("initialize", **{"processId": None, "rootUri": None, "capabilities": {}} | params)
        self.send_notification("initialized")
        return result

    def open_document(self, uri, text):
        document = {"uri": uri, "languageId": "asm", "version": 1, "text": text}
        self.send_notification("textDocument/didOpen", textDocument=document)

    def edit_document(self, uri, version, start, end, text):
        """`start` and `end` are pairs of a line and a character."""
        start, end = ({"line": line, "character": character} for line, character in (start, end))
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        document = {"uri": uri, "version": version}
        self.send_notification("textDocument/didChange", textDocument=document, contentChanges=changes)

    def wait_for_diagnostics(self, uri, version=None):
        def is_expected(message):
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return params.get("uri") == uri and version in (None, params.get("version"))

        return self.wait_for_message(is_expected)["params"]["diagnostics"]

    def stop_server(self):
        """Return its exit status."""
        with self.process.stdin:
            self.send_request("shutdown")
            self.send_message(method="exit")
        return self.process.wait(self._timeout)
