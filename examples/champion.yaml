# For `ask` and `tell`, with each reply building on the best so far. See docs/how-to/agents.md.
database:
  num_islands: 1
  exploitation_ratio: 1
  elite_selection_ratio: 0.02
prompt:
  num_top_programs: 1
  num_diverse_programs: 0
