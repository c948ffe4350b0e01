from protorun import hookimpl


def test_a_protocol_with_no_template_shows_the_first_vote_beside_the_last(stage):
    stage.script({"say:1.a": "tea", "say": "co|ffee"})
    report = stage.run("""
        seats: {a: {}, b: {}}
        rounds:
          - id: talk
            repeat: {max: 3, until: verdicts.vote.unanimous}
            rounds:
              - {id: say, ask: [a, b], prompt: Vote.}
              - {id: vote, judge: {use: majority, from: say}}
    """).report()
    for said in (
        "**No winner.** Tied: co\\|ffee, tea. 2 of 2 answered.",
        "Unanimous: **co\\|ffee**.",
        "| Choice | First vote | This vote |",
        "| co\\|ffee | 1 (b) | 2 (a, b) |\n| tea | 1 (a) | – |",
        "- a (say, 2): tea → co\\|ffee",
        "The loop met its condition in pass 2.",
    ):
        assert said in report


def test_a_verdict_of_another_shape_is_printed_whole(stage):
    class Coin:
        def __init__(self, settings):
            pass

        def judge(self, poll, context):
            return {"decided": True, "tally": 3, "side": "heads"}

    class Plugin:
        @hookimpl
        def protorun_judges(self):
            return {"coin": Coin}

    stage.plugins.append(Plugin())
    report = stage.run("""
        seats: {a: {}}
        rounds:
          - {id: say, ask: a, prompt: Call it.}
          - {id: toss, judge: {use: coin, from: say}}
    """).report()
    assert "- **tally:** 3\n- **side:** heads" in report
