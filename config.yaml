# The keys that people change. docs/reference/config.md has them all.
# Paths are relative to this file.
max_iterations: 24
max_tokens: 100000  # of all calls to a model together; about 10 replies
random_seed: 42  # the same seed gives the same run
mutator: auto  # the model if its key is set, else the built-in mutator

initial_programs: [seeds/seed1.py, seeds/seed2.py, seeds/seed3.py, seeds/seed4.py]

game:
  objective: field  # or general, robust, invade, resist
  noise: 0  # the chance that a move is flipped
  payoffs: {reward: 3, sucker: 0, temptation: 5, punishment: 1}
  # turns: 200
  # prob_end: 0.01  # in place of turns: the chance that a match ends after each
  # opponents: [Tit For Tat, Grudger, entries/]  # in place of axelrod's 222
  # holdout: 0.25  # the share of the opponents that the search never meets

llm:
  api_base: https://generativelanguage.googleapis.com/v1beta/openai/
  api_key: ${GEMINI_API_KEY}
  primary_model: gemini-3.5-flash-lite
  primary_model_weight: 0.8
  secondary_model: gemini-3.8-flash
  secondary_model_weight: 0.2
  max_tokens: 16000  # of one reply
  concurrency: 4
  # command: [claude, -p, --tools, ""]  # a coding agent in place of the endpoint

database:
  num_islands: 4
  population_size: 50
  feature_dimensions: [Cooperation_rating, CD_to_C_rate]  # the archive's axes

evaluator:
  file: evaluator.py
  parallel_evaluations: 3  # worker processes
  timeout: 60  # seconds for one strategy
