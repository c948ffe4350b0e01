inputs: {brief: "What is the capital of Australia?", samples: 3}
tests:
  - name: samples are blind, and spellings of one answer are one vote
    replies:
      sample-1: {reasoning: It is the largest city., answer: Sydney}
      sample-2: {answer: Canberra}
      sample-3: {answer: canberra.}
    expect:
      calls: 3
      that: verdicts.outcome.winner == 'Canberra'
      prompts:
        opening: {lacks: It is the largest city.}
      report: {contains: "| Canberra | 2 (sample-2, sample-3) |"}

  - name: a failed sample is reported, and a tie has no answer
    replies:
      sample-1: {answer: Sydney}
      sample-2: {answer: Canberra}
      sample-3: {$fail: the service is down}
    expect:
      that: [verdicts.outcome.tie, verdicts.outcome.winner is none]
      report: {contains: ["No answer: these are tied.", 2 of 3, the service is down]}
