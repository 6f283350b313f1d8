# The run that gave champion_noisy.py, through `ask` and `tell`. See docs/how-to/agents.md.
database:
  num_islands: 1
  exploitation_ratio: 1
  elite_selection_ratio: 0.02
prompt:
  num_top_programs: 1
  num_diverse_programs: 0
search:
  tuning: false
  line_price: 0
  simplify: false
evaluator:
  parallel_evaluations: 1
game:
  noise: 0.05
