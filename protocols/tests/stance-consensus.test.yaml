inputs: {brief: "Should we move our API to GraphQL?", options: [move, stay]}
tests:
  - name: each stance speaks once and blind, and the chair hears all three
    replies:
      for: {response: Clients would fetch less., answer: move}
      against: {response: We would lose HTTP caching., answer: stay}
      neutral: {response: Only the mobile app suffers., answer: stay}
      chair: {disagreements: [Whether caching matters], response: Add one endpoint., answer: stay}
    expect:
      calls: 4
      that: verdicts.outcome.winner == 'stay'
      prompts:
        for: {contains: case for the proposal, lacks: case against the proposal}
        against: {contains: case against the proposal}
        opening: {lacks: [fetch less, HTTP caching, mobile app]}
        chair: {contains: [fetch less, HTTP caching, mobile app]}
      report:
        contains:
          - "| stay | 2 (against, neutral) | 1 (chair) |"
          - "## Where they still differ - Whether caching matters"
