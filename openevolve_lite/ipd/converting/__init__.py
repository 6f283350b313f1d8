"""Writes a Python strategy as one self-contained file in another format.

`printer` puts the file together from the strategy's own code and the `parts`, and `checking` holds
its moves against the original's.
"""

from openevolve_lite.ipd.converting.checking import Conversion, convert
from openevolve_lite.ipd.converting.parts import FORMATS

__all__ = ["FORMATS", "Conversion", "convert"]
