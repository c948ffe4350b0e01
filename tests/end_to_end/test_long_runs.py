"""What keeps a long loop's cost flat must not change what it decides."""

import random

from protorun import Poll, Turn
from protorun_plugins.judges.majority import Majority


def passes(dice, items):
    for iteration in range(1, 9):
        voting = [(seat, item) for seat in "abc" for item in items if dice.random() < 0.7]
        turns = [
            Turn(
                id=f"vote:{iteration}.{seat}.{item}",
                round="vote",
                iteration=iteration,
                seat=seat,
                runtime="test",
                model=None,
                output=dice.choice(["x", "X.", "y"]),
                item=item,
            )
            for seat, item in voting
        ]
        yield Poll(turns, 3 * len(items))


def test_a_judge_that_saw_other_polls_decides_as_a_fresh_one_does():
    dice, veteran = random.Random(3), Majority({})
    for items in ([None], [None], ["p", "q"], ["p", "q"]) * 5:
        polls = list(passes(dice, items))
        for number in [*range(len(polls)), 2, 7, 7]:
            poll = Poll(polls[number].turns, polls[number].asked, earlier=polls[:number])
            assert veteran.judge(poll, None) == Majority({}).judge(poll, None)


def test_a_verdict_does_not_read_every_earlier_ballot_again():
    class Counted(Majority):
        readings = 0

        def read(self, turn):
            self.readings += 1
            return super().read(turn)

    judge, polls = (
        Counted({}),
        [poll for _ in range(25) for poll in passes(random.Random(3), [None])],
    )
    for number, poll in enumerate(polls):
        judge.judge(Poll(poll.turns, poll.asked, earlier=polls[:number]), None)
    assert judge.readings < 10 * sum(len(poll.turns) for poll in polls)
