"""An estimate of a text's tokens, for where no server has counted them."""

import re

# What a tokenizer usually keeps in one piece: a short word, two capitals, a digit, an indentation,
# or a sign or two. A space joins the word after it.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,2}|\n\s*|[!-/:-@\[-`{-~]{1,2}|\S")


def estimate_tokens(text: str) -> int:
    return sum(1 for _ in _PIECE.finditer(text))


def seems_cut(prompt: str, counted: int) -> bool:
    """Whether a server that counted so many tokens may have dropped part of the prompt.

    Tokenizers differ, so the count must be far below our estimate, or a usual size of context.
    """
    at_a_limit = any(abs(counted - 2**power) <= 16 for power in range(9, 18))
    is_low = counted < estimate_tokens(prompt) * (1.3 if at_a_limit else 0.6)
    # A small count is a stub's, and means nothing.
    return is_low and counted > (511 if at_a_limit else 2048)
