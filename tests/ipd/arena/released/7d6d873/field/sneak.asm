; Tit for tat that also defects at random, one round in four.
; Seed: 7
; Expect(self, opp) = [(0,0), (1,0), (0,0), (0,1), (1,0)]

    RDRAND R0
    TEST R0, #0x03
    JEQ strike
    LOAD R0, LASTOPP
    CMP R0, COOPERATE
    JNE strike
    PLAY COOPERATE
strike:
    PLAY DEFECT
