"""Run folders written straight into a store, so that a test can say what happened in them."""

import contextlib
import random
import string

from openevolve_lite.config import Config
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search import store
from openevolve_lite.search.selection.state import Island, State
from openevolve_lite.search.steps import TrialEvaluation

TIT_FOR_TAT = "def strategy(my, opp):\n    return not opp or opp[-1]\n"


class Writer:
    def __init__(self, database):
        self.database, self.steps, self.iterations = database, 0, 0

    def insert(self, table, **row):
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self.database._database.writing():
            self.database.query(sql, *row.values())

    def step(self, mutator, detail="", *, code="", scores=(), parent=None, result=None, **row):
        """`scores` are by trial. Gives the step's number."""
        self.steps += 1
        self.iterations += mutator != "seed"
        if result:
            task = "openevolve_lite.ipd.task"
            self.database.set_facts(evaluator={"source": "", "suffix": ".py", "task": task})
        scores, again = dict(scores), mutator == "rescore"
        for number, score in scores.items():
            found = result or EvaluationResult({"combined_score": score})
            self.insert(
                "evaluations",
                program=parent if again else self.steps,
                round=number,
                step=self.steps,
                score=score,
                result=TrialEvaluation.of(number, score, found).packed,
            )
        score = sum(scores.values()) / len(scores) if scores else None
        usual = {"island": 0, "mates": "[]", "attempts": len(scores), "score": score}
        if scores and not again:
            usual |= {"leader": self.steps, "leader_score": score}
        self.insert(
            "steps",
            id=self.steps,
            iteration=self.iterations,
            parent=parent,
            mutator=mutator,
            detail=detail,
            code=None if again else code,
            **usual | row,
        )
        return self.steps

    def call(self, step, model, prompt="A prompt", text="A reply", **row):
        usual = {"plan": step, "attempt": 0, "served_by": model, "system": "Improve it."}
        usual |= {"prompt_tokens": 100, "completion_tokens": 10}
        self.insert("calls", step=step, model=model, prompt=prompt, text=text, **usual | row)

    def finish(self, *members, **facts):
        """The members of the one island, its leader first."""
        state = State(
            islands=[Island(members=list(members))],
            committed=self.steps,
            iterations=self.iterations,
        )
        self.database.set_facts(state=state.model_dump(mode="json"), **facts)


@contextlib.contextmanager
def writing(folder, **settings):
    with store.creating(folder) as database:
        database.set_facts(
            config=Config.model_validate(settings).model_dump(mode="json"),
            evaluator={"source": "", "suffix": ".py"},
            seeds=[],
            versions={"axelrod": "4.13.1"},
        )
        yield Writer(database)


def played(matches):
    """A game's result, from each opponent's trace."""
    points = {"R": 3, "S": 0, "T": 5, "P": 1}
    plain = {name: trace.upper().replace("'", "") for name, trace in matches.items()}
    cases = {name: sum(map(points.get, trace)) / len(trace) for name, trace in plain.items()}
    return EvaluationResult({"combined_score": 0}, cases=cases, traces=matches)


def long_run(folder, steps, ancestors, prompt_size=48_000, reply_size=6_000, noise=False):
    """A model's run. With `noise`, its prompts and replies are random letters."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(2000)]

    def prose(size):
        if noise:
            return rng.randbytes(size // 2).hex()
        lines = (" ".join(rng.choices(words, k=12)) for _ in range(size // 60))
        return "\n".join(lines)[:size]

    matches = {f"Opponent {at}": "".join(rng.choices("RSTP", k=200)) for at in range(222)}
    remarks = [f"# {line}" for line in prose(15_000).split("\n")][:200]
    with writing(folder) as run:
        code = TIT_FOR_TAT + "\n".join(remarks)
        best = run.step("seed", "seed1", code=code, scores={0: 2}, result=played(matches))
        while run.steps < steps:
            score, island = 2 + run.steps / steps, run.steps % 4
            if (steps - run.steps - 1) % (steps // ancestors):
                run.step("llm", "scripted", scores={0: score - 0.1}, parent=best, island=island)
                run.call(run.steps, "scripted")
                continue
            # A prompt shows the parent and a near relative; the rest of it is new every time.
            known = "" if noise else f"{code}\n{code}\n"[: prompt_size * 2 // 3]
            remarks[rng.randrange(len(remarks))] = f"# {' '.join(rng.choices(words, k=9))}"
            code = TIT_FOR_TAT + "\n".join(remarks)
            last = played(matches) if run.steps + 1 == steps else None
            best = run.step(
                "llm", "scripted", code=code, scores={0: score}, parent=best, result=last
            )
            run.call(best, "scripted", known + prose(prompt_size - len(known)), prose(reply_size))
        run.finish(best)
    return folder
