"""The evolution of programs, for any evaluator. Read it in this order:

running/loop.py      The search: ask for plans, carry them out, tell their outcomes, commit.
steps.py             What those are: `Plan`, `Outcome` and `Step`.
selection/           Which plan comes next (`planner`) and which programs live (`population`).
mutators/            What makes a child: a model, the evaluator's hook, or blind changes.
workshop.py          What a mutator works with: earlier programs, and the evaluator on the workers.
evaluating/          How the user's evaluator file is loaded, confined and called.
store/               The run's SQLite file.
running/closing.py   The end: the winner is simplified, replayed, and scored on fresh seeds.
"""
