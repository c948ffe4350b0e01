inputs: {brief: "Could a llama give birth twice in 18 months?", options: [yes, no]}
tests:
  - name: a unanimous blind round needs no discussion
    replies:
      agent: {answer: no}
    expect:
      calls: 3
      that: verdicts.outcome.winner == 'no'
      report: {contains: All agreed in round 1.}

  - name: answers come back grouped and unnamed, and unanimity ends it
    replies:
      opening.agent-1: {reasoning: Gestation is short., answer: yes, confidence: 0.55}
      opening.agent-2: {reasoning: Gestation takes eleven months., answer: no, confidence: 0.9}
      opening.agent-3: {reasoning: Two would take longer., answer: no, confidence: 0.8}
      revise: {answer: no}
    expect:
      calls: 6
      prompts:
        opening: {lacks: Gestation}
        revise:
          contains:
            - "2 of 3 agents: <quoted> reasoning: Gestation takes eleven months."
            - "1 of 3 agents: <quoted> reasoning: Gestation is short. answer: yes confidence: 0.55"
          lacks: [agent-1, agent-2, agent-3]
      report: {contains: [All agreed in round 2., "agent-1 (Revision 1): yes → no"]}

  - name: at the limit, one sure agent outweighs two unsure ones
    replies:
      opening.agent-1: {reasoning: An early thought., answer: yes}
      agent: {answer: yes, confidence: 0.7}
      agent-3: {answer: no, confidence: 0.95}
    expect:
      calls: 9
      that: verdicts.outcome.winner == 'no'
      prompts:
        revise:2: {lacks: An early thought.}
      report: {contains: ["2 (agent-1, agent-2) · weight 0.6", "It reached its limit, round 3"]}
