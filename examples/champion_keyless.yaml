# Made champion_keyless.py. See docs/reference/benchmarks.md.
mutator: builtin
max_iterations: 10000
max_code_length: 60000
database:
  feature_dimensions: [Cooperation_rating, CD_to_C_rate]
