inputs: {brief: "What is 17 × 3?"}
tests:
  - name: each agent hears only its predecessor, and the ring closes
    replies:
      speak:1.agent-1: {reasoning: first speaks, answer: "51"}
      speak:1.agent-2: {reasoning: second speaks, answer: "41"}
      speak:1.agent-3: {reasoning: third speaks, answer: "51"}
      speak:2: {answer: "51"}
    expect:
      calls: 6
      that: [verdicts.outcome.winner == '51', rounds.discussion.ended_by == 'until']
      prompts:
        speak:1.agent-2: {contains: first speaks}
        speak:1.agent-3: {contains: second speaks, lacks: first speaks}
        speak:2.agent-1: {contains: [first speaks, third speaks], lacks: second speaks}
      report: {contains: "agent-2 (speak, 2): 41 → 51"}

  - name: without unanimity it stops at the limit, with no answer
    replies: {agent: {answer: "51"}, agent-2: {answer: "41"}}
    expect:
      calls: 30
      that: [not verdicts.outcome.decided, rounds.discussion.ended_by == 'max']
