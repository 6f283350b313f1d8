# Made examples/champion_noisy.py. See docs/benchmarks.md.
mutator: builtin
max_iterations: 5000
max_code_length: 30000
game:
  noise: 0.05
evaluator:
  seeds: 8
database:
  feature_dimensions: [Cooperation_rating, CD_to_C_rate]
