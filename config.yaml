# Every key is explained in docs/reference/config.md. Paths are relative to this file.
max_iterations: 1000
checkpoint_interval: 10
max_code_length: 20000
random_seed: 42
mutator: auto  # the LLM if its key is set, else the built-in mutator

initial_programs: [seeds/seed1.py, seeds/seed2.py, seeds/seed3.py, seeds/seed4.py]

llm:
  primary_model: gemini-3.5-flash-lite
  primary_model_weight: 0.8
  secondary_model: gemini-3.8-flash
  secondary_model_weight: 0.2
  api_base: https://generativelanguage.googleapis.com/v1beta/openai/
  api_key: ${GEMINI_API_KEY}
  temperature: 0.7
  max_tokens: 16000
  timeout: 120
  concurrency: 4

prompt:
  num_top_programs: 3
  num_diverse_programs: 2
  include_artifacts: true
  system_message: >-
    You improve a program so that it scores higher.
    Study how it did, choose promising changes, and make them correctly.

database:
  population_size: 50
  archive_size: 20
  num_islands: 4
  elite_selection_ratio: 0.2
  exploitation_ratio: 0.7
  similarity_threshold: 0.99
  feature_dimensions: [Cooperation_rating, CD_to_C_rate]

evaluator:
  file: evaluator.py
  enable_artifacts: true
  cascade_evaluation: false
  timeout: 60
  parallel_evaluations: 3

game:
  turns: 200
  noise: 0
  repetitions: 1
  payoffs: {reward: 3, sucker: 0, temptation: 5, punishment: 1}
  holdout: 0  # the share of the opponents that the search never meets
  objective: field  # robust: also under noise and with an unknown match length

sandbox:
  strict: false  # true: refuse to run where the system cannot enforce all of the sandbox
