#!/usr/bin/env bash
# Cooperate until the opponent defects, then defect for good.
# Expect(self, opp) = [(0,0), (0,1), (1,0), (1,0)]

move='\001'
printf "$move"
# With the zero byte as its delimiter, `read` gives an empty string for a defection.
while IFS= read -r -n 1 -d '' theirs; do
    if [[ -z $theirs ]]; then
        move='\000'
    fi
    printf "$move"
done
