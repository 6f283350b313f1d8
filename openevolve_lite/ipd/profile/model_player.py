"""A model that chooses each move itself, in all its games at once."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.profile import prompt
from openevolve_lite.ipd.profile.games import Design, Game, History, Round, opponent_moves
from openevolve_lite.ipd.profile.journal import Answer, Call, Journal
from openevolve_lite.ipd.profile.moves import read_move
from openevolve_lite.llm import Client

ATTEMPTS = 2
# Cooperation provokes no opponent, so an unreadable reply does not start a feud.
STAND_IN = COOPERATE


def rounds_left(design: Design, journal: Journal) -> int:
    return design.total_rounds - sum(
        answer.move is not None or call.attempt == ATTEMPTS
        for call, answer in journal.answers.items()
    )


@dataclass
class ModelPlayer:
    client: Client
    model: str
    template: str
    design: Design
    journal: Journal
    advance: Callable[[int, int], None]
    _played: int = 0

    async def play_games(self) -> History:
        async with self.client:
            # An outage waits for the calls in flight, whose replies are paid for and worth keeping.
            games = [asyncio.create_task(self._game(*each)) for each in self.design.fixtures]
            await asyncio.gather(*games, return_exceptions=True)
        return History(self.model, self.design, [game.result() for game in games])

    async def _game(self, name: str, number: int) -> Game:
        rounds: list[Round] = []
        while len(rounds) < self.design.rounds:
            replies = []
            for attempt in range(1, ATTEMPTS + 1):
                call = Call(name, number, len(rounds) + 1, attempt)
                move, reply = await self._answer(call, rounds)
                replies.append(reply.text or reply.refusal or "")
                if move is not None:
                    break
            played = STAND_IN if move is None else move
            # A match cannot wait for a reply, so the game so far is played again. That costs
            # nothing beside a call.
            moves = [*(each.move for each in rounds), played]
            other = opponent_moves(moves, self.design, name, number)[-1]
            rounds.append(Round(played, other, move is not None, tuple(replies)))
            self._played += 1
            self.advance(self._played, self.design.total_rounds)
        return Game(name, number, rounds)

    async def _answer(self, call: Call, past: list[Round]) -> Answer:
        if call not in self.journal.answers:
            text = prompt.render(self.template, self.design, past)
            # At temperature 0 the same prompt would bring the same reply.
            text += prompt.REMINDER if call.attempt > 1 else ""
            reply = await self.client.complete(
                self.model, "", text, temperature=0, substitute=False
            )
            self.journal.add(call, Answer(read_move(reply), reply))
        return self.journal.answers[call]
