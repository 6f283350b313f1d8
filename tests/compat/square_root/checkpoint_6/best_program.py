# EVOLVE-BLOCK-START
def root():
    return 1.4


# EVOLVE-BLOCK-END
