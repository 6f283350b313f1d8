"""Another version of axelrod than the one that the kernels are held against."""

import pytest

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.opponents.library import catalogue


def test_it_plays_without_kernels_or_is_refused(monkeypatch):
    monkeypatch.setattr(catalogue, "version", lambda: "9.0")
    assert not catalogue.has_kernel("TitForTat", Payoffs().by_outcome)
    monkeypatch.setattr(catalogue.quick_import, "strategies", lambda: __import__("no_such_module"))
    with pytest.raises(UsageError, match=r"axelrod 9\.0 cannot be loaded.*axelrod==4\.13\.1"):
        catalogue.load()
