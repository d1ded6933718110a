import os

import pytest
from outside import SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test sets, which lies beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the outside test sets are not in ../shared")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there would hide a test."""
    report = yield
    if report.skipped and os.environ.get("SQLTREE_NO_SKIPS"):
        report.outcome = "failed"
    return report
