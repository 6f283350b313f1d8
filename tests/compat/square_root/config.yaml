max_iterations: 6
checkpoint_interval: 6
log_level: INFO
llm:
  primary_model: scripted
prompt:
  num_top_programs: 1
database:
  population_size: 10
  num_islands: 2
  log_prompts: false
evaluator:
  cascade_evaluation: false
