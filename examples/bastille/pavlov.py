#!/usr/bin/env python3
# Win-stay, lose-shift: cooperate whenever both players made the same move.
# Expect(self, opp) = [(0,0), (0,1), (1,0), (1,1), (0,0)]
import os

COOPERATE, DEFECT = b"\1", b"\0"

move = COOPERATE
os.write(1, move)
while theirs := os.read(0, 1):
    move = COOPERATE if theirs == move else DEFECT
    os.write(1, move)
