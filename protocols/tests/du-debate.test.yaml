inputs: {brief: "What is 17 × 3?"}
tests:
  - name: a blind round, one unnamed exchange, then the vote
    replies:
      opening.agent-1: {reasoning: Thirty plus twenty-one., answer: "51"}
      opening.agent-2: {reasoning: I dropped the carry., answer: "41"}
      opening.agent-3: {reasoning: Thirty plus eleven., answer: "41"}
      revise.agent-1: {reasoning: I stand by it., answer: "51"}
      revise.agent-2: {reasoning: The carry was missing., answer: "51"}
      revise.agent-3: {reasoning: I still get the same., answer: "41"}
    expect:
      calls: 6
      that: [verdicts.outcome.winner == '51', verdicts.outcome.first.winner == '41']
      prompts:
        opening: {lacks: [Thirty plus, dropped the carry]}
        revise.agent-3:
          contains: [Thirty plus twenty-one., I dropped the carry., Thirty plus eleven.]
          lacks: [agent-1, agent-2, I stand by it.]
      report:
        contains:
          - "| 51 | 1 (agent-1) | 2 (agent-1, agent-2) |"
          - "agent-2 (Revision 1): 41 → 51"
          - It ran its fixed number of rounds, 2.

  - name: agreement does not end it early, and lettered options are not taken for labels
    inputs: {options: [A, B], agents: 2, rounds: 3}
    replies:
      agent: {answer: B}
    expect:
      calls: 6
      that: [verdicts.outcome.winner == 'B', verdicts.outcome.unanimous]
      report: {contains: Nobody changed sides.}
