"""Which item should a full cache drop? It drops the one with the lowest worth."""


# EVOLVE-BLOCK-START
def worth(idle, hits, size):
    """`idle` counts the requests since the item was last used, and `hits` its uses so far."""
    return 1.0 * hits - 1.0 * idle - 1.0 * size


# EVOLVE-BLOCK-END
