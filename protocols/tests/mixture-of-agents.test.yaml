inputs: {brief: "How should I store fresh basil?"}
replies:
  opening.proposer-1: {response: Stand it in a jar., answer: in water}
  opening: {response: Chill it in a bag., answer: in the fridge}
  decide: {response: Cold blackens the leaves., answer: in water}
tests:
  - name: each layer reads all of the one before, unnamed, and nothing older
    replies:
      revise: {response: A glass on the counter., answer: in water}
    expect:
      calls: {opening: 4, revise: 4, decide: 1}
      that: [verdicts.outcome.winner == 'in water', verdicts.outcome.first.winner == 'in the fridge']
      prompts:
        opening: {lacks: [Stand it in a jar., Chill it in a bag.]}
        revise:
          contains: [Stand it in a jar., Chill it in a bag., Response 4]
          lacks: [proposer-1, A glass on the counter.]
        decide: {contains: A glass on the counter., lacks: [Stand it in a jar., proposer-1]}
      report: {contains: [Cold blackens the leaves., "the last layer, layer 3."]}

  - name: with two layers the aggregator reads the blind replies
    inputs: {layers: 2}
    expect:
      calls: 5
      prompts:
        decide: {contains: Stand it in a jar.}
