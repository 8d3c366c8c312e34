"""The tests share one server process, and talk to it over its standard input and output."""

import sys

import pytest
from helpers import PROJECT_ROOT

sys.path.append(str(PROJECT_ROOT))  # last, so that the installed build is still the one under test
from benchmarks.lsp_client import LspClient


class Editor:
    """Documents are named by their paths relative to `directory`."""

    def __init__(self, client, directory):
        self.client, self.directory, self.texts, self._versions = client, directory, {}, {}

    def get_uri(self, name):
        return name if ":" in name else (self.directory / name).as_uri()

    def configure_server(self, **settings):
        self.client.send_notification("workspace/didChangeConfiguration", settings={"amdgpu": settings})

    def send_open(self, name, text):
        self.texts[name], self._versions[name] = text, 1
        self.client.open_document(self.get_uri(name), text)

    def open_document(self, text, name="main.s"):
        """Return the document's diagnostics."""
        self.send_open(name, text)
        return self.wait_for_diagnostics(name)

    def send_edit(self, start, end, text, name="main.s"):
        self._versions[name] += 1
        self.client.edit_document(self.get_uri(name), self._versions[name], start, end, text)

    def close_document(self, name):
        del self.texts[name], self._versions[name]
        self.client.send_notification("textDocument/didClose", textDocument={"uri": self.get_uri(name)})

    def wait_for_diagnostics(self, name="main.s"):
        return self.client.wait_for_diagnostics(self.get_uri(name), self._versions.get(name))

    def send_request(self, method, name="main.s", **params):
        return self.client.send_request(f"textDocument/{method}", textDocument={"uri": self.get_uri(name)}, **params)

    def request_at(self, method, context_text, name="main.s", **params):
        """The position is that of `|` in `context_text`, which occurs once in the document's original text."""
        text, needle = self.texts[name], context_text.replace("|", "")
        assert text.count(needle) == 1
        lines = text[: text.index(needle) + context_text.index("|")].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
        return self.send_request(method, name, position=position, **params)


@pytest.fixture(scope="session")
def shared_client():
    client = LspClient([sys.executable, "-m", "amdgpu_core", "lsp"])
    resolve_support = {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
    result = client.initialize_server(capabilities={"textDocument": {"codeAction": resolve_support}})
    assert result["capabilities"]["codeActionProvider"]["resolveProvider"]
    yield client
    assert client.stop_server() == 0


@pytest.fixture
def editor(shared_client, tmp_path):
    editor = Editor(shared_client, tmp_path)
    editor.configure_server(target="gfx90a")
    shared_client.notifications.clear()
    yield editor
    for name in list(editor.texts):
        editor.close_document(name)
    assert [item for item in shared_client.notifications if item["method"] == "window/showMessage"] == []


@pytest.fixture
def start_editor(tmp_path):
    """Start a separate server in `tmp_path`."""
    clients = []

    def start_server(environment=None, **params):
        command = [sys.executable, "-P", "-m", "amdgpu_core", "lsp", "--stdio"]
        clients.append(LspClient(command, cwd=tmp_path, env=environment))
        clients[-1].initialize_server(**params)
        return Editor(clients[-1], tmp_path)

    yield start_server
    assert [client.stop_server() for client in clients] == [0] * len(clients)
