"""The optional functions by which an evaluator lends the search its knowledge of the task."""

from typing import NamedTuple

from openevolve_lite.evaluation import Mutation

_Scores = dict[str, list[float]]


class Hook(NamedTuple):
    # It may also return None. An answer from the sandbox is held against this type.
    returns: type
    # Whether it runs a program, so that a CandidateError from it is no fault of the evaluator's.
    runs_programs: bool = False
    # If set, a function that takes so many arguments counts without being listed in `__all__`.
    arguments: int | None = None


HOOKS = {
    "describe": Hook(str, arguments=0),
    "mutate": Hook(Mutation, runs_programs=True, arguments=1),
    "simplify": Hook(str, runs_programs=True, arguments=2),
    "baselines": Hook(_Scores, arguments=1),
    "line_price": Hook(float),
    "advise": Hook(list[str], runs_programs=True),
    "invite": Hook(str),
    "outline": Hook(str),
    "fit": Hook(Mutation, runs_programs=True),
    "examine": Hook(_Scores, runs_programs=True),
    "examine_baselines": Hook(dict[str, _Scores]),
    "standing": Hook(dict[str, object], runs_programs=True),
}
