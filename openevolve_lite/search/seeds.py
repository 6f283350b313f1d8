"""OLD NAME"""

from openevolve_lite.search.initial import InitialProgram

Seed = InitialProgram
