"""Improves a list of rules by trying many drafts of it, outside the evaluator.

`edits` proposes a draft, `sheet` replays the matches that it changes, `race` drops it as soon as it
looks hopeless, and `climb` repeats that for one step of the search.
"""
