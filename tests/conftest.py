import copy
from functools import cache

import jupytext
import pytest
from desk import Desk


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path, monkeypatch)


@pytest.fixture(scope="session", autouse=True)
def each_source_is_parsed_once():
    """Many tests read the whole course, and parsing it takes longer than the rest of them."""
    parse = cache(jupytext.reads)

    def read(file, fmt):
        return copy.deepcopy(parse(file.read_text("utf-8"), fmt))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jupytext, "read", read)
        yield
