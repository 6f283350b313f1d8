# Self-play from Always Cooperate. See docs/how-to/self-play.md.
max_iterations: 120
random_seed: 42
mutator: builtin
initial_programs: [always_cooperate.py]

search:
  hall_of_fame: 6  # the rivals are the initial program and the last 6 champions

database:
  num_islands: 1

evaluator:
  seeds: 2
  seed_interval: 12  # a trial opens, and the best program becomes a champion, this often
  fresh_seeds: 5

game:
  turns: 200
  noise: 0.05
  repetitions: 20  # games against each rival
