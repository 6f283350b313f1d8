# As champion.yaml, with noise. Tuning is off because each trial would play a slow program.
database:
  num_islands: 1
  exploitation_ratio: 1
  elite_selection_ratio: 0.02
prompt:
  num_top_programs: 1
  num_diverse_programs: 0
search:
  tuning: false
game:
  noise: 0.05
