inputs: {brief: "What is 17 × 3?"}
tests:
  - name: one call gives the answer, which is not called unanimous
    replies:
      solver: {reasoning: Thirty plus twenty-one., answer: "51"}
    expect:
      calls: 1
      that: [verdicts.outcome.winner == '51', not verdicts.outcome.unanimous]
      report: {contains: ["**51**", Thirty plus twenty-one.]}

  - name: an answer outside the options is sent back
    inputs: {options: [fifty-one, forty-one]}
    replies:
      solver: [{$unchecked: {answer: "51"}}, {answer: fifty-one}]
    expect:
      calls: 2
      that: verdicts.outcome.winner == 'fifty-one'
      prompts:
        solver: {contains: forty-one}
