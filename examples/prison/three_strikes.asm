; Put up with two defections. After the third, defect for good.
; Expect(self, opp) = [(0,1), (0,0), (0,1), (0,1), (1,0), (1,0)]
; Expect(opp, self) = [(0,0), (1,0), (0,0), (0,0)]

    CMPI R1, #2         ; R1 counts the strikes, and lasts from round to round
    JGT out
    LOAD R0, LASTOPP
    ADD R1, R0
    CMPI R1, #2
    JGT out
    PLAY COOPERATE
out:
    PLAY DEFECT
