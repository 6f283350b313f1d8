; Tit for tat: cooperate first, then repeat the opponent's last move.
; Expect(self, opp) = [(0,0), (0,1), (1,1), (1,0), (0,0)]

    LOAD R0, LASTOPP
    CMP R0, DEFECT
    JEQ answer
    PLAY COOPERATE
answer:
    PLAY DEFECT
