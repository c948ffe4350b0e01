inputs: {brief: "What is 17 × 3?"}
tests:
  - name: the hub hears both spokes, and they never hear each other
    replies:
      hub: {reasoning: the hub drafts, answer: "51"}
      spoke-1: {reasoning: left spoke, answer: "51"}
      spoke-2: [{reasoning: right spoke, answer: "41"}, {answer: "51"}]
    expect:
      calls: 6
      that: [verdicts.outcome.winner == '51', rounds.discussion.ended_by == 'until']
      prompts:
        draft:2: {contains: [left spoke, right spoke]}
        spoke-1: {contains: the hub drafts, lacks: right spoke}
        spoke-2: {contains: the hub drafts, lacks: left spoke}
