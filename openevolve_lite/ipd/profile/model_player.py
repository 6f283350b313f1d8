"""A model that chooses each move itself, in all its games at once."""

import asyncio
from dataclasses import dataclass

from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.profile import prompt
from openevolve_lite.ipd.profile.games import Advance, Game, History, Plan, Round, opponent_moves
from openevolve_lite.ipd.profile.journal import Answer, Journal, Question
from openevolve_lite.ipd.profile.moves import read_move
from openevolve_lite.llm import Client

ATTEMPTS = 2
# Cooperation provokes no opponent, so an unreadable reply does not start a feud.
STAND_IN = COOPERATE


def rounds_left(plan: Plan, journal: Journal) -> int:
    return plan.total_rounds - sum(
        answer.move is not None or question.attempt == ATTEMPTS
        for question, answer in journal.answers.items()
    )


@dataclass
class ModelPlayer:
    client: Client
    model: str
    template: str
    plan: Plan
    journal: Journal
    advance: Advance
    _played: int = 0

    async def play_games(self) -> History:
        async with self.client:
            # An outage waits for the calls in flight, whose replies are paid for and worth keeping.
            games = [asyncio.create_task(self._game(*each)) for each in self.plan.fixtures]
            await asyncio.gather(*games, return_exceptions=True)
        return History(self.model, self.plan, [game.result() for game in games])

    async def _game(self, name: str, number: int) -> Game:
        rounds: list[Round] = []
        while len(rounds) < self.plan.rounds:
            replies = []
            for attempt in range(1, ATTEMPTS + 1):
                question = Question(name, number, len(rounds) + 1, attempt)
                move, reply = await self._answer(question, rounds)
                replies.append(reply.text or reply.refusal or "")
                if move is not None:
                    break
            played = STAND_IN if move is None else move
            # A match cannot wait for a reply, so the game so far is played again. That costs
            # nothing beside a call.
            moves = [*(each.move for each in rounds), played]
            other = opponent_moves(moves, self.plan, name, number)[-1]
            rounds.append(Round(played, other, move is not None, tuple(replies)))
            self._played += 1
            self.advance(self._played, self.plan.total_rounds)
        return Game(name, number, rounds)

    async def _answer(self, question: Question, past: list[Round]) -> Answer:
        if question not in self.journal.answers:
            text = prompt.render(self.template, self.plan, past)
            # At temperature 0 the same prompt would bring the same reply.
            text += prompt.REMINDER if question.attempt > 1 else ""
            reply = await self.client.complete(
                self.model, "", text, temperature=0, substitute=False
            )
            self.journal.add(question, Answer(read_move(reply), reply))
        return self.journal.answers[question]
