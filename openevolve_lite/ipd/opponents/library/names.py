"""The default field: the classes in `short_run_time_strategies` of axelrod 4.13.1.

The order counts, since an opponent's luck depends on its place.
"""

_NAMES = """
    ALLCorALLD AON2 APavlov2006 APavlov2011 Adaptive AdaptiveTitForTat AdaptorBrief AdaptorLong
    Aggravater Alexei Alternator AlternatorHunter AntiCycler AntiTitForTat Appeaser ArrogantQLearner
    AverageCopier BackStabber BetterAndBetter Bully BurnBothEnds BushMosteller Calculator Capri
    CautiousQLearner CollectiveStrategy ContriteTitForTat Cooperator CooperatorHunter CycleHunter
    CyclerCCCCCD CyclerCCCD CyclerCCCDCD CyclerCCD CyclerDC CyclerDDC Defector DefectorHunter
    DelayedAON1 Desperate Detective DoubleCrosser DoubleResurrection Doubler DynamicTwoTitsForTat
    EasyGo EugineNier EventualCycleHunter EvolvedANN EvolvedANN5 EvolvedANNNoise05 EvolvedFSM16
    EvolvedFSM16Noise05 EvolvedFSM4 EvolvedFSM6 EvolvedHMM5 EvolvedLookerUp1_1_1
    EvolvedLookerUp2_2_2 FirmButFair FirstByAnonymous FirstByDavis FirstByDowning FirstByFeld
    FirstByGraaskamp FirstByGrofman FirstByJoss FirstByNydegger FirstByShubik
    FirstBySteinAndRapoport FirstByTidemanAndChieruzzi FirstByTullock FoolMeOnce ForgetfulFoolMeOnce
    ForgetfulGrudger Forgiver ForgivingTitForTat Fortress3 Fortress4 GTFT GeneralSoftGrudger
    GoByMajority GoByMajority10 GoByMajority20 GoByMajority40 GoByMajority5 Golden Gradual
    GradualKiller Grudger GrudgerAlternator Grumpy Handshake HardGoByMajority HardGoByMajority10
    HardGoByMajority20 HardGoByMajority40 HardGoByMajority5 HardProber HardTitFor2Tats HardTitForTat
    HesitantQLearner Hopeless Inverse InversePunisher KnowledgeableWorseAndWorse LevelPunisher
    LimitedRetaliate LimitedRetaliate2 LimitedRetaliate3 MEM2 MathConstantHunter Michaelos
    NTitsForMTats NaiveProber Negation NiceAverageCopier OmegaTFT OnceBitten OppositeGrudger
    OriginalGradual PSOGambler1_1_1 PSOGambler2_2_2 PSOGambler2_2_2_Noise05 PSOGamblerMem1 Pi
    Predator Prober Prober2 Prober3 Prober4 Pun1 Punisher Raider Random RandomHunter RandomTitForTat
    RemorsefulProber Resurrection Retaliate Retaliate2 Retaliate3 RevisedDowning Ripoff
    RiskyQLearner SecondByAppold SecondByBlack SecondByBorufsen SecondByCave SecondByChampion
    SecondByColbert SecondByEatherley SecondByGetzler SecondByGladstein SecondByGraaskampKatzen
    SecondByGrofman SecondByHarrington SecondByKluepfel SecondByLeyvraz SecondByMikkelson
    SecondByRichardHufford SecondByRowsam SecondByTester SecondByTidemanAndChieruzzi
    SecondByTranquilizer SecondByWeiner SecondByWhite SecondByWmAdams SecondByYamachi SelfSteem
    ShortMem SlowTitForTwoTats2 SneakyTitForTat SoftGrudger SoftJoss SolutionB1 SolutionB5
    SpitefulTitForTat SpitefulCC Stalker StochasticCooperator StochasticWSLS SuspiciousTitForTat TF1
    TF2 TF3 ThueMorse ThueMorseInverse Thumper TitFor2Tats TitForTat TrickyCooperator TrickyDefector
    TrickyLevelPunisher TwoTitsForTat UsuallyCooperates UsuallyDefects VeryBad Willing
    WinShiftLoseStay WinStayLoseShift Winner12 Winner21 WorseAndWorse WorseAndWorse2 WorseAndWorse3
    ZDExtort2 ZDExtort2v2 ZDExtort3 ZDExtort4 ZDExtortion ZDGTFT2 ZDGen2 ZDMem2 ZDMischief ZDSet2 e
    MemoryDecay MetaHunter MetaHunterAggressive MetaMajorityMemoryOne MetaWinnerMemoryOne
    NMWEMemoryOne
"""
DEFAULT_FIELD = tuple(_NAMES.split())
