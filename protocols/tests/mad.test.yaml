inputs: {brief: "A coin rolls once around an equal, fixed coin. How many times does it turn?"}
replies:
  opening.affirmative: {reasoning: The rims are equally long., answer: "1"}
  opening.negative: {reasoning: Its centre travels twice as far., answer: "2"}
tests:
  - name: the moderator's answer ends the debate
    replies:
      moderate: {reasoning: The path of the centre decides., answer: "2"}
    expect:
      calls: {"*": 3, judge: 0}
      that: verdicts.outcome.winner == '2'
      prompts:
        opening.affirmative: {lacks: Its centre travels}
        opening.negative: {contains: The rims are equally long.}
        moderate: {contains: [The rims are equally long., Its centre travels]}
      report: {contains: The moderator settled it in round 1.}

  - name: after three undecided rounds, a fresh judge reads only the openings
    replies:
      rebut:2.affirmative: {reasoning: No slipping occurs., answer: "1"}
      rebut:3.affirmative: {reasoning: I concede the orbit., answer: "2"}
      rebut.negative: {reasoning: The orbit adds a turn., answer: "2"}
      moderate: {reasoning: Too close to call., answer: null}
      candidates: {candidates: [one turn, two turns]}
      decide: {answer: "2"}
    expect:
      calls: {opening: 2, rebut: 4, moderate: 3, judge: 2}
      that: verdicts.outcome.winner == '2'
      prompts:
        rebut:2.negative: {contains: No slipping occurs., lacks: Too close to call.}
        rebut:3.affirmative: {contains: The orbit adds a turn., lacks: Too close to call.}
        moderate:2: {contains: [Too close to call., No slipping occurs.]}
        judge:
          contains: [The rims are equally long., Its centre travels]
          lacks: [No slipping occurs., The orbit adds a turn., Too close to call.]
        decide: {contains: two turns}
      report: {contains: [still undecided in round 3, "affirmative (Round 3): 1 → 2"]}
