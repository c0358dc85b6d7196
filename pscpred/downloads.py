"""Fetch other people's data by name, checked against the checksums in ``registry.txt``."""

import os
from importlib.resources import files
from pathlib import Path

import pooch

from pscpred import InputError


class DataUnavailable(InputError):
    """A file that the project downloads is not in the data folder, and could not be fetched."""


def _store() -> pooch.Pooch:
    store = pooch.create(os.environ.get("PSCPRED_DATA") or pooch.os_cache("pscpred"), base_url="")
    with files("pscpred").joinpath("registry.txt").open() as registry:
        store.load_registry(registry)
    return store


def fetch(name: str) -> Path:
    """Return the path of a registered file, downloading it on first use.

    The environment variable ``PSCPRED_DATA`` names the folder; the default is the user's cache.
    """
    store = _store()
    address = store.get_url(name)
    try:
        return Path(store.fetch(name))
    except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
        raise DataUnavailable(
            f"could not get {name} from {address} ({type(error).__name__}). Save it in "
            f"{store.abspath}, or set PSCPRED_DATA to a folder that holds it."
        ) from error


if __name__ == "__main__":  # fetch everything at once, for a room with no internet
    try:
        for registered in _store().registry:
            print(fetch(registered))
    except DataUnavailable as failure:
        raise SystemExit(failure) from None
