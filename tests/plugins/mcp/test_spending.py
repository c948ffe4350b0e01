"""The limit of each run and the server's own hold together, and the agent lifts neither."""

from plugins.mcp.agent import ONE_CALL, in_a_row


def test_both_limits_hold_through_resumes_questions_and_a_restart(desk):
    desk.configure(budget={"max_calls": 3})
    protocol, calls = desk.protocol(in_a_row(4)), desk.model.requests
    with desk.agent("--max-calls", 5) as agent:
        first = agent.start(protocol, "First?")
        stopped = agent.wait(first)
        assert "limit for one run" in stopped and f"`protorun resume {first}`" in stopped
        assert agent("resume_debate", run=first) == stopped and len(calls) == 3

        second = agent.start(protocol, "Second?")
        assert "for all its debates" in agent.wait(second) and len(calls) == 5
        for said in (
            agent.refused("resume_debate", run=second),
            agent.refused("start_debate", protocol=protocol, inputs={"brief": "Third?"}),
            agent("ask_follow_up", run=first, question="Why?"),
        ):
            assert "calls 5 of 5" in said
        assert len(calls) == 5
    with desk.agent() as agent:
        assert "calls 0 of 200" in agent("list_protocols")
        assert agent("resume_debate", run=first) == stopped
        agent("resume_debate", run=second)
        assert "limit for one run" in agent.wait(second) and len(calls) == 6
    desk.cli("resume", first)
    assert len(calls) == 7


def test_debates_at_the_same_time_share_the_servers_limit(desk, hold):
    hold.at(desk.model, 1)
    with desk.agent("--max-calls", 3) as agent:
        runs = [agent.start(desk.protocol(ONE_CALL), f"Number {n}?") for n in range(5)]
        hold.release()
        ends = [agent.wait(run) for run in runs]
    assert sum("is completed" in said for said in ends) == len(desk.model.requests) == 3


def test_a_limit_on_cost_takes_the_place_of_the_usual_one(desk):
    desk.configure(runtimes={"openai": {"prices": {"default": {"input": 10_000, "output": 0}}}})
    with desk.agent("--max-cost", 2) as agent:
        said = agent.wait(agent.start(desk.protocol(in_a_row(4))))
    assert said.endswith("used so far: cost 2.0 of 2.0.") and len(desk.model.requests) == 2
