# Every key here is also OpenEvolve's. To use a model, add an `llm` section or --primary-model.
max_iterations: 60
random_seed: 1

prompt:
  system_message: >-
    You improve the rule by which a full cache chooses an item to drop.
    The score is the share of requests that the cache serves.

database:
  population_size: 20
  num_islands: 2
  feature_dimensions: [drop_rate, complexity]

evaluator:
  timeout: 10
  cascade_thresholds: [0.1]
  parallel_evaluations: 2
