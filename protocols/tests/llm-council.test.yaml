inputs: {brief: "How should I store fresh basil?", agents: 3}
replies:
  opening.member-1: {response: Stand it in a jar., answer: in water}
  opening.member-2: {response: Chill it in a bag., answer: in the fridge}
  opening.member-3: {response: Freeze it in oil., answer: frozen}
  decide: {response: Cold blackens the leaves., answer: in water}
tests:
  - name: members rank every reply under shared labels, and the chair sees names
    replies:
      review: {review: One of them bruises it., ranking: [Response 2, Response 1, Response 3]}
    expect:
      calls: 7
      that:
        - verdicts.outcome.winner == 'in water'
        - verdicts.standings.unanimous
        - verdicts.standings.winner == rounds.review.turns[0].aliases['Response 2']
      prompts:
        opening: {lacks: [in a jar, in a bag, in oil]}
        review:
          contains: [in a jar, in a bag, in oil]
          lacks: [member-1, member-2, member-3, bruises]
        decide: {contains: ['by="member-1" round="opening"> response: Stand it', bruises]}
      report: {contains: [Cold blackens the leaves., "| 1.00 | 3 |", Blind first vote]}

  - name: a failed member is reported, and a ranking with a repeat is sent back
    replies:
      opening.member-3: {$fail: the service is down}
      review.member-1:
        - {$unchecked: {ranking: [Response 1, Response 1]}}
        - {ranking: [Response 1, Response 2]}
      review: {ranking: [Response 1, Response 2]}
    expect:
      calls: {review: 4}
      that: verdicts.standings.tally | length == 2
      report: {contains: [2 of 3, the service is down]}
