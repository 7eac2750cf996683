import json

import pytest

from support.made_training import training_profile


@pytest.fixture
def trace(tmp_path):
    return training_profile().save(tmp_path / "t.json")


@pytest.fixture
def ask(rtl):
    return lambda *words: json.loads(rtl("query", *words, "--json").out)["rows"]
