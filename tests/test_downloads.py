import re
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.resources import files
from threading import Thread

import pytest
import requests

from pscpred import downloads
from pscpred.downloads import DataUnavailable, fetch

CONTENT = b">example\nMKVLAAGIEW\n"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def address(tmp_path, monkeypatch):
    """Serve one file on the loopback interface, and make it the whole registry."""
    (tmp_path / "remote.fa").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=tmp_path)) as server:
        url = f"http://127.0.0.1:{server.server_port}/remote.fa"
        entry = f"example.fa sha256:{sha256(CONTENT).hexdigest()} {url}\n"
        (tmp_path / "registry.txt").write_text(entry)
        monkeypatch.setattr(downloads, "files", lambda package: tmp_path)
        monkeypatch.setenv("PSCPRED_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield url
        server.shutdown()


def fetched():
    try:
        return fetch("example.fa")
    except DataUnavailable as error:  # which conftest.py would turn into a skip
        failure = str(error)
    pytest.fail(failure)


def assert_fails_helpfully(address, folder):
    with pytest.raises(DataUnavailable) as failure:
        fetch("example.fa")
    message = str(failure.value)
    for part in ("example.fa", address, "PSCPRED_DATA", str(folder)):
        assert part in message
    assert "\n" not in message
    assert not (folder / "example.fa").exists()


def test_a_file_is_downloaded_once_into_the_data_folder(address, tmp_path):
    assert fetched() == tmp_path / "data" / "example.fa"
    (tmp_path / "remote.fa").unlink()
    assert fetched().read_bytes() == CONTENT


def test_a_damaged_copy_is_replaced(address):
    fetched().write_bytes(b"damaged")
    assert fetched().read_bytes() == CONTENT


def test_a_dead_address_is_named(address, tmp_path):
    (tmp_path / "remote.fa").unlink()
    assert_fails_helpfully(address, tmp_path / "data")


def test_a_wrong_checksum_is_refused(address, tmp_path):
    (tmp_path / "remote.fa").write_bytes(CONTENT + b"A")
    assert_fails_helpfully(address, tmp_path / "data")


def test_no_network_is_explained(address, tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise requests.ConnectionError("no route to host")

    monkeypatch.setattr(requests, "get", offline)
    assert_fails_helpfully(address, tmp_path / "data")


def test_a_folder_that_cannot_be_made_is_explained(address, tmp_path, monkeypatch):
    folder = tmp_path / "remote.fa" / "data"
    monkeypatch.setenv("PSCPRED_DATA", str(folder))
    assert_fails_helpfully(address, folder)


def test_every_registered_file_has_a_checksum_and_a_pinned_address():
    lines = files("pscpred").joinpath("registry.txt").read_text().splitlines()
    assert len({line.split()[0] for line in lines}) == len(lines) > 0
    for line in lines:
        assert re.fullmatch(r"\S+ sha256:[0-9a-f]{64} https://\S+/[0-9a-f]{40}/\S+", line)
