# The run that gave champion_general.py, through `ask` and `tell`. See docs/how-to/agents.md.
random_seed: 103
prompt:
  opponent_names: false
