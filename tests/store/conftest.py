import pytest

from revisit_tools.apps.demo.site import Site, site_log


@pytest.fixture(scope="session")
def lines():
    return list(site_log(Site(lines=3000, visitors=100, days=1)))


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def log(tmp_path, lines):
    """Write a stretch of one site's log to a file."""

    def log(start=0, end=None):
        (path := tmp_path / f"{start}-{end}.log").write_text("".join(lines[start:end]))
        return path

    return log
