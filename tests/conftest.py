import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, keys, cache or traces."""
    for name in list(os.environ):
        if name.startswith(("EVENTB_REPAIR_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("EVENTB_REPAIR_HOME", str(tmp_path_factory.mktemp("home")))
