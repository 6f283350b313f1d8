"""OLD NAME: `Packed` is now `Program`."""

from openevolve_lite.search.selection.programs import Program

Packed = Program
