"""Programs as text: their evolve-blocks, their size, and the traces of what they did."""
