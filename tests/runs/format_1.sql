-- A run of format 1, stopped by an outage of its scripted model. Never edit it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE calls (
    step INTEGER NOT NULL, attempt INTEGER NOT NULL, model TEXT NOT NULL, served_by TEXT NOT NULL,
    finish_reason TEXT, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
    cost REAL, refusal TEXT, text TEXT, system TEXT NOT NULL, prompt TEXT NOT NULL,
    PRIMARY KEY (step, attempt)
);
INSERT INTO "calls" VALUES(4,0,'scripted','scripted','stop',10,5,NULL,NULL,'<<<<<<< SEARCH
    return [20, 10, 2, 30]
=======
    return [1, 9, 3, 4]
>>>>>>> REPLACE','You improve a program, one step at a time, so that it scores higher. Study how it did, choose one promising change, and make it correctly.','# Task
Guess the four numbers.

# Current program, score -54.9958
```python
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [20, 10, 2, 30]
    # EVOLVE-BLOCK-END
```

# How it did in its latest evaluation
combined_score: -55

hint: north is no higher

# Every case
A line has a score, and the cases that ended so. In brackets is the best that any program has scored on a case.
-21 | west [best -8.00]
-17 | north [best -2.00]
-13 | south
-4 | east

# Your step
Change the current program to raise its score; any other is only for comparison.

Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block. Only the lines between the EVOLVE-BLOCK markers can change. The program may be up to 20,000 characters long.');
INSERT INTO "calls" VALUES(3,0,'scripted','scripted','stop',10,5,NULL,NULL,'<<<<<<< SEARCH
    return [1, 1, 1, 1]
=======
    return [0, 9, 0, 4]
>>>>>>> REPLACE','You improve a program, one step at a time, so that it scores higher. Study how it did, choose one promising change, and make it correctly.','# Task
Guess the four numbers.

# Current program, score -36.9958
```python
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [1, 1, 1, 1]
    # EVOLVE-BLOCK-END
```

# How it did in its latest evaluation
combined_score: -37

hint: north is higher

# Every case
A line has a score, and the cases that ended so. In brackets is the best that any program has scored on a case.
-14 | south [best -13.00]
-13 | east [best -4.00]
-8 | west
-2 | north

# Your step
Change the current program to raise its score; any other is only for comparison.

Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block. Only the lines between the EVOLVE-BLOCK markers can change. The program may be up to 20,000 characters long.');
INSERT INTO "calls" VALUES(5,0,'scripted','scripted','stop',10,5,NULL,NULL,'<<<<<<< SEARCH
    return [1, 1, 1, 1]
=======
    return [2, 9, 6, 4]
>>>>>>> REPLACE','You improve a program, one step at a time, so that it scores higher. Study how it did, choose one promising change, and make it correctly.','# Task
Guess the four numbers.

# Current program, score -36.9958
```python
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [1, 1, 1, 1]
    # EVOLVE-BLOCK-END
```

# How it did in its latest evaluation
combined_score: -37

hint: north is higher

# Every case
A line has a score, and the cases that ended so. In brackets is the best that any program has scored on a case.
-14 | south [best -13.00]
-13 | east [best -4.00]
-8 | west
-2 | north

# Your step
Change the current program to raise its score; any other is only for comparison.

Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block. Only the lines between the EVOLVE-BLOCK markers can change. The program may be up to 20,000 characters long.');
INSERT INTO "calls" VALUES(8,0,'scripted','scripted','stop',10,5,NULL,NULL,'<<<<<<< SEARCH
    return [1, 1, 1, 1]
=======
    return [4, 9, 12, 4]
>>>>>>> REPLACE','You improve a program, one step at a time, so that it scores higher. Study how it did, choose one promising change, and make it correctly.','# Task
Guess the four numbers.

# Current program, score -36.9958
```python
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [1, 1, 1, 1]
    # EVOLVE-BLOCK-END
```

# How it did in its latest evaluation
combined_score: -37

hint: north is higher

# Every case
A line has a score, and the cases that ended so. In brackets is the best that any program has scored on a case.
-14 | south [best -13.00]
-13 | east [best -4.00]
-8 | west
-2 | north

# Your step
Change the current program to raise its score; any other is only for comparison.

Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block. Only the lines between the EVOLVE-BLOCK markers can change. The program may be up to 20,000 characters long.');
INSERT INTO "calls" VALUES(10,0,'scripted','scripted','stop',10,5,NULL,NULL,'<<<<<<< SEARCH
    return [20, 10, 2, 30]
=======
    return [5, 9, 15, 4]
>>>>>>> REPLACE','You improve a program, one step at a time, so that it scores higher. Study how it did, choose one promising change, and make it correctly.','# Task
Guess the four numbers.

# Current program, score -54.9958
```python
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [20, 10, 2, 30]
    # EVOLVE-BLOCK-END
```

# How it did in its latest evaluation
combined_score: -55

hint: north is no higher

# Every case
A line has a score, and the cases that ended so. In brackets is the best that any program has scored on a case.
-21 | west [best -8.00]
-17 | north [best -2.00]
-13 | south
-4 | east

# Your step
Change the current program to raise its score; any other is only for comparison.

Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block. Only the lines between the EVOLVE-BLOCK markers can change. The program may be up to 20,000 characters long.');
CREATE TABLE checkpoints (iteration INTEGER PRIMARY KEY, state BLOB NOT NULL);
INSERT INTO "checkpoints" VALUES(0,X'7801ED56DB8E9B3014FC173F9308C8260DFE95551579C14DAC051BD9269536CABF778E49B8B4252A595E5AF50D5F383E67667C3C17A65C2974E1187FBDB04A566FD2D277F23562D27955092F31BE5C23969F44594A7D6C3760BDB6C6D532F7B41F43979BC633AE9BB2C4E6D238591C1AED55C9781CB1B3D4BEB19812D883B1F2D20AAF8CC6DF34AC10EDDC2FFB462B7DBC47C368B484813B895AB6EBD7689879FA37654E284A5D845281BFF3B2667C334087F12462EF4A178CB3AAF160836135501670B3A669C98B11EA64ACFA309AF194F61C3A8819F7B691384A58B01042DE7825DEBCC199F451A833B805A834388A9A78BDB05CD01493C2791C0D922D86AB973548C31EC633FA0279472BAA7072482924E7ADC82532A7D389A45B28079D9C06B1924D172CF9C36048D07971D482CAF9264A87EAEE92413ADE2AD1CA2E7C1D42D641A694468BF2CB08652036853208780A65849C8DB23676044DDA23B31D41734FEA11CEDF71810730EFFB5801F08EB3E9580BC0BC1DC10C694FC10CDA9E8219D9CF86F99F13F36E8432A43D85F29D6BBA0C735AC63362FEBCFEFA9EB1C0C55840CC5F2660B6B2ED8B58FE4D6BA6B774BA35DFBAD713BD798182F6A3827057A77433BA9DD1E38AFE3F36D003BDA2FD63934DE0FCAB708617F431CC3F0967C60D5D4038090431F017E83F53CA191614CF52CE8C8A3A6FB1409FE89BCEE71BD8F348E3CFDC5495F29E1C14A0E8D086B4007E0DD74EA678380D16AC844123377F612D14FC7545262289A8DB87770F33E4DED230D37A314C0513D6CE85B231458681FEBB06EF5FD5AD59277358A912DEC268F28AABCD6E9D65DBFD264BB79B6C17A75908ECCDBBBC79FBDCC087F0781D5F7F00125F02D7');
INSERT INTO "checkpoints" VALUES(2,X'7801ED57DB8E9B3010FD173F93884B922EFE955515B9C44DD0828D8C49A546F9F79E31099864A1C9166D55A96FBEC078CE99E399F189E57521D4AE66FCF5C44A597E9386C649107D0D98AC6D5E0A2BB1726211E38B64B34CD3F54B92C6EB24DD84717A0E5876104521D5BEFD117F5546D795CC2CD9C1B4CE746319574D51E0E342D772B76D94CD0BC6C3801DA5B28DC192C03798E7561A6173ADF0778469096BC7CB36E6B651B9DA5FAD61D6FFD94EEA83A864BB7F0E7C44AB20BE451403D17AF52F212276A5DA390A10AFDACA8AF1B5C71AE349C0DE72B5639C958D45EC18765D881DBD46376DB043983A6893FFD48AF198BED976D4336E4D23719430888E8BC34505144FAB71260D76F9113107D934D98B8AE27D6299A02526456D7134826F305DAC96882DBE613CA51182BA37A274273B979C73D6884CC2733A9D82773155433F07CF569474C6A2078DC1C1DA8ABD1204E7BB286AA0BB4A09EE58938B568E6EB4755E3BF9921B2DCB9B01CBAB7196A1D20FB18C203CCDF20FDC508F99979E18C75147F3D5A7299A9536039AE3DED87A40F3B8B11968FE3242B391AD94DE573325AB71355F02FE0139CF00E865000877F5A1DBE9D2EF38A2FFF7137AA0C4D3DFCF7484E77BE15CF54B069E12CE13377406E1447E35641CF9674C393EA0F029E53C81A84BC733E4893EB7FF79029B836910E815BF9EE97BED20265D721F6807657758426F920EF61FCDEE7320A28A7EEDA41847521DD38E0FE8463B77908659C743444CB46D018D26FB828962EE0A4E57B280E0B79DC184141FAC58BD12471B964FEC3122A2FCBDB0DD0BD1BFF30321A233991422F63F5388E44E8F08C5704C883EA01B21DE411A0AD143442D7E2B441A4D0AF12FC61BAE65BA2C736BA9DBF519424982EE2BBCC8E861D31187653067249A697AA99D582B7CFEBAA03B1305D4CC3B3C58A14E3B762BED55C352445FADDC9ACBB758A28E2EC1CAD9BDDFCAAA7D7051235FE6059A4AADA8AF5FC4C9CDEBC83DA2AC7E93F43E4B903C328D0E9487CBF0FC0B1E899802');
CREATE TABLE evaluations (
    program INTEGER NOT NULL, round INTEGER NOT NULL, step INTEGER NOT NULL, score REAL NOT NULL,
    result BLOB NOT NULL, PRIMARY KEY (program, round)
);
INSERT INTO "evaluations" VALUES(1,0,1,-3.69958392539602911588e+01,X'785E5D8FC10E823010447FA5D9B318A142A83F634A59690FD064B7D503E1DF6DAD46F1B6F3666736BBC28C819C61B888158C9F07B7E07865E30913AA647754AAEDA56A5AA9BA53A3B683004DC1DDB4092564DD12D2008BA760856361DD6491206F1ACD58B65E6E6E6C1246CD3952D53209F6B138F539A90716ABCFF140DAFCE5618AC88CA3A8E15BB4879FC23D7D17FFC07C6140ABEFCE47CA1FC0F604782A5120');
INSERT INTO "evaluations" VALUES(2,0,2,-5.49958392539602911605e+01,X'785E5D8F410E83201045AF42665D1B056D8B976910A7C24248186C17C6BB17D46AD2DDF0E6FF9761861163B09AA06533683F76D661FF24ED03265434F555CAE621246F84BC955C2E17062A44FB523A6E25635D4C03381FA2619698F3CCD8C160801CD68A700BAE812CADEE89A3A25C2BEA34939FF68D48AF0F6E1B5EE57E0C4AFF09609890087BC64B384D07AD56FA739EE14C77F70145B91ED9A1516FEBA7903F02CB17AC2752E1');
INSERT INTO "evaluations" VALUES(3,0,3,-2.79958392539602911601e+01,X'785E5D8FCD0E82300CC75F65E9590C82A8E365CC1895F5004BD6A107C2BBBB0262F4D6FEFE1F6927E83106B20CB59AC0FABEA101DB3B5B1F30A1ACB81EB5AE6EA52EAA525FF242CF070526447A181BD790A321A601061FA253C4CA51E7308038AD615C5D8B2A8D65C2685822599566F6E32A9C647BE1A6483A0663FFE2D08DC88CADCAE1DBB3432DF053F86BDD8A77785EEE6BD09927F931C80330BF01389850F9');
INSERT INTO "evaluations" VALUES(4,0,4,-2.39958392539602911592e+01,X'785E5D8F4D0E82301085AFD2CC5A8C5031D6CB985246DA05349929B820DCDD0E2026EE5EBEF79399197A4C141CC343CDE062DF8401DB27BB48985151E9B331F55D9BAAD6E676A9CC72526029859775692BF930A42C608894BC0AAC7CE83C1248D259C62DB5BAEB62C668592A459D35C771334A71DEB83BD24E64DD5F1DBA1199B15525FC760E68047E070FAA85EEC307BCAEF735E8ED14E248F2002C1F339550F5');
INSERT INTO "evaluations" VALUES(5,0,5,-1.99958392539602911597e+01,X'785E5D8EDD0E82300C855F65E9B5180521D697316354D60B59D20EBD20BCBB1B2026DEB5DFF9C999E04951D829DCCC042E3C5B1EA8BBAB0B420915673C22D6D70ACBBAC2E654E27C306025F2C3BAB8863C0F311D300489DEB01ACFBD2781EC745669752DEAD2983059CD91A24EB7867115303D6FDA841C8E62DD5F1AFA9154A93325FC6A7688197EFB76DA64BA15EFF0B2CC6BC9DB178751F27E983FF8ED50D3');
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "facts" VALUES('seeds','[{"name": "seed0", "code": "FROZEN = \"gr\u00f6\u00dfe\"\n\n\ndef guess():\n    # EVOLVE-BLOCK-START\n    return [1, 1, 1, 1]\n    # EVOLVE-BLOCK-END\n"}, {"name": "seed1", "code": "FROZEN = \"gr\u00f6\u00dfe\"\n\n\ndef guess():\n    # EVOLVE-BLOCK-START\n    return [20, 10, 2, 30]\n    # EVOLVE-BLOCK-END\n"}]');
INSERT INTO "facts" VALUES('versions','{"openevolve-lite": "0.1.0", "axelrod": "4.13.1", "numpy": "2.4.6", "python": "3.11.7"}');
INSERT INTO "facts" VALUES('config','{"initial_programs": ["/a/project/that/is/gone/seed0.py", "/a/project/that/is/gone/seed1.py"], "random_seed": 42, "mutator": "llm", "diff_based_evolution": true, "max_code_length": 20000, "checkpoint_interval": 2, "max_iterations": 12, "max_minutes": null, "max_tokens": null, "max_cost": null, "target_score": null, "early_stopping_patience": null, "convergence_threshold": 0.001, "llm": {"api_base": "http://127.0.0.1:9/v1", "api_key": null, "temperature": null, "top_p": null, "max_tokens": null, "timeout": null, "retries": null, "retry_delay": 0.0, "primary_model": "scripted", "primary_model_weight": 0.8, "secondary_model": null, "secondary_model_weight": 0.2, "models": [], "concurrency": 2, "requests_per_minute": null, "prices": {}}, "prompt": {"system_message": null, "num_top_programs": 3, "num_diverse_programs": 2, "include_artifacts": true, "max_characters": 1100}, "database": {"population_size": 50, "archive_size": 20, "num_islands": 2, "elite_selection_ratio": 0.2, "exploitation_ratio": 0.7, "similarity_threshold": 0.99, "migration_interval": 25, "migration_rate": 0.1, "feature_dimensions": [], "feature_bins": 10}, "evaluator": {"file": "/a/project/that/is/gone/evaluator.py", "timeout": 60.0, "parallel_evaluations": 1, "enable_artifacts": true, "cascade_evaluation": true, "seeds": 2, "seed_interval": 8, "fresh_seeds": 2}, "search": {"window": null, "specialists": true, "records": true, "tuning": false, "ventures": true, "stagnation": 25, "simplify": true, "hall_of_fame": 0}, "sandbox": {"enabled": true, "strict": false, "memory_mb": 512, "output_kb": 64, "read": [], "write": [], "env": [], "network": false}, "game": {"turns": 200, "prob_end": null, "hide_length": false, "noise": 0.0, "payoffs": {"reward": 3.0, "sucker": 0.0, "temptation": 5.0, "punishment": 1.0}, "repetitions": 1, "opponents": null, "extra_opponents": [], "excluded_opponents": [], "holdout": 0.0, "objective": "field"}}');
INSERT INTO "facts" VALUES('templates','{}');
INSERT INTO "facts" VALUES('evaluator','{"source": "\nimport random, time\nfrom pathlib import Path\nfrom openevolve_lite.errors import CandidateError\nfrom openevolve_lite.evaluation import EvaluationResult\n\nCONFINES_CANDIDATE = True\nTARGETS = {\"north\": 3, \"east\": 14, \"south\": 15, \"west\": 9}\n\ndef hold(stage):\n    while Path(__file__).with_name(f\"hold-{stage}\").exists():\n        Path(__file__).with_name(f\"held-{stage}\").touch()\n        time.sleep(0.02)\n\ndef describe():\n    hold(\"start\")\n    return \"Guess the four numbers.\"\n\ndef simplify(code, seeds):\n    hold(\"closing\")\n    return code\n\ndef evaluate(program_path, seed=0):\n    hold(\"evaluation\")\n    scope = {}\n    try:\n        exec(Path(program_path).read_text(encoding=\"utf-8\"), scope)\n        guesses = dict(zip(TARGETS, scope[\"guess\"](), strict=True))\n    except SyntaxError as error:\n        raise CandidateError(\"syntax\", error.msg)\n    except Exception as error:\n        raise CandidateError(\"exception\", f\"{type(error).__name__}: {error}\")\n    cases = {name: -abs(guesses[name] - target) for name, target in TARGETS.items()}\n    return EvaluationResult(\n        {\"combined_score\": sum(cases.values()) + random.Random(seed).random() / 100},\n        {\"hint\": f\"north is {''higher'' if guesses[''north''] < 3 else ''no higher''}\"},\n        cases,\n        {name: f\"guessed {guess}\" for name, guess in guesses.items()},\n    )\n", "suffix": ".py"}');
INSERT INTO "facts" VALUES('state','{"islands":[{"members":[5,3,1],"estimates":{"3":-27.99583925396029,"1":-36.99583925396029},"challengers":[],"prospects":[],"scout":null,"closed_until":0,"ventured_at":0,"iterations":2,"improved_at":2,"tuning":null,"tuned_at":0,"tuned_shape":null},{"members":[4,2],"estimates":{"2":-54.99583925396029},"challengers":[],"prospects":[],"scout":null,"closed_until":0,"ventured_at":0,"iterations":1,"improved_at":1,"tuning":null,"tuned_at":0,"tuned_shape":null}],"pending":[{"step":6,"iteration":4,"kind":"mutate","island":1,"rounds":[0],"horizon":2,"is_iteration":true,"parent":2,"mates":[],"top":[],"diverse":[],"gaps":[{"case":"west","score":-8.0,"gap":13.0,"program":1,"round":0,"traced":true},{"case":"north","score":-2.0,"gap":15.0,"program":1,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":7,"iteration":4,"kind":"rescore","island":0,"rounds":[1],"horizon":2,"is_iteration":false,"parent":1,"mates":[],"top":[],"diverse":[],"gaps":[],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":8,"iteration":5,"kind":"mutate","island":0,"rounds":[0,1],"horizon":2,"is_iteration":true,"parent":1,"mates":[],"top":[],"diverse":[],"gaps":[{"case":"east","score":-4.0,"gap":9.0,"program":2,"round":0,"traced":true},{"case":"south","score":-13.0,"gap":1.0,"program":2,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":9,"iteration":5,"kind":"rescore","island":1,"rounds":[1],"horizon":2,"is_iteration":false,"parent":2,"mates":[],"top":[],"diverse":[],"gaps":[],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":10,"iteration":6,"kind":"mutate","island":1,"rounds":[0,1],"horizon":2,"is_iteration":true,"parent":2,"mates":[],"top":[],"diverse":[],"gaps":[{"case":"north","score":-2.0,"gap":15.0,"program":1,"round":0,"traced":true},{"case":"west","score":-8.0,"gap":13.0,"program":1,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":11,"iteration":6,"kind":"rescore","island":0,"rounds":[1],"horizon":3,"is_iteration":false,"parent":3,"mates":[],"top":[],"diverse":[],"gaps":[],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":12,"iteration":7,"kind":"mutate","island":0,"rounds":[0,1],"horizon":3,"is_iteration":true,"parent":3,"mates":[1],"top":[1],"diverse":[],"gaps":[{"case":"south","score":-13.0,"gap":2.0,"program":2,"round":0,"traced":true},{"case":"north","score":-2.0,"gap":1.0,"program":1,"round":0,"traced":true},{"case":"east","score":-4.0,"gap":1.0,"program":2,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":13,"iteration":7,"kind":"rescore","island":1,"rounds":[1],"horizon":4,"is_iteration":false,"parent":4,"mates":[],"top":[],"diverse":[],"gaps":[],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":14,"iteration":8,"kind":"mutate","island":1,"rounds":[0,1],"horizon":4,"is_iteration":true,"parent":4,"mates":[2],"top":[2],"diverse":[],"gaps":[{"case":"east","score":-4.0,"gap":1.0,"program":2,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":15,"iteration":8,"kind":"rescore","island":0,"rounds":[1],"horizon":5,"is_iteration":false,"parent":5,"mates":[],"top":[],"diverse":[],"gaps":[],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]},{"step":16,"iteration":9,"kind":"mutate","island":0,"rounds":[0,1],"horizon":5,"is_iteration":true,"parent":5,"mates":[],"top":[3,1],"diverse":[],"gaps":[{"case":"east","score":-4.0,"gap":1.0,"program":2,"round":0,"traced":true}],"stagnant":false,"tuning":0,"trial":0,"trial_scores":[]}],"committed":5,"iterations":3,"planned_iterations":9,"records":{"north":[-1.0,5,0],"east":[-4.0,2,0],"south":[-9.0,5,0],"west":[-5.0,3,0]},"champions":[],"milestone":[-19.99583925396029,3],"tokens":45,"cost":0.0}');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, iteration INTEGER NOT NULL, island INTEGER NOT NULL, parent INTEGER,
    mates TEXT NOT NULL, mutator TEXT NOT NULL, detail TEXT NOT NULL, score REAL, error_kind TEXT,
    error TEXT, attempts INTEGER NOT NULL, leader INTEGER, leader_score REAL, code TEXT
);
INSERT INTO "steps" VALUES(1,0,0,NULL,'[]','seed','seed0',-3.69958392539602911588e+01,NULL,NULL,1,1,-3.69958392539602911588e+01,'FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [1, 1, 1, 1]
    # EVOLVE-BLOCK-END
');
INSERT INTO "steps" VALUES(2,0,1,NULL,'[]','seed','seed1',-5.49958392539602911605e+01,NULL,NULL,1,2,-5.49958392539602911605e+01,'FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [20, 10, 2, 30]
    # EVOLVE-BLOCK-END
');
INSERT INTO "steps" VALUES(3,1,0,1,'[]','llm','scripted',-2.79958392539602911601e+01,NULL,NULL,1,3,-2.79958392539602911601e+01,'FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [0, 9, 0, 4]
    # EVOLVE-BLOCK-END
');
INSERT INTO "steps" VALUES(4,2,1,2,'[]','llm','scripted',-2.39958392539602911592e+01,NULL,NULL,1,4,-2.39958392539602911592e+01,'FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [1, 9, 3, 4]
    # EVOLVE-BLOCK-END
');
INSERT INTO "steps" VALUES(5,3,0,1,'[]','llm','scripted',-1.99958392539602911597e+01,NULL,NULL,1,5,-1.99958392539602911597e+01,'FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [2, 9, 6, 4]
    # EVOLVE-BLOCK-END
');
CREATE INDEX children ON steps (parent);
COMMIT;
