"""Shared settings: seeded property tests, and skips that become failures where CI asks for that."""

import os
import shutil
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from pscpred.downloads import DataUnavailable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): Python modules or programs that a test uses")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for name in marker.args:
            if not (shutil.which(name) or find_spec(name)):
                pytest.skip(f"{name} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.excinfo and call.excinfo.errisinstance(DataUnavailable):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, str(call.excinfo.value))
    if report.skipped and os.environ.get("PSCPRED_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure here: {report.longrepr}"
    return report
