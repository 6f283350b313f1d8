# EVOLVE-BLOCK-START
def root():
    return 1.0


# EVOLVE-BLOCK-END
