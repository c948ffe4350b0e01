inputs: {brief: Rent a lending system or run our own?}
replies:
  answer: Rent it.
tests:
  - name: one call is the brief alone
    inputs: {calls: 1}
    expect:
      calls: {answer: 1, check: 0}
      that: outputs.answer == 'Rent it.'

  - name: each revision reads the latest answer and its check
    inputs: {calls: 6}
    replies:
      check: [It costs too much., Nobody works nights.]
      revise: [Run it yourselves., Rent a cheaper one.]
      polish: Rent the cheapest.
    expect:
      calls: {answer: 1, check: 2, revise: 2, polish: 1}
      that: outputs.answer == 'Rent the cheapest.'
      prompts:
        revise:2: {contains: [Run it yourselves., Nobody works nights.], lacks: [It costs too much.]}
        polish: {contains: Rent a cheaper one.}
