"""What counts as a defection in the contest's form. A converted file carries a copy of this."""


def is_contest_defection(move: object) -> bool:
    """A false value defects, and so does a word or a member of an enum that spells a defection.

    The contest itself knows only "defect" and "tell truth", and counts "D" as cooperation.
    """
    if isinstance(move, int):
        return not move
    word = move if isinstance(move, str) else getattr(move, "name", None)
    if not isinstance(word, str):
        return not move
    word = word.strip().lower().replace("_", " ")
    return word in ("d", "0", "false", "tell truth") or word.startswith(("defect", "betray"))
